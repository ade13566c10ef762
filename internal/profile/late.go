package profile

import (
	"cmp"
	"math"

	"makespan/internal/timeline"
)

// LateRun is a run that started late, and what ran while it waited.
type LateRun struct {
	timeline.Job
	Run string `json:"run"`
	// Task is set when it was one task that waited, after it was ready. Its run's other tasks can then be holders.
	Task string           `json:"task,omitempty"`
	Due  timeline.Instant `json:"due_at"`
	// Start is unknown for a run that is still waiting, whose delay is up to the last instant in the data.
	Start timeline.Instant `json:"started_at"`
	Late  timeline.Millis  `json:"late_ms"`
	// Server and Group are those of its first task.
	Server *string `json:"server"`
	Group  *string `json:"group"`
	// Busy is the mean number of threads in use meanwhile, on the servers that could have taken it.
	Busy        float64   `json:"threads_busy"`
	HolderCount int       `json:"holder_count"`
	HeldBy      []JobLoad `json:"held_by"`
	// PreviousRun is an earlier run of the same job that was still going when this one was due.
	PreviousRun string `json:"previous_run,omitempty"`

	run  *timeline.Run
	task *timeline.Task
}

const (
	// MaxLate bounds the list of late runs, as each takes a pass over the night.
	MaxLate    = 200
	maxHolders = 3
)

func (n *Night) findLate(chosen, all []*timeline.Run, top int) {
	now := timeline.NoTime
	for _, run := range all {
		if run.Start.Known() {
			now = max(now, run.Horizon())
		}
	}
	var late []LateRun
	add := func(run *timeline.Run, task *timeline.Task, due, start timeline.Instant, name string) {
		if wait := (timeline.Span{From: due, To: start.Or(now)}); wait.Length() > run.LateAfter() && wait.To >= n.Since && due <= n.Until {
			late = append(late, LateRun{Job: run.Job, Run: run.ID, Task: name, Due: due, Start: start, Late: wait.Length(), run: run, task: task})
		}
	}
	for _, run := range chosen {
		// A run can be stamped as started while its first task still waits for a thread.
		due, first, timed := run.Due.Or(run.Queued), firstTask(run), false
		if timed = due.Known() && (run.Start.Known() || run.State == timeline.Queued); timed && (due != first.Ready || run.Due.Known()) {
			add(run, first, due, first.Start.Or(run.Start), "")
		}
		for i := range run.Tasks {
			if task := &run.Tasks[i]; task.Ready.Known() && (task.Start.Known() || task.State == timeline.Queued) {
				if timed = true; task != first || (due == first.Ready && !run.Due.Known()) || !due.Known() {
					add(run, task, task.Ready, task.Start, run.Labels.Text(task.Name))
				}
			}
		}
		if timed {
			n.Timed++
		}
	}
	n.LateCount = len(late)
	n.Late = best(late, min(cmp.Or(top, MaxLate), MaxLate), func(x, y LateRun) int { return cmp.Compare(y.Late, x.Late) })
	if len(late) == 0 {
		return
	}
	serving := serversByGroup(all)
	for i := range n.Late {
		n.Late[i].explain(all, serving)
	}
}

// firstTask returns the task that started first, or one of which nothing is known.
func firstTask(run *timeline.Run) *timeline.Task {
	if len(run.Tasks) == 0 {
		return new(timeline.NewTask())
	}
	first := &run.Tasks[0]
	for i := range run.Tasks {
		if run.Tasks[i].Start.Or(math.MaxInt64) < first.Start.Or(math.MaxInt64) {
			first = &run.Tasks[i]
		}
	}
	return first
}

// serversByGroup returns the servers on which each group's tasks were seen to run.
func serversByGroup(runs []*timeline.Run) map[[2]place]bool {
	serving := map[[2]place]bool{}
	for _, run := range runs {
		var last *timeline.Task
		for i := range run.Tasks {
			if task := &run.Tasks[i]; task.Group != timeline.NoLabel && (last == nil || task.Group != last.Group || task.Server != last.Server) {
				serving[[2]place{placeOf(run, task.Group), placeOf(run, task.Server)}], last = true, task
			}
		}
	}
	return serving
}

func (l *LateRun) explain(all []*timeline.Run, serving map[[2]place]bool) {
	server, group := placeOf(l.run, l.task.Server), placeOf(l.run, l.task.Group)
	l.Server, l.Group = server.pointer(), group.pointer()
	competes := func(at place) bool {
		if group.known {
			return serving[[2]place{group, at}]
		}
		return !server.known || at == server
	}
	wait, holders := timeline.Span{From: l.Due, To: l.Due.Add(l.Late)}, map[timeline.Job]*JobLoad{}
	var busy timeline.Millis
	for _, run := range all {
		if run.Began() >= wait.To || run.Horizon() <= wait.From || run.Source != l.Source {
			continue
		}
		if run.Job == l.Job && run != l.run && l.Task == "" && run.Began() < l.run.Began() {
			l.PreviousRun = run.ID
		}
		counted := false
		for task, s := range leafSpans(run) {
			held, job := s.Within(wait).Length(), run.Job
			if held == 0 || !competes(placeOf(run, task.Server)) {
				continue
			}
			if run == l.run {
				job, counted = timeline.Job{Source: run.Source, Name: run.Labels.Text(task.Name)}, false
			}
			holder := cmp.Or(holders[job], &JobLoad{Job: job})
			if holders[job], holder.Work, busy = holder, holder.Work+held, busy+held; !counted {
				holder.Runs, counted = holder.Runs+1, true
			}
		}
	}
	l.Busy, l.HolderCount, l.HeldBy = ratio(busy, l.Late), len(holders), rankJobs(holders, maxHolders)
}
