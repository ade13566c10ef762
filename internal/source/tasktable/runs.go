package tasktable

import (
	"cmp"
	"slices"

	"makespan/internal/source"
	"makespan/internal/timeline"
)

// emitRuns makes a run of each group of rows.
func (b *builder) emitRuns(emit source.Emit) error {
	b.gather()
	warnings := slices.Clip(b.warnings())
	recorded := slices.ContainsFunc(b.needs, func(cell string) bool { return cell != "" }) || (b.has(DependsOn) && b.dialect.KeyedByID)
	localiser := timeline.NewLocaliser(b.labeller.Labels())
	for key := range b.damaged {
		if at, ok := b.index[key]; ok {
			b.runs[at].Caveat = "Some of its rows could not be read, so its state and figures may be wrong."
		}
	}
	// What is still running has been so until the last thing that the table knows of.
	exported := timeline.NoTime
	if !b.has(RunSeen) && slices.ContainsFunc(b.tasks, func(t timeline.Task) bool { return t.State == timeline.Running }) {
		for i := range b.tasks {
			exported = max(exported, b.tasks[i].Start, b.tasks[i].End)
		}
	}
	from := 0
	for i, g := range b.runs {
		run, to := &g.Run, from+g.tasks
		b.runs[i] = nil
		run.Tasks, run.Labels, run.Warnings = b.tasks[from:to:to], b.labeller.Labels(), warnings
		run.AssumedUTC = b.times.AssumedUTC
		run.HasDependencies = g.dependencies == "recorded" || (recorded && g.dependencies != "inferred")
		for row := from; row < to && len(b.notes) > 0; row++ {
			run.SetMessage(row-from, b.notes[row])
		}
		if err := b.link(run, from); err != nil {
			return err
		}
		if len(b.runs) > 1 {
			localiser.Localise(run)
		}
		if b.dialect.Finish != nil {
			if err := b.dialect.Finish(run, b.has); err != nil {
				return err
			}
		}
		if b.completeHeader(run); run.State == timeline.Running {
			run.Seen = max(run.Seen, exported)
		}
		if err := emit(run); err != nil {
			return err
		}
		from = to
	}
	return nil
}

// gather brings each run's rows together, keeping their order.
func (b *builder) gather() {
	if !b.scattered {
		return
	}
	next := make([]int, len(b.runs))
	for i := 1; i < len(next); i++ {
		next[i] = next[i-1] + b.runs[i-1].tasks
	}
	places, notes := make([]int, len(b.tasks)), make(map[int]string, len(b.notes))
	for row, run := range b.runOf {
		places[row] = next[run]
		next[run]++
	}
	for row, note := range b.notes {
		notes[places[row]] = note
	}
	b.tasks, b.parents, b.needs, b.notes = moved(b.tasks, places), moved(b.parents, places), moved(b.needs, places), notes
}

func moved[T any](items []T, places []int) []T {
	result := make([]T, len(items))
	for i, item := range items {
		result[places[i]] = item
	}
	return result
}

func startsOver(run *timeline.Run, first timeline.Instant) bool {
	opener := slices.IndexFunc(run.Tasks, func(t timeline.Task) bool { return t.Start == first })
	return first.Known() && slices.ContainsFunc(run.Tasks, func(t timeline.Task) bool {
		return t.Name == run.Tasks[opener].Name && t.Start > first.Add(23*timeline.Hour) && t.Attempt <= 1
	})
}

// completeHeader works out from the tasks what the table does not say of their run.
func (b *builder) completeHeader(run *timeline.Run) {
	first, ready, whole := timeline.NoTime, timeline.NoTime, true
	for i := range run.Tasks {
		task := &run.Tasks[i]
		first, ready = timeline.Earlier(first, task.Start), timeline.Earlier(ready, task.Ready)
		whole = whole && task.Start.Or(0)%1000 == 0 && task.End.Or(0)%1000 == 0
	}
	if !b.has(Resolution) && whole {
		run.Resolution = timeline.Second
		if !b.times.HasSeconds {
			run.Resolution = timeline.Minute
		}
	}
	if run.State == timeline.Unknown && !b.has(Scheduler) {
		run.State = run.StateOfTasks()
	}
	if run.Trigger == timeline.UnknownTrigger && run.Due.Known() && !b.has(Trigger) {
		run.Trigger = timeline.Scheduled
	}
	if !b.has(RunQueued) && !b.has(RunStart) && ready.Known() && (!first.Known() || ready < first) {
		run.Queued = ready
	}
	if !b.has(Run) && !b.has(RunDue) && !b.has(RunStart) && startsOver(run, first) {
		run.Caveat = "Its first task starts again a day later, so this may be several runs: name their id with --column run=HEADER."
	}
	if run.Name == "" {
		run.Name = cmp.Or(run.Job.ID, b.fileJob())
	}
	if run.ID == "" {
		run.ID = run.Due.Or(run.Start).Or(first).Or(ready).Or(0).Time().Format("20060102T150405Z")
		if run.Job.ID != "" {
			run.ID = run.Job.ID + "-" + run.ID
		}
	}
}
