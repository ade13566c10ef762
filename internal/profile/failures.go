package profile

import (
	"cmp"

	"makespan/internal/timeline"
)

// Failure is a component where a fault began. Its executions that failed in the same way are one failure.
type Failure struct {
	Job     string           `json:"job"`
	Name    string           `json:"name"`
	Task    string           `json:"task,omitempty"`
	At      timeline.Instant `json:"at"`
	Times   int              `json:"times"`
	Handled bool             `json:"handled"`
	Retried bool             `json:"-"`
	Message string           `json:"message"`
}

// Failures returns the deepest failing components of a run, the likeliest cause first.
func Failures(run *timeline.Run) (list []Failure) {
	var index map[Failure]int
	for _, failure := range run.Failures() {
		task := &run.Tasks[failure.Task]
		f := Failure{Job: cmp.Or(run.Labels.Text(task.Job), run.Name), Name: run.Labels.Text(task.Name), Handled: failure.Handled, Retried: failure.Retried, Message: failure.Message}
		if at, seen := index[f]; seen {
			list[at].Times++
			continue
		}
		if index == nil {
			index = map[Failure]int{}
		}
		index[f] = len(list)
		f.Task, f.At, f.Times = run.Labels.ID(task.ID), task.End, 1
		list = append(list, f)
	}
	return list
}
