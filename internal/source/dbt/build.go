package dbt

import (
	"cmp"
	"math/bits"
	"slices"
)

// A gate is a node added to the graph, that stands for all the tests of one set of parents having passed.
type gate struct {
	node   int32
	tested []int32
}

// waitsForTests reports whether dbt build holds a node back. Exposures and the semantic layer go ahead regardless.
func waitsForTests(id string) bool {
	return slices.Contains([]string{"model", "seed", "snapshot", "analysis"}, resourceType(id))
}

// withTestEdges applies the rule of dbt build: a node waits for each test whose parents are all among its ancestors.
// Only the first nodes that do so get an edge, since their descendants wait for them. It fails for a graph with
// a cycle or with too many such edges.
func (g graph) withTestEdges(ids []string, tests []int32) (extended graph, ok bool) {
	order, _, ok := g.sorted()
	if !ok {
		return nil, false
	}
	order = slices.DeleteFunc(order, func(node int32) bool { return isTest(ids[node]) })
	waits := make([]bool, len(g))
	for node, id := range ids {
		waits[node] = waitsForTests(id)
	}
	extended, gates := g.withGates(tests)
	behind, marks, added := make([]uint64, len(g)), make([]uint64, len(g)), 0
	for some := range slices.Chunk(gates, sweepWidth) {
		g.findNodesBehind(some, order, behind, marks)
		for _, node := range order {
			if !waits[node] {
				behind[node] = 0
			}
			first := behind[node]
			for i := 0; i < len(g[node]) && first != 0; i++ {
				first &^= behind[g[node][i]]
			}
			for ; first != 0; first &= first - 1 {
				extended[node] = append(extended[node], some[bits.TrailingZeros64(first)].node)
				added++
			}
		}
		if added > 4*maxEdges {
			return nil, false
		}
	}
	return extended, true
}

// withGates returns a copy of the graph with a gate after each set of tests. Gates with fewest parents come first.
func (g graph) withGates(tests []int32) (extended graph, gates []gate) {
	extended = make(graph, len(g))
	for node, parents := range g {
		extended[node] = slices.Clip(parents)
	}
	var each []gate
	for _, test := range tests {
		if len(g[test]) > 0 {
			each = append(each, gate{test, slices.Compact(slices.Sorted(slices.Values(g[test])))})
		}
	}
	slices.SortStableFunc(each, func(a, b gate) int {
		return cmp.Or(cmp.Compare(len(a.tested), len(b.tested)), slices.Compare(a.tested, b.tested))
	})
	for i, test := range each {
		if i == 0 || !slices.Equal(test.tested, each[i-1].tested) {
			gates, extended = append(gates, gate{int32(len(extended)), test.tested}), append(extended, nil)
		}
		extended[len(extended)-1] = append(extended[len(extended)-1], test.node)
	}
	return extended, gates
}

// findNodesBehind sets in behind, for each node in order, a bit for each gate whose tested nodes are all its ancestors.
// One sweep follows the first tested node of every gate, the next the second, and so on.
func (g graph) findNodesBehind(gates []gate, order []int32, behind, marks []uint64) {
	for _, node := range order {
		behind[node] = ^uint64(0)
	}
	left := ^uint64(0)
	for nth := 0; nth < len(gates[len(gates)-1].tested) && left != 0; nth++ {
		clear(marks)
		for bit, gate := range gates {
			marks[gate.tested[min(nth, len(gate.tested)-1)]] |= 1 << bit
		}
		left = 0
		for _, node := range order {
			var above uint64
			for _, parent := range g[node] {
				above |= marks[parent]
			}
			marks[node] |= above
			behind[node] &= above
			left |= behind[node]
		}
	}
}

// putUnitTestsFirst turns each unit test from a child of its model into the last step before it, as dbt build runs
// them: one after another, in the order given, once the model is ready.
func (g graph) putUnitTestsFirst(unitTests []int32) {
	for _, test := range unitTests {
		if len(g[test]) > 0 {
			model := g[test][0]
			g[test], g[model] = g[model], []int32{test}
		}
	}
}
