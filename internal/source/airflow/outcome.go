package airflow

import (
	"fmt"
	"slices"
	"strings"

	"makespan/internal/phrase"
	"makespan/internal/timeline"
)

// progress is what a run's tasks say of it.
type progress struct {
	firstStart, lastStart, seen timeline.Instant
	unfinished, running         bool
}

func (b *builder) progress() progress {
	p := progress{firstStart: timeline.NoTime, lastStart: timeline.NoTime, seen: timeline.NoTime}
	for _, chains := range b.chains {
		for _, c := range chains {
			task := &b.run.Tasks[c.last]
			p.firstStart, p.lastStart = timeline.Earlier(p.firstStart, b.run.Tasks[c.first].Start), max(p.lastStart, task.Start)
			p.seen = max(p.seen, b.sources[c.last].lastSeen())
			p.unfinished, p.running = p.unfinished || b.unfinished(c.last), p.running || task.State == timeline.Running
		}
	}
	return p
}

// setOutcome gives the run its state and times: the recorded ones where they are of the same moment as the tasks.
func (b *builder) setOutcome(key runKey) {
	run, p := b.run, b.progress()
	recorded, found := b.dagRuns[key]
	runType, _, _ := strings.Cut(key.id, "__")
	run.Trigger, run.Seen = recorded.trigger, p.seen
	switch {
	case !found:
		run.Trigger, run.State = triggerOf(runType, ""), b.derivedState(p)
		run.Warn("no dagRun.json is of this run, so its state, start and end are inferred from its tasks")
	case !b.agrees(recorded, p):
		run.State = b.derivedState(p)
		run.Warn("the DAG run and its task instances were saved at different stages, so its state, start and end are inferred from its tasks")
	default:
		run.State, run.Due, run.Queued, run.Start = recorded.state, recorded.due, recorded.queued, recorded.start
		if !run.State.Unfinished() {
			run.End = recorded.end
			b.skipUnstarted()
		}
		if run.State == timeline.Queued && p.firstStart.Known() {
			b.caveat("It was cleared and is waiting to run again: its start is that of tasks from before that.")
		}
		b.noteClearing()
	}
}

func (b *builder) agrees(recorded dagRun, p progress) bool {
	if b.confirmed {
		return recorded.state != timeline.Unknown
	}
	if recorded.start.Known() && p.firstStart.Known() && recorded.start > p.seen.Add(skew) {
		return false
	}
	switch recorded.state {
	case timeline.Unknown:
		return false
	case timeline.Queued:
		return !p.firstStart.Known()
	case timeline.Running:
		return p.unfinished || b.partial
	case timeline.Succeeded:
		// Only a run that was failed, by hand or by its timeout, leaves tasks behind.
		if p.unfinished {
			return false
		}
	}
	return !p.running && (!recorded.end.Known() || p.lastStart <= recorded.end.Add(Scheduler.Handover))
}

func (b *builder) skipUnstarted() {
	var left tally
	for i, t := range b.sources {
		if task := &b.run.Tasks[i]; task.State == timeline.Queued {
			task.State = timeline.Skipped
			left.add(t)
		}
	}
	b.warnOf(left, "had not started, though the run has ended; counted as skipped")
}

// noteClearing explains tasks from before the run's start, which Airflow resets when any are cleared.
func (b *builder) noteClearing() {
	earlier := 0
	for i := range b.sources {
		if task := &b.run.Tasks[i]; worked(task) && task.Start.Add(skew) < b.run.Start {
			earlier++
		}
	}
	if earlier > 0 {
		b.caveat(fmt.Sprintf("It was cleared and run again: its elapsed time leaves out %s from before that.", phrase.Count(earlier, "task")))
	}
}

// derivedState follows Airflow, which judges a run by the tasks that have none downstream, ignoring teardowns.
// Where those are not known, any failure fails the run.
func (b *builder) derivedState(p progress) timeline.State {
	switch {
	case p.unfinished && p.firstStart.Known():
		return timeline.Running
	case p.unfinished:
		return timeline.Queued
	case b.partial || slices.ContainsFunc(b.run.Tasks, func(t timeline.Task) bool { return t.State == timeline.Unknown }):
		return timeline.Unknown
	}
	inner := map[string]bool{}
	if b.run.HasDependencies && !slices.ContainsFunc(b.tasks, func(d definition) bool { return d.TriggerRule == "all_done_setup_success" }) {
		for _, task := range b.tasks {
			inner[task.ID] = len(task.Downstream) > 0
		}
	}
	for id, chains := range b.chains {
		for _, c := range chains {
			if state := b.sources[c.last].state; (state == "failed" || state == "upstream_failed") && !inner[id] {
				return timeline.Failed
			}
		}
	}
	return timeline.Succeeded
}
