package airflow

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

	"makespan/internal/source"
	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

type object = map[string]any

// files are a folder's contents by name.
type files map[string]string

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

// stamp writes seconds from the epoch of tests as a time, and anything else as null.
func stamp(seconds string) any {
	n, err := strconv.Atoi(seconds)
	if err != nil {
		return nil
	}
	return timelinetest.Epoch.Time().Add(time.Duration(n) * time.Second).Format(time.RFC3339)
}

// fill sets a span "start-end" and then "key=value" fields.
func fill(entry object, fields []string) object {
	start, end, _ := strings.Cut(fields[0], "-")
	entry["start_date"], entry["end_date"] = stamp(start), stamp(end)
	for _, field := range fields[1:] {
		key, value, _ := strings.Cut(field, "=")
		switch {
		case strings.HasSuffix(key, "_when") || key == "run_after" || key == "queued_at":
			entry[key] = stamp(value)
		case json.Valid([]byte(value)):
			entry[key] = json.RawMessage(value)
		default:
			entry[key] = value
		}
	}
	return entry
}

// pageOf writes a v2 reply. Each instance is "task start-end key=value...", in seconds.
func pageOf(total int, instances ...string) string {
	entries := []object{}
	for _, text := range instances {
		fields := strings.Fields(text)
		entries = append(entries, fill(object{
			"dag_id": "etl", "dag_run_id": "r1", "task_id": fields[0], "map_index": -1, "logical_date": nil,
			"state": "success", "try_number": 1, "pool": "main", "pool_slots": 1, "duration": -99.5,
		}, fields[1:]))
	}
	return encode(object{"task_instances": entries, "total_entries": total})
}

func replyOf(instances ...string) string { return pageOf(len(instances), instances...) }

func triesOf(instances ...string) string {
	return strings.ReplaceAll(replyOf(instances...), `"logical_date":null,`, "")
}

// dagRunOf writes the run "start-end key=value...".
func dagRunOf(text string) string {
	return encode(fill(object{"dag_id": "etl", "dag_run_id": "r1", "state": "success", "run_type": "manual"}, strings.Fields(text)))
}

// tasksOf writes a DAG. Each task is "task>downstream,... rule", and is mapped if it ends in *.
func tasksOf(tasks ...string) string {
	var entries []object
	for _, text := range tasks {
		text, rule, _ := strings.Cut(text, " ")
		id, downstream, _ := strings.Cut(text, ">")
		id, mapped := strings.CutSuffix(id, "*")
		entries = append(entries, object{
			"task_id": id, "trigger_rule": rule, "is_mapped": mapped,
			"downstream_task_ids": strings.FieldsFunc(downstream, func(r rune) bool { return r == ',' }),
		})
	}
	return encode(object{"tasks": entries})
}

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

func (f files) save(t testing.TB) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range f {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func readPath(t testing.TB, path string) (runs []*timeline.Run, err error) {
	err = source.Reader{Formats: []source.Format{Format}}.Read(t.Context(), path, func(run *timeline.Run) error {
		runs = append(runs, run)
		return nil
	})
	return runs, err
}

func onlyRun(t testing.TB, path string) *timeline.Run {
	t.Helper()
	runs, err := readPath(t, path)
	if err != nil || len(runs) != 1 {
		t.Fatalf("%d runs: %v", len(runs), err)
	}
	return runs[0]
}

func (f files) run(t testing.TB) *timeline.Run {
	t.Helper()
	return onlyRun(t, f.save(t))
}

func seconds(at timeline.Instant) string {
	if !at.Known() {
		return "?"
	}
	return fmt.Sprint(float64(at.Sub(timelinetest.Epoch)) / 1000)
}

func idOf(run *timeline.Run, task int32) string { return run.Labels.ID(run.Tasks[task].ID) }

func timesOf(run *timeline.Run) string {
	var tasks []string
	for i, task := range run.Tasks {
		tasks = append(tasks, fmt.Sprintf("%s %s %s/%s-%s", idOf(run, int32(i)), task.State, seconds(task.Ready), seconds(task.Start), seconds(task.End)))
	}
	return strings.Join(tasks, ", ")
}

func edgesOf(run *timeline.Run) string {
	if !run.HasDependencies {
		return "inferred"
	}
	var edges []string
	for _, d := range run.Dependencies {
		needs := map[bool]string{true: " any"}[run.Tasks[d.Task].NeedsAny]
		edges = append(edges, fmt.Sprintf("%s>%s %s%s", idOf(run, d.On), idOf(run, d.Task), d.Condition, needs))
	}
	return strings.Join(edges, ", ")
}

func equal(t testing.TB, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

// warns checks for a warning or caveat. Empty text asks for nothing.
func warns(t testing.TB, run *timeline.Run, text string) {
	t.Helper()
	if said := strings.Join(slices.Concat(run.Warnings, []string{run.Caveat}), "\n"); !strings.Contains(said, text) {
		t.Errorf("nothing says %q in:\n%s", text, said)
	}
}
