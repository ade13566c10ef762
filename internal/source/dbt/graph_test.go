package dbt

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

// ancestry tells for each pair of nodes whether the second is above the first.
func ancestry(g graph) [][]bool {
	above := make([][]bool, len(g))
	for node := range g {
		above[node] = make([]bool, len(g))
		for queue := slices.Clone(g[node]); len(queue) > 0; queue = queue[1:] {
			if !above[node][queue[0]] {
				above[node][queue[0]], queue = true, append(queue, g[queue[0]]...)
			}
		}
	}
	return above
}

// naiveEdges adds every edge that dbt does, then keeps those between chosen nodes with no chosen node between them.
func naiveEdges(g graph, ids []string, chosen []int32) (edges []timeline.Dependency) {
	above, all := ancestry(g), slices.Clone(g)
	for node := range g {
		for test, parents := range g {
			lacks := func(parent int32) bool { return !above[node][parent] }
			if waitsForTests(ids[node]) && isTest(ids[test]) && len(parents) > 0 && !slices.ContainsFunc(parents, lacks) {
				all[node] = append(slices.Clip(all[node]), int32(test))
			}
		}
	}
	above = ancestry(all)
	for i, node := range chosen {
		for j, on := range chosen {
			if above[node][on] && !slices.ContainsFunc(chosen, func(via int32) bool { return above[node][via] && above[via][on] }) {
				edges = append(edges, timeline.Dependency{Task: int32(i), On: int32(j)})
			}
		}
	}
	return edges
}

func buildEdges(g graph, ids []string, chosen []int32) (edges []timeline.Dependency, complete bool) {
	g, _ = g.withTestEdges(ids, slices.DeleteFunc(slices.Clone(chosen), func(node int32) bool { return !isTest(ids[node]) }))
	edges, complete, _ = g.between(chosen)
	slices.SortStableFunc(edges, func(x, y timeline.Dependency) int { return int(x.Task - y.Task) })
	return edges, complete
}

func TestEdgesMatchANaiveVersion(t *testing.T) {
	timelinetest.Check(t, func(t *rapid.T) {
		// The larger graphs take several sweeps.
		size := rapid.SampledFrom([]int{3, 6, 12, 40, 240}).Draw(t, "size")
		g, ids := make(graph, size), make([]string, size)
		var usable, chosen []int32
		numbers := make([]int32, size)
		for i := range numbers {
			numbers[i] = int32(i)
		}
		for _, node := range rapid.Permutation(numbers).Draw(t, "order") {
			ids[node] = rapid.SampledFrom([]string{"test", "model", "test", "model", "metric"}).Draw(t, "type") + ".p.n"
			if len(usable) > 0 {
				g[node] = rapid.SliceOfN(rapid.SampledFrom(usable), 0, 4).Draw(t, "parents")
			}
			if !isTest(ids[node]) {
				usable = append(usable, node)
			}
			if rapid.IntRange(0, 4).Draw(t, "selected") < 4 {
				chosen = append(chosen, node)
			}
		}
		want := naiveEdges(g, ids, chosen)
		if got, complete := buildEdges(g, ids, chosen); !complete || !slices.Equal(want, got) {
			t.Fatalf("want %v, got %v", want, got)
		}
	})
}

type shape struct {
	g      graph
	ids    []string
	chosen []int32
}

func (s *shape) add(kind string, chosen bool, parents ...int32) int32 {
	node := int32(len(s.g))
	s.g, s.ids = append(s.g, parents), append(s.ids, fmt.Sprint(kind, ".p.", node))
	if chosen {
		s.chosen = append(s.chosen, node)
	}
	return node
}

func TestADeepDenseGraphKeepsFewEdges(t *testing.T) {
	const models = 5000
	var s shape
	var all []int32
	for range models {
		model := s.add("model", true, s.add("model", false, all[max(0, len(all)-50):]...))
		all = append(all, model)
		s.add("test", true, model, all[0])
	}
	// What is left is a chain of model, test, model, test.
	edges, complete := buildEdges(s.g, s.ids, s.chosen)
	equal(t, true, complete)
	equal(t, 2*models-1, len(edges))
}

func TestAnUnselectedHubCannotExhaustMemory(t *testing.T) {
	const side = 5000
	var s shape
	for range side {
		s.add("model", true)
	}
	hub := s.add("model", false, slices.Clone(s.chosen)...)
	for range side {
		s.add("model", true, hub)
	}
	edges, complete, _ := s.g.between(s.chosen)
	keepFirst := 0
	for _, edge := range edges {
		if edge.On == 0 {
			keepFirst++
		}
	}
	if complete || len(edges) > maxEdges+side*minEdges || keepFirst != side {
		t.Errorf("complete %t with %d edges, of which %d to the first node", complete, len(edges), keepFirst)
	}
}
