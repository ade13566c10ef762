package learn

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"

	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

func zoneNamed(name string) *time.Location {
	zone, err := time.LoadLocation(name)
	if err != nil {
		panic(err)
	}
	return zone
}

// cron is a schedule: some minutes of the day, on some days.
type cron struct {
	minutes []int
	on      func(time.Time) bool
}

func anyDay(time.Time) bool       { return true }
func workingDay(t time.Time) bool { return dayOn(t.Date()).working() }
func monday(t time.Time) bool     { return t.Weekday() == time.Monday }
func firstDay(t time.Time) bool   { return t.Day() == 1 }
func finalDay(t time.Time) bool   { return t.AddDate(0, 0, 1).Day() == 1 }

func minutesFrom(first, until, step int) (minutes []int) {
	for ; first < until; first += step {
		minutes = append(minutes, first)
	}
	return minutes
}

// starts covers days counted from 1 January 2025. A time that does not exist is dropped, or runs an hour on.
func (c cron) starts(from, until int, zone *time.Location, drop bool) (starts []timeline.Instant) {
	for day := from; day < until; day++ {
		if !c.on(time.Date(2025, 1, 1+day, 12, 0, 0, 0, time.UTC)) {
			continue
		}
		for _, minute := range c.minutes {
			at := time.Date(2025, 1, 1+day, 0, minute, 0, 0, zone)
			if read := at.Hour()*60 + at.Minute(); read != minute {
				if drop {
					continue
				}
				if read != (minute+60)%1440 {
					at = at.Add(time.Hour)
				}
			}
			starts = append(starts, timeline.At(at))
		}
	}
	slices.Sort(starts)
	return slices.Compact(starts)
}

func (c cron) utc(from, until int) []timeline.Instant { return c.starts(from, until, time.UTC, false) }

func instant(text string) timeline.Instant {
	at, err := time.Parse("2006-01-02 15:04", text)
	if err != nil {
		panic(err)
	}
	return timeline.At(at)
}

func with(starts []timeline.Instant, more ...string) []timeline.Instant {
	starts = slices.Clone(starts)
	for _, text := range more {
		starts = append(starts, instant(text))
	}
	slices.Sort(starts)
	return starts
}

func spaced(n int, gap timeline.Millis) (starts []timeline.Instant) {
	for i := range timeline.Millis(n) {
		starts = append(starts, instant("2025-01-01 00:00").Add(i*gap))
	}
	return starts
}

func TestNextStart(t *testing.T) {
	nightly, weekdays := cron{[]int{120}, anyDay}, cron{[]int{120}, workingDay}
	for _, c := range []struct {
		name       string
		starts     []timeline.Instant
		at, rhythm string
	}{
		{"daily", nightly.utc(0, 31), "2025-02-01 02:00", "at about 02:00 every day"},
		{"weekdays", weekdays.utc(0, 31), "2025-02-03 02:00", "at about 02:00 on weekdays"},
		{"twice a day", cron{[]int{120, 870}, anyDay}.utc(0, 31), "2025-02-01 02:00", "at about 02:00 and 14:30 every day"},
		{"weekly", cron{[]int{120}, monday}.utc(0, 200), "2025-07-21 02:00", "at about 02:00 on Mondays"},
		{"every 5 minutes", spaced(600, 5*timeline.Minute), "2025-01-03 02:00", "every 5 minutes"},
		{"hourly", spaced(500, timeline.Hour), "2025-01-21 20:00", "every hour"},
		{"every 5 hours", spaced(100, 5*timeline.Hour), "2025-01-21 20:00", "every 5 hours"},
		{"every other day", spaced(20, 2*timeline.Day), "2025-02-10 00:00", "every 2 days"},
		{"fortnightly", spaced(12, 2*week), "2025-06-18 00:00", "every 2 weeks"},
		{"working hours", cron{minutesFrom(540, 1020, 15), workingDay}.utc(0, 31), "2025-02-03 09:00", "every 15 minutes on weekdays"},
		{"monthly", cron{[]int{120}, firstDay}.utc(0, 200), "2025-08-01 02:00", "at about 02:00 on day 1 of the month"},
		{"last day", cron{[]int{120}, finalDay}.utc(0, 200), "2025-07-31 02:00", "at about 02:00 on the last day of the month"},
		{"reruns", with(nightly.utc(0, 31), "2025-01-28 11:07", "2025-01-30 16:20", "2025-01-31 09:41"), "2025-02-01 02:00", "at about 02:00 every day"},
		{"a holiday", append(weekdays.utc(0, 23), weekdays.utc(24, 30)...), "2025-01-31 02:00", "at about 02:00 on weekdays"},
		{"an early start", with(nightly.utc(0, 31), "2025-02-01 01:48"), "2025-02-02 02:00", "at about 02:00 every day"},
		{"moved later", append(nightly.utc(0, 28), cron{[]int{300}, anyDay}.utc(28, 31)...), "2025-02-01 05:00", "at about 05:00 every day"},
		{"moved earlier", append(cron{[]int{300}, anyDay}.utc(0, 28), nightly.utc(28, 34)...), "2025-02-04 02:00", "at about 02:00 every day"},
		{"weekends dropped", append(nightly.utc(0, 35), weekdays.utc(35, 52)...), "2025-02-24 02:00", "at about 02:00 on weekdays"},
		{"slowed down", with(spaced(673, 15*timeline.Minute), "2025-01-08 01:00", "2025-01-08 02:00", "2025-01-08 03:00"), "2025-01-08 04:00", "every hour"},
		{"later on Saturdays", with(weekdays.utc(0, 31), "2025-01-04 06:00", "2025-01-11 06:00", "2025-01-18 06:00", "2025-01-25 06:00"), "2025-02-01 06:00", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			slot, ok := NextStart(c.starts, time.UTC)
			if !ok || slot.At != instant(c.at) || slot.Grace < leastGrace || slot.Grace > 2*leastGrace || c.rhythm != "" && slot.Rhythm != c.rhythm {
				t.Errorf("got %+v, %v; want %s, %s", slot, ok, c.at, c.rhythm)
			}
		})
	}
}

func TestNextStart_NoRhythm(t *testing.T) {
	for _, starts := range [][]timeline.Instant{nil, spaced(5, timeline.Day), spaced(9, timeline.Hour), spaced(50, 0)} {
		if slot, ok := NextStart(starts, time.UTC); ok {
			t.Errorf("%d starts gave %+v", len(starts), slot)
		}
	}
	random, found := rand.New(rand.NewPCG(1, 2)), 0
	for i := range 1000 {
		mean, starts := []timeline.Millis{10 * timeline.Minute, 3 * timeline.Hour, timeline.Day, week, 30 * timeline.Day}[i%5], spaced(1, 0)
		for range 100 {
			starts = append(starts, series(starts).last().Add(timeline.Millis(random.ExpFloat64()*float64(mean))))
		}
		_, ok := NextStart(starts, time.UTC)
		found += count(ok)
	}
	if found > 2 {
		t.Errorf("%d of 1,000 random histories had a rhythm", found)
	}
}

func TestNextStart_ClockChanges(t *testing.T) {
	for _, scheduler := range zones {
		for _, zone := range []string{scheduler, "UTC", "Europe/London"} {
			for _, minute := range []int{0, 90, 150, 720} {
				for _, drop := range []bool{false, true} {
					starts, long := cron{[]int{minute}, anyDay}.starts(0, 365, zoneNamed(scheduler), drop), 0
					for i, in := 14, zoneNamed(zone); i < len(starts); i++ {
						slot, ok := NextStart(starts[:i], in)
						if !ok || starts[i] > slot.At.Add(slot.Grace) {
							t.Errorf("%s read in %s: %v was expected as %+v, %v", scheduler, zone, starts[i], slot, ok)
						}
						long += count(slot.At.Add(slot.Grace).Sub(starts[i]) > leastGrace)
					}
					if long > 20 {
						t.Errorf("%s read in %s, minute %d: %d nights had a long grace", scheduler, zone, minute, long)
					}
				}
			}
		}
	}
}

var zones = []string{"UTC", "Europe/London", "Europe/Berlin", "America/New_York", "America/Los_Angeles", "America/Santiago", "Australia/Sydney", "Pacific/Auckland", "Asia/Kolkata", "Asia/Jerusalem"}

func TestNextStart_KeptAndDropped(t *testing.T) {
	timelinetest.Check(t, func(t *rapid.T) {
		scheduler := rapid.SampledFrom(zones).Draw(t, "scheduler")
		zone := zoneNamed(rapid.SampledFrom(append([]string{scheduler, scheduler}, zones...)).Draw(t, "zone"))
		minute := 30 * rapid.IntRange(0, 47).Draw(t, "half hour")
		schedules := []cron{
			{[]int{minute}, anyDay}, {[]int{minute}, workingDay}, {[]int{minute}, monday}, {[]int{minute}, firstDay}, {[]int{minute}, finalDay},
			{minutesFrom(minute%360, 1440, 360), anyDay}, {[]int{minute % 600, minute%600 + 480}, workingDay},
			{minutesFrom(minute%60, 1440, 60), anyDay}, {minutesFrom(540, 1080, 60), workingDay}, {minutesFrom(540, 1020, 30), workingDay},
		}
		starts := schedules[rapid.IntRange(0, len(schedules)-1).Draw(t, "schedule")].starts(0, 500, zoneNamed(scheduler), rapid.Bool().Draw(t, "drop"))
		random, jitter := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), rapid.Int64Range(1, 180_000).Draw(t, "jitter")
		for i := range starts {
			starts[i] += timeline.Instant(random.Int64N(jitter))
		}
		judged, noticed := 0, 0
		for i := series(starts).index(starts[0].Add(2 * week)); i < len(starts)-1; i++ {
			slot, ok := NextStart(starts[:i], zone)
			if ok && starts[i] > slot.At.Add(slot.Grace) {
				t.Fatalf("after %v, %v was expected as %+v", starts[i-1], starts[i], slot)
			}
			judged++
			noticed += count(ok && starts[i+1] > slot.At.Add(slot.Grace)) // had this run been dropped
		}
		// The rest are where a change of clocks, or a short history of months, excuses the run.
		if noticed < judged*9/10-3 {
			t.Fatalf("only %d of %d dropped runs would be noticed", noticed, judged)
		}
	})
}

func TestNextStart_UntidyHistories(t *testing.T) {
	zone := zoneNamed("Europe/Berlin")
	for _, c := range []struct {
		name     string
		schedule cron
		days     int
		queue    time.Duration // the mean of an exponential delay
		reruns   float64       // for each run
	}{
		{"nightly", cron{[]int{150}, anyDay}, 3000, 2 * time.Minute, 0.1},
		{"long queues", cron{[]int{1430}, workingDay}, 3000, 10 * time.Minute, 0.05},
		{"three a day", cron{[]int{120, 600, 1320}, workingDay}, 1000, time.Minute, 0.05},
		{"weekly", cron{[]int{120}, monday}, 7000, time.Minute, 0.1},
		{"monthly", cron{[]int{120}, firstDay}, 20000, time.Minute, 0.1},
		{"hourly", cron{minutesFrom(0, 1440, 60), anyDay}, 120, time.Minute, 0.02},
		{"working hours", cron{minutesFrom(540, 1020, 5), workingDay}, 120, 10 * time.Second, 0.01},
		{"every 5 minutes", cron{minutesFrom(0, 1440, 5), anyDay}, 20, 10 * time.Second, 0.01},
		{"every 5 minutes on weekdays", cron{minutesFrom(0, 1440, 5), workingDay}, 30, 10 * time.Second, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			random, planned := rand.New(rand.NewPCG(1, 2)), c.schedule.starts(0, c.days, zone, false)
			var starts []timeline.Instant
			var judged, missed, noticed int
			for i, at := range planned[:len(planned)-4] {
				start := at.Add(timeline.Millis(random.ExpFloat64() * float64(c.queue.Milliseconds())))
				if i > len(planned)/4 {
					slot, ok := NextStart(starts, zone)
					judged++
					missed += count(ok && start > slot.At.Add(slot.Grace))
					noticed += count(ok && slot.At.Add(slot.Grace) < max(planned[i+1], at.Add(20*timeline.Minute)))
				}
				starts = append(starts, start)
				if random.Float64() < c.reruns {
					starts = append(starts, start.Add(timeline.Millis(random.Float64()*float64(min(2*timeline.Day, planned[i+1].Sub(start))))))
				}
			}
			t.Logf("of %d runs, %d were falsely missed, and %d would be noticed if dropped", judged, missed, noticed)
			if missed > judged/300 || noticed < judged*85/100 {
				t.Fail()
			}
		})
	}
}

func TestRunsOn(t *testing.T) {
	zone := zoneNamed("Australia/Sydney")
	for _, c := range []struct {
		name       string
		schedule   cron
		until, day int
		want       bool
	}{
		{"weekday job on Saturday", cron{[]int{120}, workingDay}, 31, 31, false},
		{"weekday job on Monday", cron{[]int{120}, workingDay}, 31, 33, true},
		{"daily job on Saturday", cron{[]int{120}, anyDay}, 31, 31, true},
		{"short history", cron{[]int{120}, workingDay}, 3, 3, true},
		{"weekly job on Tuesday", cron{[]int{120}, monday}, 60, 62, false},
		{"weekly job on Monday", cron{[]int{120}, monday}, 60, 61, true},
		{"monthly job on its day", cron{[]int{120}, firstDay}, 200, 212, true},
		{"monthly job on another", cron{[]int{120}, firstDay}, 200, 211, false},
	} {
		if got := RunsOn(c.schedule.starts(0, c.until, zone, false), time.Date(2025, 1, 1+c.day, 6, 0, 0, 0, zone)); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}

func BenchmarkNextStart(b *testing.B) {
	zone := zoneNamed("Europe/London")
	for name, starts := range map[string][]timeline.Instant{
		"daily":               cron{[]int{120}, anyDay}.starts(0, 365, zone, false),
		"after clock changes": cron{[]int{120}, anyDay}.starts(100, 465, zone, false),
		"hourly":              spaced(800, timeline.Hour),
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				NextStart(starts, zone)
			}
		})
	}
}
