package simulate

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"makespan/internal/dispatch"
	"makespan/internal/timeline"
)

// A world is a scenario in one variant, ready to run.
type world struct {
	graph    *graph
	site     site
	parts    []part
	crowding Crowding
	handover timeline.Millis
}

func (m *Model) build(members []*member, s Scenario, v variant) world {
	if s.Alone || s.NoLocks {
		members = members[:1]
	}
	w := world{graph: &graph{}, crowding: v.crowding, handover: members[0].uncrowded(v.crowding).Handover}
	w.site = site{groups: len(members) + 1, firstReady: members[0].orderings[v.ordering].firstReady}
	locks, zero := map[string]int32{}, m.Run.Start
	for _, each := range members {
		zero = min(zero, each.run.Start)
	}
	for i, each := range members {
		r := each.recipe(s, v, int32(i+1))
		r.at = each.run.Start.Sub(zero)
		r.lock = func(name string) int32 {
			if s.NoLocks || !each.ownLocks {
				return dispatch.NoQuota
			}
			if _, ok := locks[name]; !ok {
				locks[name] = w.graph.newQuota(1)
			}
			return locks[name]
		}
		w.parts = append(w.parts, w.graph.addRun(r))
		if v.stalled {
			for task, pause := range each.stalls {
				w.graph.nodes[w.parts[i].opens[task]].delay += pause
			}
		}
		w.site.servers = append(w.site.servers, server{groups: []int32{int32(i + 1)}, threads: []threadsFrom{{0, int32(cmp.Or(s.Threads, each.threads))}}})
	}
	w.graph.seal()
	if s.BestOrder {
		w.site = w.graph.takeBestOrder(w.site, w.parts[0].end)
	}
	return w
}

// uncrowded returns the delays without the slowing that they were measured under, which the clock adds again.
func (m *member) uncrowded(c Crowding) Delays {
	d := m.delays
	if d.Tick == 0 {
		d.Handover = timeline.Millis(math.Round(float64(d.Handover) / c.slowdown(m.load.Peak)))
	}
	return d
}

func (m *member) recipe(s Scenario, v variant, group int32) recipe {
	ranks, workOf := m.orderings[min(v.ordering, len(m.orderings)-1)].ranks, v.crowding.workOf(m.view)
	r := recipe{view: m.view, needs: m.tight, delays: m.uncrowded(v.crowding), group: func(int32) int32 { return group }, rank: func(task int32) int32 { return ranks[task] }}
	if v.loose && s.changesTasks() {
		r.needs = m.loose
	} else if v.loose {
		r.needs = m.sparse
	}
	r.work = func(leaf int32) timeline.Millis {
		took := timeline.Millis(math.Round(workOf(m.run.Tasks[leaf].Start, m.run.EndOf(leaf))))
		if s.Work != nil {
			return max(0, s.Work(m.run, leaf, took))
		}
		return took
	}
	if s.Independent != nil {
		r.free = func(task int32) bool { return s.Independent(m.run, task) }
	}
	return r
}

// run simulates the world. Locks that would leave its first run waiting for ever cannot be real, and are lifted.
func (w world) run() schedule {
	s := w.graph.run(w.site)
	if s.end[w.parts[0].end] != never || len(w.graph.quotas) == 0 {
		return s
	}
	unlocked := *w.graph
	unlocked.quotas = slices.Repeat([]int32{Unlimited}, len(unlocked.quotas))
	return unlocked.run(w.site)
}

// shaken returns the world with each hand-over changed by up to half, and each task's time by up to 2%.
func (w world) shaken(seed uint64, shuffled bool) world {
	random := rand.New(rand.NewPCG(seed, 1))
	w.graph, w.site.lottery = w.graph.varied(), random
	for i := range w.graph.nodes {
		if n := &w.graph.nodes[i]; w.graph.tasks[i].Group != threadless {
			if shuffled {
				n.rank, w.site.firstReady = random.Int32N(1<<24), seed%2 == 0
			}
			n.duration += timeline.Millis(math.Round(float64(w.handover)*(random.Float64()-0.5) + float64(n.duration-w.handover)*0.04*(random.Float64()-0.5)))
		}
	}
	return w
}

// clock returns a function from the schedule's time to real time, once the first run's tasks crowd each other.
// Everything that is running slows alike, so crowding stretches a schedule without changing its order.
func (w world) clock(s schedule, crowding Crowding) func(timeline.Millis) timeline.Millis {
	if crowding.Share == 0 {
		return func(at timeline.Millis) timeline.Millis { return at }
	}
	var changes []dispatch.Entry
	for _, n := range w.parts[0].opens {
		if w.graph.tasks[n].Group != threadless {
			changes = append(changes, dispatch.Entry{Key: int64(min(s.start[n]+w.handover, s.end[n])), Item: 1}, dispatch.Entry{Key: int64(s.end[n]), Item: -1})
		}
	}
	slices.SortFunc(changes, func(a, b dispatch.Entry) int { return cmp.Compare(a.Key, b.Key) })
	lost, rates, running := make([]float64, len(changes)+1), make([]float64, len(changes)+1), 0
	changes = slices.Insert(changes, 0, dispatch.Entry{})
	for i := 1; i < len(changes); i++ {
		running += int(changes[i].Item)
		lost[i], rates[i] = lost[i-1]+rates[i-1]*float64(changes[i].Key-changes[i-1].Key), crowding.slowdown(running)-1
	}
	return func(at timeline.Millis) timeline.Millis {
		i := max(0, sort.Search(len(changes), func(i int) bool { return changes[i].Key > int64(at) })-1)
		return at + timeline.Millis(lost[i]+rates[i]*float64(int64(at)-changes[i].Key))
	}
}

func (w world) elapsed(s schedule, crowding Crowding) float64 {
	clock := w.clock(s, crowding)
	return float64(clock(s.end[w.parts[0].end]) - clock(s.start[w.parts[0].begin]))
}
