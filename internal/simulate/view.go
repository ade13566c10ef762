package simulate

import (
	"cmp"
	"slices"
	"sort"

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
	busy [][2]timeline.Instant
	// twins gives, for each task of the run being modelled, the same task here; nil for that run itself.
	twins []int32
}

func newView(run *timeline.Run, twins []int32, threads int) *view {
	v := &view{run: run, tree: run.Tree(), twins: twins}
	v.load = profile.UsageOf(run, threads)
	v.limit, v.busy = v.load.Limit, v.load.Busy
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
	at := sort.Search(len(v.busy), func(i int) bool { return v.busy[i][1] >= start })
	if at < len(v.busy) && v.busy[at][0] < start {
		return v.busy[at][0]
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
		}
		buffer = append(buffer, s)
	}
	if v.run.Scheduler.NumbersOnQueueing && len(v.busy) > 0 {
		v.noteOvertaken(buffer)
	}
	return buffer
}

// noteOvertaken uses that a task was ready before any sibling with a higher number started.
func (v *view) noteOvertaken(list []sighting) {
	if !slices.ContainsFunc(list, func(s sighting) bool { return s.earliest < s.latest }) {
		return
	}
	var byNumber []*sighting
	for i := range list {
		if list[i].start.Known() {
			byNumber = append(byNumber, &list[i])
		}
	}
	slices.SortFunc(byNumber, func(a, b *sighting) int {
		return cmp.Compare(v.run.Tasks[v.twin(b.task)].ID, v.run.Tasks[v.twin(a.task)].ID)
	})
	first := timeline.NoTime
	for _, s := range byNumber {
		if first = timeline.Earlier(first, s.start); s.earliest < s.latest && first < s.latest {
			s.latest, s.earliest = first, min(s.earliest, first)
		}
	}
}
