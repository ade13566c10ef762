package app_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"makespan/internal/app"
	"makespan/internal/profile"
	"makespan/internal/source"
	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

func profileSample(t *testing.T, path, run string) *profile.Profile {
	t.Helper()
	runs := app.Files([]string{timelinetest.Sample(t, path)}, nil, source.Options{})
	p, err := app.Profile(t.Context(), runs, app.Selection{Run: run}, profile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p.Profile
}

const matillionSample = "matillion/metl_history_6_runs.json"

// The figures were worked out from the sample without this program.
func TestMatillionReferenceFigures(t *testing.T) {
	for run, want := range map[string]string{ // elapsed, work, mean, samples, sampled mean, idle
		"65480": "84482 190792 2.258 85 2.247 2671",
		"65437": "84118 182324 2.167 85 2.176 2898",
		"65381": "165677 383503 2.315 166 2.313 3822",
		"65188": "188539 350290 1.858 189 1.852 24837",
		"65186": "200660 125374 0.625 201 0.622 106800",
		"65184": "203137 177455 0.874 204 0.897 97454",
	} {
		p := profileSample(t, matillionSample, run)
		got := fmt.Sprint(p.Elapsed, p.Work, p.Parallelism.Mean, p.Parallelism.Samples, p.Parallelism.SampledMean, p.Idle)
		if sizes := fmt.Sprint(p.Tasks, p.Leaves, p.Components, p.Parallelism.Peak, len(p.Warnings)); got != want || sizes != "498 350 167 4 0" {
			t.Errorf("run %s: got %s and %s, want %s", run, got, sizes, want)
		}
	}
	p := profileSample(t, matillionSample, "65480")
	got := fmt.Sprint(p.Validation, p.Parallelism.Histogram[:6], p.Longest[0].Total, p.Longest[0].Executions)
	if want := "78609 [3 34 11 13 24 0] 14421 16"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestMatillionIdleTimeIsBlamedOnOverlappingRuns(t *testing.T) {
	for run, want := range map[string]string{
		"65186": "96.9% 65188:77% 65184:23%",
		"65184": "96.7% 65188:73% 65186:29%",
		"65188": "90.2% 65186:48% 65184:42%",
		"65480": "0.0%",
	} {
		p := profileSample(t, matillionSample, run)
		share := func(part timeline.Millis) float64 { return 100 * float64(part) / float64(p.Idle) }
		got := fmt.Sprintf("%.1f%%", share(p.Waits.Idle.Lock))
		for _, holder := range p.Waits.Holders {
			got += fmt.Sprintf(" %s:%.0f%%", holder.Run, share(holder.Idle))
		}
		if got != want {
			t.Errorf("run %s: got %s, want %s", run, got, want)
		}
	}
}

func TestMatillionRunningAndOlderSamples(t *testing.T) {
	for path, want := range map[string]string{
		"matillion/metl_task_by_id_running.json": "running api 14 4 3 []",
		"matillion/metl_task_by_id_2020.json":    "succeeded manual 10069 1 1 []",
	} {
		p := profileSample(t, path, "")
		if got := fmt.Sprint(p.State, p.Trigger, p.Elapsed, p.Tasks, p.Leaves, p.Warnings); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func TestTableSamples(t *testing.T) {
	for path, want := range map[string]string{ // tasks, elapsed, work, peak, idle, longest chain
		"graphs/1000genome-large.csv":  "902 53409625 53409625 1 0 313980",
		"graphs/epigenomics-large.csv": "1695 26059999 26059999 1 0 1084123",
		"graphs/montage-large.csv":     "2122 78087502 78087502 1 0 989458",
		"graphs/nextflow-rnaseq.csv":   "197 2580360 2580360 1 0 759454",
		"graphs/soykb.csv":             "96 11814517 11814517 1 0 2933276",
		"graphs/stg/rand0000.csv":      "50 15720000 15720000 1 0 3300000",
		"tables/seqera-1.csv":          "277 32741000 480761000 41 230000 0",
		"tables/seqera-2.csv":          "279 17130000 204429000 63 340000 0",
		"tables/seqera-3.csv":          "277 14870000 183527000 52 350000 0",
		"tables/seqera-4.csv":          "253 56460000 287093000 70 700000 0",
		"tables/seqera-5.csv":          "244 26041000 237811000 77 257000 0",
		"tables/seqera-6.csv":          "268 55671000 924485000 71 219000 0",
	} {
		p := profileSample(t, path, "")
		chain := cmp.Or(p.CriticalPath.LongestChain, new(timeline.Millis))
		if got := fmt.Sprint(p.Tasks, p.Elapsed, p.Work, p.Parallelism.Peak, p.Idle, *chain); got != want || len(p.Warnings) > 0 {
			t.Errorf("%s: got %s %q, want %s", path, got, p.Warnings, want)
		}
	}
}

func TestATableWithoutTimesIsRefused(t *testing.T) {
	_, err := readAll(t, timelinetest.Sample(t, "tables/slurm-no-times.csv"))
	if want := "no column for task, start, end (or duration); its columns are ConsumedEnergyRaw, CPUTimeRAW,"; err == nil || !strings.Contains(err.Error(), want) {
		t.Error(err)
	}
}

func TestTheDynamicsWorkbookAndItsCSVAgree(t *testing.T) {
	var tables []string
	for _, path := range []string{"dynamics/ax2012-task-history.xlsx", "dynamics/ax2012-task-history.csv"} {
		runs := mustRead(t, timelinetest.Sample(t, path))
		var work, late timeline.Millis
		for _, run := range runs {
			work, late = work+profile.Summarise(run, profile.Options{}).Work, max(late, run.Start.Sub(run.Due))
		}
		if got := fmt.Sprint(len(runs), work, late); got != "64 600000 53000" {
			t.Errorf("%s: %s", path, got)
		}
		tables = append(tables, tableOf(t, runs))
	}
	if tables[0] != tables[1] {
		t.Error("they differ")
	}
}

func TestEverySampleSurvivesTheTaskTable(t *testing.T) {
	for _, folder := range []string{matillionSample, "matillion/metl_task_by_id_running.json", "dbt", "airflow", "dynamics", "tables", "graphs"} {
		checkRoundTrip(t, mustRead(t, timelinetest.Sample(t, folder)))
	}
}
