package app_test

import (
	"slices"
	"testing"

	"makespan/internal/advice"
	"makespan/internal/app"
	"makespan/internal/profile"
	"makespan/internal/source"
	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

func adviseSample(t *testing.T, path, run string) []advice.Advice {
	t.Helper()
	runs := app.Files([]string{timelinetest.Sample(t, path)}, nil, source.Options{})
	explained, err := app.Profile(t.Context(), runs, app.Selection{Run: run}, profile.Options{})
	if err != nil {
		t.Fatal(err)
	}

	return explained.Advice.Advice
}

func pricedRule(t *testing.T, list []advice.Advice, rule string) advice.Advice {
	t.Helper()
	at := slices.IndexFunc(list, func(a advice.Advice) bool { return a.Rule == rule && a.Saving != nil })
	if at < 0 {
		t.Fatalf("no price for %s in %+v", rule, list)
	}
	return list[at]
}

// The bounds were worked out from the sample without this program.
func TestMatillionAdvicePrices(t *testing.T) {
	list := adviseSample(t, matillionSample, "65480")
	loops, threads := pricedRule(t, list, "concurrent-iterator"), pricedRule(t, list, "more-threads")
	for name, c := range map[string]struct{ saving, least, most timeline.Millis }{
		"concurrent iterators": {*loops.Saving, 3, 7},
		"without the lock":     {loops.BestCase, 17, 20},
		"eight threads":        {*threads.Saving, 4, 11},
	} {
		if 100*c.saving < c.least*loops.Baseline || 100*c.saving > c.most*loops.Baseline {
			t.Errorf("%s: saves %d of %d ms, want %d to %d%%", name, c.saving, loops.Baseline, c.least, c.most)
		}
	}
}

func TestTheCollisionComesFirstForTheMatillionRunThatWaited(t *testing.T) {
	list := adviseSample(t, matillionSample, "65186")
	if pricedRule(t, list, "colliding-runs"); list[0].Rule != "colliding-runs" {
		t.Errorf("%s comes first", list[0].Rule)
	}
}

func TestAirflowAdviceMatchesTheRunWithMoreThreads(t *testing.T) {
	promised := *pricedRule(t, adviseSample(t, "airflow/nightly_a-pool2", ""), "more-threads").Saving
	saved := profileSample(t, "airflow/nightly_a-pool2", "").Elapsed - profileSample(t, "airflow/nightly_a-pool4", "").Elapsed
	if max(promised-saved, saved-promised) > saved/10 {
		t.Errorf("promised %d ms, and the real run saved %d", promised, saved)
	}
	if list := adviseSample(t, "airflow/nightly_a-pool8", ""); len(list) > 0 {
		t.Errorf("with threads to spare: %+v", list)
	}
}
