package airflow

import (
	"fmt"
	"testing"

	"makespan/internal/profile"
)

func TestTaskStates(t *testing.T) {
	for instance, want := range map[string][2]string{
		"a 3-3":                                        {"succeeded: a succeeded ?/3-3"},
		"a 1-3 state=upstream_failed":                  {"failed: a skipped ?/3-3"},
		"a 3-3 state=skipped":                          {"succeeded: a skipped ?/3-3"},
		"a 1-3 state=skipped queued_when=0":            {"succeeded: a skipped 0/1-3", "ran before it was skipped"},
		"a 1-3 state=up_for_retry":                     {"running: a failed ?/1-3"},
		"a 1-3 state=scheduled scheduled_when=9":       {"queued: a queued 9/?-?"},
		"a 1-3 state=null queued_when=0":               {"queued: a queued ?/?-?"},
		"a 5-3 state=running":                          {"running: a running ?/5-?"},
		"a 1- state=deferred":                          {"running: a held ?/1-?", "is deferred"},
		"a 1-3 state=up_for_reschedule":                {"running: a held ?/1-?", "rescheduled"},
		"a 1-90 queued_when=80":                        {"succeeded: a succeeded ?/1-90", "Work and parallelism include time"},
		"a 1-90 queued_when=0 operator=ExternalSensor": {"succeeded: a succeeded 0/1-90", "is a sensor"},
		"a 1-3 state=novel":                            {"unknown: a unknown ?/1-3", "state that is not known"},
	} {
		run := files{mainFile: replyOf(instance)}.run(t)
		equal(t, run.State.String()+": "+timesOf(run), want[0])
		warns(t, run, want[1])
	}
}

func TestTheRunIsRecordedOnlyWhereItAgreesWithItsTasks(t *testing.T) {
	const done, running, inferred = "b 20-30", "b 20- state=running", "inferred from its tasks"
	for _, c := range []struct{ last, dagRun, want, warning string }{
		{done, "9-31 run_type=scheduled run_after=5 queued_at=6", "succeeded scheduled 5 6 9-31", ""},
		{done, "9-31 triggered_by=rest_api run_after=5 state=failed", "failed api ? ? 9-31", ""},
		{running, "9- state=running", "running manual ? ? 9-?", ""},
		{"b - state=null", "9-31 state=failed", "failed manual ? ? 9-31", "counted as skipped"},
		{done, "19-31", "succeeded manual ? ? 19-31", "It was cleared and run again"},
		{done, "0-99 dag_run_id=r2", "succeeded unknown ? ? 10-30", inferred},
		{done, "0-99 dag_id=other", "succeeded unknown ? ? 10-30", inferred},
		{done, "9- state=running", "succeeded manual ? ? 10-30", inferred},
		{running, "9-99 state=failed", "running manual ? ? 10-?", inferred},
		{done, "9-16 state=failed", "succeeded manual ? ? 10-30", inferred},
		{done, "50-60", "succeeded manual ? ? 10-30", inferred},
	} {
		run := files{mainFile: replyOf("a 10-15", c.last), "dagRun.json": dagRunOf(c.dagRun)}.run(t)
		equal(t, fmt.Sprintf("%s %s %s %s %s-%s", run.State, run.Trigger, seconds(run.Due), seconds(run.Queued), seconds(run.Start), seconds(run.End)), c.want)
		warns(t, run, c.warning)
	}
}

func TestAnInferredStateFollowsTheLastTasks(t *testing.T) {
	saved := files{mainFile: replyOf("a 0-1 state=failed", "b 2-3")}
	equal(t, saved.run(t).State.String(), "failed")
	equal(t, saved.with(files{tasksFile: tasksOf("a>b", "b all_done")}).run(t).State.String(), "succeeded")
}

func TestTriggerRules(t *testing.T) {
	reply := replyOf("a 0-1", "s 0-0 state=skipped", "u 0-0 state=upstream_failed", "z 2-3")
	for rule, want := range map[string]string{
		"none_failed": "a>z succeeded, s>z succeeded, u>z succeeded",
		"all_done":    "a>z ended, s>z ended, u>z ended",
		"all_failed":  "a>z failed, s>z failed, u>z ended",
		"one_success": "a>z succeeded any",
		"one_failed":  "a>z failed any, u>z ended any",
		"one_done":    "a>z ended any",
		"always":      "",
		"novel":       "inferred",
	} {
		equal(t, edgesOf(files{mainFile: reply, tasksFile: tasksOf("a>z", "s>z", "u>z", "z "+rule)}.run(t)), want)
	}
}

func TestTasksThatDoNotFitGiveNoDependencies(t *testing.T) {
	for want, more := range map[string]files{
		`"b" is not among them`:          {tasksFile: tasksOf("a")},
		`no instance of "c"`:             {tasksFile: tasksOf("a>b", "b>c", "c")},
		`leads to "c"`:                   {tasksFile: tasksOf("a>b", "b>c one_done")},
		"a started before b ended":       {tasksFile: tasksOf("a", "b>a")},
		`the details of the DAG "other"`: {tasksFile: tasksOf("a>b", "b"), detailsFile: `{"dag_id":"other","max_active_tasks":1}`},
	} {
		run := more.with(files{mainFile: replyOf("a 0-1", "b 2-3")}).run(t)
		equal(t, fmt.Sprint(edgesOf(run), len(run.Dependencies), run.Tasks[1].NeedsAny, run.Threads), "inferred0 false 0")
		warns(t, run, want)
	}
}

func TestANewerVersionOfTheDAGIsACaveat(t *testing.T) {
	run := files{
		mainFile: replyOf(`a 0-1 dag_version={"version_number":2}`), tasksFile: tasksOf("a"),
		detailsFile: `{"dag_id":"etl","max_active_tasks":4,"latest_dag_version":{"version_number":5}}`,
	}.run(t)
	equal(t, run.Caveat, "It ran version 2 of the DAG, but its dependencies are those of version 5.")
}

func TestWhatFollowsAnEarlySkipDoesNotWaitForTheRest(t *testing.T) {
	run := files{
		mainFile:  replyOf("bad 0-1 state=failed", "slow 0-60", "skip 2-2 state=upstream_failed", "tidy 3-30"),
		tasksFile: tasksOf("bad>skip", "slow>skip", "skip>tidy", "tidy all_done"),
	}.run(t)
	equal(t, edgesOf(run), "bad>skip succeeded, skip>tidy ended")
}

func TestMappedGroupsPairTheirInstances(t *testing.T) {
	reply := replyOf("g.a 0-1 map_index=0", "g.a 0-9 map_index=1", "g.b 10-11 map_index=0", "g.b 10-11 map_index=1")
	equal(t, edgesOf(files{mainFile: reply, tasksFile: tasksOf("g.a>g.b", "g.b")}.run(t)), "g.a[0]>g.b[0] succeeded, g.a[1]>g.b[1] succeeded")
	equal(t, edgesOf(files{mainFile: reply, tasksFile: tasksOf("g.a*>g.b", "g.b*")}.run(t)),
		"g.a[0]>g.b[0] succeeded, g.a[1]>g.b[0] succeeded, g.a[0]>g.b[1] succeeded, g.a[1]>g.b[1] succeeded")
}

func TestLargeMappedTasksMeetInAJoin(t *testing.T) {
	var instances []string
	for i := range 1024 {
		instances = append(instances, fmt.Sprintf("a 0-%d map_index=%d", i+1, i), fmt.Sprintf("b 1025-1030 map_index=%d", i))
	}
	for rule, want := range map[string]string{"all_success": "[a[1023] a >> b b[1023]] 1029000", "one_success": "[a[0] a >> b b[1023]] 1024000"} {
		run := files{mainFile: replyOf(instances...), tasksFile: tasksOf("a*>b", "b* "+rule)}.run(t)
		p := profile.Explain(run, nil, profile.Options{})
		equal(t, fmt.Sprint(p.CriticalPath.Tasks, *p.CriticalPath.LongestChain), want)
		equal(t, fmt.Sprint(len(run.Dependencies), p.Components, p.Longest[0].Executions), "2048 2 1024")
		warns(t, run, "includes 1 join")
	}
}

func TestTheThreadLimitMustBindAndFit(t *testing.T) {
	for _, c := range []struct {
		third         string
		pool, perDAG  int
		want, warning string
	}{
		{"c 10-20", 2, 16, "2", ""},
		{"c 10-20", 2, 0, "2", ""},
		{"c 10-20", 128, 2, "2", ""},
		{"c 10-20", -1, 2, "2", ""},
		{"c 10-20", 8, 16, "8", ""},
		{"c 10-20", 128, 0, "0", ""},
		{"c 10-20", 0, 16, "0", ""},
		{"c 10-20", 1, 16, "0", "used 2 at once"},
		{"c 10-20 pool_slots=3", 2, 16, "0", "used 3 at once"},
		{"c 10-20 scheduled_when=0 queued_when=10", 8, 16, "0", "tasks waited"},
		{"c 10-20 pool=other", 1, 16, "0", ""},
		{"c 10-20 pool=other", 8, 2, "2", ""},
		{"c 10-10 pool=other", 2, 16, "2", ""},
	} {
		saved := files{mainFile: replyOf("a 0-10", "b 0-10", c.third)}
		if c.pool != 0 {
			saved[poolsFile] = fmt.Sprintf(`{"pools":[{"name":"main","slots":%d}]}`, c.pool)
		}
		if c.perDAG != 0 {
			saved[detailsFile] = fmt.Sprintf(`{"dag_id":"etl","max_active_tasks":%d}`, c.perDAG)
		}
		run := saved.run(t)
		if fmt.Sprint(run.Threads) != c.want || run.ThreadsInferred != (run.Threads > 0) {
			t.Errorf("%+v: got %d", c, run.Threads)
		}
		warns(t, run, c.warning)
	}
}

func TestAWaitForAFullPoolShowsWithoutScheduledTimes(t *testing.T) {
	run := files{
		mainFile: replyOf("a 0-5 queued_when=0", "b 6-9 queued_when=6"), poolsFile: `{"pools":[{"name":"main","slots":1}]}`,
		tasksFile: `{"tasks":[{"task_id":"a","downstream_task_ids":[]},{"task_id":"b","downstream_task_ids":[]}]}`,
	}.run(t)
	if causes := profile.Explain(run, nil, profile.Options{}).CriticalPath.Causes; causes != (profile.Causes{Thread: 6000}) {
		t.Errorf("%+v", causes)
	}
}
