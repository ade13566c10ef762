package profile

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

func TestTheChangesAddUpToTheExtraTime(t *testing.T) {
	timelinetest.Check(t, func(t *rapid.T) {
		run := drawRun(t, "run")
		var baseline []*timeline.Run
		for i := range rapid.IntRange(1, 4).Draw(t, "runs") {
			baseline = append(baseline, drawRun(t, fmt.Sprint(i)))
		}
		d := Compare(run, baseline, nil, Options{})
		c, listed := d.Causes, d.Causes.Remainder
		for _, change := range d.Components {
			listed += change.Extra
		}
		totalled := c.Slower + c.Faster + c.New + c.Removed + c.Executions + c.Rows + c.Edited + c.Waiting + c.Order + c.Unfinished + c.Remainder
		if listed != d.Extra || totalled != d.Extra {
			t.Fatalf("%d listed and %d totalled of %d", listed, totalled, d.Extra)
		}
		if len(baseline) == 1 && len(run.Tasks) > 0 && len(baseline[0].Tasks) > 0 && c.Remainder != 0 {
			t.Fatalf("a remainder of %d against a single run", c.Remainder)
		}
		if !reflect.DeepEqual(d, Compare(run, baseline, nil, Options{})) {
			t.Fatal("a second comparison differs")
		}
	})
}

func TestARunDoesNotDifferFromItself(t *testing.T) {
	timelinetest.Check(t, func(t *rapid.T) {
		run := drawRun(t, "run")
		d := Compare(run, []*timeline.Run{run}, []*timeline.Run{drawRun(t, "other")}, Options{})
		if d.Extra != 0 || d.ComponentCount+d.OffPathCount+len(d.EditedJobs) > 0 {
			t.Fatalf("%+v", d)
		}
	})
}

// unlimited runs each task as soon as those that it needs have ended.
func unlimited(t testing.TB, id string, lengths []int, needs [][]int) *timeline.Run {
	ends, tasks := make([]int, len(lengths)), make([]string, len(lengths))
	for i, length := range lengths {
		start, after := 0, ""
		for _, need := range needs[i] {
			start, after = max(start, ends[need]), fmt.Sprint(after, "|t", need)
		}
		ends[i] = start + length
		tasks[i] = fmt.Sprintf("t%d %d-%d %s", i, start, ends[i], strings.Replace(after, "|", "after=", 1))
	}
	run := timelinetest.Run(t, id, tasks...)
	run.HasDependencies = true
	return run
}

func randomGraph(random *rand.Rand, size, longest int) (lengths []int, needs [][]int) {
	lengths, needs = make([]int, size), make([][]int, size)
	for i := range lengths {
		lengths[i] = 1000 * (1 + random.IntN(longest))
		for range random.IntN(min(i, 3) + 1) {
			needs[i] = append(needs[i], i-1-random.IntN(min(i, 10)))
		}
	}
	return lengths, needs
}

func TestOneChangedTaskIsBlamedForExactlyTheChangeInMakespan(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 2000 {
		lengths, needs := randomGraph(random, 2+random.IntN(30), []int{3, 100}[trial%2])
		quick, task := unlimited(t, "1", lengths, needs), random.IntN(len(lengths))
		lengths[task] += 1000 * (1 + random.IntN(200))
		slow := unlimited(t, "2", lengths, needs)
		for cause, runs := range map[Cause][]*timeline.Run{CauseSlower: {slow, quick}, CauseFaster: {quick, slow}} {
			var got, want []string
			for _, c := range Compare(runs[0], runs[1:], nil, Options{}).Components {
				got = append(got, fmt.Sprint(c.Name, c.Cause, c.Extra))
			}
			if extra := runs[0].Elapsed() - runs[1].Elapsed(); extra != 0 {
				want = []string{fmt.Sprint(fmt.Sprint("t", task), cause, extra)}
			}
			if !slices.Equal(got, want) {
				t.Fatalf("trial %d: got %v, want %v", trial, got, want)
			}
		}
	}
}

func jittered(random *rand.Rand, lengths []int, noise float64) []int {
	lengths = slices.Clone(lengths)
	for i := range lengths {
		lengths[i] = int(float64(lengths[i]) * math.Exp(noise*random.NormFloat64()))
	}
	return lengths
}

func TestNoiseIsNormalAndDoublingIsNot(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, runs := range []int{5, 6, 10, UsualRuns} {
		for _, noise := range []float64{0.01, 0.05, 0.1} {
			const trials = 1000
			normal := 0
			night := func(id, length int) *timeline.Run {
				run := timeline.NewRun(timelinetest.Scheduler)
				run.ID, run.State, run.Start = fmt.Sprint(id), timeline.Succeeded, timelinetest.Epoch
				run.End = run.Start.Add(timeline.Millis(jittered(random, []int{length}, noise)[0]))
				return run
			}
			for range trials {
				var history []*timeline.Run
				for i := range runs {
					history = append(history, night(i, 600_000))
				}
				if within := Compare(night(99, 600_000), history, nil, Options{}).WithinNormal; within != nil && *within {
					normal++
				}
				doubled := night(99, 600_000)
				doubled.End = doubled.Start.Add(1_200_000)
				if within := Compare(doubled, history, nil, Options{}).WithinNormal; within == nil || *within {
					t.Fatalf("%d runs with noise %v: a doubled run was not called abnormal", runs, noise)
				}
			}
			if normal < trials*95/100 {
				t.Errorf("%d runs with noise %v: only %d of %d were normal", runs, noise, normal, trials)
			}
		}
	}
}

func noisyNights(t testing.TB, random *rand.Rand, lengths []int, needs [][]int) (nights []*timeline.Run) {
	for i := range UsualRuns {
		nights = append(nights, unlimited(t, fmt.Sprint(i), jittered(random, lengths, 0.1), needs))
	}
	return nights
}

func TestAPlantedDelayStandsOutFromNoise(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for trial := range 100 {
		lengths, needs := randomGraph(random, 40, 100)
		nights, task := noisyNights(t, random, lengths, needs), random.IntN(len(lengths))
		lengths = jittered(random, lengths, 0.1)
		lengths[task] += 2 * int(nights[0].Elapsed())
		d := Compare(unlimited(t, "99", lengths, needs), nights, nil, Options{})
		if chief := d.Components[0]; chief.Name != fmt.Sprint("t", task) || magnitude(chief.Extra-d.Extra) > d.Extra/10 || magnitude(d.Causes.Remainder) > d.Extra/20 {
			t.Errorf("trial %d: t%d made it %d longer, but got %s %d and %+v", trial, task, d.Extra, chief.Name, chief.Extra, d.Causes)
		}
	}
}

func BenchmarkCompare(b *testing.B) {
	for _, size := range []int{500, 5000, 50_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			random := rand.New(rand.NewPCG(4, 4))
			lengths, needs := randomGraph(random, size, 100)
			for i := 5; i < size; i++ {
				needs[i] = append(needs[i], i-5)
			}
			run, nights := unlimited(b, "run", lengths, needs), noisyNights(b, random, lengths, needs)
			for b.Loop() {
				Compare(run, nights, nil, Options{Top: 10})
			}
		})
	}
}
