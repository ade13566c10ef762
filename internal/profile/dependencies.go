package profile

import (
	"cmp"
	"slices"
	"sort"

	"makespan/internal/timeline"
)

// predecessors finds, for a task, the one whose end let it start.
type predecessors interface {
	of(task int32) int32
	// compared is the number of other runs consulted.
	compared() int
}

func (a *analysis) predecessors(others []*timeline.Run) predecessors {
	if a.run.HasDependencies {
		return recorded{a}
	}
	return &inferred{analysis: a, peers: newPeers(a.run, a.tree, others, false), siblings: map[int32]*siblings{}}
}

type recorded struct{ *analysis }

func (recorded) compared() int { return 0 }

// of returns the last dependency to end or, where one is enough, the first to be met.
func (r recorded) of(task int32) int32 {
	waiter := &r.run.Tasks[task]
	chosen, chosenEnd := int32(timeline.None), timeline.NoTime
	for _, dependency := range r.run.DependenciesOf(task) {
		end := spanOf(r.run, dependency.On).To
		if !end.Known() || end > waiter.Start.Add(r.handover()) {
			continue
		}
		better := end > chosenEnd
		if waiter.NeedsAny {
			better = dependency.Condition.MetBy(r.run.Tasks[dependency.On].State) && (chosen == timeline.None || end < chosenEnd)
		}
		if better {
			chosen, chosenEnd = dependency.On, end
		}
	}
	return chosen
}

// longestChain returns the work along the longest chain of recorded dependencies.
func (a *analysis) longestChain() (longest timeline.Millis) {
	chains := make([]timeline.Millis, len(a.run.Tasks))
	a.run.WalkDependencies(func(task int32) {
		needsAny, found := a.run.Tasks[task].NeedsAny, false
		for _, dependency := range a.run.DependenciesOf(task) {
			switch before := chains[dependency.On]; {
			case !needsAny:
				chains[task] = max(chains[task], before)
			case dependency.Condition.MetBy(a.run.Tasks[dependency.On].State) && (!found || before < chains[task]):
				chains[task], found = before, true
			}
		}
		if executions(&a.run.Tasks[task]) == 0 && !a.run.Tasks[task].Start.Known() {
			chains[task] = 0
		}
		chains[task] += spanOf(a.run, task).Length()
		longest = max(longest, chains[task])
	}, nil)
	return longest
}

// inferred takes a task's predecessor to be the sibling that ended last before it was ready, unless another run of
// the job shows that the two are independent.
type inferred struct {
	*analysis
	peers    peers
	siblings map[int32]*siblings // by parent
}

type siblings struct {
	byEnd    []int32
	searched int // those from here on are behind the walk
	// queuedBy holds, for tasks that a higher-numbered sibling overtook, when that one started.
	queuedBy map[int32]timeline.Instant
}

// maxRefuted bounds the search through siblings that other runs rule out, which keeps wide runs linear.
const maxRefuted = 256

func (n *inferred) compared() int { return len(n.peers) }

func (n *inferred) of(task int32) int32 {
	waiter := &n.run.Tasks[task]
	if len(n.tree.Children(waiter.Parent)) == 1 {
		return timeline.None
	}
	family := n.siblingsUnder(waiter.Parent)
	ready := timeline.Earlier(waiter.Ready.Or(waiter.Start).Add(n.run.Resolution), waiter.Start)
	if queued, ok := family.queuedBy[task]; ok && n.saturation().explains(timeline.Span{From: queued, To: waiter.Start}) {
		ready = min(ready, queued)
	}
	endedBy := func(at timeline.Instant) int {
		tooLate := func(i int) bool {
			return n.run.EndOf(family.byEnd[i]) > at || n.compareEnds(family.byEnd[i], task) >= 0
		}
		// The path only moves back, and mostly not far, so the search starts from where the last one ended.
		from := family.searched
		for stride := 8; from > 0 && tooLate(from-1); stride *= 2 {
			from = max(0, from-stride)
		}
		return from + sort.Search(family.searched-from, func(i int) bool { return tooLate(from + i) })
	}
	next := endedBy(ready)
	// A sibling that ended a moment too late is a better explanation than a long gap.
	if next == 0 || ready.Sub(n.run.EndOf(family.byEnd[next-1])) > n.handover() {
		if late := endedBy(ready.Add(n.slack())); late > next && ready.Sub(n.run.Tasks[family.byEnd[late-1]].Start) > n.handover() {
			next = late
		}
	}
	for i := next - 1; i >= 0; i-- {
		// Which loop hands its place to which differs by run, and is still what the later one waited for.
		if waiter.Kind == timeline.Loop || next-i > maxRefuted || !n.peers.refute(family.byEnd[i], task) {
			family.searched = i
			return family.byEnd[i]
		}
	}
	return timeline.None
}

func (n *inferred) siblingsUnder(parent int32) *siblings {
	if family, ok := n.siblings[parent]; ok {
		return family
	}
	family := &siblings{byEnd: slices.DeleteFunc(slices.Clone(n.tree.Children(parent)), n.neverRan)}
	if n.run.Scheduler.NumbersOnQueueing {
		family.queuedBy = n.overtaken(family.byEnd)
	}
	timeline.SortTasks(family.byEnd, n.run.EndOf, n.compareEnds)
	family.searched, n.siblings[parent] = len(family.byEnd), family
	return family
}

// overtaken reorders tasks.
func (n *inferred) overtaken(tasks []int32) (queuedBy map[int32]timeline.Instant) {
	slices.SortFunc(tasks, func(x, y int32) int { return cmp.Compare(n.run.Tasks[x].ID, n.run.Tasks[y].ID) })
	earliest := timeline.NoTime
	for _, i := range slices.Backward(tasks) {
		start := n.run.Tasks[i].Start
		if earliest = timeline.Earlier(earliest, start); earliest < start && n.tree.IsLeaf(i) {
			if queuedBy == nil {
				queuedBy = map[int32]timeline.Instant{}
			}
			queuedBy[i] = earliest
		}
	}
	return queuedBy
}

func (a *analysis) neverRan(task int32) bool {
	return !a.run.Tasks[task].Start.Known() || a.run.Tasks[task].State == timeline.Skipped
}

// compareEnds is a total order, so that tasks of no length cannot precede each other in a circle.
func (a *analysis) compareEnds(x, y int32) int {
	if byEnd := cmp.Compare(a.run.EndOf(x), a.run.EndOf(y)); byEnd != 0 {
		return byEnd
	}
	// Of two that reach the last instant seen, one that has not ended will end later.
	if xEnded, yEnded := a.run.Tasks[x].End.Known(), a.run.Tasks[y].End.Known(); xEnded != yEnded {
		return cmp.Compare(a.run.Tasks[y].End, a.run.Tasks[x].End)
	}
	return cmp.Or(cmp.Compare(a.run.Tasks[x].Start, a.run.Tasks[y].Start), cmp.Compare(x, y))
}
