package app_test

import (
	"fmt"
	"math"
	"testing"

	"makespan/internal/simulate"
	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

func modelOf(t *testing.T, run *timeline.Run, others []*timeline.Run) *simulate.Model {
	t.Helper()
	m, err := simulate.Calibrate(run, others, simulate.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestOneAirflowPoolPredictsTheOthers(t *testing.T) {
	runs := map[int]*timeline.Run{}
	for _, pool := range []int{2, 4, 8} {
		runs[pool] = mustRead(t, timelinetest.Sample(t, fmt.Sprint("airflow/nightly_a-pool", pool)))[0]
	}
	for from, run := range runs {
		for to, truth := range runs {
			if p := modelOf(t, run, nil).Predict(simulate.Scenario{Threads: to}); math.Abs(float64(p.Elapsed)/float64(truth.Elapsed())-1) > 0.03 {
				t.Errorf("from %d to %d: %+v, really %d", from, to, p, truth.Elapsed())
			}
		}
	}
}

func TestRealRunsReplay(t *testing.T) {
	for _, path := range []string{matillionSample, "airflow/chain20-pool8", "airflow/oddities", "dbt/parser-1.9-build", "dbt/nba-20230816-0008"} {
		runs := mustRead(t, timelinetest.Sample(t, path))
		for _, run := range runs {
			m := modelOf(t, run, runs)
			collided := len(m.Colliding) > 0
			if !m.Validated || (collided && (m.Observed < m.ReplayLow || m.Observed > m.ReplayHigh)) || (!collided && math.Abs(m.ReplayError) > 0.08) {
				t.Errorf("%s %s: %+v", path, run.ID, m.Calibration)
			}
		}
	}
}
