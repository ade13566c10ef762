package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"makespan/bench/figures"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

func airflowPools(t *tally) {
	runs := map[int]*timeline.Run{}
	for _, pool := range []int{2, 4, 8} {
		runs[pool] = read(sample(fmt.Sprint("airflow/nightly_a-pool", pool)))[0]
	}
	for from, run := range runs {
		model := figures.Must(simulate.Calibrate(run, nil, simulate.Options{Threads: from}))
		for to, truth := range runs {
			if to != from {
				t.add(fmt.Sprint("pool ", from, " to ", to), model.Predict(simulate.Scenario{Threads: to}), truth.Elapsed(), truth.Elapsed())
			}
		}
	}
}

func addReplay(t *tally, run *timeline.Run, others []*timeline.Run) {
	m := figures.Must(simulate.Calibrate(run, others, simulate.Options{}))
	if len(m.Colliding) > 0 {
		t.notes = append(t.notes, fmt.Sprintf("%+.1f%%", 100*float64(m.LastReplayed-m.LastObserved)/float64(m.LastObserved)))
	}
	t.add(run.Origin+" "+run.ID, simulate.Prediction{Elapsed: m.Replay, Low: m.ReplayLow, High: m.ReplayHigh}, m.Observed, m.Observed-m.Delays.Startup-m.Delays.Finish)
}

func dbtReplays(t *tally) {
	for _, run := range read(sample("dbt")) {
		if strings.HasPrefix(run.Name, "run") || strings.HasPrefix(run.Name, "build") {
			addReplay(t, run, nil)
		}
	}
}

func matillionReplays(t *tally, ids ...string) {
	runs := read(sample("matillion/metl_history_6_runs.json"))
	for _, run := range runs {
		if slices.Contains(ids, run.ID) {
			addReplay(t, run, runs)
		}
	}
}

func bestOrders() {
	bounds := figures.Must(os.Open(sample("graphs/stg-bounds.csv")))
	defer bounds.Close()
	rows := figures.Must(csv.NewReader(bounds).ReadAll())[1:]
	var worse, above, better, optimal int
	for _, row := range rows {
		model := figures.Must(simulate.Calibrate(read(sample("graphs/stg/" + row[0] + ".csv"))[0], nil, simulate.Options{}))
		got := int(model.Predict(simulate.Scenario{Threads: figures.Must(strconv.Atoi(row[1])), BestOrder: true}).Elapsed / timeline.Minute)
		bound, longestFirst := figures.Must(strconv.Atoi(row[2])), figures.Must(strconv.Atoi(row[3]))
		count := func(tally *int, holds bool) {
			if holds {
				*tally++
			}
		}
		count(&worse, got > longestFirst)
		count(&above, longestFirst > bound)
		count(&better, got < longestFirst)
		count(&optimal, longestFirst > bound && got == bound)
	}
	fmt.Println("\n| Standard Task Graph cases | Best order is worse than longest path first | That is above the lower bound | Best order is better | and reaches the bound |")
	fmt.Printf("|--:|--:|--:|--:|--:|\n| %d | %d | %d | %d | %d |\n",
		len(rows), worse, above, better, optimal)
}
