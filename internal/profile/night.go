package profile

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"makespan/internal/timeline"
)

// LateAfter is the delay from which a start is late. Less is a scheduler's polling.
const LateAfter = timeline.Minute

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
	Timed     int       `json:"timed_runs"`
	LateCount int       `json:"late_count"`
	Late      []LateRun `json:"late"`
	Warnings  []string  `json:"warnings"`
}

// Load is the threads in use on one server or in one group.
type Load struct {
	// Name is nil for tasks that do not say. The empty name is a real one.
	Name     *string          `json:"name"`
	Tasks    int              `json:"tasks"`
	Work     timeline.Millis  `json:"work_ms"`
	Mean     float64          `json:"mean"`
	Peak     int              `json:"peak"`
	AtPeak   timeline.Millis  `json:"at_peak_ms"`
	PeakFrom timeline.Instant `json:"peak_from"`
	OverTime []float64        `json:"over_time"`
}

// JobLoad is the thread time that one job took.
type JobLoad struct {
	timeline.Job
	Runs int             `json:"runs"`
	Work timeline.Millis `json:"work_ms"`
}

// place is a server or group.
type place struct {
	name  string
	known bool
}

func placeOf(run *timeline.Run, label timeline.Label) place {
	return place{run.Labels.Text(label), label != timeline.NoLabel}
}

func (p place) pointer() *string {
	if !p.known {
		return nil
	}
	return &p.name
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
	n := &Night{Since: window.from, Until: window.to, Elapsed: window.length(), Runs: len(chosen), Warnings: []string{}}
	var all levels
	servers, groups, jobs := loads{}, loads{}, map[timeline.Job]*JobLoad{}
	warned := map[string]bool{}
	for _, run := range chosen {
		job := jobs[run.Job]
		if job == nil {
			job = &JobLoad{Job: run.Job}
			jobs[run.Job] = job
		}
		job.Runs++
		n.count(run, warned)
		for task, whole := range leafSpans(run) {
			inside := whole.within(window)
			if inside.length() == 0 && (whole.from < window.from || whole.from > window.to || whole.from == until) {
				continue
			}
			if n.Leaves++; whole.length() == 0 {
				n.Brief++
			}
			n.Work, job.Work = n.Work+inside.length(), job.Work+inside.length()
			all.add(inside)
			servers.add(placeOf(run, task.Server), inside)
			groups.add(placeOf(run, task.Group), inside)
		}
	}
	all.sort()
	n.Parallelism, n.Idle = all.parallelism(window)
	n.Parallelism.OverTime = all.series(window, seriesPoints)
	n.ServerCount, n.Servers = servers.ranked(window, options.Top)
	n.GroupCount, n.Groups = groups.ranked(window, options.Top)
	n.JobCount, n.Jobs = len(jobs), rankJobs(jobs, options.Top)
	n.findLate(chosen, runs, options.Top)
	return n
}

func nightWindow(runs []*timeline.Run, since, until timeline.Instant) span {
	first, last := timeline.NoTime, timeline.NoTime
	for _, run := range runs {
		if run.Start.Known() {
			first, last = timeline.Earlier(first, run.Start), max(last, run.Horizon())
		}
	}
	from := since.Or(first).Or(until)
	return span{from, max(from, until.Or(last))}
}

func (n *Night) count(run *timeline.Run, warned map[string]bool) {
	n.Tasks += len(run.Tasks)
	n.LowerBound = n.LowerBound || run.Scheduler.KeepsPartOfHistory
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
func leafSpans(run *timeline.Run) iter.Seq2[*timeline.Task, span] {
	return func(yield func(*timeline.Task, span) bool) {
		tree := run.Tree()
		for i := range int32(len(run.Tasks)) {
			if task := &run.Tasks[i]; tree.IsLeaf(i) && !stalled(run, tree, i) && task.Start.Known() && executions(task) > 0 && !yield(task, spanOf(run, i)) {
				return
			}
		}
	}
}

type loads map[place]*load

type load struct {
	levels
	tasks int
	work  timeline.Millis
}

func (m loads) add(at place, s span) {
	l := m[at]
	if l == nil {
		l = &load{}
		m[at] = l
	}
	l.tasks, l.work = l.tasks+1, l.work+s.length()
	l.add(s)
}

// ranked returns the busiest, and none when no task says where it ran.
func (m loads) ranked(window span, top int) (count int, list []Load) {
	list = []Load{}
	if len(m) == 1 && m[place{}] != nil {
		return 0, list
	}
	for _, at := range best(slices.Collect(maps.Keys(m)), top, func(x, y place) int {
		return cmp.Or(cmp.Compare(m[y].work, m[x].work), cmp.Compare(m[y].tasks, m[x].tasks), cmp.Compare(x.name, y.name), compareKnown(x, y))
	}) {
		l := m[at]
		l.sort()
		result := Load{Name: at.pointer(), Tasks: l.tasks, Work: l.work, Mean: ratio(l.work, window.length()), Peak: l.peak(window), PeakFrom: timeline.NoTime}
		if full := l.where(window, func(level int) bool { return level > 0 && level == result.Peak }); len(full) > 0 {
			result.AtPeak, result.PeakFrom = full.total(), full[0].from
		}
		result.OverTime = l.series(window, seriesPoints/2)
		list = append(list, result)
	}
	return len(m), list
}

func compareKnown(x, y place) int {
	switch {
	case x.known == y.known:
		return 0
	case x.known:
		return -1
	}
	return 1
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
