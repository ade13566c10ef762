package simulate

import (
	"cmp"
	"slices"

	"makespan/internal/dispatch"
	"makespan/internal/profile"
	"makespan/internal/timeline"
)

// Night is a model of many runs on the servers that they share.
type Night struct {
	NightReplay
	// Tasks is the size of the model, by which the cost of trying a plan can be judged.
	Tasks int

	estate *Estate
	runs   []nightRun
	// groups are the names of the history's groups, by their number in the graphs; the first is threadless.
	groups []string
	// graphs are one for each structure that the history allows, the likeliest first.
	graphs []*nightGraph
	// zero is early enough for any start to be moved back.
	zero timeline.Instant
}

type nightRun struct {
	*view
	structures
	due, start, end timeline.Instant // as recorded; the last two are unknown for one that never started
	group           string
	ownLocks        bool
}

type nightGraph struct {
	*graph
	parts []part
	dues  []int32 // by run, the gate that opens when it is due
}

// nightPeers is how many of a job's other runs are consulted about its dependencies.
const nightPeers = 2

// Night models some of the estate's runs, which must be in its order, and replays them with nothing changed.
func (e *Estate) Night(runs []*timeline.Run) *Night {
	n := &Night{estate: e, groups: []string{""}, zero: quarterBefore(DueOf(runs[0])).Add(-14 * timeline.Hour)}
	same := true
	for _, run := range runs {
		r := e.learn(run)
		n.runs, n.Tasks, same = append(n.runs, r), n.Tasks+len(run.Tasks), same && slices.Equal(r.tight, r.loose)
		n.Inferred = n.Inferred || (!run.HasDependencies && len(run.Tasks) > 1)
	}
	n.graphs = []*nightGraph{n.build(func(s structures) []need { return s.loose })}
	if !same {
		n.graphs = append(n.graphs, n.build(func(s structures) []need { return s.tight }))
	}
	n.replay()
	return n
}

func (e *Estate) view(run *timeline.Run, twins []int32) *view {
	return &view{run: run, tree: run.Tree(), twins: twins, limit: Unlimited, busy: e.group(GroupOf(run)).busy}
}

func (e *Estate) learn(run *timeline.Run) nightRun {
	r := nightRun{due: DueOf(run), start: timeline.NoTime, end: timeline.NoTime, group: GroupOf(run)}
	if first := firstStarted(run); first != none {
		r.start, r.end = run.Tasks[first].Start, run.Horizon()
	} else {
		run = e.standIn(run)
	}
	r.view = e.view(run, nil)
	r.ownLocks = slices.ContainsFunc(run.Tasks, func(t timeline.Task) bool { return t.Lock != timeline.NoLabel }) && profile.UsageOf(run, 0).LocksExclude
	switch {
	case run.HasDependencies:
		r.structures = recordedStructure(r.view)
	case len(run.Tasks) > 1 && r.start.Known():
		siblings := e.jobs[run.Job].runs
		at, _ := slices.BinarySearchFunc(siblings, r.due, func(other *timeline.Run, due timeline.Instant) int { return cmp.Compare(DueOf(other), due) })
		views := []*view{r.view}
		for _, peer := range profile.PeersOf(run, siblings[max(0, at-nightPeers/2):min(len(siblings), at+1+nightPeers/2)]) {
			if peer.Run.End.Known() {
				views = append(views, e.view(peer.Run, peer.Twins))
			}
		}
		r.structures = infer(r.view, views)
	}
	return r
}

// standIn returns a run that is still waiting as if each task had taken the mean of its job's latest run, or no time.
func (e *Estate) standIn(waiting *timeline.Run) *timeline.Run {
	took := timeline.Millis(1)
	for _, other := range slices.Backward(e.jobs[waiting.Job].runs) {
		if other.End.Known() {
			took = max(took, WorkOf(other)/timeline.Millis(len(other.Tasks)))
			break
		}
	}
	run := *waiting
	run.Tasks = slices.Clone(run.Tasks)
	for i := range run.Tasks {
		run.Tasks[i].Start, run.Tasks[i].End = DueOf(waiting), DueOf(waiting).Add(took)
	}
	// Its times are made up, so they must not be taken as evidence against a dependency.
	run.Scheduler.Handover = took
	return &run
}

// WorkOf returns the time that a run's leaves took.
func WorkOf(run *timeline.Run) (work timeline.Millis) {
	tree := run.Tree()
	for i := range int32(len(run.Tasks)) {
		if t := &run.Tasks[i]; ran(t) && tree.IsLeaf(i) {
			work += run.EndOf(i).Sub(t.Start)
		}
	}
	return work
}

func (n *Night) build(needsOf func(structures) []need) *nightGraph {
	g, e := &nightGraph{graph: &graph{}}, n.estate
	locks, previous, runsAtOnce := map[[3]string]int32{}, map[timeline.Job]int32{}, int32(dispatch.NoQuota)
	if e.scheduler.RunsAtOnce > 0 {
		runsAtOnce = g.newQuota(int32(e.scheduler.RunsAtOnce))
	}
	ranked := int32(0)
	for _, r := range n.runs {
		run, ranks := r.run, ranksBy(r.run, byStart)
		p := g.addRun(recipe{
			view: r.view, needs: needsOf(r.structures), delays: Delays{Handover: e.handover},
			group: func(task int32) int32 { return groupNumber(&n.groups, run.Labels.Text(run.Tasks[task].Group)) },
			work:  func(task int32) timeline.Millis { return run.EndOf(task).Sub(run.Tasks[task].Start) },
			rank:  func(task int32) int32 { return ranked + ranks[task] },
			lock: func(name string) int32 {
				if !r.ownLocks {
					return dispatch.NoQuota
				}
				key := [3]string{run.Project, run.Environment, name}
				if _, ok := locks[key]; !ok {
					locks[key] = g.newQuota(1)
				}
				return locks[key]
			},
		})
		due := g.gate(0)
		g.link(due, p.begin)
		if end, ok := previous[run.Job]; ok && !e.jobs[run.Job].overlaps {
			g.link(end, p.begin)
		}
		if runsAtOnce != dispatch.NoQuota {
			g.guard(p.begin, p.end, runsAtOnce)
		}
		g.parts, g.dues, previous[run.Job] = append(g.parts, p), append(g.dues, due), p.end
		ranked += int32(len(run.Tasks))
	}
	g.seal()
	return g
}

// groupNumber returns a group's place in a list whose first place is for threadless, adding it if need be.
func groupNumber(groups *[]string, name string) int32 {
	if at := slices.Index((*groups)[1:], name); at >= 0 {
		return int32(at + 1)
	}
	*groups = append(*groups, name)
	return int32(len(*groups) - 1)
}
