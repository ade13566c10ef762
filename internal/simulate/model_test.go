package simulate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"makespan/internal/profile"
	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

func calibrated(t interface{ Fatal(...any) }, run *timeline.Run, others ...*timeline.Run) *Model {
	m, err := Calibrate(run, others, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func predictChanges(t *testing.T, m *Model, changes Changes, threads int) Prediction {
	t.Helper()
	w, err := m.WhatIf(changes, []int{threads})
	if err != nil || len(w.Scenarios) != 1 {
		t.Fatal(err, w.Declined)
	}
	return w.Scenarios[0].Prediction
}

func wantNear(t *testing.T, what string, got, want timeline.Millis) {
	t.Helper()
	if math.Abs(float64(got-want)) > 0.015*float64(max(want, 10_000)) {
		t.Errorf("%s: got %d, want %d", what, got, want)
	}
}

// serialGraph lays a random graph of tasks out on one thread.
func serialGraph(t testing.TB, tasks int, number func(n int) int) *timeline.Run {
	var rows []string
	at := 0
	for i := range tasks {
		row := fmt.Sprintf("t%d %d-", i, at)
		at += 1000 * (1 + number(20))
		var needs []string
		for range min(i, number(4)) {
			needs = append(needs, fmt.Sprint("t", number(i)))
		}
		if row += fmt.Sprint(at); len(needs) > 0 {
			row += " after=" + strings.Join(needs, "|")
		}
		rows = append(rows, row)
	}
	run := timelinetest.Run(t, "1", rows...)
	run.HasDependencies = true
	return run
}

func TestNoSimulatedRunBreaksADependencyOrTheThreadLimit(t *testing.T) {
	timelinetest.Check(t, func(r *rapid.T) {
		number := func(n int) int { return rapid.IntRange(0, n-1).Draw(r, "n") }
		m := calibrated(r, serialGraph(t, 1+number(12), number))
		s := Scenario{Threads: 1 + number(5), BestOrder: number(20) == 7}
		run := m.Simulated(s)
		for _, d := range run.Dependencies {
			if run.Tasks[d.Task].Start < run.Tasks[d.On].End {
				r.Fatalf("%v is broken", d)
			}
		}
		p := profile.Explain(run, nil, profile.Options{})
		bound := max(*p.CriticalPath.LongestChain, p.Work/timeline.Millis(s.Threads))
		// No schedule that leaves no thread idle without need is worse than the sum of the two bounds.
		if p.Parallelism.Peak > s.Threads || p.Work != m.Observed || p.Elapsed < bound || p.Elapsed > *p.CriticalPath.LongestChain+p.Work/timeline.Millis(s.Threads) {
			r.Fatalf("on %d threads: %+v", s.Threads, p)
		}
		if observed := m.Simulated(Scenario{Threads: s.Threads}).Elapsed(); p.Elapsed > observed || m.Replay != m.Observed {
			r.Fatalf("%d in the best order, %d in the observed one; replay %d of %d", p.Elapsed, observed, m.Replay, m.Observed)
		}
	})
}

func TestAnyRunCanBeSimulatedToItsEnd(t *testing.T) {
	timelinetest.Check(t, func(r *rapid.T) {
		runs := []*timeline.Run{timelinetest.Unruly(r), timelinetest.Unruly(r)}
		runs[1].ID = "2"
		for _, run := range runs {
			if err := run.Validate(); err != nil {
				r.Fatal(err)
			}
		}
		if m, err := Calibrate(runs[0], runs[:1+len(runs[1].Tasks)%8/7], Options{}); err == nil && m.Declined == "" {
			if p := m.Predict(Scenario{Threads: 2}); p.Low < 0 || p.Low > p.Elapsed || p.Elapsed > p.High {
				r.Fatalf("%+v", p)
			}
		}
	})
}

func TestSpeedingUpOneBranchPaysOnlyUntilTheOtherIsLongest(t *testing.T) {
	m := calibrated(t, timelinetest.Run(t, "1", "call 0-10000", "a 0-10000 in=call", "b 0-9000", "join 10000-12000"))
	wantNear(t, "one", predictChanges(t, m, Changes{SpeedUps: map[string]float64{"CALL": 2}}, 2).Saving, 1000)
	wantNear(t, "both", predictChanges(t, m, Changes{SpeedUps: map[string]float64{"a": 2, "job / b": 3}}, 2).Saving, 5000)
	wantNear(t, "grown", predictChanges(t, m, Changes{Grow: 1.5}, 2).Elapsed, 18_000)
	if _, err := m.WhatIf(Changes{SpeedUps: map[string]float64{"c": 2}}, nil); err == nil || !strings.Contains(err.Error(), "job / a") {
		t.Error(err)
	}
}

func TestLoopsRunAtOnceUnlessTheyShareALock(t *testing.T) {
	for lock, want := range map[string]timeline.Millis{"": 10_000, "lock=sales": 30_000} {
		rows := []string{"each 0-30000 kind=iterator"}
		for i := range 3 {
			rows = append(rows, fmt.Sprintf("loop#%d %d-%d in=each kind=loop %s", i, i*10_000, (i+1)*10_000, lock), fmt.Sprintf("write#%d %d-%d in=loop#%[1]d", i, i*10_000, (i+1)*10_000))
		}
		wantNear(t, lock, predictChanges(t, calibrated(t, timelinetest.Run(t, "1", rows...)), Changes{Concurrent: []string{"each"}}, 4).Elapsed, want)
	}
}

func TestAWaitForAThreadIsNotTakenForADependency(t *testing.T) {
	rows := []string{"a 0-10000", "b 0-10000", "c 10000-20000", "d 10000-20000"}
	m := calibrated(t, timelinetest.Run(t, "1", rows...))
	if p := m.Predict(Scenario{Threads: 4}); m.Validated || p.Low > 10_000 || p.High < 20_000 {
		t.Errorf("one run leaves it open, but %+v", p)
	}
	for i := range rows {
		rows[i] += " ready=0"
	}
	wantNear(t, "with ready times", calibrated(t, timelinetest.Run(t, "1", rows...)).Predict(Scenario{Threads: 4}).Elapsed, 10_000)

	wide := timelinetest.Run(t, "2", "a 0-10000", "b 0-10000", "c 0-10000", "d 0-10000")
	m = calibrated(t, timelinetest.Run(t, "1", "a 0-10000", "b 0-10000", "c 10000-20000", "d 10000-20000"), wide)
	if wantNear(t, "with another run", m.Predict(Scenario{Threads: 4}).Elapsed, 10_000); !m.Validated {
		t.Error("not validated")
	}
}

func TestCrowdingIsLearnedFromRunsAtTwoLoads(t *testing.T) {
	// Eight equal tasks on two processors.
	onThreads := func(threads int) *timeline.Run {
		var rows []string
		for i := range 8 {
			each := 10_000 * max(1, threads/2)
			rows = append(rows, fmt.Sprintf("t%d %d-%d", i, i/threads*each, (i/threads+1)*each))
		}
		run := timelinetest.Run(t, fmt.Sprint(threads), rows...)
		run.HasDependencies = true
		return run
	}
	alone := calibrated(t, onThreads(2)).Predict(Scenario{Threads: 8})
	if !alone.Assumed || alone.High < 40_000 {
		t.Errorf("with no evidence: %+v", alone)
	}
	if p := calibrated(t, onThreads(2), onThreads(4)).Predict(Scenario{Threads: 8}); p.Assumed || p.Low > 40_000 || p.High < 40_000 || p.Low < 35_000 {
		t.Errorf("with evidence: %+v", p)
	}
	wantNear(t, "between two loads", calibrated(t, onThreads(4), onThreads(1)).Predict(Scenario{Threads: 2}).Elapsed, 40_000)
	measured, _ := Calibrate(onThreads(2), nil, Options{Saturation: 2})
	wantNear(t, "from metrics", measured.Predict(Scenario{Threads: 8}).Elapsed, 40_000)
	if p := measured.Predict(Scenario{Threads: 8}); !measured.CrowdingFromMetrics || p.Low > 35_000 {
		t.Errorf("the range should allow for a host with more room than its metrics suggest: %+v", p)
	}
}

func TestAModelThatCannotReplayDeclines(t *testing.T) {
	m := calibrated(t, timelinetest.Run(t, "1", "a 0-1000", "b 1000-2000 after=a", "c 2000-3000 after=b", "d 60000-61000 after=c"))
	if w, err := m.WhatIf(Changes{}, nil); err != nil || w.Declined == "" || len(w.Scenarios) > 0 {
		t.Errorf("%+v: %v", w, err)
	}
}

func TestTheCurveEndsWhereThreadsStopHelping(t *testing.T) {
	var rows []string
	for i := range 6 {
		rows = append(rows, fmt.Sprintf("t%d %d-%d", i, i*1000, (i+1)*1000))
	}
	run := timelinetest.Run(t, "1", rows...)
	run.HasDependencies = true
	w, _ := calibrated(t, run).WhatIf(Changes{}, nil)
	var got []string
	for _, s := range w.Scenarios {
		got = append(got, fmt.Sprint(s.Threads, ":", s.Elapsed))
	}
	if w.Enough != 6 || !slices.Equal(got, []string{"1:6000", "2:3000", "4:2000", "6:1000", "8:1000"}) {
		t.Error(w.Enough, got)
	}
}

func TestTrend(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	nights := func(count int, perDay timeline.Millis) (runs []*timeline.Header) {
		for night := range timeline.Millis(count) {
			start := timelinetest.Epoch.Add(night * timeline.Day)
			runs = append(runs, &timeline.Header{Start: start, End: start.Add(4*timeline.Hour + night*perDay + timeline.Millis(random.NormFloat64()*300_000))})
		}
		return runs
	}
	growing, crossing := TrendOf(nights(60, timeline.Minute), 6*timeline.Hour), timelinetest.Epoch.Add(120*timeline.Day)
	if growing.Soonest > crossing || growing.Latest < crossing || growing.Latest.Sub(growing.Soonest) > 40*timeline.Day {
		t.Errorf("%+v", growing)
	}
	stepped := nights(30, 0)
	for _, run := range stepped[25:] {
		run.End = run.End.Add(3 * timeline.Hour)
	}
	if step, falling := TrendOf(stepped, 6*timeline.Hour), TrendOf(nights(20, -10*timeline.Minute), 2*timeline.Hour); step.Verdict != "missed" || falling.Verdict != "steady" {
		t.Errorf("%+v and %+v", step, falling)
	}
	flat := map[string]int{}
	for range 400 {
		flat[TrendOf(nights(30, 0), 6*timeline.Hour).Verdict]++
	}
	if flat["steady"] < 380 {
		t.Errorf("chance should pass for growth once in 40 flat histories: %v", flat)
	}
	got := []string{TrendOf(nights(5, timeline.Hour), 6*timeline.Hour).Verdict, TrendOf(nights(60, 0), timeline.Hour).Verdict}
	if !slices.Equal(got, []string{"too few runs", "missed"}) {
		t.Error(got)
	}
}

// BenchmarkSimulation times one pass of the engine over a random graph the size of a large workflow.
func BenchmarkSimulation(b *testing.B) {
	for _, tasks := range []int{2_000, 200_000} {
		m := calibrated(b, serialGraph(b, tasks, rand.New(rand.NewPCG(1, 2)).IntN))
		w := m.build(m.members, Scenario{Threads: 16}, variant{})
		b.Run(fmt.Sprint(tasks), func(b *testing.B) {
			for b.Loop() {
				w.graph.run(w.site)
			}
			b.ReportMetric(float64(tasks*b.N)/b.Elapsed().Seconds()/1e6, "Mtasks/s")
		})
	}
}

func TestAWaitForALockIsNotTakenForAHandover(t *testing.T) {
	m := calibrated(t, timelinetest.Run(t, "1", "call 0-70000 lock=sales", "write 60000-70000 in=call"), timelinetest.Run(t, "2", "call 0-60000 lock=sales", "write 0-60000 in=call"))
	wantNear(t, "alone", m.Predict(Scenario{Alone: true}).Elapsed, 10_000)
}

func TestAWaitWithNoCauseIsKeptAtTheTopOfTheRange(t *testing.T) {
	m := calibrated(t, timelinetest.Run(t, "1", "a 0-100000", "b 80000-95000", "c 100000-110000 after=a|b"))
	if p := predictChanges(t, m, Changes{SpeedUps: map[string]float64{"a": 10}}, 2); m.Stalls != 1 || p.High < 105_000 {
		t.Errorf("%d stalls: %+v", m.Stalls, p)
	}
}
