package dbt

import (
	"math/bits"
	"slices"

	"makespan/internal/timeline"
)

// A graph lists the parents of each node.
//
// Questions about ancestors are answered for 64 nodes at a time, a bit for each, in one sweep from parents to children.
// That takes memory in proportion to the graph, and milliseconds for 10,000 nodes whatever their shape.
type graph [][]int32

const sweepWidth = 64

// sorted returns the nodes with parents before children and the place of each in that order, unless there is a cycle.
func (g graph) sorted() (order, place []int32, ok bool) {
	children := make([]int32, len(g))
	for _, parents := range g {
		for _, parent := range parents {
			children[parent]++
		}
	}
	order = make([]int32, 0, len(g))
	for node, count := range children {
		if count == 0 {
			order = append(order, int32(node))
		}
	}
	for i := 0; i < len(order); i++ {
		for _, parent := range g[order[i]] {
			if children[parent]--; children[parent] == 0 {
				order = append(order, parent)
			}
		}
	}
	slices.Reverse(order)
	place = children
	for at, node := range order {
		place[node] = int32(at)
	}
	return order, place, len(order) == len(g)
}

// maxEdges bounds the edges that a manifest can imply without listing them: thousands of models on each side of one
// ephemeral model make millions. Beyond it each task still keeps minEdges.
const (
	maxEdges = 1_000_000
	minEdges = 16
)

// between returns the edges among some of the nodes, passing through the others, and without those that the rest
// imply. Both ends of an edge are indexes in nodes. If there are too many, edges to nodes early in that list are kept.
func (g graph) between(nodes []int32) (edges []timeline.Dependency, complete, ok bool) {
	order, place, ok := g.sorted()
	if !ok {
		return nil, false, false
	}
	index := slices.Repeat([]int32{timeline.None}, len(g))
	for i, node := range nodes {
		index[node] = int32(i)
	}
	// What a node passes to its children: the nearest chosen nodes at or above it, and the chosen nodes above those.
	type ancestry struct{ nearest, beyond uint64 }
	passes, kept := make([]ancestry, len(g)), make([]int32, len(nodes))
	complete = true
	for first := 0; first < len(nodes); first += sweepWidth {
		clear(passes)
		from := int32(len(order))
		for bit, node := range nodes[first:min(first+sweepWidth, len(nodes))] {
			passes[node].nearest, from = 1<<bit, min(from, place[node])
		}
		for _, node := range order[from:] {
			var above ancestry
			for _, parent := range g[node] {
				above.nearest |= passes[parent].nearest
				above.beyond |= passes[parent].beyond
			}
			task := index[node]
			if task == timeline.None {
				passes[node] = above
				continue
			}
			passes[node].beyond = above.nearest | above.beyond
			for direct := above.nearest &^ above.beyond; direct != 0; direct &= direct - 1 {
				if len(edges) >= maxEdges && kept[task] >= minEdges {
					complete = false
					break
				}
				edges = append(edges, timeline.Dependency{Task: task, On: int32(first + bits.TrailingZeros64(direct))})
				kept[task]++
			}
		}
	}
	return edges, complete, true
}
