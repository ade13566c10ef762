package profile

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"makespan/internal/timeline"
)

// Night is all the runs in a window of time, taken together. Work outside the window is not counted.
type Night struct {
	Since      timeline.Instant `json:"since"`
	Until      timeline.Instant `json:"until"`
	Elapsed    timeline.Millis  `json:"elapsed_ms"`
	Runs       int              `json:"runs"`
	FailedRuns int              `json:"failed_runs"`
	JobCount   int              `json:"job_count"`
	Tasks      int              `json:"tasks"`
	Leaves     int              `json:"leaves"`
	// Brief counts the leaves that ran too briefly for the scheduler's clock, and so show no load.
	Brief int             `json:"brief_leaves"`
	Work  timeline.Millis `json:"work_ms"`
	Idle  timeline.Millis `json:"idle_ms"`
	// LowerBound is set when the scheduler may not have kept every job's history.
	LowerBound  bool        `json:"lower_bound"`
	Parallelism Parallelism `json:"parallelism"`

	ServerCount int       `json:"server_count"`
	Servers     []Load    `json:"servers"`
	GroupCount  int       `json:"group_count"`
	Groups      []Load    `json:"groups"`
	Jobs        []JobLoad `json:"jobs"`
	// Timed counts the runs that say when they were due or queued, and so could be late.
	Timed int `json:"timed_runs"`
	// Scheduled counts those of them that say when they were due.
	Scheduled int       `json:"scheduled_runs"`
	LateCount int       `json:"late_count"`
	Late      []LateRun `json:"late"`
	Warnings  []string  `json:"warnings"`

	Chosen []*timeline.Run `json:"-"`
}

// JobLoad is the thread time that one job took.
type JobLoad struct {
	timeline.Job
	Runs int             `json:"runs"`
	Work timeline.Millis `json:"work_ms"`
}

// InNight reports whether a run was under way, or waiting to start, at some moment from one instant up to another.
func InNight(run *timeline.Header, since, until timeline.Instant) bool {
	wanted := timeline.Earlier(run.Due.Or(run.Queued), run.Began())
	return wanted < until && (run.Horizon() > since || run.Began() >= since || run.State == timeline.Running || run.State == timeline.Queued)
}

// OfNight profiles the runs of a window that are selected; the others can still have held the threads that those
// waited for. An unknown bound is the first or last instant of the selected runs.
func OfNight(runs []*timeline.Run, selected func(*timeline.Header) bool, since, until timeline.Instant, options Options) *Night {
	chosen := slices.DeleteFunc(slices.Clone(runs), func(run *timeline.Run) bool { return !selected(&run.Header) })
	window := nightWindow(chosen, since, until)
	n := &Night{Since: window.From, Until: window.To, Elapsed: window.Length(), Runs: len(chosen), Chosen: chosen, Warnings: []string{}}
	warned := map[string]bool{}
	for _, run := range chosen {
		n.count(run, warned)
	}
	leaves, servers, groups, jobs := make([]timeline.Span, 0, n.Tasks), newLoads(n.Tasks), newLoads(n.Tasks), map[timeline.Job]*JobLoad{}
	for _, run := range chosen {
		job := jobs[run.Job]
		if job == nil {
			job = &JobLoad{Job: run.Job}
			jobs[run.Job] = job
		}
		job.Runs++
		for task, whole := range leafSpans(run) {
			inside := whole.Within(window)
			if inside.Length() == 0 && (whole.From < window.From || whole.From > window.To || whole.From == until) {
				continue
			}
			if n.Leaves++; whole.Length() == 0 {
				n.Brief++
			}
			n.Work, job.Work = n.Work+inside.Length(), job.Work+inside.Length()
			leaves = append(leaves, inside)
			servers.add(placeOf(run, task.Server), inside)
			groups.add(placeOf(run, task.Group), inside)
		}
	}
	n.JobCount, n.Jobs = len(jobs), rankJobs(jobs, options.Top)
	together(len(leaves),
		func() { n.measure(leaves, window) },
		func() { n.ServerCount, n.Servers = servers.ranked(leaves, window, options.Top) },
		func() { n.GroupCount, n.Groups = groups.ranked(leaves, window, options.Top) },
		func() { n.findLate(chosen, runs, options.Top) })
	return n
}

func (n *Night) measure(leaves []timeline.Span, window timeline.Span) {
	all := newLevels(len(leaves))
	for _, s := range leaves {
		all.add(s)
	}
	all.sort()
	n.Parallelism, n.Idle = all.parallelism(window)
	n.Parallelism.OverTime = all.series(window, seriesPoints)
}

func nightWindow(runs []*timeline.Run, since, until timeline.Instant) timeline.Span {
	first, last := timeline.NoTime, timeline.NoTime
	for _, run := range runs {
		if run.Start.Known() {
			first, last = timeline.Earlier(first, run.Start), max(last, run.Horizon())
		}
	}
	from := since.Or(first).Or(until)
	return timeline.Span{From: from, To: max(from, until.Or(last))}
}

func (n *Night) count(run *timeline.Run, warned map[string]bool) {
	n.Tasks += len(run.Tasks)
	n.LowerBound = n.LowerBound || run.Scheduler.KeepsPartOfHistory
	if run.Due.Known() {
		n.Scheduled++
	}
	if run.State.Faulty() {
		n.FailedRuns++
	}
	for _, warning := range run.Warnings {
		if !warned[warning] {
			warned[warning], n.Warnings = true, append(n.Warnings, warning)
		}
	}
}

// leafSpans yields the leaves of a run that ran, with their times.
func leafSpans(run *timeline.Run) iter.Seq2[*timeline.Task, timeline.Span] {
	return func(yield func(*timeline.Task, timeline.Span) bool) {
		tree := run.Tree()
		for i := range int32(len(run.Tasks)) {
			if task := &run.Tasks[i]; tree.IsLeaf(i) && !stalled(run, tree, i) && task.Start.Known() && executions(task) > 0 && !yield(task, spanOf(run, i)) {
				return
			}
		}
	}
}

func rankJobs(jobs map[timeline.Job]*JobLoad, top int) []JobLoad {
	list := []JobLoad{}
	for _, job := range best(slices.Collect(maps.Values(jobs)), top, func(x, y *JobLoad) int {
		return cmp.Or(cmp.Compare(y.Work, x.Work), cmp.Compare(y.Runs, x.Runs), x.Compare(y.Job))
	}) {
		list = append(list, *job)
	}
	return list
}
