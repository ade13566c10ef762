package timeline

import (
	"cmp"
	"slices"
	"strings"
)

// Failure is a failed task with no failed task inside it: the place where a fault began.
type Failure struct {
	Task    int32
	Depth   int32
	Handled bool   // it was tried again, or the run or a task around it succeeded
	Retried bool   // a later attempt took its place
	Message string // its own, or else the nearest one around it
}

// suspect is a failure with what suggests that it ended the run.
type suspect struct {
	Failure
	quoted   bool // the run's message repeats its own
	outlived bool // the job started more work beside it afterwards
}

// Failures returns where the run's faults began, the likeliest cause of a failed run first: one that was not handled,
// then one that the run's message repeats, then one that the job stopped at, then the deepest.
func (r *Run) Failures() []Failure {
	if !slices.ContainsFunc(r.Tasks, func(t Task) bool { return t.State.Faulty() }) {
		return nil
	}
	order := r.Tree().TopDown()
	all := r.suspects(order)
	var found []suspect
	retried, holdsFault := r.retried(), make([]bool, len(r.Tasks))
	for _, i := range slices.Backward(order) {
		task := &r.Tasks[i]
		if task.State.Faulty() && !holdsFault[i] {
			own := r.Messages[i]
			all[i].Retried = retried(task)
			all[i].Handled = all[i].Handled || all[i].Retried
			all[i].quoted = own != "" && strings.Contains(r.Message, own)
			found = append(found, all[i])
		}
		// A task that succeeded dealt with the faults inside it, so they do not explain a failure around it.
		if task.Parent != None && (task.State.Faulty() || (holdsFault[i] && task.State != Succeeded)) {
			holdsFault[task.Parent] = true
		}
	}
	slices.SortFunc(found, r.compareSuspects)
	failures := make([]Failure, len(found))
	for i, s := range found {
		failures[i] = s.Failure
	}
	return failures
}

// suspects returns for every task what it would inherit, as a failure, from those around it.
func (r *Run) suspects(topDown []int32) []suspect {
	lastStart := slices.Repeat([]Instant{NoTime}, len(r.Tasks)+1) // by parent
	for i := range r.Tasks {
		if task := &r.Tasks[i]; task.State != Skipped {
			lastStart[task.Parent+1] = max(lastStart[task.Parent+1], task.Start)
		}
	}
	all := make([]suspect, len(r.Tasks))
	for _, i := range topDown {
		task := &r.Tasks[i]
		s := suspect{Failure: Failure{Message: r.Message, Handled: r.State == Succeeded}}
		if task.Parent != None {
			s = all[task.Parent]
			s.Depth, s.Handled = s.Depth+1, s.Handled || r.Tasks[task.Parent].State == Succeeded
		}
		last := lastStart[task.Parent+1]
		s.Task, s.Message = i, cmp.Or(r.Messages[i], s.Message)
		s.outlived = s.outlived || (!r.HasDependencies && last > task.Start && last >= r.EndOf(i))
		all[i] = s
	}
	return all
}

func (r *Run) compareSuspects(a, b suspect) int {
	falseFirst := func(x, y bool) int {
		switch {
		case x == y:
			return 0
		case y:
			return -1
		}
		return 1
	}
	byTime := cmp.Compare(r.EndOf(a.Task), r.EndOf(b.Task))
	latestOutlived := 0
	if a.outlived {
		latestOutlived = -byTime
	}
	return cmp.Or(falseFirst(a.Handled, b.Handled), falseFirst(b.quoted, a.quoted), falseFirst(a.outlived, b.outlived),
		latestOutlived, cmp.Compare(b.Depth, a.Depth), byTime, cmp.Compare(a.Task, b.Task))
}

// retried returns a test for whether a later attempt of a task's component took its place.
func (r *Run) retried() func(*Task) bool {
	var lastAttempts map[Component]int16
	return func(task *Task) bool {
		if lastAttempts == nil {
			lastAttempts = map[Component]int16{}
			for i := range r.Tasks {
				if other := &r.Tasks[i]; other.Attempt > 1 {
					lastAttempts[other.Component()] = max(lastAttempts[other.Component()], other.Attempt)
				}
			}
		}
		return task.Attempt > 0 && task.Attempt < lastAttempts[task.Component()]
	}
}

// StateOfTasks returns the state of a run that has none recorded, from its top-level tasks' last attempts.
func (r *Run) StateOfTasks() State {
	var seen [Lost + 1]bool
	started, retried := false, r.retried()
	for i := range r.Tasks {
		if task := &r.Tasks[i]; task.Parent == None && (task.State == Succeeded || !retried(task)) {
			seen[task.State], started = true, started || task.Start.Known()
		}
	}
	if seen[Running] || (seen[Queued] && started && !seen[Failed] && !seen[Lost] && !seen[Cancelled]) {
		return Running
	}
	for _, state := range []State{Failed, Lost, Cancelled, Queued, Unknown, Succeeded, Held, Skipped} {
		if seen[state] {
			return state
		}
	}
	return Unknown
}
