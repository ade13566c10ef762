package dbt

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"

	"makespan/internal/timeline"
)

const fallback = "dependencies are inferred from the times"

// A manifest that does not fit more than one result in this many is of another state of the project.
const misfitShare = 5

// link records the dependencies, where the manifest can be trusted to give them.
func (a *assembly) link() {
	switch {
	case a.command == "clone" || a.command == "run-operation" || len(a.results) == 0:
		a.run.HasDependencies = true // dbt follows no edges in these
	case a.manifest == nil:
		a.run.Warn("no %s was found beside the results, so %s; give the target folder that holds both", manifestFile, fallback)
	case !a.ownManifest:
		a.run.Warn("the %s beside the results is of another project, so %s; keep the one that this run wrote", manifestFile, fallback)
	default:
		a.linkByManifest()
	}
	if a.run.HasDependencies {
		a.linkHooks()
		slices.SortFunc(a.run.Dependencies, func(x, y timeline.Dependency) int {
			return cmp.Or(cmp.Compare(x.Task, y.Task), cmp.Compare(x.On, y.On))
		})
		a.setPriorities()
	}
}

func (a *assembly) linkByManifest() {
	var misfits faults
	var tasks, strangers []int32
	nodeOf, seen, misfit := make([]int32, len(a.results)), map[int32]bool{}, map[int32]bool{}
	for i := range int32(len(a.results)) {
		r := &a.results[i]
		node, mentioned := a.manifest.numbers[r.id]
		if r.isHook() || (mentioned && seen[node]) {
			continue
		}
		if mentioned {
			nodeOf[i], tasks, seen[node] = node, append(tasks, i), true
		}
		if !mentioned || !a.manifest.defined[node] {
			strangers, misfit[i] = append(strangers, i), true
			misfits.add(r, "no enabled node in the manifest", "each is taken to depend on the last task to end before it, which is a guess")
		}
	}
	edges, complete, ok := a.edgesAmong(tasks, nodeOf)
	if !ok {
		a.run.Warn("the manifest's graph has a cycle or millions of test edges, so %s", fallback)
		return
	}
	edges = slices.DeleteFunc(edges, func(edge timeline.Dependency) bool {
		waiter := &a.results[edge.Task]
		early := waiter.start.Known() && waiter.start < a.results[edge.On].lastStamp
		if early && !misfit[edge.Task] {
			misfit[edge.Task] = true
			misfits.add(waiter, "a start before the end of a dependency in the manifest", "that dependency was ignored")
		}
		return early
	})
	if len(misfit)*misfitShare > len(a.results) {
		a.run.Warn("the manifest does not fit %d of the %d results, so %s; for one, %s has %s",
			len(misfit), len(a.results), fallback, misfits[0].first, misfits[0].what)
		return
	}
	if a.manifest.invocation != a.id {
		a.run.Warn("the manifest is from another invocation of dbt, so dependencies may have changed; copy both files before the next dbt command")
	}
	if !complete {
		a.run.Warn("there are over a million dependencies; some tasks keep only those that ended last, so predictions may be too short")
	}
	for i, edge := range edges {
		// A failure skips the descendants, unless the model is set to let them continue.
		if on := &a.results[edge.On]; (on.state.Faulty() || !on.ran()) && a.results[edge.Task].start.Known() {
			edges[i].Condition = timeline.OnEnd
		}
	}
	a.faults = append(a.faults, misfits...)
	a.run.Dependencies, a.run.HasDependencies = slices.Concat(edges, a.guessEdges(strangers)), true
}

// guessEdges gives each of the tasks the last to end before it, or for a test the last that is not one.
// With no dependency, a task would seem to have been ready, and kept waiting, from the start of the run.
func (a *assembly) guessEdges(tasks []int32) (edges []timeline.Dependency) {
	var all []int32
	for i := range a.results {
		if r := &a.results[i]; r.start.Known() && !r.isHook() {
			all = append(all, int32(i))
		}
	}
	slices.SortStableFunc(all, func(x, y int32) int { return cmp.Compare(a.results[x].lastStamp, a.results[y].lastStamp) })
	built := slices.DeleteFunc(slices.Clone(all), func(task int32) bool { return isTest(a.results[task].id) })
	for _, task := range tasks {
		r, candidates := &a.results[task], all
		if isTest(r.id) {
			candidates = built
		}
		if next := sort.Search(len(candidates), func(i int) bool { return a.results[candidates[i]].lastStamp >= r.start }); next > 0 {
			edges = append(edges, timeline.Dependency{Task: task, On: candidates[next-1], Condition: timeline.OnEnd})
		}
	}
	return edges
}

// edgesAmong returns what dbt made the tasks, which are in the order of the file, wait for.
func (a *assembly) edgesAmong(tasks, nodeOf []int32) (edges []timeline.Dependency, complete, ok bool) {
	nodesWhere := func(wanted func(id string) bool) (nodes []int32) {
		for _, task := range tasks {
			if wanted(a.results[task].id) {
				nodes = append(nodes, nodeOf[task])
			}
		}
		return nodes
	}
	g := a.manifest.parents
	if a.command == "build" || a.command == "retry" {
		if g, ok = g.withTestEdges(a.manifest.ids, nodesWhere(isTest)); !ok {
			return nil, false, false
		}
		if !a.retry {
			g.putUnitTestsFirst(nodesWhere(isUnitTest))
		}
	}
	// If edges must go, those to the last tasks to end stay, as they make the critical path.
	end := func(task int32) timeline.Instant {
		r := &a.results[task]
		if r.ran() && !r.start.Known() {
			return math.MaxInt64
		}
		return r.start.Add(r.held)
	}
	slices.SortStableFunc(tasks, func(x, y int32) int { return cmp.Compare(end(y), end(x)) })
	edges, complete, ok = g.between(nodesWhere(func(string) bool { return true }))
	for i, edge := range edges {
		edges[i].Task, edges[i].On = tasks[edge.Task], tasks[edge.On]
	}
	return edges, complete, ok
}

// linkHooks puts the start hooks, one after another, before all else, and the end hooks after it.
func (a *assembly) linkHooks() {
	var opening, nodes, closing []int32
	for i := range a.results {
		switch r := &a.results[i]; {
		case !r.isHook():
			nodes = append(nodes, int32(i))
		case strings.Contains(r.id, "-on-run-start-"):
			opening = append(opening, int32(i))
		default:
			closing = append(closing, int32(i))
		}
	}
	// An edge through a skipped task says nothing of when the tasks on either side of it ran.
	follows, followed := make([]bool, len(a.results)), make([]bool, len(a.results))
	for _, edge := range a.run.Dependencies {
		follows[edge.Task] = follows[edge.Task] || a.results[edge.On].ran() || !a.results[edge.Task].ran()
		followed[edge.On] = followed[edge.On] || a.results[edge.Task].ran() || !a.results[edge.On].ran()
	}
	add := func(task, on int32, condition timeline.Condition) {
		a.run.Dependencies = append(a.run.Dependencies, timeline.Dependency{Task: task, On: on, Condition: condition})
	}
	for _, hooks := range [][]int32{opening, closing} {
		for i := 1; i < len(hooks); i++ {
			add(hooks[i], hooks[i-1], timeline.OnSuccess)
		}
	}
	for len(opening) > 1 && !a.results[opening[len(opening)-1]].ran() {
		opening = opening[:len(opening)-1]
	}
	for _, task := range nodes {
		if len(opening) > 0 && !follows[task] {
			add(task, opening[len(opening)-1], timeline.OnEnd)
		}
		if len(closing) > 0 && !followed[task] {
			add(closing[0], task, timeline.OnEnd)
		}
	}
	if len(opening) > 0 && len(closing) > 0 && !slices.ContainsFunc(nodes, func(task int32) bool { return a.results[task].ran() }) {
		add(closing[0], opening[len(opening)-1], timeline.OnEnd)
	}
}

// setPriorities gives dbt's order among nodes that become ready together: the shallowest first, then by id.
func (a *assembly) setPriorities() {
	depths, order := make([]int32, len(a.results)), make([]int32, 0, len(a.results))
	a.run.WalkDependencies(func(task int32) {
		for _, edge := range a.run.DependenciesOf(task) {
			depths[task] = max(depths[task], depths[edge.On]+1)
		}
		order = append(order, task)
	}, func(*timeline.Dependency) {})
	slices.SortStableFunc(order, func(x, y int32) int {
		return cmp.Or(cmp.Compare(depths[x], depths[y]), cmp.Compare(a.results[x].id, a.results[y].id))
	})
	for rank, task := range order {
		a.run.Tasks[task].Priority = int32(len(order) - rank)
	}
}
