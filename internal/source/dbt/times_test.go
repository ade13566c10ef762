package dbt

import (
	"testing"

	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

func TestTaskTimes(t *testing.T) {
	manifest := project("a", "b", "c", "d a")
	for name, c := range map[string]struct {
		results  object
		want     string
		warnings []string
	}{
		"execution_time outlasts the stamps": {results("a 1 0-100 held=900"), "0-900", nil},
		"until the worker's next start":      {results("a 1 0-100 held=900", "b 1 800-850"), "0-800 800-850", nil},
		"or a dependant's start":             {results("a 1 0-100 held=900", "d 2 700-850"), "0-700 700-850", nil},
		"or the run's end":                   {results("a 1 9000-9100 held=1500"), "9000-10000", nil},
		"no length":                          {results("a 1 5-5", "b 1 5-9"), "5-5 5-9", nil},
		"skipped":                            {results("a 1 0-9 status=fail", "d 2 - status=skipped"), "0-9 -", nil},
		"unstamped, after its worker's last": {results("a 1 0-100", "b 1 - held=500 status=error"), "0-100 100-600", []string{"no timing (result 2"}},
		"unstamped, after its dependency":    {results("a 1 0-100", "d 2 - held=500 status=error"), "0-100 100-600", []string{"no timing"}},
		"unstamped, ending in file order":    {results("a 1 0-900", "b 2 - held=500 status=error"), "0-900 400-900", []string{"no timing"}},
		"unstamped, before its worker's next": {
			results("a 1 0-900", "b 2 - held=500 status=error", "c 2 700-950"), "0-900 200-700 700-950", []string{"no timing"},
		},
		"stamps that outlast execution_time": {results("a 1 0-5000 held=100"), "0-5000", []string{"longer than its execution_time"}},
	} {
		t.Run(name, func(t *testing.T) {
			run := readRun(t, c.results, manifest)
			equal(t, c.want, spans(run))
			warns(t, run.Warnings, c.warnings...)
		})
	}
}

func TestRunTimes(t *testing.T) {
	file, manifest := results("a 1 2000-3000"), project("a")
	late := with(metadata("run-results/v6"), object{"generated_at": stamp(90_000)})
	for name, c := range map[string]struct {
		changes  object
		want     [2]timeline.Millis
		warnings []string
	}{
		"as written":      {nil, [2]timeline.Millis{0, 10_000}, nil},
		"written late":    {object{"metadata": late}, [2]timeline.Millis{2000, 12_000}, []string{"do not cover its tasks"}},
		"no elapsed_time": {object{"elapsed_time": nil}, [2]timeline.Millis{2000, 10_000}, []string{"no usable elapsed_time"}},
	} {
		t.Run(name, func(t *testing.T) {
			run := readRun(t, with(file, c.changes), manifest)
			equal(t, c.want, [2]timeline.Millis{run.Start.Sub(timelinetest.Epoch), run.End.Sub(timelinetest.Epoch)})
			warns(t, run.Warnings, c.warnings...)
		})
	}
}

func TestThreads(t *testing.T) {
	pool := results("operation:on-run-start-0 main 0-1", "a 1 1-2", "b 2 2-3 status=error", "c 3 - status=skipped")
	for name, c := range map[string]struct {
		results  object
		threads  int
		inferred bool
	}{
		"workers, without main":  {pool, 3, true},
		"recorded":               {with(pool, object{"args": object{"which": "build", "threads": 8}}), 8, false},
		"single-threaded":        {results("a MainThread 0-1", "b MainThread 1-2"), 1, true},
		"overlapping on one":     {results("a 1 0-5", "b 1 2-9"), 0, false},
		"cut off by --fail-fast": {results("a 1 0-5 status=error", "b MainThread - status=skipped message=due+to+fail_fast"), 0, false},
	} {
		t.Run(name, func(t *testing.T) {
			run := readRun(t, c.results, nil)
			equal(t, c.threads, run.Threads)
			equal(t, c.inferred, run.ThreadsInferred)
		})
	}
}

func TestUnrecordedHooksExplainIdleTime(t *testing.T) {
	manifest := project("a", "operation:shop-on-run-end-0")
	warns(t, readRun(t, results("a 1 0-5000"), manifest).Warnings, "hooks")
	warns(t, readRun(t, results("a 1 0-9900"), manifest).Warnings)
}

func TestTimesAreReadHoweverTheyWereRewritten(t *testing.T) {
	for _, written := range []string{"2025-03-01T02:00:00.000400Z", "2025-03-01T03:00:00+0100", "2025-03-01T02:00:00", "2025-03-01 02:00:00+00:00"} {
		equal(t, timelinetest.Epoch, instant(written))
	}
}
