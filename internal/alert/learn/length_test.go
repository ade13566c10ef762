package learn

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"makespan/internal/timeline"
)

// runs makes a history from 6 January 2025, a Monday, with 5% noise.
func runs(n int, gap time.Duration, minutes func(i int, start time.Time) float64) []Past {
	random := rand.New(rand.NewPCG(1, 2))
	past := make([]Past, n)
	for i := range past {
		start := time.Date(2025, 1, 6, 2, 0, 0, 0, time.UTC).Add(time.Duration(i) * gap)
		past[i] = Past{timeline.At(start), timeline.Millis(minutes(i, start) * 60_000 * math.Exp(0.05*random.NormFloat64()))}
	}
	return past
}

func heavyIf(heavy bool) float64 { return 30 + 60*float64(count(heavy)) }

func TestLengthAt_Patterns(t *testing.T) {
	const day = 24 * time.Hour
	for _, c := range []struct {
		name    string
		gap     time.Duration
		minutes func(int, time.Time) float64
	}{
		{"flat", day, func(int, time.Time) float64 { return 30 }},
		{"Mondays", day, func(_ int, s time.Time) float64 { return heavyIf(s.Weekday() == time.Monday) }},
		{"last days", day, func(_ int, s time.Time) float64 { return heavyIf(s.AddDate(0, 0, 3).Day() <= 3) }},
		{"first days", day, func(_ int, s time.Time) float64 { return heavyIf(s.Day() <= 2) }},
		{"last working day", day, func(_ int, s time.Time) float64 {
			d := dayOn(s.Date())
			return heavyIf(monthDay{rule: lastWorkingDay}.in(monthOf(d)) == d)
		}},
		{"rising to the last day", day, func(_ int, s time.Time) float64 {
			return heavyIf(s.AddDate(0, 0, 3).Day() <= 3) * heavyIf(s.AddDate(0, 0, 1).Day() == 1) / 30
		}},
		{"the 15th", day, func(_ int, s time.Time) float64 { return heavyIf(s.Day() == 15) }},
		{"growth", day, func(i int, _ time.Time) float64 { return 30 + float64(i)/4 }},
		{"an old step", day, func(i int, _ time.Time) float64 { return heavyIf(i > 100) }},
		{"one hour", time.Hour, func(_ int, s time.Time) float64 { return heavyIf(s.Hour() == 9) }},
		{"one hour on Sundays", 6 * time.Hour, func(_ int, s time.Time) float64 { return heavyIf(s.Hour() == 2 && s.Weekday() == time.Sunday) }},
		{"weekly", 7 * day, func(i int, _ time.Time) float64 { return 30 + float64(i)/4 }},
	} {
		t.Run(c.name, func(t *testing.T) {
			past, uncaught := runs(700, c.gap, c.minutes), 0
			for i := 200; i < len(past); i++ {
				length, _ := LengthAt(past[:i], past[i].Start, time.UTC)
				if e := past[i].Elapsed; e < length.Low || e > length.High {
					t.Fatalf("%v took %d, outside %+v", past[i].Start, e, length)
				}
				uncaught += count(2*past[i].Elapsed <= length.High)
			}
			if uncaught > 10 {
				t.Errorf("%d doubled runs would not be slow", uncaught)
			}
		})
	}
}

func TestLengthAt_FollowsAStep(t *testing.T) {
	for _, ratio := range []float64{0.3, 2, 10} {
		for step := 60; step < 120; step++ {
			past := runs(step+40, 24*time.Hour, func(i int, _ time.Time) float64 { return 30 * math.Pow(ratio, float64(count(i >= step))) })
			alerts := 0
			for i := step; i < len(past); i++ {
				length, _ := LengthAt(past[:i], past[i].Start, time.UTC)
				alerts += count(past[i].Elapsed < length.Low || past[i].Elapsed > length.High)
			}
			if alerts == 0 || alerts > 4 {
				t.Errorf("a step of %g at run %d gave %d alerts", ratio, step, alerts)
			}
		}
	}
}

func TestLengthAt_Limits(t *testing.T) {
	after := func(past []Past) Length {
		length, _ := LengthAt(past, past[len(past)-1].Start.Add(timeline.Day), time.UTC)
		return length
	}
	flat := func(n int) []Past { return runs(n, 24*time.Hour, func(int, time.Time) float64 { return 30 }) }
	if got := after(flat(FewestRuns - 1)); got != (Length{}) {
		t.Errorf("too little history gave %+v", got)
	}
	if ordinary, monthEnd := after(flat(16)), after(flat(25)); monthEnd.High < ordinary.High*3/2 {
		t.Errorf("the first month-end has %+v, and an ordinary day %+v", monthEnd, ordinary)
	}
	for i := range 40 {
		past := flat(40)
		past[i].Elapsed *= 1000
		if got := after(past); got.Stuck > 2*timeline.Hour || got.High > timeline.Hour {
			t.Errorf("a freak at run %d gave %+v", i, got)
		}
	}
	for _, elapsed := range []timeline.Millis{0, timeline.Second, timeline.Hour} {
		past := flat(1000)
		for i := range past {
			past[i].Elapsed = elapsed
		}
		if got := after(past); got.Usual != elapsed || got.High <= elapsed*14/10 || got.Low > elapsed*3/4 || got.Stuck <= got.High || got.Runs != mostRuns {
			t.Errorf("a constant %d gave %+v", elapsed, got)
		}
	}
	random := rand.New(rand.NewPCG(3, 4))
	if got := after(runs(200, 24*time.Hour, func(int, time.Time) float64 { return heavyIf(random.IntN(6) == 0) })); got.High < 95*timeline.Minute {
		t.Errorf("a job that often takes 90 minutes gave %+v", got)
	}
}

func BenchmarkLengthAt(b *testing.B) {
	past, zone := runs(366, 24*time.Hour, func(_ int, s time.Time) float64 { return heavyIf(s.Weekday() == time.Monday) }), zoneNamed("Europe/London")
	b.ReportAllocs()
	for b.Loop() {
		LengthAt(past[:365], past[365].Start, zone)
	}
}
