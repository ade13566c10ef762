package simulate

import (
	"cmp"
	"math"
	"slices"

	"makespan/internal/dispatch"
	"makespan/internal/timeline"
)

// Delays are the scheduler's own pauses, as a few constants for the whole run: nothing is fitted task by task.
type Delays struct {
	// Startup comes before the first task, and Finish after the last.
	Startup timeline.Millis `json:"startup_ms"`
	Finish  timeline.Millis `json:"finish_ms"`
	// Handover comes before each task, from when it is ready and has a thread. Closing follows a parent's last child.
	Handover timeline.Millis `json:"handover_ms"`
	Closing  timeline.Millis `json:"closing_ms"`
	// Tick, if set, is how often the scheduler notices that tasks have ended.
	Tick timeline.Millis `json:"tick_ms,omitempty"`
}

// delaysOf measures a run's delays, given what its tasks waited for.
func delaysOf(v *view, needs []need, threads int) Delays {
	run := v.run
	first, last := timeline.NoTime, timeline.NoTime
	ready, lastChild := slices.Repeat([]timeline.Instant{timeline.NoTime}, len(run.Tasks)), slices.Repeat([]timeline.Instant{timeline.NoTime}, len(run.Tasks))
	var leaves []int32
	for i := range int32(len(run.Tasks)) {
		t := &run.Tasks[i]
		if !ran(t) {
			continue
		}
		if first, last = timeline.Earlier(first, t.Start), max(last, run.EndOf(i)); t.Parent != none {
			ready[i], lastChild[t.Parent] = run.Tasks[t.Parent].Start, max(lastChild[t.Parent], run.EndOf(i))
		}
		if v.tree.IsLeaf(i) && !isMarker(run, i) {
			leaves = append(leaves, i)
		}
	}
	for _, n := range needs {
		if end := run.EndOf(n.on); end <= run.Tasks[n.task].Start {
			ready[n.task] = max(ready[n.task], end)
		}
	}
	var handovers, closings []timeline.Millis
	usual := run.UsualPause()
	v.stalls = map[int32]timeline.Millis{}
	stall := func(task int32, pause timeline.Millis) {
		if pause > max(2*usual, run.Elapsed()/20) {
			v.stalls[task] = pause
		}
	}
	if threads < Unlimited {
		waitForThreads(run, leaves, threads, ready)
	}
	for i := range int32(len(run.Tasks)) {
		if t := &run.Tasks[i]; ran(t) && ready[i].Known() && t.Attempt <= 1 && !isMarker(run, i) {
			// A long pause where a lock is taken is a wait for it, which the simulation makes for itself.
			if pause := max(0, t.Start.Sub(ready[i])); pause <= usual || t.Parent == none || run.Tasks[t.Parent].Lock == timeline.NoLabel {
				handovers = append(handovers, pause)
				stall(i, pause)
			}
		} else if ran(t) && !ready[i].Known() && !isMarker(run, i) {
			stall(i, t.Start.Sub(first))
		}
		if lastChild[i].Known() && ran(&run.Tasks[i]) {
			closings = append(closings, max(0, run.EndOf(i).Sub(lastChild[i])))
		}
	}
	d := Delays{Handover: typical(handovers, usual), Closing: typical(closings, usual)}
	if run.Scheduler.Tick > 0 {
		d = d.onTicks(run, leaves, handovers)
	} else if run.HasDependencies && len(handovers) > 0 {
		// With every dependency known, a long pause is a stall of the moment, not a wait that the model should spread about.
		d.Handover = handovers[len(handovers)/2]
	}
	d.Startup, d.Finish = first.Sub(run.Start), max(0, run.Horizon().Sub(last))
	if d.Finish < d.Tick {
		d.Finish = 0 // the last task already lasts to a tick
	}
	return d
}

// onTicks replaces a constant hand-over by the rhythm on which tasks started, where that accounts for their pauses.
func (d Delays) onTicks(run *timeline.Run, leaves []int32, pauses []timeline.Millis) Delays {
	leaves = leaves[:min(len(leaves), 200)]
	ticking, best := d, 0.0
	for period := run.Scheduler.Tick; period <= run.Scheduler.Handover; period++ {
		var x, y float64
		for _, leaf := range leaves {
			sin, cos := math.Sincos(2 * math.Pi * float64(run.Tasks[leaf].Start.Sub(run.Start)) / float64(period))
			x, y = x+cos, y+sin
		}
		// How alike the starts' phases are, from 0 to 1.
		if alike := math.Hypot(x, y) / float64(len(leaves)); alike > best {
			best, ticking.Tick = alike, period
		}
	}
	ticking.Handover = min(d.Handover, ticking.Tick/50)
	var expected, observed float64
	for _, leaf := range leaves {
		work := run.EndOf(leaf).Sub(run.Tasks[leaf].Start)
		expected += float64(ticking.around(work)-work) / float64(len(leaves))
	}
	for _, pause := range pauses {
		observed += float64(min(pause, run.Scheduler.Handover)) / float64(len(pauses))
	}
	// An error in the pauses matters only in proportion to the tasks between them.
	perTask := float64(run.Elapsed()) / float64(len(leaves))
	if best >= 0.7 && len(leaves) >= 5 && math.Abs(expected-observed) < 0.1*perTask {
		return ticking
	}
	d.Handover = timeline.Millis(math.Round(observed))
	return d
}

// isMarker reports whether a task is one that the scheduler completes itself, such as an empty Airflow operator.
func isMarker(run *timeline.Run, task int32) bool {
	return run.Resolution == 0 && run.Scheduler.Tick > 0 && run.EndOf(task) == run.Tasks[task].Start
}

// waitForThreads moves each leaf's ready time on to when a thread was free for it. It reorders leaves.
func waitForThreads(run *timeline.Run, leaves []int32, threads int, ready []timeline.Instant) {
	timeline.SortTasks(leaves, run.StartOf, func(a, b int32) int { return cmp.Compare(run.StartOf(a), run.StartOf(b)) })
	var ends dispatch.Heap
	for _, leaf := range leaves {
		for range min(max(1, int(run.Tasks[leaf].Slots)), threads) {
			if len(ends) >= threads {
				ready[leaf] = max(ready[leaf], timeline.Instant(ends.Pop().Key))
			}
			ends.Push(dispatch.Entry{Key: int64(run.EndOf(leaf))})
		}
	}
}

// typical is the mean of the pauses that are not stalls: those up to the scheduler's usual, or a few times the median.
func typical(pauses []timeline.Millis, usual timeline.Millis) timeline.Millis {
	if len(pauses) == 0 {
		return 0
	}
	slices.Sort(pauses)
	bound := max(3*pauses[len(pauses)/2], min(usual, 10*pauses[len(pauses)/2]))
	var sum, count timeline.Millis
	for ; int(count) < len(pauses) && pauses[count] <= bound; count++ {
		sum += pauses[count]
	}
	return (sum + count/2) / count
}
