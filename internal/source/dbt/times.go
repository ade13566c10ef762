package dbt

import (
	"cmp"
	"slices"

	"makespan/internal/timeline"
)

func (v *invocation) stampedSpan() (first, last timeline.Instant) {
	first, last = timeline.NoTime, timeline.NoTime
	for i := range v.results {
		first, last = timeline.Earlier(first, v.results[i].start), max(last, v.results[i].lastStamp)
	}
	return first, last
}

// setWindow times the run: elapsed_time, which leaves parsing out, up to when the file was written.
func (a *assembly) setWindow() {
	first, last := a.stampedSpan()
	written := instant(a.generatedAt)
	elapsed, hasElapsed := seconds(a.elapsed)
	end := max(written, last)
	if !end.Known() {
		a.run.Warn("the run has no usable generated_at or timing, so nothing in it can be placed in time")
		return
	}
	start := timeline.Earlier(end.Add(-elapsed), first)
	if hasElapsed {
		end = max(last, start.Add(elapsed))
	}
	a.run.Start, a.run.End = start, end
	switch {
	case !hasElapsed || !written.Known():
		a.run.Warn("the run has no usable elapsed_time or generated_at; its start and end were fitted to its tasks")
	case max(end.Sub(written), written.Sub(end), end.Sub(start)-elapsed) > Scheduler.Handover:
		a.run.Warn("the run's elapsed_time and generated_at do not cover its tasks; its start and end were fitted to them")
	}
}

// setTaskTimes holds each task for its execution_time from its first stamp. That clock starts a little before the stamp,
// so the task is cut off where the file shows that it had ended, though never before its own last stamp.
func (a *assembly) setTaskTimes() {
	if !a.run.Start.Known() {
		return
	}
	for i := range a.results {
		if r, task := &a.results[i], &a.run.Tasks[i]; r.start.Known() {
			task.Start, task.End = r.start, max(r.start.Add(r.held), r.lastStamp)
			a.endBy(int32(i), a.run.End)
		}
	}
	a.placeUnstamped()
	for _, edge := range a.run.Dependencies {
		a.endBy(edge.On, a.run.Tasks[edge.Task].Start)
	}
}

func (a *assembly) endBy(index int32, limit timeline.Instant) {
	if task := &a.run.Tasks[index]; task.Start.Known() && limit.Known() {
		task.End = max(min(task.End, limit), task.Start, a.results[index].lastStamp)
	}
}

// placeUnstamped times the results that have only a length, as failures do in older versions of dbt. Each starts as
// early as its worker and its dependencies allow, and the order of the file, which is that of finishing.
func (a *assembly) placeUnstamped() {
	due, nextStart := make([]timeline.Instant, len(a.results)), map[string]timeline.Instant{}
	firstStart, _ := a.stampedSpan()
	for i := range slices.Backward(a.results) {
		r := &a.results[i]
		due[i] = a.run.End
		if next, ok := nextStart[r.worker]; ok {
			due[i] = next
		}
		if r.start.Known() {
			nextStart[r.worker] = r.start
		}
	}
	free, finished := map[string]timeline.Instant{}, timeline.NoTime
	for i := range a.results {
		r, task := &a.results[i], &a.run.Tasks[i]
		if r.ran() && !r.start.Known() {
			start := firstStart.Or(a.run.Start)
			if finished.Known() {
				start = max(start, finished.Add(-r.held))
			}
			for _, edge := range a.run.DependenciesOf(int32(i)) {
				start = max(start, a.run.Tasks[edge.On].End)
			}
			start = max(min(start, due[i].Add(-r.held)), a.run.Start)
			if previousEnd, ok := free[r.worker]; ok {
				start = max(start, previousEnd)
			}
			task.Start, task.End = start, start.Add(r.held)
			a.endBy(int32(i), a.run.End)
			a.faults.add(r, "no timing", "its start is estimated from its execution_time and the results around it")
		}
		if finished = max(finished, r.lastStamp); task.Start.Known() && r.worker != "" {
			free[r.worker] = task.End
		}
	}
}

// setThreads ends each task by its worker's next start, and counts the workers. dbt's pool takes its idle workers in
// turn, so all of them appear unless the run had fewer nodes.
func (a *assembly) setThreads() {
	byWorker, pool := map[string][]int32{}, map[string]bool{}
	tasks, unclear := a.run.Tasks, false
	for i := range a.results {
		r := &a.results[i]
		if r.worker != "" && tasks[i].Start.Known() {
			byWorker[r.worker] = append(byWorker[r.worker], int32(i))
		}
		unclear = unclear || (r.worker == "" && tasks[i].End > tasks[i].Start)
		if r.worker != "" && !r.onMainThread() {
			pool[r.worker] = true
		}
	}
	for _, own := range byWorker {
		slices.SortStableFunc(own, func(x, y int32) int {
			return cmp.Or(cmp.Compare(tasks[x].Start, tasks[y].Start), cmp.Compare(a.results[x].lastStamp, a.results[y].lastStamp))
		})
		for i := 1; i < len(own); i++ {
			a.endBy(own[i-1], tasks[own[i]].Start)
			unclear = unclear || tasks[own[i-1]].End > tasks[own[i]].Start
		}
	}
	const mostThreads = 1 << 20
	switch threads, _ := quantity(a.threads, mostThreads); {
	case threads >= 1:
		a.run.Threads = int(threads)
	case slices.ContainsFunc(a.results, func(r result) bool { return r.abandoned }):
	case unclear:
		a.run.Warn("some tasks have no thread_id, or overlap on one, so the number of threads is not known")
	case len(pool) > 0 || len(byWorker["MainThread"]) > 0:
		a.run.Threads, a.run.ThreadsInferred = max(len(pool), 1), true
	}
}
