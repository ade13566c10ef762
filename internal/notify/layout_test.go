package notify

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestLines(t *testing.T) {
	alert := failed(1)
	alert.Error = "disk\r\n\u202efull\x07"
	want := []string{
		"load_1 failed",
		"Where: source prod, project sales, environment live, job load_1, run 4711",
		"When: 2026-07-01 02:00:01 BST",
		"Component: Load orders",
		"Error: disk full",
		"It ran for 4m.",
		"Command: makespan profile 4711",
		"Link: https://etl.example.com/runs?a=1&b=2",
	}
	if diff := cmp.Diff(want, alert.Lines()); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"Alert"}, Alert{Link: "javascript:alert(1)"}.Lines()); diff != "" {
		t.Error(diff)
	}
	long := Alert{Error: "Traceback " + strings.Repeat("é", 5000) + " KeyError", Command: strings.Repeat("x", 5000)}
	wantIn(t, strings.Join(long.Lines(), "\n"), "Error: Traceback é", "é…é", "é KeyError", "Command: "+listCommand)
}

func TestFewAlertsAreInFullOnlyIfTheyFit(t *testing.T) {
	wantIn(t, plainText(layOut(failures(5).Alerts, anySize)), "job load_0,", "job load_4,")
	wantIn(t, plainText(layOut(failures(6).Alerts, anySize)), "6 alerts: 6 failed")
	wantIn(t, plainText(layOut(failures(5).Alerts, func(p []passage) bool { return len(plainText(p)) < 800 })), "5 alerts: 5 failed")
}

func TestDigestShowsWhatIsRare(t *testing.T) {
	alerts := failures(500).Alerts
	for i := range 10 {
		alerts[i].Error = fmt.Sprint("oddity ", i)
	}
	alerts[400].Severity = "critical"
	alerts = append(alerts, failed(499),
		Alert{When: "late", Severity: "warning", Title: "ledger is late"},
		Alert{When: "source-down", Severity: "critical", Title: "dev is down"},
		Alert{When: "failed", Severity: "critical", Title: "stock recovered", Job: "stock", Error: "disk full", Resolved: true})
	for _, channelType := range []string{"slack", "teams", "pagerduty"} {
		wantIn(t, service(t, channelType)(t, Message{Alerts: alerts}).body,
			"503 alerts: 1 source-down, 501 failed, 1 late; 1 recovered",
			"1 source-down (critical): dev is down", "1 late (warning): ledger is late",
			"501 failed (1 critical, 500 error), such as: load_400 failed",
			"490 jobs: disk full", "load_0 (prod/sales/live): failed", "stock recovered",
			"When: 2026-07-01 02:00:00 BST to 2026-07-01 02:08:19 BST",
			"Left out: 6 more errors, 485 more jobs", listCommand)
	}
}

func TestDigestOfRecoveriesHasNoTroubles(t *testing.T) {
	alerts := failures(8).Alerts
	for i := range alerts {
		alerts[i].Resolved = true
	}
	if text := plainText(layOut(alerts, anySize)); !strings.HasPrefix(text, "8 recovered\n") || strings.Contains(text, "disk full") {
		t.Error(text)
	}
}
