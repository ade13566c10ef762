package simulate

import (
	"cmp"
	"slices"

	"makespan/internal/profile"
	"makespan/internal/timeline"
)

// A view is what one real run shows of when tasks ran, and of when they could have.
type view struct {
	run   *timeline.Run
	tree  timeline.Tree
	load  profile.Usage
	limit int
	// busy holds the stretches in which every thread was in use, or passing to its next task.
	busy timeline.Spans
	// stalls are the long waits that nothing explains, by task. Measuring delays finds them.
	stalls map[int32]timeline.Millis
	// queuedBy is nil unless tasks are numbered as they are queued.
	queuedBy []timeline.Instant
	// twins gives, for each task of the run being modelled, the same task here; nil for that run itself.
	twins []int32
}

func newView(run *timeline.Run, twins []int32, threads int) *view {
	v := &view{run: run, tree: run.Tree(), twins: twins}
	v.load = profile.UsageOf(run, threads)
	v.limit, v.busy = v.load.Limit, v.load.Busy
	if run.Scheduler.NumbersOnQueueing && len(v.busy) > 0 {
		v.queuedBy = overtakings(run)
	}
	return v
}

// twin returns this run's index for a task of the modelled run, or none if it did not run here.
func (v *view) twin(task int32) int32 {
	if v.twins != nil {
		task = v.twins[task]
	}
	if task == none || !ran(&v.run.Tasks[task]) {
		return none
	}
	return task
}

func ran(t *timeline.Task) bool { return t.Start.Known() && t.State != timeline.Skipped }

// waitingSince returns the earliest that a task can have been ready without our seeing it: when threads were last free.
func (v *view) waitingSince(start timeline.Instant) timeline.Instant {
	if at := v.busy.After(start - 1); at < len(v.busy) && v.busy[at].From < start {
		return v.busy[at].From
	}
	return start
}

// A sighting is a task in one view. It became ready some time from earliest to latest.
type sighting struct {
	task                         int32 // in the modelled run
	earliest, latest, start, end timeline.Instant
}

// sightings returns one for each of some siblings, with no start for those that are not in this view.
func (v *view) sightings(siblings []int32, buffer []sighting) []sighting {
	buffer = buffer[:0]
	for _, task := range siblings {
		s := sighting{task: task, start: timeline.NoTime}
		if twin := v.twin(task); twin != none {
			t := &v.run.Tasks[twin]
			s.start, s.end = t.Start, v.run.EndOf(twin)
			s.latest = timeline.Earlier(t.Ready.Or(t.Start).Add(v.run.Resolution), t.Start)
			if s.earliest = s.latest; !t.Ready.Known() && (v.tree.IsLeaf(twin) || t.Kind == timeline.Loop) {
				s.earliest = v.waitingSince(t.Start)
			}
			if v.queuedBy != nil && s.earliest < s.latest {
				s.latest = min(s.latest, v.queuedBy[twin])
				s.earliest = min(s.earliest, s.latest)
			}
		}
		buffer = append(buffer, s)
	}
	return buffer
}

// overtakings returns when each task was first overtaken by one with a higher number, by when it was already queued.
func overtakings(run *timeline.Run) []timeline.Instant {
	order, times := make([]int32, len(run.Tasks)), make([]timeline.Instant, len(run.Tasks))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(run.Tasks[a].ID, run.Tasks[b].ID) })
	first := timeline.NoTime
	for _, task := range slices.Backward(order) {
		t := &run.Tasks[task]
		first = timeline.Earlier(first, t.Start)
		// Nothing is queued before its parent starts, so there the numbers must mean something else.
		if times[task] = first; t.Parent != none && first < run.Tasks[t.Parent].Start {
			times[task] = t.Start
		}
	}
	return times
}
