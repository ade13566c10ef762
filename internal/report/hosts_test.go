package report

import (
	"encoding/csv"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"makespan/internal/capacity"
	"makespan/internal/hostload"
	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

// exampleTasksAsRuns makes a run of each task of the example night.
func exampleTasksAsRuns(t *testing.T) (runs []*timeline.Run) {
	text, err := os.ReadFile("../../examples/dynamics-synthetic.csv")
	if err != nil {
		t.Fatal(err)
	}
	rows, _ := csv.NewReader(strings.NewReader(string(text))).ReadAll()
	for _, row := range rows[1:] {
		run := timelinetest.Run(t, row[0], "task 0-1 server="+row[6])
		start, _ := time.Parse(time.DateTime, row[9])
		end, _ := time.Parse(time.DateTime, row[10])
		run.Name, run.Start, run.End = row[2], timeline.At(start), timeline.At(end)
		run.Tasks[0].Start, run.Tasks[0].End = run.Start, run.End
		runs = append(runs, run)
	}
	return runs
}

func TestHostsOfTheExample(t *testing.T) {
	memory := map[string]int64{"AOS1": 32 << 30, "AOS2": 32 << 30, "AOS3": 32 << 30}
	hosts, _, err := hostload.Read(t.Context(), []string{"../../examples/perfmon-synthetic.csv"}, hostload.Options{Memory: memory})
	if err != nil {
		t.Fatal(err)
	}
	r := capacity.Hosts(hosts, exampleTasksAsRuns(t), capacity.HostOptions{})
	var out page
	out.hosts(r)
	text := strings.Join(hostsVerdict(r), "\n") + out.text.String()
	t.Log(text)
	for _, want := range []string{
		"room for batch work on AOS3", "AOS3 is quiet 18:00-08:00, so it is a candidate", "not two months",
		"0 at 08:00-18:00 and 4 at 18:00-08:00. Assumed", "8 all day. Fitted", "unknown: too brief",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q", want)
		}
	}
	for line := range strings.Lines(text) {
		if ansi.StringWidth(line) > width {
			t.Errorf("too wide: %s", line)
		}
	}
	if r.DatabaseBound = true; !strings.Contains(hostsVerdict(r)[0], "more threads will not help") {
		t.Error(hostsVerdict(r))
	}
}
