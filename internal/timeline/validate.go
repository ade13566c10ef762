package timeline

import (
	"cmp"
	"slices"
)

// Validate mends what would mislead an analysis, counting each kind of fault in a warning. Afterwards parents and
// dependencies form no cycle, nothing ends before it starts, and a run with a started task has a start and a horizon.
func (r *Run) Validate() error {
	if len(r.Tasks) > MaxTasks {
		return ErrTooManyTasks
	}
	r.breakParentCycles()
	r.breakDependencyCycles()
	first, last := r.mendTaskTimes()
	r.mendRunTimes(first, last)
	return nil
}

func (r *Run) warnCount(count int, fault string) {
	switch {
	case count == 1:
		r.Warn("1 task has %s", fault)
	case count > 1:
		r.Warn("%d tasks have %s", count, fault)
	}
}

func (r *Run) breakParentCycles() {
	visitedBy := make([]int32, len(r.Tasks))
	cycles := 0
	for i := range r.Tasks {
		walk, at := int32(i+1), int32(i)
		for at != None && visitedBy[at] == 0 {
			visitedBy[at] = walk
			at = r.Tasks[at].Parent
		}
		if at != None && visitedBy[at] == walk {
			r.Tasks[at].Parent = None
			cycles++
		}
	}
	r.warnCount(cycles, "a cycle of parents; counted as top-level")
}

// breakDependencyCycles also sorts the dependencies and drops repeated ones.
func (r *Run) breakDependencyCycles() {
	if len(r.Dependencies) == 0 {
		return
	}
	slices.SortFunc(r.Dependencies, func(a, b Dependency) int {
		return cmp.Or(cmp.Compare(a.Task, b.Task), cmp.Compare(a.On, b.On), cmp.Compare(a.Condition, b.Condition))
	})
	r.Dependencies = slices.Compact(r.Dependencies)
	cycles := 0
	r.WalkDependencies(func(int32) {}, func(closing *Dependency) {
		closing.On = None
		cycles++
	})
	r.Dependencies = slices.DeleteFunc(r.Dependencies, func(d Dependency) bool { return d.On == None })
	r.warnCount(cycles, "a dependency that closes a cycle; it was ignored")
}

// WalkDependencies visits every task after those that it depends on. A validated run never calls cycle.
func (r *Run) WalkDependencies(visit func(task int32), cycle func(closing *Dependency)) {
	const unseen, open, done = 0, 1, 2
	type frame struct {
		task int32
		rest []Dependency
	}
	marks := make([]uint8, len(r.Tasks))
	var stack []frame
	enter := func(task int32) {
		if marks[task] == unseen {
			marks[task] = open
			stack = append(stack, frame{task, r.DependenciesOf(task)})
		}
	}
	for i := range r.Tasks {
		for enter(int32(i)); len(stack) > 0; {
			top := &stack[len(stack)-1]
			if len(top.rest) == 0 {
				marks[top.task] = done
				visit(top.task)
				stack = stack[:len(stack)-1]
				continue
			}
			next := &top.rest[0]
			top.rest = top.rest[1:]
			if marks[next.On] == open {
				cycle(next)
			} else {
				enter(next.On)
			}
		}
	}
}

// forget makes instants unknown that cannot be real, and reports whether there were any.
func forget(instants ...*Instant) (found bool) {
	for _, instant := range instants {
		if instant.Known() && !instant.Plausible() {
			*instant, found = NoTime, true
		}
	}
	return found
}

// mendTaskTimes returns the first start and the last instant of any task.
func (r *Run) mendTaskTimes() (first, last Instant) {
	first, last = NoTime, NoTime
	var impossible, backwards, startless, endless int
	for i := range r.Tasks {
		task := &r.Tasks[i]
		if forget(&task.Ready, &task.Start, &task.End) {
			impossible++
		}
		switch {
		case !task.Start.Known():
			if task.End.Known() || task.State == Succeeded {
				startless++
			}
			continue
		case !task.End.Known():
			if r.End.Known() || (!task.State.Unfinished() && task.State != Unknown) {
				endless++
			}
		case task.End < task.Start:
			task.End = task.Start
			backwards++
		}
		first, last = Earlier(first, task.Start), max(last, task.Start, task.End)
	}
	r.warnCount(impossible, "a time outside the years 1900 to 2199; it was ignored")
	r.warnCount(backwards, "an end before the start; counted with no length")
	r.warnCount(startless, "no start time; counted with no length")
	r.warnCount(endless, "no end time; counted up to the parent's or run's end if running or cancelled, else with no length")
	return first, last
}

func (r *Run) mendRunTimes(first, last Instant) {
	if forget(&r.Due, &r.Queued, &r.Start, &r.End, &r.Seen) {
		r.Warn("the run has a time outside the years 1900 to 2199; it was ignored")
	}
	r.Start = r.Start.Or(first)
	if r.End.Known() && r.End < r.Start {
		r.Warn("the run has an end before its start; its last task's end was used")
		r.End = max(last, r.Start)
	}
	if !r.End.Known() && !r.State.Unfinished() {
		r.End = max(last, r.Start)
	}
	if r.End.Known() {
		r.Seen = NoTime
	} else {
		r.Seen = max(r.Seen, last, r.Start)
	}
	from, to := r.Start.Add(-r.Resolution), r.Horizon().Add(r.Resolution)
	if !first.Known() || (first >= from && last <= to) {
		return
	}
	outside := 0
	for i := range r.Tasks {
		if task := &r.Tasks[i]; task.Start.Known() && (task.Start < from || max(task.Start, task.End) > to) {
			outside++
		}
	}
	r.warnCount(outside, "time outside the run's start and end; that part counts as work but not in parallelism")
}
