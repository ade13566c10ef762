package demo

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"makespan/internal/batch"
	"makespan/internal/source/airflow"
	"makespan/internal/source/dbt"
	"makespan/internal/source/matillion"
	"makespan/internal/timeline"
)

const days = 35

// A job runs daily.
type job struct {
	name      string
	scheduler timeline.Scheduler
	// hour is when it is due. One with underWay set is instead due that long before the present.
	hour     float64
	underWay time.Duration
	server   string
	threads  int
	steps    []step
	// grows names a step that takes longer each day.
	grows string
	// mishaps are by how many runs ago they came.
	mishaps map[int]mishap
}

// A mishap makes a run late, or a step of it slower or fail.
type mishap struct {
	late          timeline.Millis
	step, failure string
	slower        float64
	// failedTries, if set, is how many runs fail before one succeeds.
	failedTries int
}

// catalogue returns the jobs, with the batch's last.
func catalogue() []*job {
	const timeout, deadlock = "Connection to erp.example timed out after 120 s", "Deadlock detected while waiting for a lock on the table"
	tables := strings.Fields("orders customers products invoices payments returns shipments stock suppliers prices stores promotions")
	regions := strings.Fields("north south east west central islands")
	etl, models, dags := matillion.Scheduler, dbt.Scheduler, airflow.Scheduler
	return []*job{
		{name: "Load warehouse", scheduler: etl, hour: 0.5, server: "demo-etl-1", threads: 8, steps: nested(tables, 7, true), grows: "Merge orders"},
		{name: "Load finance", scheduler: etl, hour: 2, server: "demo-etl-2", threads: 4, steps: nested(tables[3:8], 3, false), mishaps: map[int]mishap{
			0:  {step: "Merge payments", failure: "Numeric value 'N/A' is not recognised in the column AMOUNT"},
			12: {step: "Extract invoices", failure: timeout, failedTries: 1},
		}},
		{name: "Load regional sales", scheduler: etl, hour: 23, server: "demo-etl-1", threads: 4, steps: nested(regions, 6, true), mishaps: map[int]mishap{
			0: {step: "Extract west", slower: 7},
		}},
		{name: "Load stock levels", scheduler: etl, hour: 3.5, server: "demo-etl-2", threads: 4, steps: nested(tables[6:10], 3, true), mishaps: map[int]mishap{
			0: {step: "Extract stock", failure: timeout, failedTries: 2}, 5: {step: "Extract stock", failure: timeout, failedTries: 1}, 19: {step: "Extract prices", failure: timeout},
		}},
		{name: "core_models", scheduler: models, hour: 2.5, threads: 6, steps: layered(tables, 1.5, "stg", "snap", "int", "dim", "fct", "agg", "test"), mishaps: map[int]mishap{
			2: {step: "test_orders", failure: "Got 14 results, configured to fail if != 0", failedTries: 1}, 16: {step: "fct_orders", slower: 15},
		}},
		{name: "finance_models", scheduler: models, hour: 4, threads: 4, steps: layered(tables[:8], 2, "stg", "int", "fct", "test")},
		{name: "marketing_models", scheduler: models, hour: 4.75, threads: 2, steps: layered(tables[7:], 2, "stg", "int", "mart")},
		{name: "ingest_events", scheduler: dags, hour: 22, server: "demo-worker-1", threads: 4, steps: layered(regions, 6, "fetch", "clean", "load", "check"), mishaps: map[int]mishap{
			1: {step: "load_east", failure: deadlock, failedTries: 1}, 9: {step: "load_north", failure: deadlock}, 24: {step: "load_east", failure: deadlock},
		}},
		{name: "export_reports", scheduler: dags, hour: 5.5, server: "demo-worker-2", threads: 3, steps: layered(regions, 3, "query", "render", "publish"), mishaps: map[int]mishap{
			0: {late: 47 * timeline.Minute},
		}},
		{name: "archive_logs", scheduler: dags, hour: 1.25, server: "demo-worker-2", threads: 2, steps: layered(regions[:5], 5, "compress", "upload")},
		{name: "forecast_demand", scheduler: dags, underWay: 40 * time.Minute, server: "demo-worker-1", threads: 4, steps: layered(regions, 22, "prepare", "train", "score", "publish")},
		{name: "demo-month-to-date", scheduler: batch.Scheduler, underWay: 45 * time.Minute, server: "demo-batch-1", threads: 3, steps: layered(regions, 32, "post", "settle")},
	}
}

func (j *job) source() string {
	if j.scheduler == batch.Scheduler {
		return batch.Source
	}
	return "demo-" + j.scheduler.Name
}

// lastDue returns when the latest run was due. A job due in the last three hours is moved earlier for the whole
// month, so that its latest mishap is over whatever the time.
func (j *job) lastDue(now time.Time) time.Time {
	if j.underWay > 0 {
		return now.Add(-j.underWay).Truncate(5 * time.Minute)
	}
	due := time.Date(now.Year(), now.Month(), now.Day(), 0, int(j.hour*60), 0, 0, now.Location())
	if due.After(now) {
		due = due.AddDate(0, 0, -1)
	}
	if now.Sub(due) < 3*time.Hour || now.Sub(due) >= 24*time.Hour {
		due = now.Add(-3*time.Hour - time.Duration(j.hour*5)*time.Minute).Truncate(5 * time.Minute)
	}
	return due
}

// month returns the job's runs, oldest first.
func (j *job) month(seed uint64, now time.Time) (runs []*timeline.Run) {
	random := rand.New(rand.NewPCG(seed, 1))
	for ago := days - 1; ago >= 0; ago-- {
		due, m := j.lastDue(now).AddDate(0, 0, -ago), j.mishaps[ago]
		volume := [...]float64{0.88, 1.1, 1.02, 1, 1, 1.03, 0.9}[due.Weekday()] * (0.98 + 0.04*random.Float64())
		start := timeline.At(due).Add(m.late + timeline.Millis(500+random.IntN(3000)))
		for try := range m.failedTries + 1 {
			if try > 0 && try == m.failedTries {
				m = mishap{}
			}
			run := j.run(start, m, func(s step) float64 {
				scale := volume * (0.95 + 0.1*random.Float64())
				if s.name == j.grows {
					scale *= 1 + 0.15*float64(days-ago)
				}
				return scale
			})
			run.ID, run.Trigger = strconv.Itoa(len(runs)+1), timeline.API
			if try == 0 {
				run.Due, run.Trigger = timeline.At(due), timeline.Scheduled
			}
			start = run.End.Add(15 * timeline.Minute)
			cut(run, timeline.At(now))
			runs = append(runs, run)
		}
	}
	return runs
}

// A step is a task to be. One that holds others comes before them, and has no length of its own.
type step struct {
	name, word string
	kind       timeline.Kind
	parent     int
	after      []int
	minutes    float64
}

// uneven spreads lengths about a mean, the same way every time.
func uneven(minutes float64, n int) float64 { return minutes * (0.5 + float64(n*7%11)/10) }

// layered returns a step for each item in each layer, which waits for one or two of the layer before.
func layered(items []string, minutes float64, layers ...string) (steps []step) {
	for depth, layer := range layers {
		for i, item := range items {
			s := step{name: layer + "_" + item, parent: timeline.None, minutes: uneven(minutes, len(steps))}
			if above := (depth - 1) * len(items); depth > 0 {
				if s.after = []int{above + i}; i%2 == 1 {
					s.after = append(s.after, above+i-1)
				}
			}
			steps = append(steps, s)
		}
	}
	return steps
}

// nested returns an orchestration with an iterator over the items.
func nested(items []string, minutes float64, concurrent bool) (steps []step) {
	add := func(s step) int {
		steps = append(steps, s)
		return len(steps) - 1
	}
	leaf := func(name, word string, parent int, minutes float64, after ...int) int {
		return add(step{name: name, word: word, parent: parent, minutes: minutes, after: after})
	}
	before := leaf("Truncate staging", "SQL_SCRIPT", timeline.None, 0.5, leaf("Read watermarks", "SQL_SCRIPT", timeline.None, 0.3))
	iterator := add(step{name: "For each table", word: "GENERATE_ITERATIONS", kind: timeline.Iterator, parent: timeline.None})
	var ends []int
	for i, item := range items {
		loop := add(step{name: "Load table", word: "UPDATE_VARIABLES", kind: timeline.Loop, parent: iterator})
		last := leaf("Extract "+item, "DATABASE_QUERY", loop, uneven(minutes, i+1), before)
		last = leaf("Merge "+item, "SQL_SCRIPT", loop, uneven(minutes, i+3)*0.7, last)
		last = leaf("Check "+item, "SQL_SCRIPT", loop, 0.4, last)
		if ends = append(ends, last); !concurrent {
			before = last
		}
	}
	last := leaf("Rebuild aggregates", "SQL_SCRIPT", timeline.None, minutes, ends...)
	leaf("Save watermarks", "SQL_SCRIPT", timeline.None, 0.2, last)
	return steps
}
