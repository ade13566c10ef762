package profile

import (
	"cmp"
	"math"

	"makespan/internal/timeline"
)

// LateRun is a run that started late, and what ran while it waited.
type LateRun struct {
	timeline.Job
	Run string           `json:"run"`
	Due timeline.Instant `json:"due_at"`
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

	run *timeline.Run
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
	for _, run := range chosen {
		due := run.Due.Or(run.Queued)
		if !due.Known() || (!run.Start.Known() && run.State != timeline.Queued) {
			continue
		}
		n.Timed++
		if wait := (span{due, run.Start.Or(now)}); wait.length() >= LateAfter && wait.to >= n.Since {
			late = append(late, LateRun{Job: run.Job, Run: run.ID, Due: due, Start: run.Start, Late: wait.length(), run: run})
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
	var server, group place
	earliest := timeline.Instant(math.MaxInt64)
	for i, task := range l.run.Tasks {
		if start := task.Start.Or(math.MaxInt64); i == 0 || start < earliest {
			earliest, server, group = start, placeOf(l.run, task.Server), placeOf(l.run, task.Group)
		}
	}
	l.Server, l.Group = server.pointer(), group.pointer()
	competes := func(at place) bool {
		if group.known {
			return serving[[2]place{group, at}]
		}
		return !server.known || at == server
	}
	wait, holders := span{l.Due, l.Due.Add(l.Late)}, map[timeline.Job]*JobLoad{}
	var busy timeline.Millis
	for _, run := range all {
		if run == l.run || run.Began() >= wait.to || run.Horizon() <= wait.from || run.Source != l.Source {
			continue
		}
		if run.Job == l.Job && run.Start.Known() {
			l.PreviousRun = run.ID
		}
		var held timeline.Millis
		for task, s := range leafSpans(run) {
			if competes(placeOf(run, task.Server)) {
				held += s.within(wait).length()
			}
		}
		if busy += held; held > 0 {
			holder := cmp.Or(holders[run.Job], &JobLoad{Job: run.Job})
			holder.Runs, holder.Work, holders[run.Job] = holder.Runs+1, holder.Work+held, holder
		}
	}
	l.Busy, l.HolderCount, l.HeldBy = ratio(busy, l.Late), len(holders), rankJobs(holders, maxHolders)
}
