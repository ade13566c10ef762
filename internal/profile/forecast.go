package profile

import (
	"cmp"
	"slices"

	"makespan/internal/timeline"
)

// Forecast predicts when a run that is under way will end, from how far it has got along the critical paths of its
// usual runs, of which there must be one. It takes what is left to go at the usual pace.
func Forecast(run *timeline.Run, usual []*timeline.Run, now timeline.Instant) timeline.Instant {
	reached := newAnalysis(run, Options{}).startedByName()
	return medianOf(usual, func(other *timeline.Run) timeline.Instant {
		return newAnalysis(other, Options{}).forecast(run, reached, now)
	})
}

// forecast matches the executions of a component in the two runs by their order.
func (a *analysis) forecast(run *timeline.Run, reached map[[2]string][]int32, now timeline.Instant) timeline.Instant {
	end, usualEnd := run.Start.Add(a.run.Elapsed()), a.run.End
	own := a.startedByName()
	if len(reached) == 0 || len(own) == 0 {
		return max(now, end)
	}
	var notStarted timeline.Millis
	for _, s := range slices.Backward(a.walkBack(a.predecessors(nil)).steps) {
		if s.pause {
			continue
		}
		name := a.nameOf(s.task)
		if nth, _ := slices.BinarySearchFunc(own[name], s.task, a.compareStarts); nth < len(reached[name]) {
			task := &run.Tasks[reached[name][nth]]
			end = task.End.Or(max(now, task.Start.Add(spanOf(a.run, s.task).Length()))).Add(usualEnd.Sub(s.To))
			break
		}
		notStarted = usualEnd.Sub(s.From)
	}
	return max(end, now.Add(notStarted))
}

func (a *analysis) nameOf(task int32) [2]string {
	job, name := a.names(a.run.Tasks[task].Component())
	return [2]string{job, name}
}

func (a *analysis) compareStarts(x, y int32) int {
	return cmp.Or(cmp.Compare(a.run.StartOf(x), a.run.StartOf(y)), cmp.Compare(x, y))
}

// startedByName returns each component's leaves that have started, in order, less attempts that failed.
func (a *analysis) startedByName() map[[2]string][]int32 {
	started := map[[2]string][]int32{}
	for _, leaf := range slices.SortedFunc(slices.Values(a.leaves), a.compareStarts) {
		if task := &a.run.Tasks[leaf]; task.Start.Known() && (task.Attempt == 0 || !task.State.Faulty()) {
			started[a.nameOf(leaf)] = append(started[a.nameOf(leaf)], leaf)
		}
	}
	return started
}
