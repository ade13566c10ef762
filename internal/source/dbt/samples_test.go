package dbt

import (
	"os"
	"path/filepath"
	"testing"

	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

// The figures come from a separate script, which applied dbt's rules naively to times in microseconds.
func TestRealSamples(t *testing.T) {
	folder := timelinetest.Sample(t, "dbt")
	samples := []struct {
		name, project                 string
		tasks, failed, threads, edges int
		elapsed, work, longestChain   timeline.Millis
	}{
		{"correlator-test", "jaffle_shop", 30, 0, 4, 0, 325, 865, 98},
		{"fivetran-shopify-test", "shopify_integration_tests", 99, 0, 8, 0, 10934, 63683, 822},
		{"legacy-no-metadata", "jaffle_shop", 34, 0, 8, 36, 523, 2334, 314},
		{"nba-20221022-0223", "nba_monte_carlo", 68, 0, 4, 104, 104593, 122604, 98093},
		{"nba-20221023-0135", "nba_monte_carlo", 71, 0, 4, 126, 42366, 59215, 35349},
		{"nba-20221026-0542", "nba_monte_carlo", 76, 0, 4, 130, 41565, 60949, 37975},
		{"nba-20230105-1703", "nba_monte_carlo", 74, 0, 4, 140, 10259, 15091, 9004},
		{"nba-20230120-1801", "nba_monte_carlo", 74, 0, 4, 140, 10216, 15296, 8988},
		{"nba-20230120-2029", "nba_monte_carlo", 74, 0, 4, 140, 10277, 15064, 8972},
		{"nba-20230207-0307", "nba_monte_carlo", 74, 0, 4, 140, 16360, 23369, 14295},
		{"nba-20230207-1935", "nba_monte_carlo", 75, 0, 4, 141, 10580, 15591, 9356},
		{"nba-20230311-0247", "nba_monte_carlo", 75, 0, 4, 141, 9928, 14700, 8590},
		{"nba-20230408-1841", "nba_monte_carlo", 75, 0, 4, 141, 9779, 14770, 8520},
		{"nba-20230419-2240", "nba_monte_carlo", 75, 0, 4, 141, 10872, 16619, 9479},
		{"nba-20230708-2302", "nba_monte_carlo", 75, 0, 4, 141, 5706, 9184, 4781},
		{"nba-20230708-2313", "nba_monte_carlo", 75, 0, 4, 141, 5910, 9900, 4835},
		{"nba-20230812-0106", "sports_sims", 75, 0, 4, 141, 11948, 20325, 9940},
		{"nba-20230816-0008", "sports_sims", 108, 0, 12, 195, 14782, 44938, 13654},
		{"nba-20230919-0509", "sports_sims", 38, 0, 4, 57, 4605, 7149, 4173},
		{"openlineage-spark", "jaffle_shop", 28, 0, 1, 38, 252174, 234099, 79857},
		{"openlineage-test-fail", "dbt_bigquery_test", 13, 4, 2, 0, 25344, 46144, 4373},
		{"parser-0.19-run", "jaffle_shop", 8, 0, 5, 9, 7887, 14576, 5729},
		{"parser-0.20-generate", "jaffle_shop", 32, 0, 5, 34, 1382, 735, 104},
		{"parser-0.21-build", "jaffle_shop", 31, 0, 5, 44, 28749, 87735, 24805},
		{"parser-1.0-build-error", "jaffle_shop", 29, 1, 5, 28 + 3, 16181, 55406, 10538}, // three nodes are disabled in its manifest
		{"parser-1.12-generate", "jaffle_shop", 46, 0, 1, 39, 323, 209, 24},
		{"parser-1.7-build", "jaffle_shop", 58, 0, 3, 63, 68858, 160897, 12764},
		{"parser-1.8-build", "jaffle_shop", 58, 0, 20, 68, 23418, 174984, 14059},
		{"parser-1.9-build", "jaffle_shop", 61, 0, 10, 112, 38734, 196193, 25033},
	}
	if entries, err := os.ReadDir(folder); err != nil || len(entries) != len(samples) {
		t.Fatalf("there are %d samples and figures for %d: %v", len(entries), len(samples), err)
	}
	compiled := map[string]bool{"legacy-no-metadata": true, "parser-0.20-generate": true, "parser-1.12-generate": true}
	for _, want := range samples {
		t.Run(want.name, func(t *testing.T) {
			run := onlyRun(t, filepath.Join(folder, want.name))
			work, longestChain, peak := measure(run)
			equal(t, []any{want.project, want.tasks, want.failed, want.threads, want.edges, want.elapsed, true, compiled[want.name]},
				[]any{run.Project, len(run.Tasks), len(run.Failures()), run.Threads, len(run.Dependencies), run.Elapsed(), run.HasDependencies, run.Caveat != ""})
			const rounding = 8
			if max(work-want.work, want.work-work, longestChain-want.longestChain, want.longestChain-longestChain) > rounding || peak > run.Threads {
				t.Errorf("work %d, longest chain %d, peak %d; want %+v", work, longestChain, peak, want)
			}
		})
	}
}

func measure(run *timeline.Run) (work, longestChain timeline.Millis, peak int) {
	chains := make([]timeline.Millis, len(run.Tasks))
	run.WalkDependencies(func(i int32) {
		task, atOnce := run.Tasks[i], 0
		for _, edge := range run.DependenciesOf(i) {
			chains[i] = max(chains[i], chains[edge.On])
		}
		for _, other := range run.Tasks {
			if other.Start <= task.Start && task.Start < other.End {
				atOnce++
			}
		}
		chains[i] += task.End.Sub(task.Start)
		work, longestChain, peak = work+task.End.Sub(task.Start), max(longestChain, chains[i]), max(peak, atOnce)
	}, nil)
	return work, longestChain, peak
}
