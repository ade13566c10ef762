package simulate

import (
	"cmp"
	"math"
	"slices"

	"makespan/internal/dispatch"
	"makespan/internal/timeline"
)

// A part is one run within a graph.
type part struct {
	run *timeline.Run
	// opens and closes give each task's first and last node, which for a leaf are the same.
	opens, closes []int32
	begin, end    int32
}

// A recipe says how a run becomes nodes.
type recipe struct {
	*view
	needs  []need
	delays Delays
	// at is when the run may start.
	at timeline.Millis
	// group gives a leaf's group, work its time, and rank its place among ready tasks.
	group func(task int32) int32
	work  func(task int32) timeline.Millis
	rank  func(task int32) int32
	// lock gives the quota of a lock, or dispatch.NoQuota to ignore it.
	lock func(name string) int32
	// free reports whether a task no longer waits for its siblings; it may be nil.
	free func(task int32) bool
}

// addRun adds a run's tasks. A leaf holds its thread through the hand-over before it.
func (g *graph) addRun(r recipe) part {
	run := r.run
	g.nodes, g.tasks = slices.Grow(g.nodes, len(run.Tasks)*3/2), slices.Grow(g.tasks, len(run.Tasks)*3/2)
	g.edges = slices.Grow(g.edges, len(r.needs)+len(run.Tasks))
	p := part{run: run, opens: make([]int32, len(run.Tasks)), closes: make([]int32, len(run.Tasks))}
	p.begin, p.end = g.gate(r.at), g.gate(r.delays.Finish)
	first := g.gate(max(0, r.delays.Startup-r.delays.Handover))
	g.link(p.begin, first)
	g.link(first, p.end)
	inside := make([]int32, len(run.Tasks)) // the node that a parent's children follow
	for i := range int32(len(run.Tasks)) {
		p.opens[i], inside[i], p.closes[i] = g.addTask(r, i)
	}
	// A task that follows a sibling has no need to follow its parent too, nor one that is followed to precede its end.
	follows, followed := make([]bool, len(run.Tasks)), make([]bool, len(run.Tasks))
	for _, n := range r.needs {
		task, on := &run.Tasks[n.task], &run.Tasks[n.on]
		if (r.free != nil && r.free(n.task)) || (task.Parent != on.Parent && nested(run, n.task, n.on)) {
			continue
		}
		g.link(p.closes[n.on], p.opens[n.task])
		if follows[n.task] = follows[n.task] || task.Parent == on.Parent || task.NeedsAny; task.NeedsAny {
			g.nodes[p.opens[n.task]].needs = 1
		} else if task.Parent == on.Parent {
			followed[n.on] = true
		}
		if task.Attempt > 1 && task.Component() == on.Component() && ran(on) {
			g.nodes[p.opens[n.task]].delay = max(0, task.Ready.Or(task.Start).Sub(run.EndOf(n.on))-r.delays.Handover) // the wait before a retry
		}
	}
	for i := range int32(len(run.Tasks)) {
		before, after := first, p.end
		if parent := run.Tasks[i].Parent; parent != none {
			before, after = inside[parent], p.closes[parent]
		}
		if !follows[i] {
			g.link(before, p.opens[i])
		}
		if !followed[i] {
			g.link(p.closes[i], after)
		}
	}
	return p
}

// nested reports whether one of two tasks is directly inside the other, so that neither can wait for the other's end.
func nested(run *timeline.Run, a, b int32) bool {
	return run.Tasks[a].Parent == b || run.Tasks[b].Parent == a
}

func (g *graph) addTask(r recipe, i int32) (open, inside, closing int32) {
	t := &r.run.Tasks[i]
	quota := int32(dispatch.NoQuota)
	switch leaf := r.tree.IsLeaf(i); {
	case leaf && !ran(t):
		open = g.gate(0)
		return open, open, open
	case leaf && isMarker(r.run, i):
		open = g.gate(max(r.delays.Handover, r.delays.Tick))
		return open, open, open
	case leaf:
		open = g.add(node{duration: r.delays.around(r.work(i)), rank: r.rank(i), releases: none},
			dispatch.Task{Group: r.group(i), Quota: quota, Slots: max(1, int32(t.Slots))})
		return open, open, open
	case t.Lock != timeline.NoLabel:
		quota = r.lock(r.run.Labels.Text(t.Lock))
	}
	open, closing = g.gate(r.delays.Handover), g.gate(r.delays.Closing)
	if inside = open; quota != dispatch.NoQuota {
		inside = g.gate(0)
		g.link(open, inside)
		g.guard(inside, closing, quota)
	}
	return open, inside, closing
}

// around returns how long a leaf keeps its thread for some work.
func (d Delays) around(work timeline.Millis) timeline.Millis {
	if d.Tick == 0 {
		return d.Handover + work
	}
	return (d.Handover + work + d.Tick - 1) / d.Tick * d.Tick
}

// An ordering is a rule for which ready task goes first.
type ordering struct {
	name       string
	firstReady bool
	ranks      []int32 // by task
	// hedges is set for a rule that is averaged into predictions even when another fits the run better.
	hedges bool
}

// ranksBy numbers a run's tasks in an order, and those that it leaves equal as the run lists them.
func ranksBy(run *timeline.Run, compare func(a, b *timeline.Task) int) []int32 {
	order, ranks := make([]int32, len(run.Tasks)), make([]int32, len(run.Tasks))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(compare(&run.Tasks[a], &run.Tasks[b]), cmp.Compare(a, b)) })
	for rank, task := range order {
		ranks[task] = int32(rank)
	}
	return ranks
}

func byPriority(a, b *timeline.Task) int { return cmp.Compare(b.Priority, a.Priority) }
func byStart(a, b *timeline.Task) int {
	return cmp.Compare(a.Start.Or(math.MaxInt64), b.Start.Or(math.MaxInt64))
}

// orderingsOf returns the rules that a run's scheduler may have followed.
func orderingsOf(run *timeline.Run) []ordering {
	switch run.Scheduler.Order {
	case timeline.FirstReady:
		return []ordering{{"first ready", true, ranksBy(run, byPriority), false}}
	case timeline.ByPriority:
		// Equal priorities go in the order that tasks were declared, which a history may or may not list them in.
		return []ordering{
			{"by priority", false, ranksBy(run, byPriority), false},
			{"by priority, then as started", false, ranksBy(run, func(a, b *timeline.Task) int { return cmp.Or(byPriority(a, b), byStart(a, b)) }), false},
		}
	}
	started := ranksBy(run, byStart)
	return []ordering{{"first ready", true, started, true}, {"as listed", false, ranksBy(run, byPriority), false}, {"as started", false, started, true}}
}
