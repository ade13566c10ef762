package dbt

import "testing"

func TestDependencies(t *testing.T) {
	const opening, closing = "operation:s-on-run-start-", "operation:s-on-run-end-"
	unitTested := project("a", "b a", "c b", "unit_test:u b", "unit_test:v b", "test:t a")
	for _, c := range []struct {
		name              string
		results, manifest object
		args              object
		want              string
	}{
		{
			name:     "build waits for tests, but an exposure does not",
			results:  results("a 1 0-1", "test:t 1 1-2", "exposure:x 2 1-1 status=no-op", "b 1 2-3", "c 1 3-4"),
			manifest: project("a", "b a", "c a b", "test:t a", "exposure:x a"),
			want:     "b<t c<b t<a x<a",
		},
		{
			name:     "a test of two models holds back only what follows both",
			results:  results("a 1 0-1", "b 2 0-1", "c 2 1-2", "test:t 1 1-2", "d 1 2-3"),
			manifest: project("a", "b", "c a", "d c b", "test:t a b"),
			want:     "c<a d<c d<t t<a t<b",
		},
		{
			name:     "a source's test",
			results:  results("test:t 1 0-1", "a 1 1-2"),
			manifest: project("a source:raw", "test:t source:raw"),
			want:     "a<t",
		},
		{
			name:     "through ephemeral and unselected nodes",
			results:  results("a 1 0-1", "d 1 1-2"),
			manifest: project("a", "b a", "c b", "d c", "test:t b"),
			want:     "d<a",
		},
		{
			name:     "compile does not wait for tests",
			results:  results("a 1 0-1", "test:t 1 1-2", "b 1 2-3"),
			manifest: project("a", "b a", "test:t a"),
			args:     object{"which": "compile"},
			want:     "b<a t<a",
		},
		{
			name:     "unit tests come before their model",
			results:  results("a 1 0-1", "test:t 1 1-2", "unit_test:v 1 2-3", "unit_test:u 1 3-4", "b 1 4-5", "c 1 5-6"),
			manifest: unitTested,
			want:     "b<u c<b t<a u<v v<t",
		},
		{
			name:     "but after it in a retry",
			results:  results("b 1 0-1", "unit_test:u 1 1-2", "c 2 1-2"),
			manifest: unitTested,
			args:     object{"which": "build", "invocation_command": "dbt retry"},
			want:     "c<b u<b",
		},
		{
			name:     "clone has none",
			results:  results("a 1 0-1", "b 1 1-2"),
			manifest: project("a", "b a"),
			args:     object{"which": "clone"},
		},
		{
			name:     "a model that ran after a failure needed only its end",
			results:  results("a 1 0-1 status=error", "b 1 1-2", "c 1 - status=skipped"),
			manifest: project("a", "b a", "c a"),
			want:     "b~a c<a",
		},
		{
			name: "hooks surround the rest, and reach past what was skipped",
			results: results(opening+"0 main 0-1", opening+"1 main 1-2", "a 1 2-3", "b 1 3-4 status=error", "c 1 - status=skipped",
				closing+"0 main 4-5"),
			manifest: project("a", "b a", "c b"),
			want:     "a~s-on-run-start-1 b<a c<b s-on-run-end-0~b s-on-run-end-0~c s-on-run-start-1<s-on-run-start-0",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.args != nil {
				c.results["args"] = c.args
			}
			run := readRun(t, c.results, c.manifest)
			equal(t, true, run.HasDependencies)
			equal(t, c.want, edges(run))
		})
	}
}

func TestAManifestIsTrustedAsFarAsItFits(t *testing.T) {
	chain := results("a 1 0-10", "b 1 20-30", "c 1 40-50", "d 1 60-70", "e 1 80-90")
	later := object{"metadata": with(metadata("manifest/v12"), object{"invocation_id": "two"})}
	disabled := project("a", "b a", "c b", "d c", "e")
	disabled["nodes"].(object)["model.shop.e"] = object{"config": object{"enabled": false}}
	for name, c := range map[string]struct {
		manifest object
		want     string // empty where they must be left to inference
		warnings []string
	}{
		"missing":            {nil, "", []string{"no manifest.json was found"}},
		"another invocation": {with(project("a", "b a", "c b", "d c", "e a"), later), "b<a c<b d<c e<a", []string{"another invocation"}},
		"another project":    {with(project("model.other.a"), later), "", []string{"of another project"}},
		"not dbt's":          {object{"name": "a web app", "nodes": 3}, "", []string{"of another project"}},
		"mostly other nodes": {project("a", "b a", "x", "y"), "", []string{"does not fit 3 of the 5"}},
		"one node missing":   {project("a", "b a", "d c", "e d"), "b<a c~b d<c e<d", []string{`no enabled node in the manifest (result 3, "model.shop.c")`}},
		"one node disabled":  {disabled, "b<a c<b d<c e~d", []string{"no enabled node"}},
		"one edge backwards": {project("a e", "b", "c b", "d c", "e d"), "c<b d<c e<d", []string{"a start before the end of a dependency"}},
		"all backwards":      {project("a b", "b c", "c d", "d e", "e"), "", []string{"does not fit 4 of the 5"}},
		"a cycle":            {project("a e", "b a", "c b", "d c", "e d"), "", []string{"cycle"}},
	} {
		t.Run(name, func(t *testing.T) {
			run := readRun(t, chain, c.manifest)
			equal(t, c.want != "", run.HasDependencies)
			equal(t, c.want, edges(run))
			equal(t, "shop", run.Project)
			warns(t, run.Warnings, c.warnings...)
		})
	}
}

func TestASharedPackageDoesNotMakeAManifestOurs(t *testing.T) {
	shared := []string{"model.elementary.a", "model.elementary.b", "model.elementary.c", "model.elementary.d", "model.elementary.e"}
	lines := []string{"own 1 0-0"}
	for _, id := range shared {
		lines = append(lines, id+" 1 0-0")
	}
	run := readRun(t, results(lines...), with(project(shared...), object{"metadata": object{"project_name": "other"}}))
	equal(t, false, run.HasDependencies)
	equal(t, "shop", run.Project)
}

func TestPriorityIsByDepthThenID(t *testing.T) {
	run := readRun(t, results("z 1 0-1", "m 2 0-1", "a 1 1-2"), project("z", "m", "a z"))
	equal(t, []int32{2, 3, 1}, []int32{run.Tasks[0].Priority, run.Tasks[1].Priority, run.Tasks[2].Priority})
}
