package alert

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"makespan/internal/history"
	"makespan/internal/timeline"
)

func TestFailureAndRecovery(t *testing.T) {
	onBoth(t, func(s *site) {
		failed := s.run("it's late", on("06-10 02:00"), failing("disk full")...)
		s.sync("06-10 03:00", failed).tells(`it's late (PROD) failed: load|Error: disk full|2026-06-10 02:21:00 BST|--environment PROD --job 'it'\''s late' --run 1`)
		s.sync("06-10 03:01", failed).tells()
		s.sync("06-10 06:00", s.run("it's late@TEST", on("06-10 04:00"), fine...)).tells()
		mended := s.run("it's late", on("06-10 08:00"), fine...)
		mended.Trigger = timeline.Manual
		s.sync("06-10 10:00", mended).tells("(PROD) has recovered|after 1 failed run")
		s.sync("06-11 04:00", s.run("it's late", on("06-11 02:00"), fine...)).tells()
		s.sync("06-11 05:00", s.run("it's late", on("06-11 04:00"), failing("disk full")...)).tells("failed")
	})
}

func TestFailureByHandIsOnlyListed(t *testing.T) {
	onBoth(t, func(s *site) {
		run := s.run("nightly", on("06-10 02:00"), failing("typo")...)
		run.Trigger = timeline.Manual
		s.sync("06-10 03:00", run).tells()
		s.expectLatest(Suppressed, "by hand")
		s.sync("06-10 05:00", s.run("nightly", on("06-10 03:30"), fine...)).tells()
	})
}

func TestUnchangedErrorIsRepeatedDailyWithACount(t *testing.T) {
	onBoth(t, func(s *site) {
		s.Rules = s.Rules[:1]
		for hour := range 25 {
			start := on("06-10 02:00").Add(time.Duration(hour) * time.Hour)
			result := s.syncAt(start.Add(30*time.Minute), s.run("hourly", start, failing(fmt.Sprintf("query 01b2-%04d timed out after %d.5s", hour, hour))...))
			switch hour {
			case 0:
				result.tells("failed")
			case 24:
				result.tells("24 more times|25 runs in a row")
			default:
				result.tells()
				s.expectLatest(Suppressed, "unchanged since")
			}
		}
		s.sync("06-11 04:00", s.run("hourly", on("06-11 03:00"), failing("no such table")...)).tells("no such table")
		s.sync("06-12 04:00", s.run("hourly", on("06-12 02:50"), failing("no such table")...)).tells("1 more time")
	})
}

func TestFailuresInARow(t *testing.T) {
	onBoth(t, func(s *site) {
		s.Rules[0].InARow = 3
		at := func(hour int, steps []step) told {
			start := on("06-10 00:00").Add(time.Duration(hour*hour) * time.Hour)
			return s.syncAt(start.Add(61*time.Minute), s.run("job", start, steps...))
		}
		at(1, failing("x")).tells()
		at(2, failing("x")).tells()
		s.expectLatest(Suppressed, "failure 2 in a row")
		at(3, fine).tells()
		at(4, failing("x")).tells()
		at(5, failing("x")).tells()
		at(6, failing("x")).tells("3 runs in a row")
	})
}

func TestFailedComponentInASuccessfulRun(t *testing.T) {
	onBoth(t, func(s *site) {
		retried := s.run("retried", on("06-10 02:00"), step{name: "load", length: time.Minute, failure: "blip"}, load)
		retried.State, retried.Tasks[0].Attempt, retried.Tasks[1].Attempt = timeline.Succeeded, 1, 2
		handled := s.run("nightly", on("06-10 02:00"), step{name: "mail", length: time.Minute, failure: "refused"}, load)
		handled.State = timeline.Succeeded
		s.sync("06-10 03:00", retried, handled).tells("nightly (PROD) succeeded, but a component failed: mail|refused")
		s.sync("06-11 03:30", s.run("nightly", on("06-11 02:00"), fine...)).tells("no failed component")
	})
}

func TestOldHistoryIsNoNews(t *testing.T) {
	onBoth(t, func(s *site) {
		var runs []*timeline.Run
		for ago := range 365 {
			runs = append(runs, s.run("nightly", on("06-10 02:00").AddDate(0, 0, -ago), failing(fmt.Sprint("error ", ago))...))
		}
		s.sync("06-10 09:00", append(runs, s.nightly("retired", "03-01 02:00", 60)...)...).tells("error 1|364 runs in a row", "error 0|365 runs in a row")
	})
}

func TestFailureFoundAfterItsRecovery(t *testing.T) {
	onBoth(t, func(s *site) {
		s.sync("06-10 09:00", s.run("nightly", on("06-10 06:00"), fine...)).tells()
		s.sync("06-10 09:01", s.run("nightly", on("06-10 02:00"), failing("x")...)).tells("failed", "has recovered")
		s.sync("06-10 12:00", s.run("nightly", on("06-10 10:00"), failing("y")...)).tells("failed")
		s.sync("06-10 12:01", s.run("nightly", on("06-10 07:30"), fine...)).tells()
	})
}

func TestTwoRulesTellAChannelOnce(t *testing.T) {
	onBoth(t, func(s *site) {
		s.Rules = []Rule{NewRule(Failed, []string{"team"}), NewRule(Failed, []string{"team", "pager"})}
		s.Rules[1].Scope = Scope{Job: NewPattern("NIGHT*", "other"), Environment: NewPattern("prod")}
		s.sync("06-10 03:00", s.run("nightly", on("06-10 02:00"), failing("x")...), s.run("nightly@TEST", on("06-10 02:01"), failing("x")...)).tells("PROD", "TEST")
		if len(s.pager.messages) != 1 || s.pager.messages[0].Alerts[0].Environment != "PROD" {
			s.Errorf("paged with %+v", s.pager.messages)
		}
	})
}

func TestRecoveredRuleAlone(t *testing.T) {
	onBoth(t, func(s *site) {
		s.rule(Recovered, func(*Rule) {})
		s.sync("06-10 03:00", s.run("nightly", on("06-10 02:00"), failing("x")...)).tells()
		s.sync("06-10 06:00", s.run("nightly", on("06-10 04:00"), fine...)).tells("has recovered")
		s.sync("06-10 09:00", s.run("nightly", on("06-10 07:00"), fine...)).tells()
	})
}

func TestSilence(t *testing.T) {
	onBoth(t, func(s *site) {
		silence := Silence{Job: "night*", From: timeline.At(on("06-10 01:00")), Until: timeline.At(on("06-10 03:00"))}
		if err := silence.Add(s.Context(), s.store); err != nil {
			s.Fatal(err)
		}
		s.sync("06-10 04:00", s.run("other", on("06-10 01:30"), failing("x")...), s.run("nightly", on("06-10 02:00"), failing("x")...)).tells("other")
		s.expectLatest(Suppressed, "silenced until 2026-06-10 03:00:00 BST")
		s.sync("06-10 06:00", s.run("nightly", on("06-10 05:00"), failing("x")...)).tells("nightly")

		all := Silence{From: timeline.At(s.now), Until: timeline.At(on("06-10 09:00"))}
		s.down = errors.Join(all.Add(s.Context(), s.store), errors.New("refused"))
		s.sync("06-10 07:00").tells()
		if err := EndSilence(s.Context(), s.store, all.ID, timeline.At(s.now)); err != nil {
			s.Fatal(err)
		}
		s.sync("06-10 07:01").tells("cannot be read")
	})
}

func TestAlertIsRecordedWithItsCause(t *testing.T) {
	onBoth(t, func(s *site) {
		s.now = on("06-10 03:00")
		w := s.store.NewWriter()
		w.Then = s.JudgeRuns
		_ = w.Add(s.Context(), s.run("nightly", on("06-10 02:00"), failing("x")...)) // Flush has the error too
		if must(w.Flush(s.Context(), nil)) != (history.Counts{New: 1}) {
			s.Fatal("the run was not stored")
		}
		s.expectLatest(Pending, "")
	})
}
