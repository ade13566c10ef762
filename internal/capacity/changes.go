package capacity

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// ChangeKind is what a change does.
type ChangeKind string

// The kinds of change.
const (
	AddServer      ChangeKind = "add_server"
	RemoveServer   ChangeKind = "remove_server"
	AddGroup       ChangeKind = "add_group"
	RemoveGroup    ChangeKind = "remove_group"
	SetThreads     ChangeKind = "threads"
	MoveJob        ChangeKind = "job_group"
	MoveStart      ChangeKind = "start"
	SetPriority    ChangeKind = "priority"
	SetConcurrency ChangeKind = "concurrency"
)

// Change is one difference between the present and a plan.
type Change struct {
	Kind   ChangeKind `json:"kind"`
	Server string     `json:"server,omitempty"`
	Job    string     `json:"job,omitempty"`
	// Was and Becomes are a group, a count, a time or a priority, as the kind says.
	Was     string `json:"was"`
	Becomes string `json:"becomes"`
	// Shift is when threads change, and to how many.
	Shift *simulate.Shift `json:"shift,omitempty"`
	// Assumed is set on added threads when nothing shows that the server has room for them.
	Assumed bool `json:"assumed,omitempty"`
}

func changesBetween(e *simulate.Estate, plan simulate.Plan, limits Limits) []Change {
	changes, present := []Change{}, e.Present
	for _, name := range present.ServerNames() {
		if _, kept := plan.Servers[name]; !kept {
			changes = append(changes, Change{Kind: RemoveServer, Server: name})
		}
	}
	for _, name := range plan.ServerNames() {
		was, existed := present.Servers[name]
		becomes := plan.Servers[name]
		if !existed {
			changes = append(changes, Change{Kind: AddServer, Server: name})
		}
		for _, group := range slices.Concat(becomes.Groups, was.Groups) {
			if before, after := present.Serves(name, group), plan.Serves(name, group); after && !before {
				changes = append(changes, Change{Kind: AddGroup, Server: name, Becomes: group})
			} else if before && !after {
				changes = append(changes, Change{Kind: RemoveGroup, Server: name, Was: group})
			}
		}
		_, measured := limits.Threads[name]
		changes = append(changes, threadChanges(name, was, becomes, measured)...)
	}
	for _, name := range slices.Sorted(maps.Keys(plan.Jobs)) {
		changes = append(changes, jobChanges(e, name, plan.Jobs[name])...)
	}
	return changes
}

func threadChanges(server string, was, becomes simulate.ServerPlan, measured bool) (changes []Change) {
	// Each pair of old and new limits is numbered, so that a shift is a stretch in which both hold.
	pairs := [][2]int{{}}
	for _, shift := range simulate.ShiftsOf(func(t simulate.TimeOfDay) int {
		pair := [2]int{was.ThreadsAt(t), becomes.ThreadsAt(t)}
		if pair[0] == pair[1] {
			return 0
		}
		if !slices.Contains(pairs, pair) {
			pairs = append(pairs, pair)
		}
		return slices.Index(pairs, pair)
	}) {
		pair := pairs[shift.Threads]
		shift.Threads = pair[1]
		changes = append(changes, Change{
			Kind: SetThreads, Server: server, Was: strconv.Itoa(pair[0]), Becomes: strconv.Itoa(pair[1]), Shift: &shift, Assumed: !measured && pair[1] > pair[0],
		})
	}
	return changes
}

func jobChanges(e *simulate.Estate, name string, job simulate.JobPlan) (changes []Change) {
	var latest *timeline.Run
	for _, run := range e.Runs {
		if run.Name == name {
			latest = run
		}
	}
	present := e.Present.Jobs[name]
	add := func(kind ChangeKind, was, becomes string) {
		if was != becomes {
			changes = append(changes, Change{Kind: kind, Job: name, Was: was, Becomes: becomes})
		}
	}
	if job.Group != nil {
		add(MoveJob, simulate.GroupOf(latest), *job.Group)
	}
	if job.Start != nil {
		add(MoveStart, e.Present.TimeOfDay(simulate.DueOf(latest)).String(), job.Start.String())
	}
	add(SetPriority, cmp.Or(present.Priority, simulate.NormalPriority), cmp.Or(job.Priority, simulate.NormalPriority))
	add(SetConcurrency, strconv.Itoa(present.Concurrency), strconv.Itoa(job.Concurrency))
	return changes
}
