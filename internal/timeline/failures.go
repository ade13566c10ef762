package timeline

import (
	"cmp"
	"slices"
)

// Failure is a failed task with no failed task inside it: the place where a fault began.
type Failure struct {
	Task    int32
	Depth   int32
	Handled bool   // a task around it did not fail, so the fault was dealt with
	Message string // its own, or else the nearest one around it
}

// Failures returns where the run's faults began. The first is the likeliest cause of a failed run:
// unhandled before handled, then the deepest, then the earliest.
func (r *Run) Failures() []Failure {
	if !slices.ContainsFunc(r.Tasks, func(t Task) bool { return t.State.Faulty() }) {
		return nil
	}
	order := r.Tree().TopDown()
	all := make([]Failure, len(r.Tasks))
	for _, i := range order {
		all[i] = Failure{Task: i, Message: r.Message}
		if parent := r.Tasks[i].Parent; parent != None {
			all[i].Depth, all[i].Message = all[parent].Depth+1, all[parent].Message
			all[i].Handled = all[parent].Handled || r.Tasks[parent].State == Succeeded
		}
		all[i].Message = cmp.Or(r.Messages[i], all[i].Message)
	}
	var failures []Failure
	holdsFault := make([]bool, len(r.Tasks))
	for _, i := range slices.Backward(order) {
		task := &r.Tasks[i]
		if task.State.Faulty() && !holdsFault[i] {
			failures = append(failures, all[i])
		}
		// A task that succeeded dealt with the faults inside it, so they do not explain a failure around it.
		if task.Parent != None && (task.State.Faulty() || (holdsFault[i] && task.State != Succeeded)) {
			holdsFault[task.Parent] = true
		}
	}
	slices.SortFunc(failures, func(a, b Failure) int {
		if a.Handled != b.Handled {
			if a.Handled {
				return 1
			}
			return -1
		}
		return cmp.Or(cmp.Compare(b.Depth, a.Depth), cmp.Compare(r.EndOf(a.Task), r.EndOf(b.Task)), cmp.Compare(a.Task, b.Task))
	})
	return failures
}
