package report_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"makespan/internal/profile"
	"makespan/internal/report"
	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

var diffOptions = report.Options{Version: "1.0", Now: timelinetest.Epoch.Add(timeline.Day).Time(), Zone: timelinetest.Epoch.Time().Location()}

func usualNights(t *testing.T) (nights []*timeline.Run) {
	for i := range 5 {
		night := timelinetest.Run(t, fmt.Sprint(i+1), "extract 0-60000", "audit 0-20000", "load 60000-120000 after=extract lock=sales",
			"merge 60000-120000 in=load", fmt.Sprintf("publish 120000-%d after=load|audit", 148000+1000*i))
		night.Tasks[0].Rows, night.Queued = 1000, night.Start
		nights = append(nights, night)
	}
	return nights
}

func slowNight(t *testing.T) *profile.Difference {
	run := timelinetest.Run(t, "6", "extract 0-120000", "audit 0-50000", "load 120000-220000 after=extract lock=sales",
		"merge 160000-220000 in=load", "index 220000-230000 after=load", "publish 230000-265000 after=index|audit")
	run.Tasks[0].Rows, run.Queued = 2000, run.Start.Add(-5*timeline.Minute)
	holder := timelinetest.Run(t, "77", "load 0-160000 lock=sales", "merge 0-160000 in=load")
	holder.Name = "other"
	return profile.Compare(run, usualNights(t), []*timeline.Run{holder}, profile.Options{Top: 3})
}

func diffText(t *testing.T, d *profile.Difference) string {
	t.Helper()
	var text strings.Builder
	if err := report.DiffPage(&text, d, diffOptions); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestDiffText(t *testing.T) {
	const want = `Run 6 of job took 4m 25s: 1m 55s (77%) more than the usual 2m 30s.
The difference is beyond normal variation: this job usually takes 2m 20s to 2m 40s (from 5 runs).
Chief cause: more rows (+1m 00s), led by extract (+1m 00s).

  Run            6, succeeded, started 2025-03-01 02:00:00 UTC
  Baseline       the median of 5 runs, 1 to 5
  Queued         5m 00s before it started, against 0ms; this is not in the elapsed time
  Critical path  from recorded dependencies
  Report         makespan 1.0, 2025-03-02 02:00:00 UTC

By cause  adds up to +1m 55s
  +1m 00s  more rows
   +40.0s  more waiting
   +10.0s  new components
    +5.0s  slower components

By component  what each added to the end time
  +1m 00s  extract  more rows; 1m 00s → 2m 00s; 1,000 → 2,000 rows
   +40.0s  load     more waiting for a lock; held by run 77 for 40.0s
   +10.0s  index    new
  … and 1 more change, together +5.0s; --top 0 lists all

Slower but did not delay the end  off the critical path
  +30.0s  audit  slower; 20.0s → 50.0s
`
	if diff := cmp.Diff(want, diffText(t, slowNight(t))); diff != "" {
		t.Error(diff)
	}
}

func TestDiffVerdicts(t *testing.T) {
	nights := usualNights(t)
	failed := timelinetest.Run(t, "6", "extract 0-30000 state=failed")
	failed.State = timeline.Failed
	for want, runs := range map[string][]*timeline.Run{
		"failed after 30.0s, against the usual 2m 30s.\nIt did not finish well":  append([]*timeline.Run{failed}, nights...),
		"against run 6, which failed after 30.0s.\nThat run did not finish well": {nights[0], failed},
		"cannot be told from 2 usual runs of this job: it takes 3 more.":         nights[:3],
		"the same as the usual 2m 30s.\nThe difference is within normal":         append(nights[2:3:3], nights...),
		"There is no run to compare it with.":                                    nights[:1],
	} {
		if got := diffText(t, profile.Compare(runs[0], runs[1:], nil, profile.Options{})); !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestTwoRunsAlikeCanBothBeUnusual(t *testing.T) {
	run, named := timelinetest.Run(t, "7", "extract 0-901000"), timelinetest.Run(t, "8", "extract 0-900000")
	got := diffText(t, profile.Compare(run, []*timeline.Run{named}, usualNights(t), profile.Options{}))
	if !strings.Contains(got, "within normal variation, but the run is outside this job's usual 2m 20s to 2m 40s") {
		t.Error(got)
	}
}

func TestDiffJSON(t *testing.T) {
	var text strings.Builder
	if err := report.DiffJSON(&text, slowNight(t), diffOptions); err != nil {
		t.Fatal(err)
	}
	var d map[string]any
	if err := json.Unmarshal([]byte(text.String()), &d); err != nil {
		t.Fatal(err)
	}
	chief := d["components"].([]any)[0].(map[string]any)
	got := fmt.Sprintln(d["run"], d["job"], d["elapsed_ms"], d["baseline_ms"], d["extra_ms"], d["baseline_runs"], d["within_normal_variation"],
		d["warnings"], chief["name"], chief["cause"], chief["extra_ms"], chief["baseline_rows"], d["causes"].(map[string]any)["waiting_ms"])
	if want := "6 job 265000 150000 115000 5 false [] extract rows 60000 1000 40000\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}
