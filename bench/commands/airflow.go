//go:build linux

package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"time"
)

func airflowCases() []comparison {
	const (
		summary = `makespan profile --all --format json "$INPUT"`
		full    = `makespan profile "$INPUT"`
		duckdb  = `duckdb -json < "$QUERIES/airflow.sql"`
	)
	reply := func(runs, tasks int) input {
		return written(fmt.Sprintf("airflow-%d-%d.json", runs, tasks), func(w io.Writer) { writeInstances(w, runs, tasks) })
	}
	return []comparison{
		{name: "Airflow, 2,000 runs (200,000 task instances), `--all`", input: reply(2000, 100), ours: summary, theirs: duckdb},
		{name: "Airflow, one run of 200,000 task instances in full", input: reply(1, 200_000), ours: full, theirs: duckdb},
		{name: "Airflow, one run of 100 task instances in full", input: reply(1, 100), ours: full, theirs: duckdb},
	}
}

// airflowInstance has every field that Airflow 3 sends, since skipping them is most of the work.
const airflowInstance = `{"id":"%08x-0000-7000-8000-%012x","task_id":"%[3]s","dag_id":"warehouse","dag_run_id":"scheduled__%[4]s",` +
	`"map_index":%[5]d,"logical_date":"%[4]s","run_after":"%[4]s","start_date":"%[6]s","end_date":"%[7]s","duration":%[8]f,` +
	`"state":"success","try_number":1,"max_tries":2,"task_display_name":"%[3]s","dag_display_name":"warehouse",` +
	`"hostname":"worker-%[9]d","unixname":"airflow","pool":"default_pool","pool_slots":1,"queue":"default","priority_weight":%[10]d,` +
	`"operator":"PythonOperator","operator_name":"PythonOperator","queued_when":"%[11]s","scheduled_when":"%[12]s","pid":%[2]d,` +
	`"executor":null,"executor_config":"{}","note":null,"rendered_map_index":null,` +
	`"rendered_fields":{"op_args":[],"op_kwargs":{"table":"%[3]s"}},"trigger":null,"triggerer_job":null,` +
	`"dag_version":{"id":"00000000-0000-7000-8000-000000000001","version_number":3,"dag_id":"warehouse","bundle_name":"main",` +
	`"bundle_version":null,"created_at":"2019-12-01T09:00:00.000000Z","dag_display_name":"warehouse","bundle_url":null}}`

// writeInstances writes one reply of nightly runs, each of 50 mapped tasks that share 16 slots.
func writeInstances(w io.Writer, runs, tasks int) {
	random := rand.New(rand.NewPCG(5, 6))
	stamp := func(t time.Time) string { return t.Format("2006-01-02T15:04:05.000000Z") }
	upTo := func(limit time.Duration) time.Duration { return time.Duration(random.Int64N(int64(limit))) }
	fmt.Fprint(w, `{"task_instances":[`)
	for run := range runs {
		due := time.Date(2020, 1, 1+run, 2, 0, 0, 0, time.UTC)
		var busyFor [16]time.Duration
		for i := range tasks {
			slot, step := i%len(busyFor), i/(tasks/50)
			scheduled := due.Add(busyFor[slot] + upTo(time.Second))
			queued := scheduled.Add(upTo(50 * time.Millisecond))
			start := queued.Add(upTo(200 * time.Millisecond))
			end := start.Add(upTo(time.Minute))
			busyFor[slot] = end.Sub(due)
			if run+i > 0 {
				fmt.Fprint(w, ",")
			}
			fmt.Fprintf(w, airflowInstance, run, i, fmt.Sprintf("load_table_%02d", step), stamp(due), i%(tasks/50),
				stamp(start), stamp(end), end.Sub(start).Seconds(), slot%4, 50-step, stamp(queued), stamp(scheduled))
		}
	}
	fmt.Fprintf(w, `],"total_entries":%d}`, runs*tasks)
}
