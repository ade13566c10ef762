package matillion

import (
	"cmp"
	"math"
	"slices"

	"makespan/internal/timeline"
)

const (
	// maxOpen is how many possible parents may overlap before nesting is too doubtful to recover.
	maxOpen = 1000
	// longestMarker is longer than any Start or And takes. A longer row with no children has lost them.
	longestMarker = 2 * timeline.Second
)

// A container is a row that may hold others.
type container struct {
	task   int32
	child  *timeline.Task // the last one to end, once found
	starts timeline.Instant
}

// recoverNesting gives parents to a run's tasks, and reports whether the result is believable. It goes backwards
// in time, because a parent ends just after its last child, whereas its first may wait long for a thread or lock.
func recoverNesting(run *timeline.Run) bool {
	var order []int32
	for i := range run.Tasks {
		if run.Tasks[i].Parent = timeline.None; run.Tasks[i].Start.Known() {
			order = append(order, int32(i))
		}
	}
	outerFirst := map[timeline.Kind]int{timeline.Iterator: -3, timeline.Loop: -2, timeline.Validation: -1}
	slices.SortStableFunc(order, func(x, y int32) int {
		a, b := &run.Tasks[x], &run.Tasks[y]
		return cmp.Or(cmp.Compare(b.End.Or(math.MaxInt64), a.End.Or(math.MaxInt64)), cmp.Compare(a.Start, b.Start), outerFirst[a.Kind]-outerFirst[b.Kind])
	})
	var open, all []*container
	for _, i := range order {
		task := &run.Tasks[i]
		open = slices.DeleteFunc(open, func(c *container) bool { return c.starts > task.End.Or(math.MaxInt64) })
		if parent := likeliestParent(run, task, open); parent != nil {
			task.Parent, parent.child = parent.task, cmp.Or(parent.child, task)
		}
		if task.Kind != timeline.Work && !inTransformation(run, task) {
			c := &container{task: i, starts: task.Start}
			if open, all = append(open, c), append(all, c); len(open) > maxOpen {
				return false
			}
		}
	}
	return !slices.ContainsFunc(all, func(c *container) bool {
		task := &run.Tasks[c.task]
		return c.child == nil && task.State == timeline.Succeeded && (task.Kind == timeline.Loop || task.End.Or(task.Start).Sub(task.Start) > longestMarker)
	})
}

// likeliestParent looks among containers that are in order of their ends, latest first.
func likeliestParent(run *timeline.Run, task *timeline.Task, open []*container) (best *container) {
	bestRank := 0
	for _, c := range slices.Backward(open) {
		if rank := c.rank(run, task); rank > bestRank || (rank == bestRank && rank > 0 && c.child != nil && c.starts > best.starts) {
			best, bestRank = c, rank
		}
	}
	return best
}

// rank says how well a container fits as a task's parent; 0 is not at all.
func (c *container) rank(run *timeline.Run, task *timeline.Task) int {
	const sibling, lastChild, sameJob, certain = 1, 2, 3, 4
	parent := &run.Tasks[c.task]
	jobsKnown := task.Job != timeline.NoLabel
	switch {
	case parent.Start > task.Start || (parent.Kind == timeline.Iterator) != (task.Kind == timeline.Loop):
		return 0
	case parent.Kind == timeline.Iterator && parent.Job == task.Job && c.child == nil:
		return lastChild
	case parent.Kind == timeline.Iterator && parent.Job == task.Job && c.child.Name == task.Name:
		return sameJob
	case parent.Kind == timeline.Loop && c.child == nil && parent.Component() == task.Component():
		return certain
	case parent.Kind != timeline.Validation || (jobsKnown && parent.Job == task.Job):
		return 0
	case c.child == nil && (task.Kind != timeline.Validation || inTransformation(run, task) || parent.End.Or(math.MaxInt64).Sub(parent.Start) > Scheduler.Handover):
		return lastChild
	case c.child == nil || c.child.Job != task.Job || inTransformation(run, c.child) != inTransformation(run, task):
		return 0
	case jobsKnown:
		return sameJob
	}
	return sibling
}

func inTransformation(run *timeline.Run, task *timeline.Task) bool {
	nativeType := run.Labels.Text(task.Type)
	return nativeType == "CREATE_VIEW" || nativeType == "EXECUTE_COMPONENT"
}
