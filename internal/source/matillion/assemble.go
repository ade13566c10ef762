package matillion

import (
	"cmp"
	"fmt"
	"strings"

	"makespan/internal/source"
	"makespan/internal/timeline"
)

// envelopeError is the API's reply to a fault, which can come with any status.
type envelopeError struct{ message string }

func (e envelopeError) Error() string {
	return fmt.Sprintf("it is not a run but Matillion's reply %q; check the address, the run id and the user's API privilege", e.message)
}

// assemble makes a run of its parts.
func assemble(parts []*part) (*timeline.Run, error) {
	whole := parts[0]
	if len(parts) > 1 {
		whole = join(parts)
	}
	texts := &whole.texts
	if whole.envelope {
		return nil, envelopeError{source.SafeMessage(texts[runMessage])}
	}
	if texts[runID] == "" || texts[runJob] == "" {
		return nil, errNotARun
	}
	run := timeline.NewRun(Scheduler)
	run.ID, run.Name, run.Environment = texts[runID], texts[runJob], texts[runEnvironment]
	run.Namespace, run.Project, run.Version = texts[runGroup], texts[runProject], texts[runVersion]
	run.State, run.Trigger, run.Message = stateOf(texts[runState]), triggerOf(texts[runType]), texts[runMessage]
	run.Queued, run.Start, run.End = instant(whole.numbers[runQueued]), instant(whole.numbers[runStart]), instant(whole.numbers[runEnd])
	run.Tasks, run.Labels = whole.tasks, whole.labels
	for i, message := range whole.messages {
		run.SetMessage(i, message)
	}
	run.Nest(whole.parents)
	markContainers(run)
	return run, nil
}

func join(parts []*part) *part {
	count := 0
	for _, p := range parts {
		count += len(p.tasks)
	}
	whole := &part{tasks: timeline.RoomFor(count), parents: make([]timeline.TaskID, 0, count), messages: map[int]string{}}
	var labeller timeline.Labeller
	for _, p := range parts {
		for field, value := range p.texts {
			whole.texts[field] = cmp.Or(whole.texts[field], value)
		}
		for field, value := range p.numbers {
			whole.numbers[field] = cmp.Or(whole.numbers[field], value)
		}
		for i, message := range p.messages {
			whole.messages[len(whole.tasks)+i] = message
		}
		mapping := labeller.Merge(p.labels)
		for i := range p.tasks {
			p.tasks[i].Relabel(mapping)
		}
		whole.tasks, whole.parents = append(whole.tasks, p.tasks...), append(whole.parents, p.parents...)
		*p = part{}
	}
	whole.labels = labeller.Labels()
	return whole
}

// markContainers tells calls of sub-jobs from the markers that share their type, and gives each call of a
// transformation its lock: Matillion runs a transformation job once at a time, across runs and environments.
func markContainers(run *timeline.Run) {
	for i := range run.Tasks {
		task := &run.Tasks[i]
		// A call that is still waiting for its transformation, or was cancelled then, has no child to name it.
		stalled := task.State == timeline.Running || task.State == timeline.Cancelled
		if stalled && task.Kind == timeline.Validation && !inTransformation(run, task) && (!task.End.Known() || task.End.Sub(task.Start) > longestMarker) {
			task.Kind = timeline.Call
		}
		holder := task
		if task.Parent != timeline.None {
			holder = &run.Tasks[task.Parent]
			if holder.Kind == timeline.Validation || holder.Kind == timeline.Work {
				holder.Kind = timeline.Call
			}
		}
		if inTransformation(run, task) {
			holder.Lock = task.Job
		}
	}
}

// kindOf returns the kind of a task type, supposing that a VALIDATE_ task is a leaf.
func kindOf(nativeType string) timeline.Kind {
	switch {
	case nativeType == "GENERATE_ITERATIONS":
		return timeline.Iterator
	case nativeType == "UPDATE_VARIABLES":
		return timeline.Loop
	case nativeType == "CREATE_VIEW" || strings.HasPrefix(nativeType, "VALIDATE_"):
		return timeline.Validation
	}
	return timeline.Work
}

// triggerOf returns the trigger of a run type.
func triggerOf(runType string) timeline.Trigger {
	switch prefix, _, _ := strings.Cut(runType, "_"); prefix {
	case "SCHEDULE":
		return timeline.Scheduled
	case "API", "QUEUE":
		return timeline.API
	case "RUN":
		return timeline.Manual
	}
	return timeline.UnknownTrigger
}

func stateOf(state string) timeline.State {
	switch state {
	case "SUCCESS":
		return timeline.Succeeded
	case "FAILED":
		return timeline.Failed
	case "RUNNING", "CANCELLING":
		return timeline.Running
	case "QUEUED":
		return timeline.Queued
	case "CANCELLED":
		return timeline.Cancelled
	}
	return timeline.Unknown
}

// instant reads a time that is 0 or -1 when there is none yet.
func instant(epochMillis int64) timeline.Instant {
	if epochMillis <= 0 {
		return timeline.NoTime
	}
	return timeline.Instant(epochMillis)
}

func taskID(n int64) timeline.TaskID {
	if n < 0 {
		return timeline.NoID
	}
	return timeline.TaskID(n)
}
