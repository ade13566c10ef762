package airflow

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestPagesMakeOneRunFromAnyOfThem(t *testing.T) {
	first, second := pageOf(3, "c 4-5", "a 0-1"), pageOf(3, "b 2-3")
	for name, saved := range map[string]files{
		"numbered":          {"taskInstances-page1.json": first, "taskInstances-page2.json": second},
		"named anyhow":      {"x.json": second, "y.json": first},
		"in a row":          {mainFile: first + "\n" + second},
		"in an array":       {mainFile: "[" + first + "," + second + "]"},
		"overlapping":       {"x.json": first, "y.json": pageOf(3, "b 2-3", "c 4- state=running")},
		"with an empty one": {"taskInstances-offset0.json": first, "taskInstances-offset2.json": second, "taskInstances-offset4.json": pageOf(3)},
	} {
		t.Run(name, func(t *testing.T) {
			folder := saved.save(t)
			for file := range saved {
				run := onlyRun(t, filepath.Join(folder, file))
				equal(t, timesOf(run)+run.Caveat, "a succeeded ?/0-1, b succeeded ?/2-3, c succeeded ?/4-5")
			}
		})
	}
}

func TestMissingPagesAreACaveat(t *testing.T) {
	first, ofAnotherRun := pageOf(4, "a 0-1", "b 2-3"), pageOf(4, "c 0-1 dag_run_id=r2", "d 2-3 dag_run_id=r2")
	for name, others := range map[string]files{
		"alone":                   {},
		"saved twice":             {"taskInstances-page2.json": first},
		"the next was refused":    {"taskInstances-page2.json": `{"detail":"expired"}`},
		"beside another run's":    {"other.json": ofAnotherRun},
		"beside the tries of one": {"tries-a.json": triesOf("a 0-1")},
	} {
		t.Run(name, func(t *testing.T) {
			folder := others.with(files{"taskInstances-page1.json": first}).save(t)
			run := onlyRun(t, filepath.Join(folder, "taskInstances-page1.json"))
			equal(t, run.State.String()+". "+run.Caveat, "unknown. Only 2 of 4 task instances were saved, so these figures are incomplete.")
			warns(t, run, "save the other pages")
		})
	}
}

func TestAReplyOfSeveralDAGsAndRuns(t *testing.T) {
	runs, err := readPath(t, files{
		"taskInstances-page1.json": pageOf(4, "a 0-1", "a 10-11 dag_run_id=r2"),
		"taskInstances-page2.json": pageOf(4, "x 0-1 dag_id=other", "b 2-3"),
		"dagRuns.json":             `{"dag_runs":[` + dagRunOf("0-4") + "," + dagRunOf("9-12 dag_run_id=r2 state=failed") + "]}",
		tasksFile:                  tasksOf("a>b", "b"),
	}.save(t))
	var got []string
	for _, run := range runs {
		got = append(got, fmt.Sprint(run.Name, "/", run.ID, " ", run.State, run.Elapsed(), " ", edgesOf(run), run.Caveat))
	}
	equal(t, fmt.Sprint(strings.Join(got, "; "), err), "etl/r1 succeeded 4000 a>b succeeded; etl/r2 failed 3000 inferred; other/r1 succeeded 1000 inferred<nil>")
}

func TestEarlierTriesBecomeTasksOnce(t *testing.T) {
	tries := triesOf("b 2-3 state=failed", "b 5-6 try_number=2")
	base := files{mainFile: replyOf("a 0-1", "b 5-6 try_number=2", "c 7-8"), tasksFile: tasksOf("a>b", "b>c", "c")}
	warns(t, base.run(t), "b had earlier attempts that were not saved")
	for _, more := range []files{{"tries-b.json": tries}, {"b.json": tries}, {"tries-b.json": tries, "taskInstances-b-tries.json": tries}} {
		run := base.with(more).run(t)
		equal(t, timesOf(run), "a succeeded ?/0-1, b#1 failed ?/2-3, b succeeded ?/5-6, c succeeded ?/7-8")
		equal(t, edgesOf(run), "a>b#1 succeeded, b#1>b failed, b>c succeeded")
		equal(t, fmt.Sprint(run.State, run.Tasks[1].Attempt, run.Tasks[2].Attempt, len(run.Warnings)), "succeeded 1 2 1")
	}
	warns(t, base.with(files{"tries-b.json": triesOf("b 2-3 state=failed dag_run_id=r2")}).run(t), "not saved")
}

func TestEveryFileOfAFolderCanBeGiven(t *testing.T) {
	paths, _ := filepath.Glob("../../../examples/airflow-synthetic/*.json")
	var got []string
	for _, path := range paths {
		runs, err := readPath(t, path)
		if err != nil {
			t.Fatal(err)
		}
		for _, run := range runs {
			got = append(got, fmt.Sprint(len(run.Tasks), run.Threads, run.HasDependencies, run.Warnings))
		}
	}
	equal(t, fmt.Sprint(got), "[16 3 true []]")
}

func TestAFaultyNeighbourIsAWarning(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		tasksFile:      {tasksOf("a")[:30], "tasks.json: it is cut short"},
		poolsFile:      {`{"pools":[{"slots":"many"}]}`, "pools.slots has the wrong type"},
		detailsFile:    {`{"pools":[]}`, "it is Airflow's list of pools, not"},
		"dagRun.json":  {dagRunOf("0-9 end_date=soon"), `"soon" is not a time`},
		"tries-a.json": {`{"detail":"expired"}`, `tries-a.json: it is an error reply from Airflow, "expired"`},
	} {
		run := files{mainFile: replyOf("a 0-1 try_number=2"), name: c.text}.run(t)
		warns(t, run, c.want)
		equal(t, fmt.Sprint(run.Elapsed(), run.Threads, run.HasDependencies), "1000 0 false")
	}
}
