package simulate

import (
	"slices"
	"sort"
	"sync"

	"makespan/internal/timeline"
)

// enoughWithin is how close to the time with unlimited threads counts as having enough.
const enoughWithin = 0.02

// Enough returns the number of threads beyond which more stop helping, in a scenario that is otherwise as given.
// Where dependencies are inferred it lies from fewest to most.
func (m *Model) Enough(s Scenario) (fewest, most int) {
	s.BestOrder = false
	variants := slices.DeleteFunc(m.variants(s), func(v variant) bool { return !v.central || v.seed != 0 })
	counts := make([]int, len(variants))
	var searches sync.WaitGroup
	for i, v := range variants {
		searches.Go(func() { counts[i] = m.enoughIn(s, v) })
	}
	searches.Wait()
	return slices.Min(counts), slices.Max(counts)
}

func (m *Model) enoughIn(s Scenario, v variant) int {
	w := m.build(m.members[:1], s, v)
	elapsed := func(threads int) float64 {
		w.site.servers[0].threads[0] = threadsFrom{0, int32(threads)}
		return w.elapsed(w.run(), w.crowding)
	}
	best, most := elapsed(Unlimited), 1
	for most < len(m.Run.Tasks) && elapsed(most) > best*(1+enoughWithin) {
		most *= 2
	}
	fewest := 1 + most/2 + sort.Search(most-most/2-1, func(i int) bool { return elapsed(1+most/2+i) <= best*(1+enoughWithin) })
	step := max(1, m.Run.Scheduler.ThreadsPerCPU)
	return (fewest + step - 1) / step * step
}

// Curve returns thread counts worth trying: doublings up to one past enough, with enough and the present limit.
func (m *Model) Curve(enough int) (threads []int) {
	step := max(1, m.Run.Scheduler.ThreadsPerCPU)
	for n := step; n/2 < max(enough, m.Limit) || n <= 2*m.Limit; n *= 2 {
		if 16*n > max(enough, m.Limit) {
			threads = append(threads, n)
		}
	}
	threads = append(threads, m.Limit, enough)
	slices.Sort(threads)
	return slices.Compact(threads)
}

// lastFinish returns when the last of the colliding runs ended, after the modelled run's start: really, and on average replayed.
func (m *Model) lastFinish() (observed, replayed timeline.Millis) {
	for _, each := range m.members {
		observed = max(observed, each.run.Horizon().Sub(m.Run.Start))
	}
	w := m.build(m.members, Scenario{}, m.variants(Scenario{})[0])
	draws := max(1, min(20, 10*largeRun/len(w.graph.nodes)))
	for seed := range draws {
		shaken := w.shaken(uint64(seed+1), false)
		s := shaken.run()
		replayed += slices.Max(s.end) - s.start[w.parts[0].begin]
	}
	return observed, replayed / timeline.Millis(draws)
}
