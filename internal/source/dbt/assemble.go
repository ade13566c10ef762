package dbt

import (
	"cmp"
	"slices"
	"strings"

	"makespan/internal/timeline"
)

const compileOnly = "This run is compile-only: dbt built nothing, so these are the times of compiling SQL."

// An assembly is an invocation on its way to being a run. Each task has the index of its result.
type assembly struct {
	*invocation
	command     string
	manifest    *manifest // nil when there is none
	ownManifest bool
	run         *timeline.Run
}

func assemble(v *invocation, m *manifest) *timeline.Run {
	a := assembly{invocation: v, command: v.command(), manifest: m, ownManifest: m != nil && m.describes(v), run: timeline.NewRun(Scheduler)}
	if a.command == "compile" || a.command == "generate" {
		a.run.Caveat = compileOnly
		a.run.Warn("it is compile-only: dbt built nothing; keep the %s of dbt run or dbt build, which the next command overwrites", resultsFile)
	}
	a.identify()
	a.addTasks()
	a.link()
	a.setWindow()
	a.setTaskTimes()
	a.setThreads()
	a.warnOfUnrecordedHooks()
	for _, fault := range a.faults {
		a.run.Warn("%s", fault)
	}
	return a.run
}

func (a *assembly) identify() {
	run := a.run
	run.ID, run.Name, run.Environment = cmp.Or(a.id, a.generatedAt), a.jobName(a.command), a.target
	if a.ownManifest && a.manifest.project != "" {
		run.Project = a.manifest.project
		return
	}
	var packages int
	if run.Project, packages = a.likelyProject(); packages > 1 && run.Project != a.projectFolder {
		run.Warn("the results are from %d packages and no manifest names the project; it was taken to be %.200q", packages, run.Project)
	}
}

func (a *assembly) addTasks() {
	var labeller timeline.Labeller
	run, names := a.run, componentNames(a.results)
	run.Tasks, run.State = make([]timeline.Task, len(a.results)), timeline.Succeeded
	for i := range a.results {
		r, task := &a.results[i], timeline.NewTask()
		task.ID, task.Name, task.Type = timeline.TextID(labeller.Of(r.id)), labeller.Of(names[i]), labeller.Of(resourceType(r.id))
		task.State, task.Rows = r.state, r.rows
		if (isTest(r.id) || isUnitTest(r.id)) && run.Caveat == "" {
			task.Kind = timeline.Validation
		}
		run.Tasks[i] = task
		run.SetMessage(i, r.message)
		if r.state == timeline.Failed || (r.state == timeline.Unknown && run.State != timeline.Failed) {
			run.State = r.state
		}
	}
	run.Labels = labeller.Labels()
}

// componentNames returns each node's own name, or its whole id where nodes share a name.
func componentNames(results []result) []string {
	names, owner, shared := make([]string, len(results)), make(map[string]string, 2*len(results)), map[string]bool{}
	for i := range results {
		id := results[i].id
		names[i] = shortName(id)
		for _, name := range []string{names[i], id} {
			if other, taken := owner[name]; taken && other != id {
				shared[name] = true
			}
			owner[name] = id
		}
	}
	for i, name := range names {
		if shared[name] {
			names[i] = results[i].id
		}
	}
	return names
}

// shortName drops an id's type and package, and the hash that ends a test's. A model's version stays.
func shortName(id string) string {
	parts := strings.SplitN(id, ".", 3)
	if len(parts) < 3 {
		return id
	}
	const hashLength = len(".0123456789")
	name := parts[2]
	if cut := len(name) - hashLength; isTest(id) && cut > 0 && name[cut] == '.' {
		return name[:cut]
	}
	return cmp.Or(name, id)
}

// warnOfUnrecordedHooks explains a noticeable time outside the tasks, which would otherwise seem idle for no reason.
func (a *assembly) warnOfUnrecordedHooks() {
	first, last := a.stampedSpan()
	if !first.Known() || last.Sub(first) > a.run.Elapsed()*95/100 {
		return
	}
	runsHooks := slices.Contains([]string{"build", "run", "seed", "snapshot", "test"}, a.command)
	if runsHooks && a.ownManifest && a.manifest.hasHooks() && !slices.ContainsFunc(a.results, func(r result) bool { return r.isHook() }) {
		a.run.Warn("the project has on-run-start or on-run-end hooks, which dbt records only from 1.9; their time looks idle, before the first task or after the last")
	}
}
