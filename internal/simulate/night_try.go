package simulate

import (
	"cmp"
	"slices"

	"makespan/internal/timeline"
)

// LoadSlot is the stretch over which load is summed. Every zone's hours begin on one.
const LoadSlot = 15 * timeline.Minute

// patience is how long after the last run is due a task may wait for a window before it counts as waiting for ever.
const patience = 7 * timeline.Day

// RunOutcome is what becomes of one run under a plan.
type RunOutcome struct {
	Job, Group string
	// Wanted is when it is due at present, and Due when under the plan. Start and End are unknown if never reached.
	Wanted, Due, Start, End timeline.Instant
	// Late is its wait for its first thread, or 0 if that is too short to count.
	Late, Work timeline.Millis
}

// NightSummary is a night in a few figures.
type NightSummary struct {
	// Elapsed is from when the first run is due to when the last ends, of those that do.
	Elapsed timeline.Millis `json:"elapsed_ms"`
	// Turnaround sums, over the runs that end, the time from due to end.
	Turnaround timeline.Millis `json:"turnaround_ms"`
	LateRuns   int             `json:"late_runs"`
	Late       timeline.Millis `json:"late_ms"`
	Worst      timeline.Millis `json:"worst_late_ms"`
	// Stranded counts the runs that never end. No other figure includes them.
	Stranded int `json:"stranded_runs"`
}

// NightOutcome is one simulated night.
type NightOutcome struct {
	NightSummary
	Runs []RunOutcome
	// Load is the thread time that each server gives in each LoadSlot from Zero.
	Load map[string][]timeline.Millis
	Zero timeline.Instant
	// Unserved are the groups that have tasks but no server with threads.
	Unserved []string
}

// A nightVariant is one way of settling what the history leaves open.
type nightVariant struct {
	graph *nightGraph
	// unranked ignores priorities, which are a weighted draw and so lie between that and a strict order.
	unranked bool
	// slowing is the share by which every task takes longer.
	slowing float64
}

// Try simulates a whole plan, in the likeliest variant.
func (n *Night) Try(plan Plan) *NightOutcome { return n.try(plan, nightVariant{graph: n.graphs[0]}) }

// rankBits is how much of a node's rank is its place in the night. Its job's priority lies above that.
const rankBits = 28

// arrange returns the graph under a plan, where it runs, and the names of its groups.
func (n *Night) arrange(plan Plan, v nightVariant) (*graph, site, []string) {
	g, groups, s := v.graph.varied(), slices.Clone(n.groups), site{firstReady: true}
	g.tasks, g.quotas = slices.Clone(g.tasks), slices.Clone(g.quotas)
	for i, r := range n.runs {
		job, due := plan.Jobs[r.run.Name], r.due
		if job.Start != nil {
			due = plan.nearest(*job.Start, due)
		}
		g.nodes[v.graph.dues[i]].delay = due.Sub(n.zero)
		priority := cmp.Or(job.Priority, NormalPriority)
		s.firstReady = s.firstReady && (priority == NormalPriority || v.unranked)
		class, limit := int32(slices.Index(Priorities, priority)), job.Concurrency
		if r.run.Threads > 0 {
			limit = min(r.run.Threads, cmp.Or(limit, Unlimited))
		}
		var quota int32
		if limit > 0 {
			quota = g.newQuota(int32(limit))
		}
		for _, leaf := range v.graph.parts[i].opens {
			task, node := &g.tasks[leaf], &g.nodes[leaf]
			if task.Group == threadless {
				continue
			}
			if job.Group != nil {
				task.Group = groupNumber(&groups, *job.Group)
			}
			if limit > 0 {
				task.Quota = quota
			}
			node.rank, node.duration = class<<rankBits|node.rank, node.duration+timeline.Millis(v.slowing*float64(node.duration))
		}
	}
	s.groups = len(groups)
	for _, name := range plan.ServerNames() {
		each := server{threads: plan.threadChanges(plan.Servers[name], n.zero, quarterBefore(n.runs[len(n.runs)-1].due).Add(patience)), poll: n.estate.scheduler.Poll}
		if seen := n.estate.servers[name]; seen != nil && each.poll > 0 {
			each.phase = modulo(seen.phase-n.estate.handover-timeline.Millis(n.zero), each.poll)
		}
		for group := 1; group < len(groups); group++ {
			if plan.Serves(name, groups[group]) {
				each.groups = append(each.groups, int32(group))
			}
		}
		s.servers = append(s.servers, each)
	}
	return g, s, groups
}

func (n *Night) try(plan Plan, v nightVariant) *NightOutcome {
	g, s, groups := n.arrange(plan, v)
	done, loads, stuck := g.run(s), make([][]timeline.Millis, len(s.servers)), make([]bool, len(groups))
	o := &NightOutcome{Runs: make([]RunOutcome, len(n.runs)), Load: map[string][]timeline.Millis{}, Zero: n.zero}
	for i, r := range n.runs {
		p := v.graph.parts[i]
		run := RunOutcome{Job: r.run.Name, Group: *cmp.Or(plan.Jobs[r.run.Name].Group, &n.runs[i].group), Wanted: r.due,
			Due: n.zero.Add(g.nodes[v.graph.dues[i]].delay), Start: timeline.NoTime, End: timeline.NoTime}
		for _, leaf := range p.opens {
			switch group := g.tasks[leaf].Group; {
			case group == threadless:
			case done.start[leaf] == never:
				stuck[group] = true
			default:
				run.Start, run.Work = timeline.Earlier(run.Start, n.zero.Add(done.start[leaf]+n.estate.handover)), run.Work+g.nodes[leaf].duration
				addLoad(&loads[done.server[leaf]], done.start[leaf], done.end[leaf], g.tasks[leaf].Slots)
			}
		}
		if done.end[p.end] != never {
			run.End = n.zero.Add(done.end[p.end])
		}
		o.Runs[i] = run
	}
	for i, name := range plan.ServerNames() {
		o.Load[name] = loads[i]
	}
	for i, group := range groups {
		if stuck[i] && len(plan.ServersOf(group)) == 0 {
			o.Unserved = append(o.Unserved, group)
		}
	}
	o.NightSummary = n.summarise(o.Runs)
	return o
}

func addLoad(load *[]timeline.Millis, from, to timeline.Millis, threads int32) {
	for slot := from / LoadSlot; slot*LoadSlot < to; slot++ {
		for len(*load) <= int(slot) {
			*load = append(*load, 0)
		}
		(*load)[slot] += timeline.Millis(threads) * (min(to, (slot+1)*LoadSlot) - max(from, slot*LoadSlot))
	}
}

// summarise also sets each run's lateness.
func (n *Night) summarise(runs []RunOutcome) (s NightSummary) {
	first, last := timeline.NoTime, timeline.NoTime
	for i := range runs {
		run := &runs[i]
		if !run.End.Known() {
			s.Stranded++
			continue
		}
		first, last, s.Turnaround = timeline.Earlier(first, run.Due), max(last, run.End), s.Turnaround+run.End.Sub(run.Due)
		if wait := run.Start.Or(run.Due).Sub(run.Due); wait > n.estate.LateAfter {
			run.Late, s.LateRuns, s.Late, s.Worst = wait, s.LateRuns+1, s.Late+wait, max(s.Worst, wait)
		}
	}
	s.Elapsed = last.Sub(first)
	return s
}

// TotalLoad returns the thread time of all the servers in each slot.
func (o *NightOutcome) TotalLoad() (total []timeline.Millis) {
	for _, load := range o.Load {
		total = append(total, make([]timeline.Millis, max(0, len(load)-len(total)))...)
		for slot, work := range load {
			total[slot] += work
		}
	}
	return total
}
