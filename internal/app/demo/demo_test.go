package demo

import (
	"path/filepath"
	"slices"
	"testing"
	"time"

	"makespan/internal/alert"
	"makespan/internal/app"
	"makespan/internal/report"
)

func TestMorningHasSomethingInEachListAtAnyHour(t *testing.T) {
	for _, hour := range []int{0, 3, 8, 14, 23} {
		now := time.Date(2026, 6, 1+hour, hour, 17, 0, 0, time.FixedZone("east", 3600))
		t.Run(now.Format("Mon 15:04"), func(t *testing.T) {
			store, err := app.OpenStore(t.Context(), filepath.Join(t.TempDir(), "demo.db"), true)
			if err != nil {
				t.Fatal(err)
			}
			defer store.Close()
			settings, _, err := Fill(t.Context(), store, now.Location(), now)
			if err != nil {
				t.Fatal(err)
			}
			overview := &app.Overview{Store: store, Batch: settings, Zone: now.Location(), Now: func() time.Time { return now }}
			m, err := overview.Morning(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			for name, list := range map[string][]report.Sighting{"failed": m.Failed, "recovered": m.Recovered, "late": m.Late, "slow": m.Slow, "running": m.Running} {
				if len(list) == 0 {
					t.Errorf("nothing is %s", name)
				}
			}
			if !slices.ContainsFunc(m.Running, func(s report.Sighting) bool { return s.Finish.Known() }) || m.Sources["demo-dbt"].Error == "" {
				t.Errorf("want a predicted finish and a source out of reach, got %+v", m)
			}
			for _, state := range []alert.State{alert.Sent, alert.Suppressed} {
				if entries, err := alert.List(t.Context(), store, func(e *alert.Entry) bool { return e.State == state }, 1); len(entries) == 0 {
					t.Errorf("no alert is %s: %v", state, err)
				}
			}
		})
	}
}
