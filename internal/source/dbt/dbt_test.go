package dbt

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"makespan/internal/source"
	"makespan/internal/timeline"
)

func TestJobNames(t *testing.T) {
	for want, args := range map[string]object{
		"build":                        {"which": "build", "select": []any{}, "empty": false, "threads": 4, "vars": object{"day": 1}},
		"run --select a b --exclude c": {"which": "run", "select": []any{"b a", "a"}, "exclude": []any{"c"}},
		"run --select a":               {"which": "run", "models": []any{"a"}},
		"test --selector nightly":      {"which": "test", "selector_name": "nightly"},
		"build --resource-type model":  {"which": "build", "resource_types": []any{"model"}},
		"run --full-refresh":           {"which": "run", "full_refresh": true},
		"docs generate":                {"which": "generate"},
		"run-operation vacuum":         {"which": "run-operation", "macro": "vacuum"},
		"retry build":                  {"which": "build", "invocation_command": "dbt --log-level info retry --threads 2"},
		"retry":                        {"which": "retry"},
		"seed --select retry":          {"which": "seed", "select": "retry", "invocation_command": "dbt --debug seed -s retry"},
		"snapshot --exclude tag:slow":  {"which": "snapshot", "exclude": "tag:slow", "macro": nil},
	} {
		file := with(results("a 1 0-1"), object{"args": with(args, object{"target": "prod"})})
		job := timeline.Job{Source: "dbt", Project: "shop", Environment: "prod", Name: want}
		equal(t, timeline.Key{Job: job, ID: "one"}, readRun(t, file, nil).Key())
		equal(t, job, readRun(t, file, project("a")).Job)
	}
}

func TestTheProjectAmongSeveralPackages(t *testing.T) {
	file := results("my 1 0-1", "model.ads.a 1 1-2", "model.ads.b 1 2-3")
	hashed := object{"metadata": object{"project_id": "fb54f3c5992b96d001bb16e8e92d968d"}}
	equal(t, "shop", readRun(t, file, with(project("my", "model.ads.a", "model.ads.b"), hashed)).Project)
	equal(t, "shop", readRun(t, with(file, object{"args": object{"project_dir": `C:\code\shop\`}}), nil).Project)
	warns(t, readRun(t, file, nil).Warnings, `taken to be "ads"`, "no manifest.json")
}

func TestNamesAreShortButDistinct(t *testing.T) {
	run := readRun(t, results("a 1 0-0", "model.ads.a 1 0-0", "b.v2 1 0-0", "test:t.0123456789 1 0-0", "test:u.aaaaaaaaaa 1 0-0", "test:u.bbbbbbbbbb 1 0-0"), nil)
	var names []string
	for _, task := range run.Tasks {
		names = append(names, run.Labels.Text(task.Name))
	}
	equal(t, []string{"model.shop.a", "model.ads.a", "b.v2", "t", "test.shop.u.aaaaaaaaaa", "test.shop.u.bbbbbbbbbb"}, names)
}

func TestStates(t *testing.T) {
	for status, want := range map[string]timeline.State{
		"pass": timeline.Succeeded, "warn": timeline.Succeeded, "reused": timeline.Succeeded,
		"fail": timeline.Failed, "partial+success": timeline.Failed, "runtime+error": timeline.Failed, "novel": timeline.Unknown,
	} {
		run := readRun(t, results("a 1 0-1 status="+status, "b 1 1-2"), nil)
		equal(t, [2]timeline.State{want, want}, [2]timeline.State{run.State, run.Tasks[0].State})
	}
}

func TestCompileOnlySaysSo(t *testing.T) {
	run := readRun(t, with(results("a 1 0-1"), object{"args": object{"which": "generate"}}), project("a"))
	equal(t, compileOnly, run.Caveat)
	warns(t, run.Warnings, "compile-only")
	equal(t, "", readRun(t, results("a 1 0-1"), nil).Caveat)
}

func TestTheFormatWithoutMetadata(t *testing.T) {
	legacy := func(outcomes ...object) object {
		var list []any
		for i, outcome := range outcomes {
			node := object{"unique_id": fmt.Sprint("model.shop.m", i), "resource_type": "model"}
			list = append(list, with(object{"node": node, "thread_id": "1", "execution_time": 1, "timing": []any{}, "skip": false}, outcome))
		}
		return object{"results": list, "generated_at": stamp(10_000), "elapsed_time": 10}
	}
	run := readRun(t, legacy(object{"status": "CREATE VIEW"}, object{"status": "ERROR", "error": "no such table"}, object{"skip": true}), nil)
	equal(t, []string{stamp(10_000), "run", "", "no such table"}, []string{run.ID, run.Name, run.Caveat, run.Messages[1]})
	equal(t, []timeline.State{timeline.Succeeded, timeline.Failed, timeline.Skipped}, []timeline.State{run.Tasks[0].State, run.Tasks[1].State, run.Tasks[2].State})
	equal(t, "0-1000 1000-2000 -", spans(run))
	equal(t, compileOnly, readRun(t, legacy(object{"status": nil}), nil).Caveat)
}

func TestUnusableResultsAreCounted(t *testing.T) {
	file := results("a 1 0-1", "a 1 0-1", "b 1 1-2 execution_time=soon", "c 1 2-3", "c 1 4-5", "d 1 - held=1")
	list := file["results"].([]any)
	list[5].(object)["timing"] = []any{object{"started_at": "Tuesday"}}
	file["results"] = append(list, nil, object{"status": "success"})
	run := readRun(t, file, project("a", "b", "c", "d"))
	equal(t, "0-1 1-2 2-3 4-5 5-6", spans(run))
	warns(t, run.Warnings, `the unique_id and times of another (result 2, "model.shop.a"); counted once`, "no usable execution_time (result 3",
		"the unique_id of another (result 5", "a time that cannot be read (result 6", "2 results have no unique_id (first: result 7); left out",
		"no timing (result 6")
}

func TestOnlyFailuresKeepTheirMessages(t *testing.T) {
	run := onlyRun(t, "testdata/conformance")
	everything := fmt.Sprintf("%+v", *run)
	if !strings.Contains(everything, "could not connect") || strings.Contains(everything, "hunter2") ||
		strings.Contains(everything, "private_column") || strings.Contains(everything, "/srv/") {
		t.Error(everything)
	}
	equal(t, "failing rows: 4", readRun(t, results("test:t 1 0-1 status=fail message=4"), nil).Messages[0])
}

func TestTheExample(t *testing.T) {
	run := onlyRun(t, "../../../examples/dbt-synthetic")
	warns(t, run.Warnings)
	equal(t, []any{"shop", "prod", "build", 4, true, 22}, []any{run.Project, run.Environment, run.Name, run.Threads, run.HasDependencies, len(run.Tasks)})
}

func TestTargetFolders(t *testing.T) {
	older := with(results("a 1 0-1"), object{"metadata": with(metadata("run-results/v6"), object{"invocation_id": "older"})})
	freshness := with(results("source:raw 1 0-1"), object{"metadata": metadata("sources/v3")})
	folder := folderOf(t, object{
		resultsFile: results("a 1 0-1"), "yesterday.json": older, manifestFile: project("a"), "sources.json": freshness,
		"semantic_manifest.json": object{"metrics": nil}, "partial_parse.msgpack": "\x00", "compiled/a.sql": "select 1",
	})
	runs, warnings, err := readPath(t, folder)
	if err != nil || len(runs) != 2 || len(warnings) > 0 {
		t.Errorf("%d runs, %q: %v", len(runs), warnings, err)
	}
	for _, name := range []string{manifestFile, "sources.json", "semantic_manifest.json"} {
		runs, warnings, err := readPath(t, filepath.Join(folder, name))
		if warns(t, warnings, "give the run_results.json beside it"); err != nil || len(runs) > 0 {
			t.Errorf("%s: %d runs: %v", name, len(runs), err)
		}
	}
	if runs, _, err = readPath(t, folderOf(t, object{"yesterday.json": older, manifestFile: project("a")})); err != nil || len(runs) != 1 {
		t.Errorf("renamed results: %d runs: %v", len(runs), err)
	}
}

func TestBadInputNamesItsCause(t *testing.T) {
	good := string(encode(t, results("a 1 0-1")))
	broken := strings.Replace(good, `"status":`, `"status":?`, 1)
	for want, files := range map[string]object{
		"manifest file, not a run; give the run_results.json":      {manifestFile: project("a"), "partial_parse.msgpack": "", "run/a.sql": ""},
		"source freshness file, not a run":                         {"sources.json": with(results(), object{"metadata": metadata("sources/v3")})},
		`no list of "results"`:                                     {resultsFile: with(results(), object{"results": object{}})},
		"none of its results can be used":                          {resultsFile: with(results(), object{"results": []int{1}})},
		fmt.Sprintf("'?' at %d", strings.Index(broken, "?")):       {resultsFile: broken},
		"run_results.json: it is not valid JSON (unexpected byte ": {resultsFile: good + "}"},
		"limit of 10,000 levels":                                   {resultsFile: good[:len(good)-1] + `,"x":` + strings.Repeat("[", 20_000)},
		"manifest.json: it is cut short":                           {resultsFile: good, manifestFile: `{"nodes": {"model.shop.a": {`},
	} {
		if _, _, err := readPath(t, folderOf(t, files)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func input(t *testing.T, content []byte) *source.Input {
	in, err := source.NewInput("test", bytes.NewReader(content), source.Options{})
	if err != nil {
		t.Skip("it begins like gzip, but is not")
	}
	return in
}

func conformanceFile(t testing.TB, name string) []byte {
	content, err := os.ReadFile(filepath.Join("testdata/conformance", name))
	if err != nil {
		t.Fatal(err)
	}
	return bytes.TrimSpace(content)
}

func TestEveryTruncationIsCutShort(t *testing.T) {
	content := conformanceFile(t, resultsFile)
	for length := 1; length < len(content); length++ {
		if _, err := decodeInvocations(t.Context(), input(t, content[:length])); !errors.Is(err, source.ErrCutShort) {
			t.Fatalf("%d bytes: %v", length, err)
		}
	}
}

func FuzzAnyFilesGiveOneSoundRun(f *testing.F) {
	f.Add(conformanceFile(f, resultsFile), conformanceFile(f, manifestFile))
	f.Add(encode(f, results("operation:-on-run-start-0 main 0-1", "unit_test:u 1 1-2", "a 1 - held=5 status=error", "test:t 2 - status=skipped")),
		encode(f, project("a", "unit_test:u a", "test:t a")))
	f.Fuzz(func(t *testing.T, results, manifest []byte) {
		readAll := func() (runs []*timeline.Run) {
			invocations, _ := decodeInvocations(t.Context(), input(t, results))
			project, _ := decodeManifest(t.Context(), input(t, manifest))
			for _, each := range invocations {
				runs = append(runs, assemble(each, project))
			}
			return runs
		}
		runs := readAll()
		if !reflect.DeepEqual(runs, readAll()) {
			t.Error("two readings differ")
		}
		for _, run := range runs {
			for _, task := range run.Tasks {
				if task.End < task.Start || (task.Start.Known() && task.Start < run.Start) {
					t.Errorf("a task from %s to %s in a run from %s", task.Start, task.End, run.Start)
				}
			}
			if err := run.Validate(); err != nil {
				t.Error(err)
			}
		}
	})
}
