package airflow

import (
	"fmt"
	"testing"

	"makespan/internal/profile"
	"makespan/internal/timeline/timelinetest"
)

// The figures were worked out from the samples without this program.
func TestReferenceFigures(t *testing.T) {
	for folder, want := range map[string]string{ // state, tasks, elapsed, work, idle, peak, histogram, queued, threads, longest chain
		"nightly_a-pool2":  "succeeded 23 87118 142607 1623 2 [2 25 61] 227865 2 36013",
		"nightly_a-pool4":  "succeeded 23 48055 143249 1578 4 [2 2 13 8 24] 57827 4 35877",
		"nightly_a-pool8":  "succeeded 23 41225 145160 2525 7 [4 7 5 4 10 5 4 3] 498 8 36598",
		"chain20-pool8":    "succeeded 20 17034 2785 14249 1 [12 6] 248 8 2785",
		"oddities":         "failed 21 26002 64808 1913 4 [3 5 5 8 6] 49586 4 20144",
		"oddities-running": "running 20 8423 25023 1114 4 [12 4 10 11 48] 17895 4 5817",
		"api":              "succeeded 100 16380 40370 5041 8 [4 4 2 3 2 1 0 0 1] 686330 0",
	} {
		t.Run(folder, func(t *testing.T) {
			p := profile.Explain(onlyRun(t, timelinetest.Sample(t, "airflow/"+folder)), nil, profile.Options{})
			peak := p.Parallelism.Peak
			got := fmt.Sprint(p.State, p.Tasks, p.Elapsed, p.Work, p.Idle, peak, p.Parallelism.Histogram[:peak+1], p.Waits.TasksQueued, p.Threads)
			if !p.CriticalPath.Inferred {
				got += fmt.Sprint(" ", *p.CriticalPath.LongestChain)
			}
			equal(t, got, want)
			equal(t, fmt.Sprint(p.Warnings, p.CriticalPath.Unexplained, p.Caveat), "[] 0")
		})
	}
}
