package alert

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"makespan/internal/history"
	"makespan/internal/notify"
	"makespan/internal/sqldb/sqldbtest"
	"makespan/internal/timeline"
)

func TestMain(m *testing.M) { os.Exit(sqldbtest.Main(m)) }

// A site is a store, one source and some channels, on a clock that the test moves.
type site struct {
	*testing.T
	*Watcher
	store   *history.Store
	now     time.Time
	team    *inbox
	pager   *inbox
	down    error
	lastRun int
}

// An inbox is a channel that keeps what it accepts.
type inbox struct {
	messages []notify.Message
	tries    int
	answers  []error
	pause    time.Duration
}

func (i *inbox) Pause() time.Duration { return i.pause }

func (i *inbox) Send(_ context.Context, m notify.Message) (err error) {
	if i.tries++; len(i.answers) > 0 {
		err, i.answers = i.answers[0], i.answers[1:]
	}
	if err == nil {
		i.messages = append(i.messages, m)
	}
	return err
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var london = must(time.LoadLocation("Europe/London"))

// onBoth runs a test on each database, with the default rules for the channel team unless it sets others.
func onBoth(t *testing.T, test func(*site)) {
	t.Parallel()
	for name, address := range map[string]func(testing.TB) string{
		"sqlite": func(t testing.TB) string { return filepath.Join(t.TempDir(), "makespan.db") }, "postgres": sqldbtest.Postgres,
	} {
		t.Run(name, func(t *testing.T) {
			s := &site{T: t, team: &inbox{}, pager: &inbox{}}
			s.store = must(history.Open(t.Context(), address(t), history.Options{Create: true, Scheduler: func(string) timeline.Scheduler { return timeline.Scheduler{Name: "test"} }}))
			defer s.store.Close()
			s.Watcher = &Watcher{
				Rules: DefaultRules([]string{"team"}), Sources: map[string]Source{"etl": {ShowsRunning: true}}, Zone: london,
				Now: func() time.Time { return s.now }, TracksIncidents: map[string]bool{"pager": true},
			}
			test(s)
		})
	}
}

func (s *site) rule(kind Kind, change func(*Rule)) {
	rule := NewRule(kind, []string{"team"})
	rule.Zone = london
	change(&rule)
	s.Rules = []Rule{rule}
}

// on reads a time in 2026, in London, such as "06-10 02:00".
func on(text string) time.Time {
	return must(time.ParseInLocation("2006-01-02 15:04", "2026-"+text, london))
}

type step struct {
	name   string
	length time.Duration
	rows   int64
	// failure is its message if it fails.
	failure string
}

// run returns a run of the steps in turn. One of no length is still going on.
func (s *site) run(job string, start time.Time, steps ...step) *timeline.Run {
	s.lastRun++
	run := timeline.NewRun(timeline.Scheduler{Name: "test"})
	name, environment, _ := strings.Cut(job, "@")
	run.Job = timeline.Job{Source: "etl", Name: name, Environment: cmp.Or(environment, "PROD")}
	run.ID, run.Start, run.State, run.Trigger = fmt.Sprint(s.lastRun), timeline.At(start), timeline.Succeeded, timeline.Scheduled
	var labeller timeline.Labeller
	for i, step := range steps {
		task := timeline.NewTask()
		task.Name, task.Start, task.State, task.Rows = labeller.Of(step.name), timeline.At(start), timeline.Succeeded, step.rows
		start = start.Add(step.length)
		task.End, run.End = timeline.At(start), timeline.At(start)
		if step.length == 0 {
			task.End, task.State, run.End, run.State, run.Seen = timeline.NoTime, timeline.Running, timeline.NoTime, timeline.Running, task.Start
		} else if step.failure != "" {
			task.State, run.State = timeline.Failed, timeline.Failed
			run.SetMessage(i, step.failure)
		}
		run.Tasks = append(run.Tasks, task)
	}
	run.Labels = labeller.Labels()
	return run
}

var (
	extract, load = step{name: "extract", length: 20 * time.Minute, rows: 5000}, step{name: "load", length: 40 * time.Minute, rows: 5000}
	fine          = []step{extract, load}
)

func failing(message string) []step {
	return []step{extract, {name: "load", length: time.Minute, failure: message}}
}

// nightly returns a good run on each day up to and with one, which skip does not leave out.
func (s *site) nightly(job, last string, days int, skip ...time.Weekday) (runs []*timeline.Run) {
	for ago := days - 1; ago >= 0; ago-- {
		if start := on(last).AddDate(0, 0, -ago); !slices.Contains(skip, start.Weekday()) {
			varied := load
			varied.length += time.Duration(ago*7%5-2) * time.Minute
			runs = append(runs, s.run(job, start, extract, varied))
		}
	}
	return runs
}

func (s *site) courier() *Courier {
	return &Courier{
		Store: s.store, Routes: map[string]Route{"team": {Channel: s.team}, "pager": {Channel: s.pager, TracksIncidents: true}}, Now: s.Now,
		Sleep: func(_ context.Context, d time.Duration) error { s.now = s.now.Add(d); return nil },
	}
}

func (s *site) judge(at time.Time, runs ...*timeline.Run) {
	s.Helper()
	s.now = at
	if err := s.store.Update(s.Context(), func(tx *history.Tx) error {
		_, err := tx.Put(s.Context(), true, runs...)
		return cmp.Or(err, s.Judge(s.Context(), tx, []Look{{Source: "etl", At: timeline.At(at), Err: s.down}}))
	}); err != nil {
		s.Fatal(err)
	}
}

// told is what the team was sent by one sync.
type told struct {
	*testing.T
	alerts []notify.Alert
}

func (s *site) sync(at string, runs ...*timeline.Run) told {
	s.Helper()
	return s.syncAt(on(at), runs...)
}

func (s *site) syncAt(at time.Time, runs ...*timeline.Run) told {
	s.Helper()
	s.judge(at, runs...)
	result, before := told{T: s.T}, len(s.team.messages)
	must(s.courier().Deliver(s.Context(), "team"))
	must(s.courier().Deliver(s.Context(), "pager"))
	for _, m := range s.team.messages[before:] {
		result.alerts = append(result.alerts, m.Alerts...)
	}
	return result
}

// tells expects an alert for each text, which holds all of its parts between bars.
func (t told) tells(texts ...string) {
	t.Helper()
	var got []string
	for _, a := range t.alerts {
		got = append(got, strings.Join(a.Lines(), "\n"))
	}
	ok := len(got) == len(texts)
	for i := 0; ok && i < len(texts); i++ {
		ok = !slices.ContainsFunc(strings.Split(texts[i], "|"), func(part string) bool { return !strings.Contains(got[i], part) })
	}
	if !ok {
		t.Fatalf("want %q, got:\n%s", texts, strings.Join(got, "\n\n"))
	}
}

func (s *site) expectLatest(state State, reason string) {
	s.Helper()
	entries := must(List(s.Context(), s.store, func(*Entry) bool { return true }, 1))
	if len(entries) != 1 || entries[0].State != state || !strings.Contains(entries[0].Reason, reason) {
		s.Fatalf("want %s for %q, got %+v", state, reason, entries)
	}
}
