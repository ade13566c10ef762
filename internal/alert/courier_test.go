package alert

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"makespan/internal/notify"
	"makespan/internal/timeline"
)

func (s *site) failure() {
	s.judge(on("06-10 03:00"), s.run(fmt.Sprint("job", s.lastRun), on("06-10 02:00"), failing("x")...))
}

func (s *site) expectDelivery(c *Courier, sent, pending, refused, tries int) Delivery {
	s.Helper()
	d := must(c.Deliver(s.Context(), "team"))
	if d.Sent != sent || d.Pending != pending || d.Refused != refused || s.team.tries != tries || (d.Err() == nil) != (pending+refused == 0) {
		s.Fatalf("%+v after %d tries", d, s.team.tries)
	}
	return d
}

func TestOutageOutlastsACourier(t *testing.T) {
	onBoth(t, func(s *site) {
		s.failure()
		s.team.answers = []error{errors.New("connection refused")}
		s.expectDelivery(s.courier(), 0, 1, 0, 1)
		s.expectLatest(Pending, "connection refused")
		s.now = s.now.AddDate(0, 0, 5)
		s.expectDelivery(s.courier(), 1, 0, 0, 2)
		s.expectDelivery(s.courier(), 0, 0, 0, 2)
		s.expectLatest(Sent, "")
	})
}

func TestRetryAfterAndPausesAreKept(t *testing.T) {
	onBoth(t, func(s *site) {
		s.failure()
		s.team.pause, s.team.answers = 12*time.Second, []error{&notify.Throttled{Reason: "429", Wait: 20 * time.Second}, &notify.Throttled{Reason: "429", Wait: 10 * time.Minute}}
		if d := s.expectDelivery(s.courier(), 0, 1, 0, 2); d.Wait != 10*time.Minute || s.now != on("06-10 03:00").Add(20*time.Second) {
			s.Fatalf("%+v at %s", d, s.now)
		}
		s.now = on("06-10 03:05")
		s.expectDelivery(s.courier(), 0, 1, 0, 2)
		s.now = on("06-10 03:11")
		s.expectDelivery(s.courier(), 1, 0, 0, 3)
		s.judge(s.now, s.run("other", on("06-10 02:30"), failing("x")...))
		if s.expectDelivery(s.courier(), 1, 0, 0, 4); s.now != on("06-10 03:11").Add(12*time.Second) {
			s.Fatalf("sent at %s", s.now)
		}
	})
}

func TestRefusals(t *testing.T) {
	onBoth(t, func(s *site) {
		s.failure()
		s.team.answers = []error{&notify.Refusal{Reason: "400"}, &notify.Refusal{Reason: "404 no_service", OfChannel: true}}
		s.expectDelivery(s.courier(), 0, 0, 1, 1)
		s.expectDelivery(s.courier(), 0, 0, 0, 1)
		s.failure()
		s.expectDelivery(s.courier(), 0, 0, 1, 2)
		s.expectDelivery(s.courier(), 0, 0, 1, 2)
		s.expectLatest(Refused, "no_service")
		mended := s.courier()
		mended.Routes["team"] = Route{Channel: s.team, Mark: 7}
		s.expectDelivery(mended, 1, 0, 0, 3)
	})
}

func TestEveryIncidentIsResolved(t *testing.T) {
	onBoth(t, func(s *site) {
		s.Rules = []Rule{NewRule(Failed, []string{"pager"}), NewRule(Missed, []string{"pager"}), NewRule(Stuck, []string{"pager"})}
		s.sync("06-09 09:00", s.nightly("nightly", "06-09 02:00", 30)...)
		s.sync("06-10 03:00")
		running := s.run("nightly", on("06-10 04:00"), step{name: "extract"})
		s.sync("06-10 09:00", running)
		failed := s.run("nightly", on("06-10 04:00"), step{name: "extract", length: 6 * time.Hour, failure: "killed"})
		failed.ID = running.ID
		s.sync("06-10 13:00", failed, s.run("nightly", on("06-10 11:00"), fine...))
		open, seen := map[string]bool{}, ""
		for _, m := range s.pager.messages {
			if a := m.Alerts[0]; open[m.Incident] != a.Resolved {
				s.Errorf("out of turn: %+v", a)
			} else if open[m.Incident] = !a.Resolved; !a.Resolved {
				seen += a.When + " "
			}
		}
		if seen != "missed stuck failed " || len(s.pager.messages) != 6 {
			s.Errorf("%d messages, opening %s", len(s.pager.messages), seen)
		}
	})
}

func TestStormIsOneMessageAndOneIncident(t *testing.T) {
	onBoth(t, func(s *site) {
		s.Rules = []Rule{NewRule(Failed, []string{"team", "pager"})}
		runs := func(at string, steps []step) (runs []*timeline.Run) {
			for job := range 500 {
				runs = append(runs, s.run(fmt.Sprint("job", job), on(at), steps...))
			}
			return runs
		}
		if told := s.sync("06-10 03:00", runs("06-10 02:00", failing("warehouse is down"))...); len(told.alerts) != 500 || len(s.team.messages) != 1 {
			s.Fatalf("%d alerts in %d messages", len(told.alerts), len(s.team.messages))
		}
		mended := runs("06-10 04:00", fine)
		if s.sync("06-10 06:00", mended[1:]...); len(s.pager.messages) != 1 {
			s.Fatalf("%d pages while one job still fails", len(s.pager.messages))
		}
		s.sync("06-10 06:01", mended[0])
		if m := s.pager.messages; len(m) != 2 || m[1].Incident != m[0].Incident || !m[1].Alerts[0].Resolved {
			s.Fatalf("%d pages", len(m))
		}
		s.expectLatest(Sent, "")
	})
}
