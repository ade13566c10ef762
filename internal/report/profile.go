package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"makespan/internal/advice"
	"makespan/internal/phrase"
	"makespan/internal/profile"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// stamp says what made a JSON report, and when.
type stamp struct {
	Version string           `json:"makespan_version"`
	Made    timeline.Instant `json:"generated_at"`
}

func (o Options) stamp() stamp { return stamp{o.Version, timeline.At(o.Now)} }

// ProfileJSON writes a full profile as one JSON object.
func ProfileJSON(w io.Writer, p *profile.Profile, advised *advice.Report, options Options) error {
	return writeJSON(w, struct {
		Verdict []string `json:"verdict"`
		*profile.Profile
		*advice.Report
		stamp
	}{verdict(p), p, advised, options.stamp()}, true)
}

// SummariesJSON writes one line a run.
func SummariesJSON(w io.Writer, profiles []*profile.Profile) error {
	return writeLines(w, profiles, func(p *profile.Profile) any { return p })
}

// SummariesText writes a table with one row a run.
func SummariesText(w io.Writer, profiles []*profile.Profile, options Options) error {
	var rows [][]string
	for _, p := range profiles {
		started := ""
		if p.Start.Known() {
			started = phrase.Clock(p.Start, options.Zone)
		}
		rows = append(rows, []string{
			p.ID, phrase.Job(p.Job), p.Project, p.State.String(), started, phrase.Duration(p.Elapsed), phrase.Duration(p.Work), phrase.Duration(p.Idle),
			fmt.Sprintf("%.2f", p.Parallelism.Mean), phrase.Number(p.Parallelism.Peak), phrase.Number(p.Tasks),
		})
	}
	out := page{Options: options}
	out.table("lllllrrrrrr", []string{"run", "job", "project", "state", "started", "elapsed", "work", "idle", "mean", "peak", "tasks"}, rows)
	return out.writeTo(w)
}

// ProfilePage writes a full profile. Others are the runs that could have been chosen instead, oldest first. A web page
// also draws the curve, if there is one.
func ProfilePage(w io.Writer, p *profile.Profile, advised *advice.Report, curve *simulate.WhatIf, others []*timeline.Header, top int, options Options) error {
	out := profilePage{page{Options: options}, p}
	for _, sentence := range verdict(p) {
		out.lead(sentence)
	}
	if !out.HTML {
		out.facts(others)
	}
	out.advice(advised, top)
	out.failures()
	out.running()
	if p.Start.Known() && p.Tasks > 0 {
		out.runTimeline(p)
		out.parallelism()
		out.components()
		out.criticalPath()
		out.waits()
	}
	out.iterators()
	if out.HTML {
		if curve != nil && len(curve.Scenarios) > 1 {
			out.heading("With other numbers of threads", "predicted; "+replayError(&curve.Calibration))
			out.threadsCurve(curve)
		}
		out.heading("About this run", "")
		out.facts(others)
	}
	return out.writeTo(w)
}

type profilePage struct {
	page
	p *profile.Profile
}

func (out *profilePage) name(job, name string) string { return componentName(out.p, job, name) }

func (out *profilePage) facts(others []*timeline.Header) {
	p := out.p
	where := slices.DeleteFunc([]string{p.Namespace, p.Project, p.Name}, func(s string) bool { return s == "" })
	identity := fmt.Sprintf("%s, %s", p.ID, strings.Join(where, " / "))
	if p.Environment != "" {
		identity += " in " + p.Environment
	}
	rows := [][]string{{"Run", identity}, {"Read from", p.Origin}}
	if p.Start.Known() {
		rows = append(rows, []string{"Time", fmt.Sprintf("%s elapsed from %s", phrase.Duration(p.Elapsed), phrase.Clock(p.Start, out.Zone))})
	}
	if p.VCPUs > 0 || p.Threads > 0 {
		rows = append(rows, []string{"Threads", threadLimit(p)})
	}
	work := phrase.Duration(p.Work) + " over all leaves"
	if p.Validation > 0 {
		work += fmt.Sprintf(", of which validation %s (%s)", phrase.Duration(p.Validation), phrase.Percent(p.Validation, p.Work))
	}
	leaves := phrase.Number(p.Leaves) + " leaves"
	if p.Leaves == 1 {
		leaves = "1 leaf"
	}
	if p.NotRun > 0 {
		leaves += fmt.Sprintf(" (%s did not run)", phrase.Number(p.NotRun))
	}
	rows = append(rows,
		[]string{"Size", fmt.Sprintf("%s, %s, %s", phrase.Count(p.Tasks, "task"), leaves, phrase.Count(p.Components, "component"))},
		[]string{"Work", work})
	if len(others) > 0 {
		rows = append(rows, []string{"Other runs", otherRuns(p.Name, others)})
	}
	rows = append(rows, out.madeBy())
	out.raw("")
	out.table("ll", nil, rows)
}

func threadLimit(p *profile.Profile) string {
	switch {
	case p.VCPUs == 0 && p.ThreadsInferred:
		return phrase.Number(p.Threads) + " (inferred)"
	case p.VCPUs == 0:
		return phrase.Number(p.Threads)
	case p.Scheduler.ThreadsPerCPU == 0:
		return "not set by its " + phrase.Count(p.VCPUs, "vCPU")
	}
	return fmt.Sprintf("%d, from %s at %d tasks each", p.Threads, phrase.Count(p.VCPUs, "vCPU"), p.Scheduler.ThreadsPerCPU)
}

func otherRuns(job string, others []*timeline.Header) string {
	var ids []string
	length := 0
	for _, other := range slices.Backward(others) {
		id := phrase.ShortenName(other.ID, 40)
		if other.Name != job {
			id += " (" + phrase.ShortenName(other.Name, 30) + ")"
		}
		if length += len(id) + 2; length > 50 && len(ids) > 0 {
			ids = append(ids, "others")
			break
		}
		ids = append(ids, id)
	}
	return phrase.List(ids) + "; see --run, --all or --since"
}

func (out *profilePage) failures() {
	p := out.p
	if len(p.Failures) == 0 && p.Message == "" {
		return
	}
	if p.FailureCount == 0 {
		out.heading("Message", "")
	} else {
		out.heading("Failures", "the deepest failing components")
	}
	for _, f := range p.Failures {
		out.note("%s%s: %s", out.name(f.Job, f.Name), failureRemark(f), cmp.Or(phrase.Shorten(f.Message, 5*width), "no message was recorded"))
	}
	out.leftOut(len(p.Failures), p.FailureCount, "failure", "")
	if p.Message != "" && !slices.ContainsFunc(p.Failures, func(f profile.Failure) bool { return f.Message == p.Message }) {
		out.note("The run: %s", phrase.Shorten(p.Message, 5*width))
	}
}

func failureRemark(f profile.Failure) (remark string) {
	if f.Times > 1 {
		remark = ", " + phrase.Count(f.Times, "time")
	}
	if f.Handled {
		remark += " (handled or retried)"
	}
	return remark
}

func (out *profilePage) running() {
	var rows [][]string
	for _, c := range out.p.Running {
		rows = append(rows, []string{phrase.Duration(c.Total), phrase.Number(c.Executions), out.name(c.Job, c.Name)})
	}
	if len(rows) > 0 {
		out.heading("Still running", "as of "+phrase.Clock(out.p.Horizon(), out.Zone))
		out.table("rrn", []string{"so far", "at once", "component"}, rows)
	}
}

func (out *profilePage) parallelism() {
	par := out.p.Parallelism
	out.heading("Parallelism", fmt.Sprintf("mean %.2f, peak %d; sampled mean %.2f from %s, one every %s ms",
		par.Mean, par.Peak, par.SampledMean, phrase.Count(par.Samples, "sample"), phrase.Number(int64(par.Interval))))
	if !out.HTML { // The timeline has it.
		out.areaChart(par.OverTime, par.Peak, "start", phrase.Duration(out.p.Elapsed))
	}
	out.histogram(par)
}

func (out *profilePage) components() {
	p := out.p
	out.heading("Components by total time", fmt.Sprintf("%s of the %s make up 80%% of the work", phrase.Number(p.ComponentsFor80), phrase.Number(p.Components)))
	var rows [][]string
	rest, offPath := p.Work, false
	for _, c := range p.Longest {
		rows = append(rows, []string{phrase.Duration(c.Total), phrase.Percent(c.Total, p.Work), phrase.Number(c.Executions), out.name(c.Job, c.Name), bearing(c, lockNoun(p))})
		rest, offPath = rest-c.Total, offPath || (c.OnPath == 0 && c.Total > 0)
	}
	out.table("rrrnl", []string{"total", "share", "times", "component", "critical path"}, rows)
	out.leftOut(len(rows), p.Components, "component", fmt.Sprintf(" with %s (%s)", phrase.Duration(rest), phrase.Percent(rest, p.Work)))
	if offPath {
		out.note("Speeding up what is off the path buys little, unless it holds a thread or lock that the path waits for.")
		out.note("Speeding up what is on it pays only until another chain of tasks becomes the longest.")
	}
}

func bearing(c profile.Component, lock string) string {
	switch {
	case c.Total == 0:
		return ""
	case c.OnPath == c.Total:
		return "on it"
	case c.OnPath > 0 && c.OnPath >= max(c.HeldLock, c.HeldThread):
		return "on it for " + phrase.Duration(c.OnPath)
	case c.HeldLock > 0:
		return fmt.Sprintf("holds its %s for %s", lock, phrase.Duration(c.HeldLock))
	case c.HeldThread > 0:
		return "holds a thread for " + phrase.Duration(c.HeldThread)
	}
	return "off it"
}

func (out *profilePage) criticalPath() {
	p, path := out.p, out.p.CriticalPath
	remark := "from recorded dependencies"
	switch {
	case path.Inferred && path.RunsCompared > 0:
		remark = "inferred from nesting and timing, checked against " + phrase.Count(path.RunsCompared, "other run")
	case path.Inferred:
		remark = "inferred from this run's nesting and timing alone"
	}
	out.heading("Critical path", remark)
	var rows [][]string
	rest := path.Work
	for _, c := range path.Components {
		rows = append(rows, []string{phrase.Duration(c.Total), phrase.Percent(c.Total, p.Elapsed), phrase.Number(c.Executions), out.name(c.Job, c.Name)})
		rest -= c.Total
	}
	out.table("rrrn", []string{"time", "of run", "times", "component"}, rows)
	out.leftOut(len(rows), path.ComponentCount, "component", fmt.Sprintf(" with %s (%s)", phrase.Duration(rest), phrase.Percent(rest, p.Elapsed)))
	out.note("Work %s (%s) and waiting %s (%s)%s.", phrase.Duration(path.Work), phrase.Percent(path.Work, p.Elapsed),
		phrase.Duration(path.Wait), phrase.Percent(path.Wait, p.Elapsed), out.causes(path.Causes))
	if phrase.Fraction(path.Contested, p.Elapsed) >= noticeable {
		out.note("%s of that work ended with %s, so what followed may have waited for its thread rather than its result.",
			phrase.Duration(path.Contested), threadsBusy(path))
	}
	if path.LongestChain != nil {
		out.note("The longest chain of dependencies is %s of work: more threads alone cannot beat that.", phrase.Duration(*path.LongestChain))
	}
}

func (out *profilePage) causes(c profile.Causes) string {
	var parts []string
	for _, cause := range []struct {
		time timeline.Millis
		text string
	}{
		{c.Lock, fmt.Sprintf("for %ss in use", lockNoun(out.p))},
		{c.Thread, "with " + threadsBusy(out.p.CriticalPath)},
		{c.PossibleLock, fmt.Sprintf("to enter %ss with no holder in the input", lockNoun(out.p))},
		{c.Queue, "with tasks ready but queued"},
		{c.Handover, "in short pauses between tasks"},
		{c.Outside, "before the first task or after the last"},
		{c.Unexplained, "with no cause in the data"},
	} {
		if cause.time > 0 {
			parts = append(parts, phrase.Duration(cause.time)+" "+cause.text)
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return ": " + phrase.List(parts)
}

func (out *profilePage) waits() {
	p, w := out.p, out.p.Waits
	out.heading("Waits", "")
	if p.Due.Known() && w.Late <= p.LateAfter() {
		out.note("Started %s after it was due; up to about a minute is polling, not lateness.", phrase.Duration(w.Late))
	} else if p.Due.Known() {
		out.note("Started %s late. To see what held the threads, profile the night with --since and --until.", phrase.Duration(w.Late))
	}
	if p.Queued.Known() {
		out.note("Queued for %s before it started%s.", phrase.Duration(p.QueuedFor), behind(w))
	}
	if w.TasksQueued > 0 {
		out.note("Its tasks spent %s in all between ready and started.", phrase.Duration(w.TasksQueued))
	}
	out.note("Nothing running for %s (%s)%s.", phrase.Duration(p.Idle), phrase.Percent(p.Idle, p.Elapsed), out.causes(w.Idle))
	out.locks()
	if phrase.Fraction(w.Idle.PossibleLock, p.Elapsed) >= noticeable {
		out.note("A %s runs once at a time. Add the runs that overlapped this one to see which held it.", lockNoun(p))
	}
	for _, gap := range w.Gaps {
		next := "the run's end"
		if gap.NextName != "" {
			next = out.name(gap.NextJob, gap.NextName)
		}
		if phrase.Fraction(gap.Length, p.Elapsed) >= 0.01 {
			out.note("- %s from %s in, before %s", phrase.Duration(gap.Length), phrase.Duration(gap.At.Sub(p.Start)), next)
		}
	}
}

// shownLocks keeps a list of small waits from filling the screen.
const shownLocks = 3

func (out *profilePage) locks() {
	p, w := out.p, out.p.Waits
	if len(w.Holders) == 0 {
		return
	}
	out.note("A %s runs once at a time (inferred), which explains %s of the idle time; shares overlap.", lockNoun(p), phrase.Percent(w.Idle.Lock, p.Idle))
	row := func(b profile.Blocked, what string) []string {
		return []string{phrase.Duration(b.Waited), phrase.Duration(b.Idle), phrase.Percent(b.Idle, p.Idle), what}
	}
	var rows [][]string
	for _, holder := range w.Holders {
		rows = append(rows, row(holder.Blocked, holderName(p, holder)+", "+phrase.Job(timeline.Job{Name: holder.Job, Environment: holder.Environment})))
	}
	locks := w.Locks
	if len(locks) < w.LockCount {
		locks = locks[:min(len(locks), shownLocks)]
	}
	for _, lock := range locks {
		rows = append(rows, row(lock.Blocked, lockNoun(p)+" "+lock.Name))
	}
	out.table("rrrn", []string{"waited", "idle", "of idle", "waited for"}, rows)
	out.leftOut(len(w.Holders), w.HolderCount, "run", "")
	out.leftOut(len(locks), w.LockCount, lockNoun(p), "")
}

func (out *profilePage) iterators() {
	p := out.p
	if len(p.Iterators) == 0 {
		return
	}
	out.heading("Iterators", "uneven is the longest loop over the mean one")
	var rows [][]string
	for _, it := range p.Iterators {
		mode := it.Mode
		if it.AtOnce > 1 {
			mode = fmt.Sprintf("%s (%d)", mode, it.AtOnce)
		}
		rows = append(rows, []string{
			phrase.Duration(it.Total), phrase.Number(it.Loops), mode, phrase.Duration(it.Median), phrase.Duration(it.Longest), fmt.Sprintf("%.1fx", it.Unevenness), out.name(it.Job, it.Name),
		})
	}
	out.table("rrlrrrn", []string{"total", "loops", "mode", "median", "longest", "uneven", "iterator"}, rows)
	out.leftOut(len(rows), p.IteratorCount, "iterator", "")
}
