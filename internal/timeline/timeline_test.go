package timeline_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

func TestValidateLeavesASoundRun(t *testing.T) {
	timelinetest.Check(t, func(t *rapid.T) {
		run := timelinetest.Unruly(t)
		if err := run.Validate(); err != nil {
			t.Fatal(err)
		}
		if reached := len(run.Tree().TopDown()); reached != len(run.Tasks) {
			t.Fatalf("%d of %d tasks hang from the top", reached, len(run.Tasks))
		}
		visited := map[int32]bool{}
		run.WalkDependencies(func(task int32) {
			for _, d := range run.DependenciesOf(task) {
				if !visited[d.On] {
					t.Fatalf("task %d came before its dependency %d", task, d.On)
				}
			}
			visited[task] = true
		}, func(d *timeline.Dependency) { t.Fatalf("%v closes a cycle", d) })
		for i, task := range run.Tasks {
			if task.Start.Known() && (run.EndOf(int32(i)) < task.Start || !run.Start.Known()) {
				t.Fatalf("task %d is %+v in a run from %v", i, task, run.Start)
			}
		}
		if run.Elapsed() < 0 {
			t.Fatalf("elapsed %d", run.Elapsed())
		}
	})
}

func TestFaultsAreCounted(t *testing.T) {
	run := timeline.NewRun(timelinetest.Scheduler)
	var parents []timeline.TaskID
	for _, row := range [][4]int64{ // id, parent, start, end
		{1, -1, 0, 10}, {1, -1, 0, 10}, // a copy
		{1, -1, 10, 20},              // the id again
		{2, 99, 0, 5}, {3, 98, 0, 5}, // orphans
		{4, 5, 0, 5}, {5, 4, 0, 5}, // a cycle
		{6, 6, 0, 5},                   // its own parent
		{7, -1, 9, 3},                  // backwards
		{5_000_000_000, 2, 0, 9 << 50}, // far in the future
	} {
		task := timeline.NewTask()
		task.ID, task.Start, task.End, task.State = timeline.TaskID(row[0]), timeline.Instant(row[2]), timeline.Instant(row[3]), timeline.Succeeded
		run.Tasks, parents = append(run.Tasks, task), append(parents, timeline.TaskID(row[1]))
		if row[1] < 0 {
			parents[len(parents)-1] = timeline.NoID
		}
	}
	run.Nest(parents)
	if err := run.Validate(); err != nil {
		t.Fatal(err)
	}
	want := []string{
		"1 task has a duplicate id", "1 task has an id already used", "2 tasks have a parent that is missing", "2 tasks have a cycle",
		"1 task has a time outside", "1 task has an end before", "1 task has no end",
	}
	if !slices.EqualFunc(run.Warnings, want, strings.HasPrefix) || len(run.Tasks) != 9 || run.Elapsed() != 20 {
		t.Errorf("%d tasks in %d ms with warnings %q", len(run.Tasks), run.Elapsed(), run.Warnings)
	}
}

func TestFailuresPutTheUnhandledCauseFirst(t *testing.T) {
	run := timelinetest.Run(t, "1",
		"try 0-10", "inner 0-9 in=try state=failed", "deep 0-8 in=inner state=failed", "deepest 0-7 in=deep state=failed message=ignored",
		"call 10-20 state=failed message=rose", "fine 10-12 in=call", "load 12-20 in=call state=failed")
	run.State = timeline.Failed
	want := []timeline.Failure{{Task: 6, Depth: 1, Message: "rose"}, {Task: 3, Depth: 3, Handled: true, Message: "ignored"}}
	if diff := cmp.Diff(want, run.Failures()); diff != "" {
		t.Error(diff)
	}
}

func TestAFailureThatTheJobOutlivedIsNotTheCause(t *testing.T) {
	run := timelinetest.Run(t, "1", "try 0-5 state=failed", "drop 0-5 in=try state=failed message=absent", "create 5-50",
		"load 50-99 state=failed message=full", "notify 99-100")
	run.State = timeline.Failed
	for message, want := range map[string]int32{"": 3, "it is full": 3, "it is absent": 1} {
		if run.Message = message; run.Failures()[0].Task != want {
			t.Errorf("with the message %q: %+v", message, run.Failures())
		}
	}
}

func TestLabelsAndIDsGiveTheirTextBack(t *testing.T) {
	timelinetest.Check(t, func(t *rapid.T) {
		var labeller timeline.Labeller
		for range 2 {
			texts := rapid.SliceOf(rapid.StringMatching(`[-0-2a]{0,3}|9{19}`)).Draw(t, "texts")
			var labels []timeline.Label
			var ids []timeline.TaskID
			for _, text := range texts {
				labels, ids = append(labels, labeller.OfBytes([]byte(text))), append(ids, labeller.ID(text))
			}
			table := labeller.Take()
			for i, text := range texts {
				if table.Text(labels[i]) != text || table.ID(ids[i]) != text || labels[i] != labels[slices.Index(texts, text)] {
					t.Fatalf("%q came back as %q and %q", text, table.Text(labels[i]), table.ID(ids[i]))
				}
			}
		}
	})
}

func TestAFinishedStateSupersedesARunningOne(t *testing.T) {
	finished := timelinetest.Run(t, "1", "a 0-10").Header
	running := finished
	running.State, running.End, running.Seen = timeline.Running, timeline.NoTime, finished.End+500
	again := running
	again.Start = finished.End + 100
	got := fmt.Sprint(finished.Supersedes(&running), running.Supersedes(&finished), again.Supersedes(&finished), finished.Supersedes(&finished))
	if got != "true false true false" {
		t.Error(got)
	}
}
