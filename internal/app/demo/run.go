package demo

import (
	"slices"

	"makespan/internal/source/matillion"
	"makespan/internal/timeline"
)

// run plays the job's steps on its threads, the first ready going first. Scale gives a step's share of its usual work.
func (j *job) run(start timeline.Instant, m mishap, scale func(step) float64) *timeline.Run {
	run := timeline.NewRun(j.scheduler)
	run.Job = timeline.Job{Source: j.source(), Name: j.name}
	if run.Source != j.scheduler.Name {
		run.Project, run.Environment = "Demo", "demo"
	}
	run.Start, run.End, run.State, run.Threads = start, start, timeline.Succeeded, j.threads
	run.HasDependencies = j.scheduler != matillion.Scheduler
	var labeller timeline.Labeller
	for i, s := range j.steps {
		task := timeline.NewTask()
		task.Job, task.Name, task.Type, task.Server = labeller.Of(j.name), labeller.Of(s.name), labeller.Of(s.word), labeller.Of(j.server)
		task.Kind, task.Parent, task.State = s.kind, int32(s.parent), timeline.Skipped
		run.Tasks = append(run.Tasks, task)
		for _, on := range s.after {
			if run.HasDependencies {
				run.Dependencies = append(run.Dependencies, timeline.Dependency{Task: int32(i), On: int32(on), Condition: timeline.OnSuccess})
			}
		}
	}
	run.Labels = labeller.Labels()
	free, id := slices.Repeat([]timeline.Instant{start}, j.threads), timeline.TaskID(0)
	for i, ready := j.next(run); i != timeline.None; i, ready = j.next(run) {
		s, task, thread := j.steps[i], &run.Tasks[i], slices.Index(free, slices.Min(free))
		minutes := s.minutes * scale(s)
		if s.name == m.step {
			minutes *= max(1, m.slower)
		}
		task.Start, task.State, task.Rows = max(ready, free[thread]).Add(j.scheduler.Handover/3), timeline.Succeeded, int64(minutes*41_000)
		if s.name == m.step && m.failure != "" {
			minutes, task.State, task.Rows, run.State = minutes/3, timeline.Failed, timeline.NoRows, timeline.Failed
			run.SetMessage(i, m.failure)
		}
		task.End = task.Start.Add(timeline.Millis(minutes * float64(timeline.Minute)))
		free[thread], run.End = task.End, max(run.End, task.End)
		task.Ready = ready
		if j.scheduler.Order == timeline.ByPriority {
			task.Priority = int32(len(j.steps)) - int32(id)
		}
		id = enclose(run, task, ready, id) + 1
		task.ID = id
	}
	return run
}

// next returns the step that has been ready the longest, or None.
func (j *job) next(run *timeline.Run) (first int, since timeline.Instant) {
	first = timeline.None
	for i, s := range j.steps {
		can, ready := s.minutes > 0 && run.Tasks[i].State == timeline.Skipped, run.Start
		for _, on := range s.after {
			can, ready = can && run.Tasks[on].State == timeline.Succeeded, max(ready, run.Tasks[on].End)
		}
		if can && (first == timeline.None || ready < since) {
			first, since = i, ready
		}
	}
	return first, since
}

// enclose stretches a task's ancestors around it, numbering those that are new. It returns the last id used.
func enclose(run *timeline.Run, task *timeline.Task, ready timeline.Instant, id timeline.TaskID) timeline.TaskID {
	if task.Parent == timeline.None {
		return id
	}
	parent := &run.Tasks[task.Parent]
	isNew := !parent.Start.Known()
	parent.Start, parent.End = parent.Start.Or(ready), max(parent.End, task.End)
	if parent.State != timeline.Failed {
		parent.State = task.State
	}
	if id = enclose(run, parent, ready, id); isNew {
		id++
		parent.ID = id
	}
	return id
}

// cut leaves of a run what could be seen at an instant.
func cut(run *timeline.Run, now timeline.Instant) {
	if run.End <= now {
		return
	}
	run.State, run.End, run.Seen = timeline.Running, timeline.NoTime, now
	for i := range run.Tasks {
		task := &run.Tasks[i]
		if task.End > now {
			task.State, task.End, task.Rows = timeline.Running, timeline.NoTime, timeline.NoRows
		}
		if task.Start > now {
			task.State, task.Start = timeline.Queued, timeline.NoTime
		}
		if task.Ready > now {
			task.Ready = timeline.NoTime
		}
	}
}
