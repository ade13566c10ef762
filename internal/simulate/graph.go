package simulate

import (
	"slices"

	"makespan/internal/dispatch"
	"makespan/internal/timeline"
)

// threadless is the group of the nodes that take no thread: the opening and closing of parents, locks and runs.
const threadless = 0

const none = timeline.None

// A node is a leaf, or a moment in the life of a parent or a run.
type node struct {
	// delay passes after its needs are met and before it is ready; for one with no needs, that is from time zero.
	delay timeline.Millis
	// duration is how long it holds its thread.
	duration timeline.Millis
	// rank orders ready nodes, the lowest first. Where first ready is first served, it only breaks ties.
	rank int32
	// needs is how many of the nodes before it must end.
	needs int32
	// releases is a node whose quota is given back when this one ends, or none.
	releases int32
	// holds is set when its quota is kept until another node releases it.
	holds bool
}

// A graph is work to be simulated, with its edges grouped by the node that they leave.
type graph struct {
	nodes   []node
	tasks   []dispatch.Task // by node
	offsets []int32
	next    []int32
	// quotas are the sizes of the quotas that tasks refer to.
	quotas []int32
	edges  [][2]int32 // until sealed
}

func (g *graph) add(n node, task dispatch.Task) int32 {
	g.nodes, g.tasks = append(g.nodes, n), append(g.tasks, task)
	return int32(len(g.nodes) - 1)
}

// gate adds a node that takes no thread and no time, after a delay.
func (g *graph) gate(delay timeline.Millis) int32 {
	return g.add(node{delay: delay, releases: none}, dispatch.Task{Group: threadless, Quota: dispatch.NoQuota, Slots: 1})
}

// guard makes one gate take a place in a quota, and another give it back.
func (g *graph) guard(open, closing, quota int32) {
	g.tasks[open].Quota, g.nodes[open].holds, g.nodes[closing].releases = quota, true, open
}

func (g *graph) newQuota(size int32) int32 {
	g.quotas = append(g.quotas, size)
	return int32(len(g.quotas) - 1)
}

func (g *graph) link(from, to int32) {
	g.edges = append(g.edges, [2]int32{from, to})
	g.nodes[to].needs++
}

// seal groups the edges. No node or edge may be added afterwards.
func (g *graph) seal() {
	g.offsets, g.next = make([]int32, len(g.nodes)+2), make([]int32, len(g.edges))
	for _, edge := range g.edges {
		g.offsets[edge[0]+2]++
	}
	for i := 1; i < len(g.offsets); i++ {
		g.offsets[i] += g.offsets[i-1]
	}
	for _, edge := range g.edges {
		g.next[g.offsets[edge[0]+1]] = edge[1]
		g.offsets[edge[0]+1]++
	}
	g.edges = nil
}

func (g *graph) after(n int32) []int32 { return g.next[g.offsets[n]:g.offsets[n+1]] }

// varied returns a graph with the same edges, whose nodes can be changed.
func (g *graph) varied() *graph {
	copied := *g
	copied.nodes = slices.Clone(g.nodes)
	return &copied
}

// reversed returns the graph run backwards, without its quotas, and with every edge needed.
func (g *graph) reversed() *graph {
	r := &graph{}
	for i, n := range g.nodes {
		task := g.tasks[i]
		task.Quota = dispatch.NoQuota
		r.add(node{duration: n.duration, releases: none}, task)
	}
	for from := range int32(len(g.nodes)) {
		for _, to := range g.after(from) {
			r.link(to, from)
		}
	}
	r.seal()
	return r
}
