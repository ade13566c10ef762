package simulate

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"makespan/internal/timeline"
)

// searchNodes is about how many nodes are simulated in one search for the best order.
const searchNodes = 300_000

// takeBestOrder ranks the nodes so that one of them, the end, comes as soon as a search can make it, and returns the
// site that obeys those ranks. The present order and longest path first are among those tried, so it is worse than neither.
func (g *graph) takeBestOrder(present site, end int32) site {
	ranked := present
	ranked.firstReady = false
	best, bestSite, bestEnd := slices.Clone(g.nodes), present, g.run(present).end[end]
	try := func() schedule {
		s := g.run(ranked)
		if s.end[end] < bestEnd {
			best, bestSite, bestEnd = append(best[:0], g.nodes...), ranked, s.end[end]
		}
		return s
	}
	backward := g.reversed()
	unlimited := site{groups: present.groups}
	for _, each := range present.servers {
		unlimited.servers = append(unlimited.servers, server{groups: each.groups, threads: []threadsFrom{{0, Unlimited}}})
	}
	remaining := backward.run(unlimited).end // the longest path from each node to the end
	var work timeline.Millis
	for _, n := range g.nodes {
		work += n.duration
	}
	random, noisy := rand.New(rand.NewPCG(1, 1)), slices.Clone(remaining)
	for round := range min(300, max(1, searchNodes/3/len(g.nodes))) {
		g.rankLatestFirst(noisy)
		// What ended last goes first when the schedule is packed from its other end, and again on the way back.
		backward.rankLatestFirst(try().end)
		g.rankLatestFirst(backward.run(ranked).end)
		try()
		spread := float64(work) / float64(len(g.nodes)) * []float64{0.5, 1, 2, 4}[round%4]
		for i := range noisy {
			noisy[i] = remaining[i] + timeline.Millis(spread*random.Float64())
		}
	}
	g.nodes = best
	return bestSite
}

func (g *graph) rankLatestFirst(times []timeline.Millis) {
	order := make([]int32, len(g.nodes))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(times[b], times[a]), cmp.Compare(a, b)) })
	for rank, n := range order {
		g.nodes[n].rank = int32(rank)
	}
}
