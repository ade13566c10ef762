package profile

import (
	"slices"

	"makespan/internal/timeline"
)

// A step is one stretch of the critical path. Steps follow each other without a gap from the run's start to its end.
type step struct {
	timeline.Span
	// task worked through the step, or for a pause is the one that started at its end, or None.
	task  int32
	pause bool
	// inside is the task whose lock a pause may be for, or None.
	inside int32
}

type path struct {
	steps    []step
	compared int
}

// walkBack starts from the last task to end. It enters a parent by its last child to end, and leaves
// a task for its predecessor or, when it has none, for whatever its parent followed.
func (a *analysis) walkBack(before predecessors) path {
	var steps []step
	cursor, waiter := a.window.To, int32(timeline.None)
	backTo := func(at timeline.Instant, s step) {
		s.Span = timeline.Span{From: min(max(at, a.window.From), cursor), To: cursor}
		if cursor = s.From; s.Length() > 0 || !s.pause {
			steps = append(steps, s)
		}
	}
	// Recorded dependencies can contradict the nesting, and so lead back to a task already passed.
	entered, left := make([]bool, len(a.run.Tasks)), make([]bool, len(a.run.Tasks))
	for task := a.lastToEnd(timeline.None); task != timeline.None && !entered[task]; {
		entered[task] = true
		backTo(a.run.EndOf(task), step{task: waiter, pause: true, inside: timeline.None})
		if child := a.lastToEnd(task); child != timeline.None {
			task, waiter = child, timeline.None
			continue
		}
		if stalled(a.run, a.tree, task) {
			backTo(a.run.Tasks[task].Start, step{task: timeline.None, pause: true, inside: task})
		} else if a.tree.IsLeaf(task) {
			backTo(a.run.Tasks[task].Start, step{task: task, inside: timeline.None})
		}
		for waiter = task; task != timeline.None && !left[task]; waiter = task {
			left[task] = true
			if previous := before.of(task); previous != timeline.None {
				task = previous
				break
			}
			if task = a.run.Tasks[task].Parent; task == timeline.None {
				break
			}
			backTo(a.run.Tasks[task].Start.Or(cursor), step{task: waiter, pause: true, inside: task})
		}
	}
	backTo(a.window.From, step{task: waiter, pause: true, inside: waiter})
	slices.Reverse(steps)
	return path{steps, before.compared()}
}

func (a *analysis) lastToEnd(parent int32) int32 {
	last, lastEnd := int32(timeline.None), timeline.NoTime
	for _, child := range a.tree.Children(parent) {
		if end := a.run.EndOf(child); end >= lastEnd && !a.neverRan(child) && (last == timeline.None || a.compareEnds(child, last) > 0) {
			last, lastEnd = child, end
		}
	}
	return last
}
