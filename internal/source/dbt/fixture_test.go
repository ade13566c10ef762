package dbt

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"makespan/internal/source"
	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

type object = map[string]any

func stamp(millis int) string { return timelinetest.Epoch.Add(timeline.Millis(millis)).String() }

// fullID expands "a" to a model's id and "test:a" to a test's.
func fullID(name string) string {
	if strings.Count(name, ".") >= 2 {
		return name
	}
	if kind, name, ok := strings.Cut(name, ":"); ok {
		return kind + ".shop." + name
	}
	return "model.shop." + name
}

// results makes the file of a ten-second dbt build. Each result is written "name worker start-end", in milliseconds,
// with "-" for no timing, then any of held=MS and status=WORD.
func results(lines ...string) object {
	list := []any{}
	for _, line := range lines {
		words := strings.Fields(line)
		r := object{"unique_id": fullID(words[0]), "thread_id": words[1], "status": "success", "timing": []any{}, "execution_time": 0}
		var start, end int
		if n, _ := fmt.Sscanf(words[2], "%d-%d", &start, &end); n == 2 {
			r["timing"] = []any{object{"name": "execute", "started_at": stamp(start), "completed_at": stamp(end)}}
			r["execution_time"] = float64(end-start) / 1000
		}
		for _, word := range words[3:] {
			key, value, _ := strings.Cut(word, "=")
			if held, _ := strconv.Atoi(value); key == "held" {
				r["execution_time"] = (time.Duration(held) * time.Millisecond).Seconds()
			} else {
				r[key] = strings.ReplaceAll(value, "+", " ")
			}
		}
		list = append(list, r)
	}
	return object{"metadata": metadata("run-results/v6"), "results": list, "elapsed_time": 10, "args": object{"which": "build"}}
}

func metadata(schema string) object {
	return object{
		"dbt_schema_version": "https://schemas.getdbt.com/dbt/" + schema + ".json",
		"invocation_id":      "one", "generated_at": stamp(10_000), "project_name": "shop",
	}
}

// project makes a manifest. Each node is written as its name, then its parents.
func project(lines ...string) object {
	sections := map[bool]object{false: {}, true: {}}
	for _, line := range lines {
		var ids []string
		for name := range strings.FieldsSeq(line) {
			ids = append(ids, fullID(name))
		}
		sections[isUnitTest(ids[0])][ids[0]] = object{"depends_on": object{"nodes": ids[1:]}}
	}
	return object{"metadata": metadata("manifest/v12"), "nodes": sections[false], "unit_tests": sections[true]}
}

func with(file, changes object) object {
	file = maps.Clone(file)
	maps.Copy(file, changes)
	return file
}

func encode(t testing.TB, content any) []byte {
	t.Helper()
	if written, ok := content.(string); ok {
		return []byte(written)
	}
	written, err := json.Marshal(content)
	if err != nil {
		t.Fatal(err)
	}
	return written
}

func folderOf(t testing.TB, files object) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, encode(t, content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func readPath(t testing.TB, path string) (runs []*timeline.Run, warnings []string, err error) {
	reader := source.Reader{Formats: []source.Format{Format}}
	reader.Warn = func(warning string) { warnings = append(warnings, warning) }
	err = reader.Read(t.Context(), path, func(run *timeline.Run) error {
		runs = append(runs, run)
		return nil
	})
	return runs, warnings, err
}

func onlyRun(t testing.TB, path string) *timeline.Run {
	t.Helper()
	runs, warnings, err := readPath(t, path)
	if err != nil || len(runs) != 1 || len(warnings) > 0 {
		t.Fatalf("%d runs, warnings %q: %v", len(runs), warnings, err)
	}
	return runs[0]
}

// readRun reads results, with a manifest unless that is nil.
func readRun(t testing.TB, results any, manifest object) *timeline.Run {
	t.Helper()
	files := object{resultsFile: results}
	if manifest != nil {
		files[manifestFile] = manifest
	}
	return onlyRun(t, folderOf(t, files))
}

// edges writes "b<a" where b needs a to succeed, and "b~a" where it needs it only to end.
func edges(run *timeline.Run) string {
	var all []string
	for _, edge := range run.Dependencies {
		sign := map[timeline.Condition]string{timeline.OnSuccess: "<", timeline.OnEnd: "~"}[edge.Condition]
		all = append(all, run.Labels.Text(run.Tasks[edge.Task].Name)+sign+run.Labels.Text(run.Tasks[edge.On].Name))
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

func spans(run *timeline.Run) string {
	var all []string
	for _, task := range run.Tasks {
		span := "-"
		if task.Start.Known() {
			span = fmt.Sprintf("%d-%d", task.Start.Sub(timelinetest.Epoch), task.End.Sub(timelinetest.Epoch))
		}
		all = append(all, span)
	}
	return strings.Join(all, " ")
}

func equal[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// warns checks that there is one warning for each of the phrases, and no other.
func warns(t testing.TB, warnings []string, phrases ...string) {
	t.Helper()
	if !slices.EqualFunc(warnings, phrases, strings.Contains) {
		t.Errorf("want warnings with %q, got %q", phrases, warnings)
	}
}
