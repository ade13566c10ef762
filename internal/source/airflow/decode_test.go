package airflow

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"makespan/internal/source"
	"makespan/internal/timeline"
)

const mainFile = "taskInstances.json"

func TestFieldsOfBothVersions(t *testing.T) {
	const common = `"dag_id":"etl","task_id":"load","map_index":2,"state":"success","try_number":1,"duration":-3.5,` +
		`"pool":"db","pool_slots":3,"priority_weight":7,"hostname":"w1","operator":"BashOperator",`
	const v1 = `"execution_date":"2025-02-28T02:00:00+00:00","queued_when":"2025-03-01T02:00:02+00:00",` +
		`"start_date":"2025-03-01T03:00:03.250999+01:00","end_date":"2025-03-01T02:00:09+00:00"`
	for name, c := range map[string]struct{ fields, want string }{
		"v1":                {`"dag_run_id":"r1",` + v1, "r1 load[2] succeeded 2/3.25-9"},
		"v1 with no run id": {v1, "2025-02-28T02:00:00+00:00 load[2] succeeded 2/3.25-9"},
		"v2": {`"dag_run_id":"r1","logical_date":null,"scheduled_when":"2025-03-01T02:00:01Z","queued_when":"2025-03-01T02:00:02Z",` +
			`"start_date":"2025-03-01T02:00:03.25Z","end_date":"2025-03-01 02:00:09"`, "r1 load[2] succeeded 1/3.25-9"},
	} {
		t.Run(name, func(t *testing.T) {
			run := files{"saved.json": `{"task_instances":[{` + common + c.fields + `}],"total_entries":1}`}.run(t)
			equal(t, run.ID+" "+timesOf(run), c.want)
			task, text := run.Tasks[0], run.Labels.Text
			equal(t, fmt.Sprintln(run.Name, text(task.Name), text(task.Group), text(task.Server), text(task.Type), task.Slots, task.Priority, task.Attempt),
				"etl load db w1 BashOperator 3 7 1\n")
		})
	}
}

func TestUnusableEntriesAreCounted(t *testing.T) {
	run := files{mainFile: replyOf("a 0-1", "b 1-2 end_date=yesterday", "c 2-3 task_id=null", "d 3-4 pool_slots=1.5", "e 4-5 state=[]")}.run(t)
	equal(t, fmt.Sprint(timesOf(run), " ", run.State), "a succeeded ?/0-1 unknown")
	warns(t, run, `left out 4 task instances that could not be used; the first is taskInstances.json, entry 2 ("b"): its end_date is not a time`)
	equal(t, run.Caveat, "The figures may be incomplete: 4 task instances could not be read.")
}

func TestWhatIsNotARunIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		tasksOf("a"):                               "list of a DAG's tasks, not a run; give the reply of",
		dagRunOf("0-1"):                            "summary of DAG runs, not a run",
		`{"pools":[]}`:                             "list of pools, not a run",
		`{"dag_id":"etl","max_active_tasks":4}`:    "description of a DAG, not a run",
		`{"dag_id":"etl","task_id":"a"}`:           "a single Airflow task instance",
		triesOf("a 0-1"):                           "one task's tries, not a run",
		replyOf("a 0-1", "a 2-3 try_number=2"):     "one task's tries, not a run",
		`{"detail":"No\npassword=hunter2"}`:        `error reply from Airflow, "No\npassword=`,
		`{"detail":[{"msg":"too small"}]}`:         `"too small"`,
		`{"detail":null,"title":"No","status":40}`: `error reply from Airflow, "No"`,
		replyOf():                              "list of task instances is empty",
		`{"task_instances":[7]}`:               "entry 1: it is not an object",
		`{"task_instances":{}}`:                `no list of "task_instances"`,
		replyOf("a 0-1") + `{"detail":"late"}`: `no list of "task_instances"`,
		`{"task_instances":[{"a":?}]}`:         "not valid JSON at byte 25",
		`{"other":{"task_instances":[]}}`:      "JSON of another kind",
	} {
		_, err := readPath(t, filepath.Join(files{"saved.json": text}.save(t), "saved.json"))
		if said := fmt.Sprint(err); !strings.Contains(said, want) || strings.Contains(said, "\n") || strings.Contains(said, "hunter2") {
			t.Errorf("%s: want %q, got %v", text, want, err)
		}
	}
}

func TestEveryTruncationIsCutShort(t *testing.T) {
	reply := replyOf("a 0-1", "b 1-2")
	for length := 1; length < len(reply); length++ {
		if _, err := decodePages([]byte(reply[:length]), nil); !errors.Is(err, source.ErrCutShort) {
			t.Fatalf("%d bytes: %v", length, err)
		}
	}
}

func TestPrivateFieldsAreNeverKept(t *testing.T) {
	run := onlyRun(t, "testdata/conformance")
	equal(t, fmt.Sprint(run.State, len(run.Tasks), run.HasDependencies, run.Warnings), "failed 4 true []")
	if all := fmt.Sprintf("%+v %v %v", run.Header, run.Labels, run.Messages); strings.Contains(all, "hunter2") || strings.Contains(all, "private_column") {
		t.Error(all)
	}
}

func FuzzRepliesGiveTheSameValidRuns(f *testing.F) {
	f.Add(replyOf("a 0-1 try_number=2", "b 2-3 map_index=0", "b 2-4 map_index=1 state=deferred"), tasksOf("a>b", "b* one_success"), dagRunOf("0-5"))
	f.Add(pageOf(9, "a - state=null", "a 1-1 state=removed dag_run_id=r2"), tasksOf("a>a"), `{"dag_runs":[]}`)
	f.Fuzz(func(t *testing.T, instances, tasks, dagRuns string) {
		read := func() (runs []*timeline.Run) {
			pages, err := decodePages([]byte(instances), nil)
			if err != nil {
				return nil
			}
			b := &background{pools: map[string]int{"main": 2}}
			b.tasks, _ = decodeTasks([]byte(tasks))
			recorded, _ := decodeDagRuns([]byte(dagRuns), nil)
			b.addDagRuns(recorded)
			b.addTries(pages)
			_ = assemble(t.Context(), pages, b, func(run *timeline.Run) error {
				if err := run.Validate(); err != nil || len(run.Tasks) == 0 {
					t.Errorf("%d tasks: %v", len(run.Tasks), err)
				}
				runs = append(runs, run)
				return nil
			})
			return runs
		}
		if diff := cmp.Diff(read(), read()); diff != "" {
			t.Error(diff)
		}
	})
}
