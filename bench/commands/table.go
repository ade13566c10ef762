//go:build linux

package main

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"time"

	"github.com/xuri/excelize/v2"
)

func tableCases() []comparison {
	const (
		summary, full = `makespan profile --all --format json "$INPUT"`, `makespan profile "$INPUT"`
		night         = `makespan profile --since 2025-01-01 "$INPUT"`
		duckdb        = `duckdb -json < "$QUERIES/table.sql"`
		duckdbNight   = `duckdb -json < "$QUERIES/dynamics.sql"`
	)
	csv := func(runs, tasks, names int) input {
		return written(fmt.Sprintf("table-%d-%d-%d.csv", runs, tasks, names), func(w io.Writer) { writeTable(w, runs, tasks, names) })
	}
	export := func(rows int) input {
		return written(fmt.Sprintf("dynamics-%d.csv", rows), func(w io.Writer) {
			dynamicsRows(rows, func(cells ...any) {
				for i, cell := range cells {
					if moment, ok := cell.(time.Time); ok {
						cell = moment.Format("2006-01-02 15:04:05.000")
					}
					if i > 0 {
						fmt.Fprint(w, ",")
					}
					fmt.Fprint(w, cell)
				}
				fmt.Fprintln(w)
			})
		})
	}
	return []comparison{
		{name: "CSV, one run of 500 rows in full", input: csv(1, 500, 200), ours: full, theirs: duckdb},
		{name: "CSV, 2,000 runs (1,000,000 rows), `--all`", input: csv(2000, 500, 200), ours: summary, theirs: duckdb},
		{name: "CSV, one run of 1,000,000 rows, `--all`", input: csv(1, 1_000_000, 5000), ours: summary, theirs: duckdb},
		{name: "CSV, that run in full", input: csv(1, 1_000_000, 5000), ours: full, theirs: duckdb},
		{name: "CSV, 1,000,000 rows with as many names, in full", input: csv(1, 1_000_000, 1_000_000), ours: full, theirs: duckdb},
		{name: "Dynamics CSV, a night of 1,000 rows", input: export(1000), ours: night, theirs: duckdbNight},
		{name: "Dynamics CSV, 1,000,000 rows as one window", input: export(1_000_000), ours: night, theirs: duckdbNight},
		{name: "Dynamics workbook, 100,000 rows (1,000) as one window", input: workbook(100_000), small: new(workbook(1000)), ours: night},
	}
}

var firstNight = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

// writeTable writes runs whose tasks follow each other on 12 threads.
func writeTable(w io.Writer, runs, tasks, names int) {
	const layout = "2006-01-02T15:04:05.000Z"
	random := rand.New(rand.NewPCG(5, 6))
	fmt.Fprintln(w, "run,job,task,start,end,state")
	for run := range runs {
		var busy [12]time.Duration
		began := firstNight.Add(time.Duration(run) * time.Hour)
		for task := range tasks {
			thread := &busy[random.IntN(len(busy))]
			start := *thread + time.Duration(random.IntN(50))*time.Millisecond
			*thread = start + time.Duration(random.ExpFloat64()*float64(5*time.Second))
			fmt.Fprintf(w, "%d,nightly,load_table_%d,%s,%s,succeeded\n", run+1, task*7919%names, began.Add(start).Format(layout), began.Add(*thread).Format(layout))
		}
	}
}

// dynamicsRows makes an export in which most runs have one task and some have many, on four servers.
func dynamicsRows(rows int, write func(cells ...any)) {
	random := rand.New(rand.NewPCG(7, 8))
	write("BATCHJOBHISTORYID", "BATCHJOBID", "BatchCaption", "TaskCaption", "STATUS", "SERVERID", "GROUPID", "ORIGSTARTDATETIME", "STARTDATETIME", "ENDDATETIME")
	seconds := func(mean float64) time.Duration { return time.Duration(random.ExpFloat64()*mean) * time.Second }
	for run, due := 0, firstNight; rows > 0; run, due = run+1, due.Add(seconds(20)) {
		job, start := random.IntN(500), due.Add(seconds(25))
		tasks := 1
		if job%10 == 0 {
			tasks = 40
		}
		for task := 0; task < tasks && rows > 0; task, rows = task+1, rows-1 {
			write(5637000000+run, 5638000000+job, fmt.Sprint("Batch job ", job), fmt.Sprint("Task ", job, ".", task), 4,
				fmt.Sprint("01@AOS", random.IntN(4)), fmt.Sprint("G", job%6), due, start, start.Add(seconds(60)))
			start = start.Add(seconds(5))
		}
	}
}

func workbook(rows int) input {
	return input{fmt.Sprintf("dynamics-%d.xlsx", rows), func(path string) error {
		book := excelize.NewFile()
		sheet, err := book.NewStreamWriter("Sheet1")
		if err != nil {
			return err
		}
		line := 0
		dynamicsRows(rows, func(cells ...any) {
			line++
			err = errors.Join(err, sheet.SetRow(fmt.Sprint("A", line), cells))
		})
		return errors.Join(err, sheet.Flush(), book.SaveAs(path+".xlsx"), book.Close(), os.Rename(path+".xlsx", path))
	}}
}
