package report

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"makespan/internal/capacity"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

func predictedWith(t *testing.T, runs []*timeline.Run, groups ...string) *capacity.Report {
	t.Helper()
	plan := simulate.Plan{Servers: map[string]simulate.ServerPlan{"s": {Groups: groups, Schedule: []simulate.Shift{{Threads: 1}}}}}
	r, err := capacity.Predict(runs, plan, capacity.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestPlanJSONGivesNoLengthToANightThatNeverEnds(t *testing.T) {
	runs := []*timeline.Run{timelinetest.Run(t, "1", "a 0-1000 server=s group=A", "b 0-1000 server=s group=A")}
	for group, want := range map[string]any{"A": 2000.0, "B": nil} {
		var text bytes.Buffer
		var got struct {
			Observed  int `json:"observed_ms"`
			Replay    int `json:"replay_ms"`
			Scenarios []map[string]any
		}
		if err := PlanJSON(&text, predictedWith(t, runs, group), Options{}); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal(text.Bytes(), &got); err != nil || got.Observed != 1000 || got.Replay != 1000 || len(got.Scenarios) != 1 {
			t.Fatalf("%v in %s", err, &text)
		}
		s := got.Scenarios[0]
		if diff := cmp.Diff([]any{want, want, want}, []any{s["elapsed_ms"], s["low_ms"], s["high_ms"]}); diff != "" {
			t.Errorf("serving %s: %s", group, diff)
		}
	}
}

func TestPlanTextNamesAGroupUnservedOnAnotherDay(t *testing.T) {
	monthly, busy := timelinetest.Run(t, "1", "a 0-1000 server=s group=RARE"), timelinetest.Run(t, "2", "a 172800000-172900000 server=s group=A")
	busy.Start = busy.Tasks[0].Start
	var text strings.Builder
	if err := PlanText(&text, predictedWith(t, []*timeline.Run{monthly, busy}, "A"), Options{Zone: time.UTC}); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(text.String(), "no server takes group RARE, whose work on other days would wait for ever") {
		t.Error(text.String())
	}
}
