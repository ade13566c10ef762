package batch

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"makespan/internal/batch/supervise"
	"makespan/internal/history"
	"makespan/internal/sqldb/sqldbtest"
	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

func TestMain(m *testing.M) {
	if slices.Contains(os.Args, supervise.Argument) {
		supervise.Main()
		return
	}
	os.Exit(sqldbtest.Main(m))
}

func openBooks(t *testing.T, address string) *history.Store {
	t.Helper()
	if address == "" {
		address = filepath.Join(t.TempDir(), "store.db")
	}
	store, err := history.Open(t.Context(), address, history.Options{Create: true, Scheduler: func(string) timeline.Scheduler { return Scheduler }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return store
}

// A desk works the books by hand, on a clock of its own.
type desk struct {
	rapid.TB
	store *history.Store
	now   timeline.Instant
}

func newDesk(t rapid.TB, store *history.Store) *desk {
	return &desk{t, store, timeline.At(time.Date(2026, 3, 2, 0, 30, 0, 0, time.UTC))}
}

type nobody struct{}

func (nobody) Wake(context.Context, *history.Tx, string) error { return nil }

func (d *desk) do(use func(*books)) {
	d.Helper()
	if _, err := (Site{d.store, nobody{}}).change(context.Background(), "", nil, func(b *books) {
		b.now = d.now
		use(b)
	}); err != nil {
		d.Fatal(err)
	}
}

func (d *desk) recorded(job string) (runs []*timeline.Run) {
	d.do(func(b *books) {
		runs = b.Load(b.Find(history.Query{Jobs: func(j timeline.Job) bool { return j.Name == job }})...)
	})
	return runs
}

func anyWork(threads, busy int) opening {
	return opening{server: "s", instance: "i", threads: threads, busy: busy, knows: func(string) bool { return true }}
}

func drawJob(t *rapid.T, name string) *Job {
	job := &Job{Name: name, Group: DefaultGroup, Concurrency: rapid.IntRange(0, 3).Draw(t, "concurrency")}
	for i := range rapid.IntRange(1, 6).Draw(t, "tasks") {
		d := &Task{
			Name: fmt.Sprint("t", i), Group: DefaultGroup, Retries: rapid.IntRange(0, 1).Draw(t, "retries"), BackOff: time.Second,
			NeedsAny: rapid.Bool().Draw(t, "any"), IgnoreFailure: rapid.IntRange(0, 3).Draw(t, "ignored") == 3, Concurrent: rapid.Bool().Draw(t, "concurrent"),
		}
		for on := range i {
			if n := rapid.IntRange(-3, 2).Draw(t, "after"); n >= 0 {
				d.After = append(d.After, Dependency{job.Tasks[on].Name, []timeline.Condition{timeline.OnSuccess, timeline.OnEnd, timeline.OnFailure}[n]})
			}
		}
		switch rapid.IntRange(0, 6).Draw(t, "kind") {
		case 3:
			d.Items = []string{}
		case 4:
			d.Items = []string{"a", "b", "a"}
		case 5:
			d.ItemsFrom = "list"
		case 6:
			d.Spread = 2
		}
		job.Tasks = append(job.Tasks, d)
	}
	if err := job.Validate(); err != nil {
		t.Fatal(err)
	}
	return job
}

// A model works out every task's state afresh from the outcomes so far.
type model struct {
	job *Job
	// ends has the tasks that have ended, and unfinished the labels that each other has yet to finish.
	ends       map[string]timeline.State
	unfinished map[string][]string
	failed     map[string][]string
	// lists are the tasks whose items are not known yet, and done the labels that have succeeded.
	lists map[string]bool
	done  map[string][]string
}

func labelsOf(d *Task) (labels []string) {
	items := d.Items
	if d.lists() {
		items = []string{"x", "y"}
	} else if items == nil {
		return []string{d.Name}
	}
	for _, each := range items {
		labels = append(labels, d.Name+"["+each+"]")
	}
	return labels
}

func without(labels []string, gone ...string) []string {
	for _, label := range gone {
		if i := slices.Index(labels, label); i >= 0 {
			labels = slices.Delete(slices.Clone(labels), i, i+1)
		}
	}
	return labels
}

// begin starts a run, with what is left of the one before.
func (m *model) begin() {
	redone := map[string]bool{}
	for _, d := range m.job.Tasks {
		end, ended := m.ends[d.Name]
		if slices.ContainsFunc(d.After, func(on Dependency) bool { return redone[on.On] }) {
			ended, m.done[d.Name] = false, nil
		}
		if redone[d.Name] = !ended || (end.Faulty() && !d.IgnoreFailure); redone[d.Name] || end == timeline.Skipped {
			delete(m.ends, d.Name)
		}
		m.unfinished[d.Name], m.failed[d.Name] = without(labelsOf(d), m.done[d.Name]...), nil
		m.lists[d.Name] = d.ItemsFrom != "" || (d.Spread > 0 && len(m.done[d.Name]) == 0)
	}
}

// advance ends what can end, and returns the tasks that may run.
func (m *model) advance() map[string]bool {
	free := map[string]bool{}
	for _, d := range m.job.Tasks {
		if _, ended := m.ends[d.Name]; ended {
			continue
		}
		met, unmet, needed := 0, 0, len(d.After)
		for _, on := range d.After {
			switch end, ended := m.ends[on.On]; {
			case !ended:
			case on.Condition == timeline.OnEnd, end == timeline.Succeeded && on.Condition == timeline.OnSuccess,
				end.Faulty() && (on.Condition == timeline.OnFailure || m.job.Tasks[m.job.byName[on.On]].IgnoreFailure):
				met++
			default:
				unmet++
			}
		}
		if d.NeedsAny {
			needed = min(needed, 1)
		}
		switch {
		case len(d.After)-unmet < needed:
			m.ends[d.Name] = timeline.Skipped
		case met < needed:
		case len(m.unfinished[d.Name]) > 0 || m.lists[d.Name]:
			free[d.Name] = true
		case len(m.failed[d.Name]) > 0:
			m.ends[d.Name] = timeline.Failed
		default:
			m.ends[d.Name] = timeline.Succeeded
		}
	}
	return free
}

func (m *model) finish(t *task, state timeline.State) {
	if state.Faulty() {
		m.failed[t.name] = append(m.failed[t.name], t.label())
	}
	switch {
	case t.role != lister:
		if m.unfinished[t.name] = without(m.unfinished[t.name], t.label()); !state.Faulty() {
			m.done[t.name] = append(m.done[t.name], t.label())
		}
	case state.Faulty():
		m.unfinished[t.name], m.lists[t.name] = nil, false
	default:
		m.lists[t.name] = false
	}
}

// play takes one run to its end, and returns its state.
func (m *model) play(t *rapid.T, d *desk, restart bool) timeline.State {
	var id int64
	d.do(func(b *books) {
		r, err := b.request(Request{Job: m.job, Trigger: timeline.API, Restart: restart}, 3, false)
		if b.Do(func() error { return err }); err == nil {
			id = r.id
		}
	})
	m.begin()
	var busy []attempt
	var r run
	cancelAt, cancelled, attempts := rapid.IntRange(0, 25).Draw(t, "cancel")-1, false, 0
	free := m.advance()
	for step := 0; !r.end.Known() || step == 0; step++ {
		if d.now = d.now.Add(timeline.Second); step > 200 {
			t.Fatalf("the run does not end: %+v", r)
		}
		var begun []attempt
		var tasks []*task
		d.do(func(b *books) {
			if step == cancelAt && len(m.ends) < len(m.job.Tasks) {
				b.cancel(b.run(id), "by hand")
				cancelled = true
			} else if len(busy) > 0 {
				i, state := step%len(busy), []timeline.State{timeline.Succeeded, timeline.Failed, timeline.Succeeded, timeline.Lost}[rapid.IntRange(0, 3).Draw(t, "outcome")]
				a := busy[i]
				if busy = slices.Delete(busy, i, i+1); cancelled {
					state = timeline.Cancelled
				} else if !state.Faulty() || a.task.attempts > m.job.Tasks[m.job.byName[a.task.name]].Retries {
					m.finish(a.task, state)
					free = m.advance()
				}
				b.finish(outcome{attempt: a.id, state: state, rows: timeline.NoRows, items: []string{"x", "y"}})
				b.finish(outcome{attempt: a.id, state: timeline.Lost, rows: timeline.NoRows}) // An attempt has one outcome.
			}
			b.promote()
			begun, _ = b.admit(anyWork(3, len(busy)))
		})
		d.do(func(b *books) { r, tasks = *b.run(id), readTasks(b.Session, "WHERE run = $1", id) })
		for _, a := range begun {
			serial := !m.job.Tasks[m.job.byName[a.task.name]].Concurrent && a.task.role != share
			if cancelled || !free[a.task.name] || m.lists[a.task.name] != (a.task.role == lister) || (a.task.role != lister && !slices.Contains(m.unfinished[a.task.name], a.task.label())) ||
				(serial && slices.ContainsFunc(busy, func(other attempt) bool { return other.task.name == a.task.name })) {
				t.Fatalf("%s started out of turn: %+v", a.task.label(), m)
			}
			busy, attempts = append(busy, a), attempts+1
		}
		tasks = slices.DeleteFunc(tasks, func(t *task) bool { return t.state == kept || t.state == excused })
		if all, open := len(tasks), len(slices.DeleteFunc(tasks, (*task).settled)); r.tasks != all || r.unsettled != open || r.running != len(busy) || r.running > r.concurrency {
			t.Fatalf("%+v has %d tasks, %d open and %d running", r, all, open, len(busy))
		}
	}
	want := timeline.Succeeded
	switch {
	case cancelled:
		want = timeline.Cancelled
	case len(m.ends) < len(m.job.Tasks):
		t.Fatalf("the run ended early: %+v", m)
	case slices.ContainsFunc(m.job.Tasks, func(d *Task) bool { return m.ends[d.Name].Faulty() && !d.IgnoreFailure }):
		want = timeline.Failed
	}
	runs := d.recorded(m.job.Name)
	got := runs[slices.IndexFunc(runs, func(each *timeline.Run) bool { return each.ID == fmt.Sprint(r.number) })]
	for _, each := range got.Tasks {
		if each.Kind == timeline.Work && each.Start.Known() {
			attempts--
		}
	}
	if err := got.Validate(); err != nil || got.State != want || attempts != 0 || len(got.Warnings) > 0 {
		t.Fatalf("recorded as %s, not %s, less %d attempts: %v %v", got.State, want, attempts, err, got.Warnings)
	}
	return want
}

func TestBooksAgreeWithAModel(t *testing.T) {
	for name, cases := range map[string]int{"sqlite": 150, "postgres": 15} {
		t.Run(name, func(t *testing.T) {
			address, count, failing := "", 0, false
			if name == "postgres" {
				address = sqldbtest.Postgres(t)
			}
			store := openBooks(t, address)
			timelinetest.Check(t, func(t *rapid.T) {
				if count++; count > cases && !failing {
					return
				}
				failedBefore := failing
				failing = true // until it passes, so that a failure can be shrunk
				m := &model{drawJob(t, fmt.Sprint("job", count)), map[string]timeline.State{}, map[string][]string{}, map[string][]string{}, map[string]bool{}, map[string][]string{}}
				d := newDesk(t, store)
				// A case that fails must leave no work for the next.
				d.do(func(b *books) { b.Exec("UPDATE makespan_batch_run SET end_ms = 1 WHERE end_ms IS NULL") })
				for n := 0; n < 3 && m.play(t, d, n > 0) != timeline.Succeeded; n++ {
					t.Log("restarting after", slices.Sorted(maps.Keys(m.ends)))
				}
				failing = failedBefore
			})
		})
	}
}

func validJob(t *testing.T, name, cron string, tasks ...*Task) *Job {
	t.Helper()
	job := &Job{Name: name, Digest: "d", Tasks: tasks, CatchUp: 10 * time.Minute}
	err := job.Validate()
	if cron != "" && err == nil {
		job.Recurrence, err = NewRecurrence(cron, time.UTC)
	}
	if err != nil {
		t.Fatal(err)
	}
	return job
}

func TestEachTimeDueIsStartedOrRecordedOnce(t *testing.T) {
	d := newDesk(t, openBooks(t, ""))
	hourly, other := validJob(t, "j", "0 * * * *", &Task{Name: "a"}), validJob(t, "j", "0,30 * * * *", &Task{Name: "a"})
	midnight := d.now.Add(-30 * timeline.Minute)
	at := func(minutes timeline.Millis, jobs ...*Job) {
		d.now = midnight.Add(minutes * timeline.Minute)
		for _, job := range jobs {
			d.do(func(b *books) { b.startDue(job, 0, 1, time.UTC) })
		}
	}
	cancel := func() {
		if _, err := (Site{d.store, nobody{}}).Cancel(t.Context(), nil, "j", 0); err != nil {
			t.Fatal(err)
		}
	}
	hold := func(held bool) {
		if err := (Site{d.store, nobody{}}).Hold(t.Context(), "j", held); err != nil {
			t.Fatal(err)
		}
	}
	at(31, hourly)
	at(60, hourly, hourly)
	at(120, hourly, hourly)
	cancel()
	hold(true)
	at(180, hourly)
	hold(false)
	at(365, hourly, hourly)
	cancel()
	at(440, hourly)
	at(480, other, hourly, other)
	at(479, hourly, other) // The store's clock is put back.
	at(480, hourly, other)
	var got []string
	d.do(func(b *books) {
		for _, r := range readRuns(b.Session, "ORDER BY id") {
			got = append(got, fmt.Sprint(r.due.Time().UTC().Format("15:04 "), r.state, " ", r.cancelled))
		}
	})
	want := []string{
		"01:00 cancelled", "02:00 skipped It was skipped because run 1 has not ended.", "03:00 skipped It was skipped because the job is held.",
		"05:00 skipped No server was running when it was due, 2 times", "06:00 cancelled", "07:00 skipped No server was running when it was due.", "08:00 queued",
	}
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		t.Errorf("got %q", got)
	}
}

func TestPredictedFinish(t *testing.T) {
	after := func(name, on string, condition timeline.Condition) *Task {
		return &Task{Name: name, After: []Dependency{{on, condition}}}
	}
	loop := &Task{Name: "a", ItemsFrom: "list"}
	for name, c := range map[string]struct {
		tasks []*Task
		// A stranger has no history, and takes the only thread first.
		stranger, silent bool
		want             timeline.Millis
		unknown          string
	}{
		"what follows a failure is left out": {tasks: []*Task{{Name: "a"}, after("b", "a", timeline.OnFailure), after("c", "b", timeline.OnSuccess), after("d", "c", timeline.OnEnd)}, want: 2},
		"a loop that is being listed":        {tasks: []*Task{loop, after("b", "a", timeline.OnSuccess)}, want: 4},
		"behind a task of unknown length":    {tasks: []*Task{{Name: "a"}}, stranger: true, unknown: "shares threads"},
		"on a silent server":                 {tasks: []*Task{{Name: "a"}}, silent: true, unknown: "which is silent"},
	} {
		t.Run(name, func(t *testing.T) {
			d, job := newDesk(t, openBooks(t, "")), validJob(t, "j", "", c.tasks...)
			var begun []attempt
			begin := func(job *Job) {
				d.do(func(b *books) {
					b.start(start{job: job, trigger: timeline.API, due: timeline.NoTime})
					begun, _ = b.admit(anyWork(1, len(begun)))
				})
			}
			for begin(job); len(begun) > 0; {
				d.now = d.now.Add(timeline.Hour)
				d.do(func(b *books) {
					b.finish(outcome{attempt: begun[0].id, state: timeline.Succeeded, rows: timeline.NoRows, items: []string{"x", "y"}})
					begun, _ = b.admit(anyWork(1, 0))
				})
			}
			if d.now = timeline.At(time.Now()); c.stranger {
				begin(validJob(t, "stranger", "", &Task{Name: "a"}))
			}
			begin(job)
			d.do(func(b *books) {
				b.now = b.now.Add(map[bool]timeline.Millis{true: -timeline.Hour, false: timeline.Hour}[c.silent])
				b.join("s", &presence{instance: "i"}, 0)
				b.Exec("UPDATE makespan_server SET threads = 1, post = $1", (&Server{post: AllDay(1), Settings: &Settings{Zone: time.UTC}, known: map[string]*Job{"d": job}}).notice())
			})
			status, err := ReadStatus(t.Context(), d.store, &Settings{Zone: time.UTC}, "j")
			if err != nil {
				t.Fatal(err)
			}
			if r := status.Runs[0]; !strings.Contains(r.NoPrediction, c.unknown) || (c.unknown == "" && r.Finish != d.now.Add(c.want*timeline.Hour)) {
				t.Errorf("it is %s, and the run is %+v", d.now, r)
			}
		})
	}
}
