package history

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"makespan/internal/source/tasktable"
	"makespan/internal/sqldb/sqldbtest"
	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

func TestMain(m *testing.M) { os.Exit(sqldbtest.Main(m)) }

// onBoth runs a test with the address of a store yet to be made, on each database.
func onBoth(t *testing.T, test func(t *testing.T, address string)) {
	t.Run("sqlite", func(t *testing.T) { test(t, filepath.Join(t.TempDir(), "odd name?#%41.db")) })
	t.Run("postgres", func(t *testing.T) { test(t, sqldbtest.Postgres(t)) })
}

var testOptions = Options{Create: true, Scheduler: func(string) timeline.Scheduler { return timelinetest.Scheduler }}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, address string) *Store {
	store := must(Open(t.Context(), address, testOptions))
	t.Cleanup(func() { _ = store.Close() })
	return store
}

func put(t *testing.T, store *Store, runs ...*timeline.Run) Counts {
	t.Helper()
	w := store.NewWriter()
	for _, run := range runs {
		_ = w.Add(t.Context(), run) // Flush has the error too
	}
	counts, err := w.Flush(t.Context(), nil)
	if err != nil {
		t.Error(err)
	}
	return counts
}

func load(t *testing.T, store *Store, query Query) (runs []*timeline.Run) {
	t.Helper()
	if err := store.Load(t.Context(), must(store.Find(t.Context(), query)), func(_ *Record, run *timeline.Run) error {
		runs = append(runs, run)
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return runs
}

// spell writes out all that runs hold.
func spell(runs ...*timeline.Run) string {
	var text strings.Builder
	w := tasktable.NewWriter(&text)
	for _, run := range runs {
		_ = w.Write(run)
		_ = w.Flush()
		fmt.Fprintln(&text, run.Warnings, run.Origin)
	}
	return text.String()
}

func expect(t *testing.T, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestARunComesBackWholeAndStoringItAgainChangesNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, address string) {
		store, id := open(t, address), 0
		timelinetest.Check(t, func(r *rapid.T) {
			run := timelinetest.Unruly(r)
			id++
			run.ID, run.Message, run.Environment = fmt.Sprint(id), "it's \"bad\" \\ é", "PROD"
			if len(run.Tasks) > 0 && id%2 == 0 {
				run.Tasks[0].ID, run.Tasks[0].Group, run.Tasks[0].Rows, run.Tasks[0].Priority = timeline.TextID(run.Tasks[0].Name), run.Tasks[0].Name, 1<<40, -3
				run.SetMessage(0, "two\nlines")
			}
			if err := run.Validate(); err != nil {
				r.Fatal(err)
			}
			first, again := put(t, store, run), put(t, store, run)
			back := load(t, store, Query{ID: run.ID})
			if diff := cmp.Diff(spell(run), spell(back...)); diff != "" || first.New != 1 || again.Unchanged != 1 || put(t, store, back...).Unchanged != 1 {
				r.Fatalf("%+v, then %+v\n%s", first, again, diff)
			}
		})
	})
}

func inState(run *timeline.Run, state timeline.State) *timeline.Run {
	if run.State = state; state.Unfinished() {
		run.Seen, run.End = run.End, timeline.NoTime
	}
	return run
}

func TestOnlyALaterStateReplaces(t *testing.T) {
	onBoth(t, func(t *testing.T, address string) {
		store := open(t, address)
		running := func() *timeline.Run {
			return inState(timelinetest.Run(t, "1", "a 0-10", "b 10- state=running"), timeline.Running)
		}
		failed := inState(timelinetest.Run(t, "1", "a 0-10", "b 10-20 state=failed message=full"), timeline.Failed)
		reordered := inState(timelinetest.Run(t, "1", "b 10-20 state=failed message=full", "a 0-10"), timeline.Failed)
		reordered.Tasks[0].ID, reordered.Tasks[1].ID = 2, 1
		seenLater, forgotten := running(), running()
		seenLater.Seen += 5
		forgotten.Seen += 5
		forgotten.Forget()
		cleared := timelinetest.Run(t, "1", "b 900-950")
		cleared.Start, cleared.Scheduler.RerunsKeepID = cleared.Tasks[0].Start, true
		var got []string
		for _, run := range []*timeline.Run{running(), seenLater, forgotten, running(), failed, running(), forgotten, reordered, cleared} {
			put(t, store, run)
			for _, r := range must(store.Find(t.Context(), Query{})) {
				failures := must(store.Failures(t.Context(), Query{}, Period{timeline.NoTime, timeline.NoTime}))
				got = append(got, fmt.Sprint(r.Key, r.Change, r.State, r.Elapsed(), len(failures)))
			}
		}
		expect(t, "key, change, state, elapsed and failures", got, []string{
			"1 1 running 10 0", "1 1 running 15 0", "1 2 lost 15 1", "1 2 lost 15 1", "1 3 failed 20 1", "1 3 failed 20 1", "1 3 failed 20 1", "1 3 failed 20 1", "1 4 succeeded 50 0",
		})
	})
}

func TestRunsThatShareAnIDAreAllKept(t *testing.T) {
	onBoth(t, func(t *testing.T, address string) {
		store := open(t, address)
		runs := []*timeline.Run{timelinetest.Run(t, "1", "a 0-10"), timelinetest.Run(t, "1", "a 0-20"), timelinetest.Run(t, "1", "a 0-30"), timelinetest.Run(t, "1", "a 900-940")}
		runs[1].Environment, runs[2].Source, runs[3].Start = "TEST", "other", runs[3].Tasks[0].Start
		expect(t, "together", put(t, store, slices.Concat(runs, runs)...), Counts{New: 4, Unchanged: 4})
		expect(t, "again", put(t, store, runs...), Counts{Unchanged: 4})
	})
}

// part builds a run that starts with its first task and has no ids, like some rows of a table.
func part(t *testing.T, tasks ...string) *timeline.Run {
	run := timelinetest.Run(t, "1", tasks...)
	run.Start, run.State = timeline.NoTime, run.StateOfTasks()
	for i := range run.Tasks {
		run.Tasks[i].ID, run.Start = timeline.NoID, timeline.Earlier(run.Start, run.Tasks[i].Start)
	}
	return run
}

func TestExportsThatCutARunLoseAndDoubleNoneOfIt(t *testing.T) {
	const a, b, c, d = "a 0-10", "b 11-20", "c 21-30", "d 31-40"
	onBoth(t, func(t *testing.T, address string) {
		store := open(t, address)
		for name, c := range map[string]struct {
			exports [][]string
			want    string
		}{
			"in order":           {[][]string{{a, b}, {b, c}}, "succeeded 30 [a b c]"},
			"later first":        {[][]string{{b, c}, {a, b}}, "succeeded 30 [a b c]"},
			"by end time":        {[][]string{{a, "x 0-5 state=failed"}, {a, "long 0-90"}}, "failed 90 [a long x]"},
			"apart, then whole":  {[][]string{{a, b}, {c, d}, {a, b, c, d}}, "succeeded 40 [a b c d]"},
			"a task done again":  {[][]string{{"a 0-10 state=failed", b}, {"a 50-60", b}}, "succeeded 49 [a b]"},
			"corrected in place": {[][]string{{a, b}, {a, b + " state=failed"}}, "failed 20 [a b]"},
		} {
			var runs []*timeline.Run
			for _, tasks := range c.exports {
				runs = append(runs, part(t, tasks...))
				runs[len(runs)-1].ID = name
			}
			put(t, store, runs...)
			expect(t, name+" again", put(t, store, runs...), Counts{Unchanged: len(runs)})
			var got []string
			for _, run := range load(t, store, Query{ID: name}) {
				var names []string
				for _, task := range run.Tasks {
					names = append(names, run.Labels.Text(task.Name))
				}
				got = append(got, fmt.Sprint(run.State, run.Elapsed(), slices.Sorted(slices.Values(names))))
			}
			expect(t, name, got, []string{c.want})
		}
	})
}

func TestFindAgreesWithLookingAtEveryRun(t *testing.T) {
	onBoth(t, func(t *testing.T, address string) {
		store := open(t, address)
		var runs []*timeline.Run
		for i := range 60 {
			run := timelinetest.Run(t, fmt.Sprint(i%25), fmt.Sprintf("a %d-%d", 10*i, 10*i+i*i%97))
			run.Start, run.Name = run.Tasks[0].Start, fmt.Sprint("job", i%3)
			runs = append(runs, inState(run, []timeline.State{timeline.Succeeded, timeline.Failed, timeline.Succeeded, timeline.Running}[i%4]))
		}
		put(t, store, runs...)
		all := must(store.Find(t.Context(), Query{}))
		expect(t, "runs", len(all), len(runs))
		instant := rapid.OneOf(rapid.Just(timeline.NoTime), rapid.Map(rapid.IntRange(0, 700), func(n int) timeline.Instant { return timelinetest.Epoch + timeline.Instant(n) }))
		period := rapid.Ptr(rapid.Custom(func(r *rapid.T) Period { return Period{instant.Draw(r, "from"), instant.Draw(r, "to")} }), true)
		timelinetest.Check(t, func(r *rapid.T) {
			job := rapid.SampledFrom([]string{"job", "job1", "none"}).Draw(r, "job")
			query := Query{
				Jobs: func(j timeline.Job) bool { return strings.HasPrefix(j.Name, job) }, ID: rapid.SampledFrom([]string{"", "", "", "7"}).Draw(r, "id"),
				States:   rapid.SliceOfN(rapid.SampledFrom([]timeline.State{timeline.Failed, timeline.Running}), 0, 2).Draw(r, "states"),
				UnderWay: period.Draw(r, "under way"), Began: period.Draw(r, "began"), Limit: rapid.IntRange(0, 4).Draw(r, "limit"), Earliest: rapid.Bool().Draw(r, "earliest"),
			}
			want := query.Arrange(slices.DeleteFunc(slices.Clone(all), func(record *Record) bool { return !query.Matches(&record.Header) }))
			if got := must(store.Find(t.Context(), query)); !slices.EqualFunc(got, want, func(a, b *Record) bool { return a.Key == b.Key }) {
				r.Fatalf("found %d, want %d", len(got), len(want))
			}
		})
	})
}

func TestACursorMovesOnlyWithItsRuns(t *testing.T) {
	onBoth(t, func(t *testing.T, address string) {
		store := open(t, address)
		w := store.NewWriter()
		_ = w.Add(t.Context(), timelinetest.Run(t, "1", "a 0-10"))
		must(w.Flush(t.Context(), &Cursor{"prod", "settings", "first"}))
		// The next run's second task cannot be stored.
		must(store.db.Exec("INSERT INTO makespan_task (id, step) VALUES ($1, 0)", 2*tasksPerRun+1))
		_ = w.Add(t.Context(), timelinetest.Run(t, "2", "a 0-10", "b 0-10"))
		for range 2 {
			if _, err := w.Flush(t.Context(), &Cursor{"prod", "settings", "second"}); err == nil {
				t.Error("the failure was not reported")
			}
		}
		expect(t, "cursor", must(store.Cursor(t.Context(), "prod", "settings")).Position, "first")
		expect(t, "for other settings", must(store.Cursor(t.Context(), "prod", "edited")).Position, "")
		expect(t, "runs", len(load(t, store, Query{})), 1)
	})
}

func TestProcessesThatStartTogetherStoreEachRunOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, address string) {
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				store := open(t, address)
				for i := range 20 {
					put(t, store, timelinetest.Run(t, fmt.Sprint(i), fmt.Sprintf("a%d 0-10", i)))
				}
			})
		}
		group.Wait()
		changes := must(open(t, address).Changes(t.Context(), 0, 100))
		expect(t, "runs and last change", fmt.Sprint(len(changes), changes[len(changes)-1].Change), "20 20")
	})
}

func TestPruneDeletesOnlyWhatEndedBefore(t *testing.T) {
	onBoth(t, func(t *testing.T, address string) {
		store := open(t, address)
		put(t, store, timelinetest.Run(t, "long", "a 0-500"), inState(timelinetest.Run(t, "open", "a 0-5"), timeline.Running),
			inState(timelinetest.Run(t, "old", "a 0-5", "b 5-10 after=a state=failed"), timeline.Failed))
		expect(t, "deleted", must(store.Prune(t.Context(), timelinetest.Epoch+100)), 1)
		var left int
		_ = store.db.QueryRow("SELECT (SELECT count(*) FROM makespan_task) + (SELECT count(*) FROM makespan_dependency) + (SELECT count(*) FROM makespan_failure)").Scan(&left)
		put(t, store, timelinetest.Run(t, "new", "a 0-600"))
		expect(t, "rows left, and the next key", fmt.Sprint(left, must(store.Find(t.Context(), Query{ID: "new"}))[0].Key), "2 4")
	})
}

func TestMigrations(t *testing.T) {
	onBoth(t, func(t *testing.T, address string) {
		if _, err := Open(t.Context(), address, Options{}); !errors.Is(err, ErrNoStore) {
			t.Errorf("reading made a store: %v", err)
		}
		store := open(t, address)
		put(t, store, timelinetest.Run(t, "1", "a 0-10"))
		next := append(slices.Clone(migrations), "CREATE TABLE added (id {{key}})")
		if err := store.migrate(t.Context(), append(slices.Clone(next), "not SQL")); err == nil {
			t.Error("a faulty migration passed")
		}
		if err := store.migrate(t.Context(), next); err != nil {
			t.Errorf("the faulty migration left something behind: %v", err)
		}
		expect(t, "runs", len(load(t, store, Query{})), 1)
		if _, err := store.NewWriter().Flush(t.Context(), &Cursor{}); err == nil {
			t.Error("an open store that became newer was written to")
		}
		_ = store.Close()

		before, _ := os.ReadFile(address)
		_, err := Open(t.Context(), address, testOptions)
		if after, _ := os.ReadFile(address); err == nil || !strings.Contains(err.Error(), "upgrade makespan") || !bytes.Equal(before, after) {
			t.Errorf("a newer store: %v", err)
		}
	})
}

func TestTheFileIsPrivateAndPasswordsStayOutOfErrors(t *testing.T) {
	folder := t.TempDir()
	put(t, open(t, filepath.Join(folder, "makespan.db")), timelinetest.Run(t, "1", "a\x00b 0-10"))
	for _, entry := range must(os.ReadDir(folder)) {
		expect(t, entry.Name(), must(entry.Info()).Mode().Perm(), os.FileMode(0o600))
	}
	server := sqldbtest.Postgres(t)
	put(t, open(t, server), timelinetest.Run(t, "1", "a\x00b 0-10"))
	for _, address := range []string{strings.Replace(server, "postgres@", "nobody:tiger@", 1), "postgres://me:ti%zzger@127.0.0.1/x", "postgres://localhost:1/tiger@127.0.0.1/x", "mysql://me:tiger@127.0.0.1/x",
		"host=localhost password=tiger", "postgresql:/me:tiger@localhost/x"} {
		if _, err := Open(t.Context(), address, testOptions); err == nil || strings.Contains(err.Error(), "ger") {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestTheViewsWorkInTheDatabasesOwnClients(t *testing.T) {
	onBoth(t, func(t *testing.T, address string) {
		old := inState(timelinetest.Run(t, "old", "call 0-1500 state=failed", "load 250-1500 in=call state=failed message=full"), timeline.Failed)
		recent := inState(timelinetest.Run(t, "recent", "call 0-9 state=failed", "load 0-9 in=call state=failed message=locked"), timeline.Failed)
		hourAgo := timeline.At(time.Now().Add(-time.Hour)) - timelinetest.Epoch
		for _, at := range []*timeline.Instant{&recent.Start, &recent.End, &recent.Tasks[0].Start, &recent.Tasks[0].End, &recent.Tasks[1].Start, &recent.Tasks[1].End} {
			*at += hourAgo
		}
		put(t, open(t, address), old, recent)
		const queries = `SELECT run, state, elapsed_ms, tasks, work_ms FROM task_summary ORDER BY run_key;
			SELECT d.component, substr(CAST(d.started_at AS TEXT), 1, 22), d.duration_ms, p.component FROM task_detail d
			JOIN task_detail p ON p.task_key = d.parent_key WHERE d.run = 'old' AND d.is_leaf;
			SELECT run, component, message FROM recent_failures;`
		client := exec.Command("sqlite3", "-readonly", address)
		if IsURL(address) {
			client = exec.Command("psql", "-AtXq", address)
		}
		client.Stdin, client.Env = strings.NewReader(queries), append(os.Environ(), "PGTZ=UTC")
		output, err := client.CombinedOutput()
		if err != nil {
			t.Fatalf("this test needs the sqlite3 and psql programs; on Debian: sudo apt-get install sqlite3 postgresql: %v\n%s", err, output)
		}
		expect(t, "rows", string(output), "old|failed|1500|2|1250\nrecent|failed|9|2|9\nload|2025-03-01 02:00:00.25|1250|call\nrecent|load|locked\n")
	})
}
