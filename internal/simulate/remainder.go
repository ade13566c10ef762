package simulate

import (
	"cmp"
	"fmt"
	"slices"

	"makespan/internal/dispatch"
	"makespan/internal/timeline"
)

// AutoThreads stands for a shift's threads where the count is left to the server.
const AutoThreads = -1

// WithAuto returns the server with a count in place of AutoThreads.
func (s ServerPlan) WithAuto(threads int) ServerPlan {
	s.Schedule = slices.Clone(s.Schedule)
	for i := range s.Schedule {
		if s.Schedule[i].Threads == AutoThreads {
			s.Schedule[i].Threads = threads
		}
	}
	return s
}

// Remainder is what is left of a run under way.
type Remainder struct {
	Tasks []Rest
	// Concurrency is the most tasks at once.
	Concurrency int
}

// Rest is what is left of one task.
type Rest struct {
	Length, Delay timeline.Millis
	// After has indexes of tasks, and Servers of the servers that may take it.
	After, Servers []int
	NeedsAny       bool
	// Rank orders ready tasks, the lowest first.
	Rank int64
	// One that is Running has its thread already.
	Running, Threadless bool
}

// Staffing is a server's schedule, in its plan's zone. Its zero value never has a thread.
type Staffing struct {
	Plan   Plan
	Server ServerPlan
}

// foresight is how far ahead schedules are followed.
const foresight = 7 * timeline.Day

// Finishes predicts when runs that share some servers will end; NoTime for one that would not.
func Finishes(runs []Remainder, staff []Staffing, now timeline.Instant) []timeline.Instant {
	zero := now - now%timeline.Instant(LoadSlot)
	s, g, groups := site{groups: 1, servers: make([]server, len(staff))}, &graph{}, map[string]int32{}
	var ends []int32
	var ranked [][2]int64
	for _, run := range runs {
		first, quota := int32(len(g.nodes)), g.newQuota(int32(cmp.Or(run.Concurrency, Unlimited)))
		for _, t := range run.Tasks {
			// Tasks that the same servers may take are a group.
			key := fmt.Sprint(t.Servers)
			if groups[key] == 0 {
				groups[key], s.groups = int32(s.groups), s.groups+1
				for _, n := range t.Servers {
					s.servers[n].groups = append(s.servers[n].groups, groups[key])
				}
			}
			task, n := dispatch.Task{Group: groups[key], Quota: quota, Slots: 1}, node{duration: t.Length, delay: t.Delay, releases: none}
			if len(t.After) == 0 {
				n.delay += now.Sub(zero)
			}
			if t.Running {
				t.Rank = -1 << 62
			}
			if t.Running && !slices.ContainsFunc(t.Servers, func(n int) bool { return staff[n].Server.ThreadsAt(staff[n].Plan.TimeOfDay(now)) > 0 }) {
				t.Threadless, n.delay, n.duration = true, n.delay+n.duration, 0 // Its window has closed, which stops nothing.
			}
			if t.Threadless {
				task.Group, task.Quota = threadless, dispatch.NoQuota
			}
			ranked = append(ranked, [2]int64{t.Rank, int64(g.add(n, task))})
		}
		ends = append(ends, g.gate(0))
		for i, t := range run.Tasks {
			for _, on := range t.After {
				g.link(first+int32(on), first+int32(i))
			}
			if g.link(first+int32(i), ends[len(ends)-1]); t.NeedsAny {
				g.nodes[first+int32(i)].needs = min(1, int32(len(t.After)))
			}
		}
	}
	slices.SortFunc(ranked, func(a, b [2]int64) int { return slices.Compare(a[:], b[:]) })
	for rank, entry := range ranked {
		g.nodes[entry[1]].rank = int32(rank)
	}
	for i, each := range staff {
		s.servers[i].threads = each.Plan.threadChanges(each.Server, zero, zero.Add(foresight))
	}
	g.seal()
	done, finishes := g.run(s), make([]timeline.Instant, len(runs))
	for i, end := range ends {
		if finishes[i] = max(now, zero.Add(done.end[end])); done.end[end] == never {
			finishes[i] = timeline.NoTime
		}
	}
	return finishes
}

// BetterOrder searches for an order of tasks that ends sooner on some threads than the greatest remaining path first.
// It returns the tasks' indexes, the first to be served first, and the share of the time that this saves.
func BetterOrder(lengths []timeline.Millis, after [][]int, remaining []timeline.Millis, threads int) (order []int, gain float64) {
	g := &graph{}
	for i, length := range lengths {
		order = append(order, i)
		g.add(node{duration: length, releases: none}, dispatch.Task{Group: 1, Quota: dispatch.NoQuota, Slots: 1})
	}
	end := g.gate(0)
	for i := range int32(len(lengths)) {
		for _, on := range after[i] {
			g.link(int32(on), i)
		}
		g.link(i, end)
	}
	g.seal()
	g.rankLatestFirst(append(slices.Clone(remaining), 0))
	s := site{groups: 2, servers: []server{{groups: []int32{1}, threads: []threadsFrom{{0, int32(threads)}}}}}
	before := g.run(s).end[end]
	best := g.run(g.takeBestOrder(s, end))
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(g.nodes[a].rank, g.nodes[b].rank) })
	return order, 1 - float64(best.end[end])/float64(max(before, 1))
}
