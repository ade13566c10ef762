//go:build linux

package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"time"
)

func capacityCases() []comparison {
	day := func(tasks int) input {
		return written(fmt.Sprintf("capacity-%d.csv", tasks), func(w io.Writer) { writeCrowdedDay(w, tasks) })
	}
	return []comparison{{
		name:  "`capacity`, 6 servers, 500 jobs and 100,000 tasks (10,000)",
		input: day(200), small: new(day(20)), ours: `makespan capacity "$INPUT"`, within: 10 * time.Second,
	}}
}

// writeCrowdedDay writes a day of jobs, with the same work however many tasks each has, on six servers of 8 threads.
// Each has its own group, and two of the groups have far more than their share.
func writeCrowdedDay(w io.Writer, tasks int) {
	const layout, jobs = "2006-01-02 15:04:05.000", 500
	random := rand.New(rand.NewPCG(9, 10))
	var free [6][8]time.Duration
	fmt.Fprintln(w, "BATCHJOBHISTORYID,BATCHJOBID,BatchCaption,TaskCaption,STATUS,SERVERID,GROUPID,ORIGSTARTDATETIME,STARTDATETIME,ENDDATETIME")
	for job := range jobs {
		due, server := (time.Duration(job) * 22 * time.Hour / jobs).Truncate(time.Minute), []int{0, 0, 0, 1, 1, 1, 2, 3, 4, 5}[random.IntN(10)]
		for task := range tasks {
			threads := free[server][:]
			thread := slices.Index(threads, slices.Min(threads))
			start := max(due, threads[thread])
			threads[thread] = start + time.Duration((1000+random.IntN(36_000))*200/tasks)*time.Millisecond
			fmt.Fprintf(w, "%d,%d,Job %d,Task %d,4,AOS%d,G%d,%s,%s,%s\n", job+1, job+1, job, task, server, server,
				firstNight.Add(due).Format(layout), firstNight.Add(start).Format(layout), firstNight.Add(threads[thread]).Format(layout))
		}
	}
}
