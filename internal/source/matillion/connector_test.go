package matillion_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"makespan/internal/source"
	"makespan/internal/source/matillion"
	"makespan/internal/source/matillion/matilliontest"
	"makespan/internal/source/rest"
	"makespan/internal/source/rest/resttest"
)

const day = 24 * time.Hour

type run = matilliontest.Run

// A world is a server, a store and their clocks.
type world struct {
	*matilliontest.Server
	resttest.Store
	t         *testing.T
	connector source.Connector
	now       time.Time
	skew      time.Duration // of this machine's clock
	warnings  string
}

func newWorld(t *testing.T, zone, stated *time.Location, projects ...string) *world {
	w := &world{Server: matilliontest.Start(t, zone, "api", "hunter22"), t: t, now: time.Date(2025, 6, 10, 12, 0, 30, 0, time.UTC)}
	var err error
	w.connector, err = matillion.NewConnector(rest.Connection{URL: w.URL, User: "api", Password: "hunter22"}, projects,
		source.Options{Zone: stated, Warn: func(text string) { w.warnings += text }})
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func (w *world) try() error {
	w.SetNow(w.now)
	return w.Sync(w.t.Context(), w.connector, w.now.Add(w.skew), 3*day)
}

func (w *world) syncAfter(wait time.Duration) {
	w.t.Helper()
	w.now = w.now.Add(wait)
	if err := w.try(); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) ended(id int, ago time.Duration) run {
	return run{ID: id, Start: w.now.Add(-ago - time.Minute), End: w.now.Add(-ago), Tasks: 1}
}

func (w *world) want(id int, state string) {
	w.t.Helper()
	if got := w.State(strconv.Itoa(id)); got != state {
		w.t.Fatalf("at %s run %d is %s, not %s; cursor %s", w.now, id, got, state, w.Cursor)
	}
}

func (w *world) answer(part string, status int, body string) {
	w.Intercept(func(reply http.ResponseWriter, r *http.Request) bool {
		if !strings.Contains(r.URL.Path, part) {
			return false
		}
		reply.WriteHeader(status)
		io.WriteString(reply, body) //nolint:errcheck,gosec // The client's result is what is checked.
		return true
	})
}

func contains(t *testing.T, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Errorf("want %q in: %v", want, got)
	}
}

func fixed(minutes int) *time.Location { return time.FixedZone("fixed", minutes*60) }

func TestSteadySyncIsNarrowInEveryZone(t *testing.T) {
	for _, minutes := range []int{-720, -570, -300, 0, 60, 345, 765, 840} {
		w := newWorld(t, fixed(minutes), nil)
		for id := 1; id <= 70; id++ {
			w.Put(w.ended(id, time.Duration(id)*time.Hour-59*time.Minute-30*time.Second)) // on the hour, where windows meet
		}
		w.syncAfter(0)
		contains(t, w.Cursor, fmt.Sprintf(`"offset_ms":%d,`, minutes*60_000))
		requests, served := w.Requests(), w.RunsServed()
		w.Put(w.ended(71, -time.Second))
		w.syncAfter(time.Minute)
		if requests, served = w.Requests()-requests, w.RunsServed()-served; len(w.Runs) != 71 || requests != 4 || served != 3 {
			t.Errorf("UTC%+d min: %d runs stored; the second sync took %d requests and %d runs", minutes, len(w.Runs), requests, served)
		}
	}
}

func TestNothingIsLost(t *testing.T) {
	type place struct{ zone, start string } // hours before the clocks change, where they do
	places := []place{
		{"America/New_York", "2025-11-01T22"}, {"America/New_York", "2025-03-08T22"}, {"Europe/London", "2025-10-25T18"},
		{"Pacific/Chatham", "2025-04-05T06"}, {"Australia/Lord_Howe", "2025-10-04T08"}, {"Pacific/Auckland", "2025-09-27T06"},
		{"Etc/GMT+12", "2025-01-01T00"}, {"Pacific/Kiritimati", "2025-01-01T00"},
	}
	for seed := range 2 * len(places) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random, at := rand.New(rand.NewPCG(uint64(seed), 1)), places[seed%len(places)]
			zone, err := time.LoadLocation(at.zone)
			if err != nil {
				t.Fatal(err)
			}
			w := newWorld(t, zone, []*time.Location{nil, zone, fixed(180)}[seed%3])
			w.now, _ = time.Parse("2006-01-02T15", at.start)
			w.skew = time.Duration(random.IntN(97)-48) * time.Hour
			w.AddProject("Data", "DWH")
			var runs []run
			for range 150 {
				w.now = w.now.Add(time.Duration(1+random.IntN(15*60_000)) * time.Millisecond)
				switch choice := random.IntN(100); {
				case choice < 30:
					runs = append(runs, run{ID: len(runs), Project: []string{"DWH", "a/b c"}[random.IntN(2)], Start: w.now, Tasks: 1})
					if choice < 15 {
						runs[len(runs)-1].End = w.now
					}
					w.Put(runs[len(runs)-1])
				case choice < 70 && len(runs) > 0:
					if r := &runs[random.IntN(len(runs))]; r.End.IsZero() {
						r.End = w.now
						w.Put(*r)
					}
				case choice == 70:
					w.now = w.now.Add(day)
				case choice < 80:
					w.FailAfter(random.IntN(10))
					_ = w.try()
					w.Recover()
				default:
					w.syncAfter(0)
					for _, r := range runs {
						w.want(r.ID, map[bool]string{true: "running", false: "succeeded"}[r.End.IsZero()])
					}
				}
			}
		})
	}
}

func TestSweepFindsWhatAChangedZoneHid(t *testing.T) {
	w := newWorld(t, fixed(540), fixed(0))
	w.Put(w.ended(1, time.Minute))
	w.syncAfter(0)
	contains(t, w.warnings, "reads times as UTC+9")
	w.SetZone(fixed(-480))
	w.Put(w.ended(2, -time.Minute))
	w.syncAfter(3 * time.Hour)
	w.syncAfter(3 * time.Hour)
	w.want(2, "succeeded")
	contains(t, w.Cursor, `"offset_ms":-28800000`)
}

func TestClockPutBackOrCursorSpoiltLoadsAfresh(t *testing.T) {
	w := newWorld(t, nil, nil)
	w.Put(w.ended(1, time.Minute))
	w.syncAfter(30 * day)
	w.now = w.now.Add(-28 * day)
	w.Put(w.ended(2, 40*time.Hour))
	w.syncAfter(0)
	w.want(2, "succeeded")
	w.Store = resttest.Store{Cursor: "{"}
	w.syncAfter(0)
	w.want(2, "succeeded")
	contains(t, w.warnings, "afresh")
}

func TestRunThatFinishesBetweenRequests(t *testing.T) {
	for request := 1; request <= 5; request++ {
		w := newWorld(t, nil, nil)
		w.Put(w.ended(1, time.Minute))
		w.syncAfter(0)
		long, finishAt := run{ID: 2, Start: w.now.Add(-2 * day)}, w.Requests()+request
		w.Put(long)
		long.End = w.now.Add(time.Second)
		w.Intercept(func(http.ResponseWriter, *http.Request) bool {
			if w.Requests() == finishAt {
				w.Put(long)
			}
			return false
		})
		w.syncAfter(0)
		if w.State("2") == "absent" {
			t.Errorf("finishing before request %d, it was in neither listing", request)
		}
		w.syncAfter(time.Minute)
		w.want(2, "succeeded")
	}
}

func TestFirstLoadResumes(t *testing.T) {
	w := newWorld(t, fixed(-300), nil)
	for id := 1; id <= 70; id++ {
		w.Put(w.ended(id, time.Duration(id)*time.Hour))
	}
	w.FailAfter(10)
	contains(t, w.try(), "500")
	w.Recover()
	halfway := len(w.Runs)
	w.syncAfter(time.Minute)
	if halfway == 0 || halfway == 70 || len(w.Runs) != 70 || w.Emitted >= 70 {
		t.Errorf("%d runs halfway, then %d emitted and %d in all", halfway, w.Emitted, len(w.Runs))
	}
}

func TestFaultyProjectStopsNoOtherAndLosesNothing(t *testing.T) {
	for want, fault := range map[string]struct {
		status int
		body   string
	}{
		"access to the project": {403, ""},
		`reply "Denied"`:        {200, `{"success":false,"msg":"Denied","id":-1}`},
		"HTML page":             {200, "<html><body>Log in</body></html>"},
		"cut short":             {200, `[{"id":1,"enqueuedTime":1,`},
		"empty":                 {200, ""},
	} {
		w := newWorld(t, nil, nil)
		hidden := w.ended(1, 71*time.Hour)
		hidden.Project = "Audit"
		w.Put(hidden, w.ended(2, time.Hour))
		w.answer("Audit/task/filter", fault.status, fault.body)
		contains(t, w.try(), want)
		w.want(2, "succeeded")
		w.Intercept(nil)
		w.syncAfter(5 * day)
		w.want(1, "succeeded")
	}
}

func TestRefusingStoreHoldsTheCursor(t *testing.T) {
	w := newWorld(t, nil, nil)
	w.AddProject("Data", "Zoo")
	w.Put(w.ended(1, 2*day))
	w.Refuse = errors.New("disk full")
	contains(t, w.try(), "disk full")
	w.Refuse = nil
	w.syncAfter(time.Minute)
	w.want(1, "succeeded")
}

func TestUnlistedRunIsGoneOnlyWhenTheServerSaysSo(t *testing.T) {
	for _, c := range []struct {
		status      int
		body, state string
	}{
		{404, "<html>Not Found</html>", "lost"},
		{200, `{"success":false,"msg":"Task 1 does not exist","id":-1}`, "lost"},
		{200, `{"id":1,"jobName":"Other","state":"SUCCESS","enqueuedTime":5}`, "lost"},
		{200, `{"id":1,"groupName":"Data","projectName":"DWH","environmentName":"Live","jobName":"Nightly","state":"FAILED","enqueuedTime":5}`, "failed"},
		{200, `{"success":false,"msg":"Database busy","id":-1}`, "queued"},
		{500, "", "queued"},
		{403, "", "queued"},
	} {
		w := newWorld(t, nil, nil)
		w.Put(run{ID: 1})
		w.syncAfter(0)
		w.Remove(1)
		w.answer("/task/id/", c.status, c.body)
		if err := w.try(); (err != nil) != (c.status == 403) {
			t.Errorf("%v: %v", c, err)
		}
		w.want(1, c.state)
	}
}

func TestProjectsAreDiscoveredEveryTime(t *testing.T) {
	w := newWorld(t, nil, nil, "Data/*", "Sales Team/E?")
	w.AddProject("Data", "DWH")
	w.syncAfter(0)
	contains(t, w.warnings, `no Matillion project matches "Sales Team/E?"`)
	late, unwanted := w.ended(1, 60*time.Hour), w.ended(2, time.Hour)
	late.Group, late.Project, unwanted.Group = "Sales Team", "EU", "Sales Team"
	w.Put(late, unwanted)
	w.syncAfter(time.Minute)
	w.want(1, "succeeded")
	w.want(2, "absent")
	found, err := w.connector.Check(t.Context())
	contains(t, fmt.Sprint(found, err), "2 projects in 2 groups<nil>")
	for body, want := range map[string]string{"<html>": "login or error page", `{"success":false,"msg":"No"}`: `answered "No"`, "[]": "can see no project"} {
		w.answer("/group", 200, body)
		contains(t, w.try(), want)
	}
	for _, pattern := range []string{"DWH", "Data/[", "/DWH"} {
		_, err := matillion.NewConnector(rest.Connection{URL: w.URL}, []string{pattern}, source.Options{})
		contains(t, err, "GROUP/PROJECT")
	}
}
