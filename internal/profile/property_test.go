package profile

import (
	"cmp"
	"maps"
	"math"
	mathbits "math/bits"
	"slices"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

func drawRun(t *rapid.T, id string) *timeline.Run {
	run := timelinetest.Unruly(t)
	run.ID = id
	if err := run.Validate(); err != nil {
		t.Fatal(err)
	}
	return run
}

func naiveLeaves(run *timeline.Run) (leaves []int32) {
	for i := range int32(len(run.Tasks)) {
		waiting := run.Tasks[i].Kind == timeline.Call && (run.Tasks[i].State == timeline.Running || run.Tasks[i].State == timeline.Cancelled)
		if !waiting && !slices.ContainsFunc(run.Tasks, func(t timeline.Task) bool { return t.Parent == i }) {
			leaves = append(leaves, i)
		}
	}
	return leaves
}

// The naive profile looks at every millisecond.
func TestParallelismMatchesCountingEachMillisecond(t *testing.T) {
	timelinetest.Check(t, func(t *rapid.T) {
		run := drawRun(t, "1")
		if !run.Start.Known() {
			return
		}
		running := make([]int, run.Elapsed()+1)
		for _, leaf := range naiveLeaves(run) {
			if start := run.Tasks[leaf].Start; start.Known() {
				for at := max(start, run.Start); at < run.EndOf(leaf) && at <= run.Horizon(); at++ {
					running[at-run.Start]++
				}
			}
		}
		want := Parallelism{Interval: 1000}
		if run.Elapsed() <= 10_000 {
			want.Interval = 100
		}
		var sampled, exact float64
		var idle timeline.Millis
		for at, level := range running {
			if at%int(want.Interval) == 0 {
				want.Histogram[min(level, 16)]++
				want.Samples, sampled = want.Samples+1, sampled+float64(level)
			}
			if at < len(running)-1 {
				want.Peak, exact = max(want.Peak, level), exact+float64(level)
				idle += timeline.Millis(1 - min(level, 1))
			}
		}
		want.SampledMean, want.Mean = ratio(sampled, float64(want.Samples)), ratio(exact, float64(run.Elapsed()))
		points := min(seriesPoints, len(running)-1)
		for i := range points {
			part, sum := running[(len(running)-1)*i/points:(len(running)-1)*(i+1)/points], 0
			for _, level := range part {
				sum += level
			}
			want.OverTime = append(want.OverTime, ratio(float64(sum), float64(len(part))))
		}
		got := Explain(run, nil, Options{})
		if diff := gocmp.Diff(want, got.Parallelism); diff != "" || got.Idle != idle {
			t.Fatalf("idle %d, want %d\n%s", got.Idle, idle, diff)
		}
	})
}

func TestRankingMatchesSortingEverything(t *testing.T) {
	timelinetest.Check(t, func(t *rapid.T) {
		run, top := drawRun(t, "1"), rapid.IntRange(0, 9).Draw(t, "top")
		times, work := map[string]timeline.Millis{}, timeline.Millis(0)
		for _, leaf := range naiveLeaves(run) {
			var time timeline.Millis
			if start := run.Tasks[leaf].Start; start.Known() {
				time = run.EndOf(leaf).Sub(start)
			}
			times[run.Labels.Text(run.Tasks[leaf].Name)] += time
			work += time
		}
		names := slices.SortedFunc(maps.Keys(times), func(x, y string) int { return cmp.Or(cmp.Compare(times[y], times[x]), cmp.Compare(x, y)) })
		needed := 0
		for sum := timeline.Millis(0); 5*sum < 4*work; needed++ {
			sum += times[names[needed]]
		}
		got := Summarise(run, Options{Top: top})
		same := func(c Component, name string) bool { return c.Name == name && c.Total == times[name] }
		if !slices.EqualFunc(got.Longest, first(names, top), same) || got.Work != work || got.Components != len(names) || got.ComponentsFor80 != needed {
			t.Fatalf("got %+v, want %v with %d for 80%%", got, times, needed)
		}
	})
}

func sum(c Causes) timeline.Millis {
	return c.Thread + c.Lock + c.PossibleLock + c.Queue + c.Handover + c.Outside + c.Unexplained
}

func TestEveryMillisecondIsAccountedFor(t *testing.T) {
	timelinetest.Check(t, func(t *rapid.T) {
		run := drawRun(t, "1")
		p := Explain(run, []*timeline.Run{run, drawRun(t, "2")}, Options{})
		path := p.CriticalPath
		var components timeline.Millis
		for _, c := range path.Components {
			components += c.Total
		}
		if path.Work+path.Wait != p.Elapsed || sum(path.Causes) != path.Wait || components != path.Work || path.Wait < p.Idle || sum(p.Waits.Idle) != p.Idle {
			t.Fatalf("elapsed %d and idle %d, but the path is %+v and waits are %+v", p.Elapsed, p.Idle, path, p.Waits)
		}
	})
}

// drawNested draws a well-formed run, whose instants are all different so that there is one right path.
func drawNested(t *rapid.T) *timeline.Run {
	run := timeline.NewRun(timeline.Scheduler{})
	var open []int32
	now := timelinetest.Epoch
	closeOne := func(at int) {
		task := open[at]
		if !slices.ContainsFunc(open, func(other int32) bool { return run.Tasks[other].Parent == task }) {
			run.Tasks[task].End, open = now, slices.Delete(open, at, at+1)
		}
	}
	for range rapid.IntRange(1, 80).Draw(t, "events") {
		now += timeline.Instant(rapid.IntRange(1, 300).Draw(t, "gap"))
		at := rapid.IntRange(-2, len(open)-1).Draw(t, "task")
		if at >= 0 && rapid.Bool().Draw(t, "close") {
			closeOne(at)
			continue
		}
		task := timeline.NewTask()
		task.ID, task.Start, task.State = timeline.TaskID(len(run.Tasks)), now, timeline.Succeeded
		if at >= 0 {
			task.Parent = open[at]
		}
		open, run.Tasks = append(open, int32(len(run.Tasks))), append(run.Tasks, task)
	}
	for len(open) > 0 {
		now++
		closeOne(len(open) - 1)
	}
	if err := run.Validate(); err != nil {
		t.Fatal(err)
	}
	return run
}

func naivePath(run *timeline.Run, parent int32, before timeline.Instant) []string {
	last := int32(timeline.None)
	for i, task := range run.Tasks {
		if task.Parent == parent && task.End <= before && (last == timeline.None || task.End > run.Tasks[last].End) {
			last = int32(i)
		}
	}
	if last == timeline.None {
		return nil
	}
	inside := naivePath(run, last, math.MaxInt64)
	if inside == nil {
		inside = []string{run.Labels.ID(run.Tasks[last].ID)}
	}
	return append(naivePath(run, parent, run.Tasks[last].Start), inside...)
}

func TestCriticalPathMatchesARecursiveWalk(t *testing.T) {
	timelinetest.Check(t, func(t *rapid.T) {
		run := drawNested(t)
		if diff := gocmp.Diff(naivePath(run, timeline.None, math.MaxInt64), Explain(run, nil, Options{}).CriticalPath.Tasks); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestSpansMatchSetsOfMilliseconds(t *testing.T) {
	bits := func(list []timeline.Span) (set uint64) {
		for _, s := range list {
			for at := s.From; at < s.To; at++ {
				set |= 1 << at
			}
		}
		return set
	}
	anySpan := rapid.Custom(func(t *rapid.T) timeline.Span {
		from := timeline.Instant(rapid.IntRange(0, 50).Draw(t, "from"))
		return timeline.Span{From: from, To: from + timeline.Instant(rapid.IntRange(-2, 12).Draw(t, "length"))}
	})
	timelinetest.Check(t, func(t *rapid.T) {
		x, y, s := rapid.SliceOf(anySpan).Draw(t, "x"), rapid.SliceOf(anySpan).Draw(t, "y"), anySpan.Draw(t, "s")
		xBits, yBits := bits(x), bits(y)
		xs, ys := timeline.Union(x), timeline.Union(y)
		if bits(xs) != xBits || bits(xs.Intersect(ys)) != xBits&yBits || bits(xs.Without(ys)) != xBits&^yBits ||
			timeline.NewRuler(xs).Measure(s) != timeline.Millis(mathbits.OnesCount64(xBits&bits([]timeline.Span{s}))) {
			t.Fatalf("%v and %v", xs, ys)
		}
	})
}
