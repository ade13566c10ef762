package simulate

import "makespan/internal/timeline"

// WaitCause is why a run did not start when it was due.
type WaitCause string

// The causes, in the order in which they are charged.
const (
	PreviousRun  WaitCause = "previous_run"
	Dependency   WaitCause = "dependency"
	NoServer     WaitCause = "no_server"
	ClosedWindow WaitCause = "closed_window"
	NoFreeThread WaitCause = "no_free_thread"
	Polling      WaitCause = "poll"
	Unexplained  WaitCause = "unexplained"
)

// LateStart is a run that really started late, with its wait divided among the causes.
type LateStart struct {
	timeline.Job
	Run   string           `json:"run"`
	Group string           `json:"group"`
	Due   timeline.Instant `json:"due_at"`
	// Start is unknown for a run that is still waiting, whose wait is up to the last instant in the history.
	Start  timeline.Instant              `json:"started_at"`
	Late   timeline.Millis               `json:"late_ms"`
	Causes map[WaitCause]timeline.Millis `json:"causes_ms"`
}

// LateStarts explains each late start in the history, in the order that the runs were due.
func (e *Estate) LateStarts() (list []LateStart) {
	previous := map[timeline.Job]timeline.Instant{}
	for _, run := range e.Runs {
		late, ready := LateStart{Job: run.Job, Run: run.ID, Due: DueOf(run), Start: timeline.NoTime}, timeline.NoTime
		if first := firstStarted(run); first != none {
			late.Start, ready = run.Tasks[first].Start, run.Tasks[first].Ready
		}
		if late.Late = late.Start.Or(e.until).Sub(late.Due); late.Late > e.LateAfter {
			ended, ok := previous[run.Job]
			if !ok || e.jobs[run.Job].overlaps {
				ended = timeline.NoTime
			}
			late.Group = GroupOf(run)
			late.Causes = e.divide(late, ended, ready)
			list = append(list, late)
		}
		previous[run.Job] = run.End.Or(e.until)
	}
	return list
}

func (e *Estate) divide(late LateStart, previousEnd, ready timeline.Instant) map[WaitCause]timeline.Millis {
	causes, left := map[WaitCause]timeline.Millis{}, late.Late
	charge := func(cause WaitCause, wait timeline.Millis) {
		if wait = min(wait, left); wait > 0 {
			causes[cause], left = wait, left-wait
		}
	}
	if !late.Start.Known() && len(e.Present.ServersOf(late.Group)) == 0 {
		charge(NoServer, left)
	}
	free := max(late.Due, previousEnd)
	charge(PreviousRun, free.Sub(late.Due))
	charge(Dependency, max(free, ready).Sub(free))
	wait, group := timeline.Span{From: max(free, ready), To: late.Due.Add(late.Late)}, e.group(late.Group)
	if len(e.Present.ServersOf(late.Group)) > 0 {
		charge(ClosedWindow, group.closed.Measure(wait))
		charge(NoFreeThread, group.blocked.Measure(wait)-group.closed.Measure(wait))
	}
	if e.scheduler.Poll > 0 && left <= e.LateAfter {
		charge(Polling, left)
	}
	charge(Unexplained, left)
	return causes
}
