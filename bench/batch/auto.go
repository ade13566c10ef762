//go:build linux

package main

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	fixedFor = 3 * time.Second
	autoFor  = 30 * time.Second
	// The database serves twelve at a time, as one behind a pool does.
	pooled = `CREATE OR REPLACE FUNCTION pooled() RETURNS void LANGUAGE plpgsql AS $$ BEGIN LOOP
		FOR slot IN 1..12 LOOP IF pg_try_advisory_xact_lock(slot) THEN PERFORM pg_sleep(0.5); RETURN; END IF; END LOOP;
		PERFORM pg_sleep(0.02); END LOOP; END $$`
)

// endless starts a job that has more to do than there is time for.
func endless(settings, command, threads string, events chan event) process {
	s := newSite(fmt.Sprintf("jobs: {work: {%s tasks: {t: {run: %q, for_each: {run: seq 20000}, concurrent: true}}}}", settings, command))
	return s.start("batch run work --threads "+threads, events)
}

// throughput leaves out the first round of tasks.
func throughput(settings, command string, threads int) float64 {
	events := make(chan event, 1<<16)
	defer endless(settings, command, fmt.Sprint(threads), events).stop()
	var first, last time.Time
	for done := 0; ; {
		if e := <-events; e.State == "succeeded" && !strings.HasSuffix(e.Task, "(list)") {
			if done, last = done+1, e.At; done == threads {
				first = last
			}
			// Whole rounds of tasks are counted, since they end in waves.
			if done > threads && last.Sub(first) >= fixedFor && (done%threads == 0 || last.Sub(first) > 2*fixedFor) {
				return float64(done-threads) / last.Sub(first).Seconds()
			}
		}
	}
}

// settled returns the count that was held longest in the second half of the time.
func settled(settings, command string) (longest int) {
	p := endless(settings, command, "auto", make(chan event, 1<<16))
	defer p.stop()
	held, threads := map[int]int{}, 4
	for began := time.Now(); time.Since(began) < autoFor; time.Sleep(100 * time.Millisecond) {
		for len(p.remarks) > 0 {
			_, count, _ := strings.Cut(<-p.remarks, "threads: ")
			_, _ = fmt.Sscanf(count, "%d", &threads)
		}
		if time.Since(began) > autoFor/2 {
			if held[threads]++; held[threads] > held[longest] {
				longest = threads
			}
		}
	}
	return longest
}

func auto() {
	psql(pooled)
	fmt.Println("| Work | Best fixed count | `auto` settles at | Tasks a second at 1, 2, 4, 8 … 28 threads |\n|---|--:|--:|---|")
	for _, w := range [][3]string{
		{"Sleeping, at most 20 at once", "concurrency: 20,", "exec sleep 0.5"},
		{"CPU-bound", "", "i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done"},
		{"A database that serves 12 at once", "", fmt.Sprintf("exec psql -qc 'SELECT pooled()' '%s'", *postgres)},
	} {
		counts, rates := []int{1, 2, 4, 8, 12, 16, 20, 24, 28}, []float64{}
		for _, threads := range counts {
			rates = append(rates, throughput(w[1], w[2], threads))
		}
		// The fewest that come within a tenth of the best.
		best := counts[slices.IndexFunc(rates, func(rate float64) bool { return rate >= 0.9*slices.Max(rates) })]
		fmt.Printf("| %s | %d | %d | %.0f |\n", w[0], best, settled(w[1], w[2]), rates)
	}
}
