package dynamics_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"makespan/internal/source"
	"makespan/internal/source/dynamics"
	"makespan/internal/source/tasktable"
	"makespan/internal/timeline"
)

func describe(t *testing.T, path, text string) (lines []string) {
	t.Helper()
	reader := source.Reader{Formats: []source.Format{tasktable.Format(dynamics.Table)}, Stdin: strings.NewReader(text)}
	reader.Zone = time.FixedZone("east", 3600)
	err := reader.Read(t.Context(), path, func(run *timeline.Run) error {
		lines = append(lines, fmt.Sprintf("%s %s/%s/%s %s due %s %v %q", run.ID, run.Job.ID, run.Name, run.Environment, run.State, run.Due, run.Dependencies, run.Warnings))
		for _, task := range run.Tasks {
			group := "unknown"
			if task.Group != timeline.NoLabel {
				group = fmt.Sprintf("%q", run.Labels.Text(task.Group))
			}
			lines = append(lines, fmt.Sprintf("%s %s %s attempt %d any %t started %t", run.Labels.Text(task.Name), task.State, group, task.Attempt, task.NeedsAny, task.Start.Known()))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

func TestTheDocumentedExport(t *testing.T) {
	want := []string{
		"71 5/Settle/usmf failed due 2025-03-01T02:00:00Z [{1 0 succeeded} {2 1 succeeded} {3 1 failed} {3 2 ended}] []",
		`Collect succeeded "" attempt 1 any false started true`,
		`11 failed "HEAVY" attempt 3 any false started true`,
		"Post skipped unknown attempt 1 any false started false",
		`Notify succeeded "" attempt 1 any true started true`,
	}
	if diff := cmp.Diff(want, describe(t, "testdata/conformance/history.csv", "")); diff != "" {
		t.Error(diff)
	}
}

func TestTheHistoryFormsCaptions(t *testing.T) {
	got := describe(t, "-", `Batch job ID,Job description,Status,Scheduled start date/time,Actual start date/time,End date/time,Company accounts
5,Settle,Ended,3/13/2025 2:00:00 AM,3/13/2025 2:00:30 AM,3/13/2025 2:05:00 AM,usmf
5,Settle,Canceled,3/14/2025 2:00:00 AM,3/14/2025 2:00:30 AM,3/14/2025 2:01:00 AM,usmf
6,Plan,Withhold,3/14/2025 2:00:00 AM,1/1/1900 1:00:00 AM,1/1/1900 1:00:00 AM,demf
`)
	want := []string{
		"5-20250313T010000Z 5/Settle/usmf succeeded due 2025-03-13T01:00:00Z [] []", "Settle succeeded unknown attempt 0 any false started true",
		"5-20250314T010000Z 5/Settle/usmf cancelled due 2025-03-14T01:00:00Z [] []", "Settle cancelled unknown attempt 0 any false started true",
		"6-20250314T010000Z 6/Plan/demf held due 2025-03-14T01:00:00Z [] []", "Plan held unknown attempt 0 any false started false",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
