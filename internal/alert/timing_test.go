package alert

import (
	"errors"
	"testing"
	"time"

	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

func TestSlowAndShort(t *testing.T) {
	onBoth(t, func(s *site) {
		doubled := step{name: "load", length: 100 * time.Minute, rows: 5000}
		s.sync("06-09 09:00", append(s.nightly("new", "06-08 02:00", 4), s.run("new", on("06-09 02:00"), extract, doubled))...).tells()
		s.Rules = []Rule{NewRule(Slow, []string{"team"}), NewRule(Short, []string{"team"})}
		s.sync("06-09 09:00", s.nightly("nightly", "06-09 02:00", 60)...).tells()
		s.sync("06-10 09:00", s.run("nightly", on("06-10 02:00"), extract, doubled)).tells("was slow: 2h 00m|Component: load|load: +|(slower)|makespan diff")
		s.sync("06-11 09:00", s.run("nightly", on("06-11 02:00"), fine...)).tells()
		s.sync("06-12 09:00", s.run("nightly", on("06-12 02:00"), extract, step{name: "load", length: time.Minute, rows: 5000})).tells("unusually short: 21m|load: -")
		s.sync("06-13 09:00", s.run("nightly", on("06-13 02:00"), extract, step{name: "load", length: load.length})).tells("no rows in load|5,000 or more")
	})
}

func TestNoRowsOnADayThatNeverHasAny(t *testing.T) {
	onBoth(t, func(s *site) {
		runs := s.nightly("nightly", "06-14 02:00", 60)
		for _, run := range runs {
			if run.Start.Time().Weekday() == time.Sunday {
				run.Tasks[0].Rows, run.Tasks[1].Rows = 0, 0
			}
		}
		s.sync("06-14 09:00", runs...).tells()
	})
}

func TestStuck(t *testing.T) {
	onBoth(t, func(s *site) {
		s.sync("06-09 09:00", s.nightly("nightly", "06-09 02:00", 30)...).tells()
		s.sync("06-10 03:30", s.run("nightly", on("06-10 02:00"), extract, step{name: "load"})).tells()
		s.down = errors.New("refused")
		s.sync("06-10 06:00").tells("Source etl cannot be read|refused|last read at 2026-06-10 03:30")
		s.down = nil
		s.sync("06-10 06:20").tells("Source etl can be read again", "looks stuck: still running after 4h 20m|in load for 4h 00m")
		s.sync("06-10 07:00").tells()
	})
}

func TestMissed(t *testing.T) {
	onBoth(t, func(s *site) {
		// The 12th is a Friday.
		s.sync("06-12 09:00", s.nightly("weekday", "06-12 02:00", 40, time.Saturday, time.Sunday)...).tells()
		s.sync("06-13 09:00").tells()
		s.sync("06-15 02:01").tells()
		s.sync("06-15 02:30").tells("did not start|02:00 on weekdays|expected at 2026-06-15 02:00")
		s.sync("06-15 09:00").tells()
		s.sync("06-16 02:30", s.run("weekday", on("06-16 02:00"), step{name: "extract"})).tells()
	})
}

func TestNothingIsMissedWhileItsSourceIsDown(t *testing.T) {
	onBoth(t, func(s *site) {
		s.Sources["etl"] = Source{ShowsRunning: true, Off: OffHours{Zone: london, Hours: []Hours{{Shift: simulate.Shift{From: 20 * 60, To: 60}, Days: Weekdays{time.Tuesday}}}}}
		s.sync("06-09 09:00", s.nightly("nightly", "06-09 02:00", 30)...).tells()
		s.down = errors.New("login with password=hunter22 failed")
		s.sync("06-09 21:00").tells()
		s.sync("06-10 00:59").tells()
		s.sync("06-10 01:00").tells("cannot be read|password=***")
		s.sync("06-10 09:00").tells()
		s.sync("06-11 01:00").tells("cannot be read")
		s.down = nil
		s.sync("06-11 01:30", s.run("nightly", on("06-10 02:00"), fine...)).tells("can be read again")
	})
}

func TestAnExportThatComesLateIsWaitedFor(t *testing.T) {
	onBoth(t, func(s *site) {
		s.Sources["etl"] = Source{}
		s.sync("06-09 09:00", s.nightly("nightly", "06-09 02:00", 30)...).tells()
		s.sync("06-10 02:50").tells()
		s.judge(on("06-10 07:59"))
		s.sync("06-10 08:00", s.run("nightly", on("06-10 02:00"), fine...))
		s.sync("06-11 08:10").tells()
		s.sync("06-11 11:00").tells("did not start")
	})
}

func bySix(s *site) {
	s.rule(Late, func(r *Rule) { r.By, r.Job = 6*60, NewPattern("nightly") })
}

func TestLate(t *testing.T) {
	onBoth(t, func(s *site) {
		bySix(s)
		sandbox := s.run("nightly@SANDBOX", on("06-01 11:00"), fine...)
		sandbox.Trigger = timeline.Manual
		s.sync("06-09 09:00", append(s.nightly("nightly", "06-09 02:00", 30), sandbox)...).tells()
		s.sync("06-10 05:59").tells()
		s.sync("06-10 06:00").tells("is late: not finished by 06:00 BST|It has not started")
		s.sync("06-10 12:00", s.run("nightly", on("06-10 10:00"), fine...)).tells()
		// That run made up for the 10th, and does not count for the 11th.
		s.sync("06-11 06:01").tells("It has not started")
		s.sync("06-12 06:01", s.run("nightly", on("06-12 02:00"), failing("x")...)).tells("is late|failed")
		s.sync("06-13 07:00", s.run("nightly", on("06-13 05:30"), fine...)).tells("finished 30m 00s after 06:00")
		s.sync("06-14 07:00", s.run("nightly", on("06-14 02:00"), failing("x")...), s.run("nightly", on("06-14 04:00"), fine...)).tells()
		s.down = errors.New("refused")
		s.sync("06-15 06:00").tells("may be late|cannot be read")
	})
}

func TestLateWarnsAheadOfTheDeadline(t *testing.T) {
	onBoth(t, func(s *site) {
		bySix(s)
		s.sync("06-09 09:00", s.nightly("nightly", "06-09 02:00", 30)...).tells()
		s.sync("06-10 05:10", s.run("nightly", on("06-10 02:00"), step{name: "extract"})).tells()
		s.sync("06-10 05:30").tells("predicted to finish at 06:1|after 06:00|in extract for 3h 30m")
		s.sync("06-10 05:40").tells()
		s.sync("06-10 06:00").tells("is late|still running|predicted to finish at 2026-06-10 06:4")
	})
}

func TestLateKnowsTheJobsDays(t *testing.T) {
	onBoth(t, func(s *site) {
		bySix(s)
		// It starts on weekday evenings, so it is due from Tuesday to Saturday.
		s.sync("06-12 09:00", s.nightly("nightly", "06-11 22:00", 40, time.Saturday, time.Sunday)...).tells()
		s.sync("06-13 06:00").tells("is late")
		s.sync("06-14 06:00").tells()
		s.sync("06-15 06:00").tells()
		s.sync("06-16 06:00").tells("is late")
	})
}

func TestLateForAJobThatIsUnheardOfOrRunsByDay(t *testing.T) {
	onBoth(t, func(s *site) {
		bySix(s)
		s.sync("06-08 06:00").tells("nightly is late|has ever been seen")
		s.sync("06-09 09:00", s.nightly("nightly", "06-08 11:00", 30)...).tells()
		s.sync("06-10 06:00", s.run("nightly", on("06-09 11:00"), fine...)).tells()
	})
}

func TestNightsOnWhichTheClocksChange(t *testing.T) {
	for _, night := range []string{"03-29", "10-25"} {
		t.Run(night, func(t *testing.T) {
			onBoth(t, func(s *site) {
				late := NewRule(Late, []string{"team"})
				late.By, late.Zone, late.Job = 6*60, london, NewPattern("*")
				s.Rules = append(s.Rules, late)
				first := on(night+" 04:30").AddDate(0, 0, 2)
				coming := s.nightly("local", first.Format("01-02 15:04"), 40)
				for ago := range 40 {
					coming = append(coming, s.run("utc", time.Date(2026, first.Month(), first.Day()-ago, 1, 30, 0, 0, time.UTC), fine...))
				}
				for at := first.AddDate(0, 0, -3).Add(5 * time.Hour); at.Before(first); at = at.Add(30 * time.Minute) {
					var seen []*timeline.Run
					for i, run := range coming {
						if run != nil && run.Start <= timeline.At(at) {
							seen, coming[i] = append(seen, run), nil
						}
					}
					s.syncAt(at, seen...).tells()
				}
			})
		})
	}
}

func TestDeadlinesAtTimesThatAreSkippedOrComeTwice(t *testing.T) {
	rule := Rule{By: 90, Zone: london}
	for after, want := range map[string]string{"03-28 12:00": "2026-03-29T01:00:00Z", "03-29 12:00": "2026-03-30T00:30:00Z", "10-24 12:00": "2026-10-25T00:30:00Z"} {
		if got := rule.deadlineAfter(timeline.At(on(after))).at; got.String() != want {
			t.Errorf("after %s: %s", after, got)
		}
	}
	if got := rule.deadlineAfter(timeline.At(time.Date(2026, 10, 25, 0, 30, 0, 0, time.UTC))).at; got.String() != "2026-10-26T01:30:00Z" {
		t.Errorf("01:30 came twice: %s", got)
	}
}
