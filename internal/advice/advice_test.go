package advice_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"makespan/internal/advice"
	"makespan/internal/profile"
	"makespan/internal/source/dbt"
	"makespan/internal/source/matillion"
	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

// build makes a run with a known limit, and words for every remedy. Its times are in seconds.
func build(t *testing.T, threads int, tasks ...string) *timeline.Run {
	t.Helper()
	var scaled []string
	for _, task := range tasks {
		fields := strings.Fields(task)
		fields[1] = strings.Replace(fields[1], "-", "000-", 1) + "000"
		scaled = append(scaled, strings.Join(fields, " "))
	}
	run := timelinetest.Run(t, "1", scaled...)
	words := *matillion.Scheduler.Remedies
	words.BetterOrder = "Reorder."
	run.Threads, run.Scheduler.Remedies = threads, &words
	return run
}

func advise(run *timeline.Run, others ...*timeline.Run) *advice.Report {
	all := append([]*timeline.Run{run}, others...)
	return advice.For(run, all, profile.Explain(run, all, profile.Options{}))
}

func find(r *advice.Report, rule string) *advice.Advice {
	if at := slices.IndexFunc(r.Advice, func(a advice.Advice) bool { return a.Rule == rule }); at >= 0 {
		return &r.Advice[at]
	}
	return nil
}

// saves expects a rule to save some seconds, give or take 2%, and its range to hold that.
func saves(t *testing.T, r *advice.Report, rule string, seconds float64) *advice.Advice {
	t.Helper()
	a, want := find(r, rule), timeline.Millis(1000*seconds)
	if a == nil || a.Saving == nil {
		t.Fatalf("no price for %s in %+v", rule, r)
	}
	if max(*a.Saving-want, want-*a.Saving) > want/50 || *a.Low > want+want/50 || *a.High < want-want/50 {
		t.Errorf("%s saves %d ms (%d to %d), want %d", rule, *a.Saving, *a.Low, *a.High, want)
	}
	if a.Assumption == "" || a.Evidence == "" || a.Change == "" || a.Caveat == "" {
		t.Errorf("a part is missing from %+v", a)
	}
	return a
}

// inTurn repeats a task, given as a format of its number, start and end.
func inTurn(count, seconds int, formats ...string) (tasks []string) {
	for i := range count {
		for _, format := range formats {
			tasks = append(tasks, fmt.Sprintf(format, i, i*seconds, (i+1)*seconds))
		}
	}
	return tasks
}

func serialIterator(inside ...string) []string {
	return append([]string{"each 0-40 kind=iterator"}, inTurn(4, 10, append([]string{"loop#%d %d-%d kind=loop in=each"}, inside...)...)...)
}

func concurrentIterator(ends ...int) []string {
	tasks := []string{fmt.Sprintf("each 0-%d kind=iterator", slices.Max(ends))}
	for i, end := range ends {
		tasks = append(tasks, fmt.Sprintf("loop#%d 0-%d kind=loop in=each", i, end), fmt.Sprintf("copy#%d 0-%d in=loop#%[1]d", i, end))
	}
	return tasks
}

func TestPlantedSavings(t *testing.T) {
	for _, c := range []struct {
		rule    string
		seconds float64
		threads int
		tasks   []string
	}{
		{"concurrent-iterator", 30, 4, serialIterator("copy#%d %d-%d in=loop#%[1]d")},
		{"concurrent-iterator", 20, 0, serialIterator("copy#%d %d-%d in=loop#%[1]d")},
		{"uneven-loops", 45, 4, concurrentIterator(10, 10, 10, 70)},
		{"overlap-steps", 20, 4, inTurn(4, 10, "step%d %d-%d")},
		{"more-threads", 20, 2, []string{"a 0-10", "b 10-30 after=a", "c 10-30 after=a", "d 30-50 after=a", "e 30-50 after=a"}},
		{"task-order", 10, 2, []string{"a 0-10", "b 0-10", "head 10-20", "tail 20-40 after=head"}},
		{"batch-executions", 20, 4, inTurn(20, 2, "row#%d %d-%d")},
		{"heavy-validation", 10, 4, []string{"check 0-20 kind=validation", "write 20-50"}},
		{"longest-component", 30, 4, []string{"a 0-20", "slow 20-80 after=a", "b 80-100 after=slow"}},
		{"longest-component", 15, 4, []string{"a 0-10", "slow 10-70 after=a", "beside 10-55 after=a", "b 70-80 after=slow|beside"}},
		{"one-long-task", 75, 4, []string{"a 0-5", "all 5-105 after=a"}},
		{"one-long-task", 50, 2, []string{"all 0-100"}},
	} {
		t.Run(c.rule, func(t *testing.T) { saves(t, advise(build(t, c.threads, c.tasks...)), c.rule, c.seconds) })
	}
}

func TestABiggerWarehouseSpeedsOnlyTheLongQueries(t *testing.T) {
	run := build(t, 4, "a 0-4", "b 4-8 after=a", "c 8-12 after=b", "model 12-72 after=c", "copy 72-132 after=model")
	run.Scheduler.Remedies = dbt.Scheduler.Remedies
	for i := range 4 {
		run.Tasks[i].Type = run.Tasks[3].Name
	}
	saves(t, advise(run), "bigger-warehouse", 30)
}

func TestLoopsTakeTurnsInALock(t *testing.T) {
	tasks := []string{"each 0-40 kind=iterator"}
	for i := range 4 {
		tasks = append(tasks, fmt.Sprintf("loop#%d %d-%d kind=loop in=each", i, 10*i, 10*i+10),
			fmt.Sprintf("fetch#%d %d-%d in=loop#%[1]d", i, 10*i, 10*i+5),
			fmt.Sprintf("call#%d %d-%d in=loop#%[1]d kind=call lock=shared", i, 10*i+5, 10*i+10),
			fmt.Sprintf("write#%d %d-%d in=call#%[1]d", i, 10*i+5, 10*i+10))
	}
	a := saves(t, advise(build(t, 4, tasks...)), "concurrent-iterator", 15)
	if a.BestCase < 29_500 || a.BestCase > 30_500 || !strings.Contains(a.Caveat, "Without that lock, it would save 75%") {
		t.Errorf("got %+v", a)
	}
}

func TestWaitsForALockDoNotMakeLoopsUneven(t *testing.T) {
	tasks := append([]string{"each 0-40 kind=iterator"}, inTurn(4, 10, "loop#%[1]d 0-%[3]d kind=loop in=each",
		"call#%[1]d 0-%[3]d in=loop#%[1]d kind=call lock=shared", "write#%d %d-%d in=call#%[1]d")...)
	if a := find(advise(build(t, 4, tasks...)), "uneven-loops"); a != nil {
		t.Errorf("got %+v", a)
	}
}

func TestACollisionIsPricedOnceAndTheRestAlone(t *testing.T) {
	waiting := []string{"call 4-100 kind=call lock=shared", "write 60-100 in=call"}
	waiter := build(t, 4, append(inTurn(4, 1, "step%d %d-%d"), waiting...)...)
	holder := build(t, 4, "call 0-60 kind=call lock=shared", "write 0-60 in=call")
	holder.ID, holder.Name = "2", "other"
	// With too few tasks to learn the scheduler's pauses from, no price is better than a wrong one.
	r := advise(build(t, 4, append(waiting, "first 0-4")...), holder)
	if a := find(r, "colliding-runs"); a == nil {
		t.Errorf("with few tasks: %+v", r)
	} else if a.Saving != nil {
		saves(t, r, "colliding-runs", 56)
	}
	r = advise(waiter, holder)
	saves(t, r, "colliding-runs", 56)
	saves(t, r, "longest-component", 20)
	if r.Advice[0].Rule != "colliding-runs" {
		t.Errorf("%s comes first", r.Advice[0].Rule)
	}
	r = advise(waiter)
	if len(r.Advice) == 0 || r.Advice[0].Rule != "colliding-runs" || r.Advice[0].Saving != nil || !strings.HasPrefix(r.Note, "No prices") {
		t.Errorf("without the holder: %+v", r)
	}
}

func TestNamesGiveHintsAfterThePrices(t *testing.T) {
	for rule, tasks := range map[string][]string{
		"transaction":         {"Begin 0-1", "write 1-60", "Commit 60-61"},
		"updates-and-deletes": {"a 0-5", "TableUpdate 5-60"},
		"staging-load":        {"a 0-5", "load_orders 5-60"},
	} {
		list := advise(build(t, 4, tasks...)).Advice
		if len(list) < 2 || list[0].Saving == nil || list[len(list)-1].Rule != rule || list[len(list)-1].Saving != nil {
			t.Errorf("%s: got %+v", rule, list)
		}
	}
	if a := find(advise(build(t, 4, "a 0-5", "updated_columns 5-60")), "updates-and-deletes"); a != nil {
		t.Errorf("part of a word gave %+v", a)
	}
}

func TestWellTunedRunsGetNone(t *testing.T) {
	for name, run := range map[string]*timeline.Run{
		"even loops":       build(t, 4, concurrentIterator(60, 61, 59, 60)...),
		"even branches":    build(t, 4, "load_a 0-60", "load_b 0-61", "load_c 0-59", "load_d 0-60"),
		"fork and join":    build(t, 0, "a 0-20", "b 20-40", "c 20-40", "d 20-40", "e 40-60", "f 60-80"),
		"recorded chain":   build(t, 4, "a 0-30", "b 30-60 after=a", "c 60-90 after=b"),
		"two waves":        build(t, 0, "a 0-30", "b 0-30", "c 30-60", "d 30-60"),
		"over in a moment": build(t, 4, "a 0-3"),
		"recorded loops":   build(t, 4, "each 0-40 kind=iterator", "x 0-20 kind=loop in=each", "y 20-40 kind=loop in=each after=x"),
	} {
		if r := advise(run); len(r.Advice) > 0 || !strings.HasPrefix(r.Note, "None") {
			t.Errorf("%s: got %+v", name, r)
		}
	}
}

func TestARemedyWithNoWordsDoesNotFire(t *testing.T) {
	run := build(t, 4, "check 0-20 kind=validation", "write 20-50")
	run.Scheduler.Remedies = dbt.Scheduler.Remedies
	if a := find(advise(run), "heavy-validation"); a != nil {
		t.Errorf("got %+v", a)
	}
}

func TestRunsThatAreNotWholeGetAReason(t *testing.T) {
	failed, running := build(t, 4, "all 0-100"), build(t, 4, "all 0-100")
	failed.State, running.State, running.End = timeline.Failed, timeline.Running, timeline.NoTime
	for want, run := range map[string]*timeline.Run{"did not succeed": failed, "has not finished": running, "measurable": build(t, 4, "a 0-0")} {
		if r := advise(run); r.Advice == nil || len(r.Advice) > 0 || !strings.Contains(r.Note, want) {
			t.Errorf("want %q, got %+v", want, r)
		}
	}
}

func TestTheLengthOfRankingsChangesNothing(t *testing.T) {
	run := build(t, 4, "a 0-2", "b 2-4", "c 4-6", "x 6-56", "y 56-96")
	short := advice.For(run, nil, profile.Explain(run, nil, profile.Options{Top: 1}))
	if full := advise(run); len(full.Advice) < 2 || !reflect.DeepEqual(short, full) {
		t.Errorf("got %+v, want %+v", short, full)
	}
}

func TestAnyRunGetsOrderedAdviceWithinItsRange(t *testing.T) {
	timelinetest.Check(t, func(t *rapid.T) {
		run := timelinetest.Unruly(t)
		if run.State = timeline.Succeeded; run.Validate() != nil {
			t.Skip()
		}
		list := advise(run).Advice
		for i, a := range list {
			if a.Saving == nil {
				continue
			}
			if *a.Low > *a.Saving || *a.Saving > *a.High || *a.Saving > a.Baseline || (i > 0 && (list[i-1].Saving == nil || *list[i-1].Saving < *a.Saving)) {
				t.Fatalf("%d: %+v saves %d, from %d to %d", i, a, *a.Saving, *a.Low, *a.High)
			}
		}
	})
}

func TestALargeRunIsReplayedOnlyIfThereIsSomethingToPrice(t *testing.T) {
	const steps = 50_001
	sideBySide := advise(build(t, 4, inTurn(steps, 1, "a%d %d-%d", "b%d %d-%d")...))
	if sideBySide.Replay != nil || len(sideBySide.Advice) > 0 || !strings.HasPrefix(sideBySide.Note, "None") {
		t.Errorf("got %+v", sideBySide)
	}
	saves(t, advise(build(t, 4, inTurn(2*steps, 1, "a%d %d-%d")...)), "overlap-steps", steps)
}
