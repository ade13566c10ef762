package simulate

import (
	"math"
	"slices"

	"makespan/internal/timeline"
)

// A trend needs this many runs, over this long.
const (
	TrendRuns = 8
	TrendSpan = 7 * timeline.Day
)

// recentRuns is how many runs set the level that a trend goes on from, so that a sudden change counts.
const recentRuns = 7

// Trend is how a job's elapsed time is moving, and when that takes it past the time that it has.
type Trend struct {
	Window timeline.Millis `json:"window_ms"`
	Runs   int             `json:"runs"`
	// Verdict is "too few runs", "steady", "growing" or "missed": the usual run is already too long.
	Verdict string          `json:"verdict"`
	Usual   timeline.Millis `json:"usual_ms"`
	PerDay  timeline.Millis `json:"growth_per_day_ms"`
	// These are set for a growing job: when its usual run will miss the window, and at the soonest and latest.
	Missed  timeline.Instant `json:"missed_at"`
	Soonest timeline.Instant `json:"missed_soonest_at"`
	Latest  timeline.Instant `json:"missed_latest_at"`
}

// TrendOf fits a line to finished runs, oldest first, by the median of the slopes between them, which a few odd nights do not move.
func TrendOf(runs []*timeline.Header, window timeline.Millis) Trend {
	t := Trend{Window: window, Runs: len(runs), Verdict: "too few runs", Missed: timeline.NoTime, Soonest: timeline.NoTime, Latest: timeline.NoTime}
	if len(runs) < TrendRuns || runs[len(runs)-1].Start.Sub(runs[0].Start) < TrendSpan {
		return t
	}
	now := runs[len(runs)-1].Start
	var slopes []float64
	for i, later := range runs {
		for _, earlier := range runs[:i] {
			if later.Start > earlier.Start {
				slopes = append(slopes, float64(later.Elapsed()-earlier.Elapsed())/float64(later.Start.Sub(earlier.Start)))
			}
		}
	}
	slices.Sort(slopes)
	usualNow := func(slope float64) float64 {
		recent := runs[len(runs)-recentRuns:]
		levels := make([]float64, len(recent))
		for i, run := range recent {
			levels[i] = float64(run.Elapsed()) + slope*float64(now.Sub(run.Start))
		}
		slices.Sort(levels)
		return levels[len(levels)/2]
	}
	// The slopes this far either side of the median bound the true one 19 times in 20.
	n, middle := float64(len(runs)), len(slopes)/2
	reach := int(math.Ceil(0.98 * math.Sqrt(n*(n-1)*(2*n+5)/18)))
	slowest, slope, fastest := slopes[max(0, middle-reach)], slopes[middle], slopes[min(len(slopes)-1, middle+reach)]
	if t.Verdict = "growing"; slowest <= 0 {
		t.Verdict, slope = "steady", 0
	}
	t.Usual, t.PerDay = timeline.Millis(usualNow(slope)), timeline.Millis(slope*float64(timeline.Day))
	if t.Usual > window {
		t.Verdict = "missed"
	} else if slope > 0 {
		crossing := func(slope float64) timeline.Instant {
			return now.Add(timeline.Millis(min(max(0, (float64(window)-usualNow(slope))/slope), float64(100*365*timeline.Day))))
		}
		t.Missed, t.Soonest, t.Latest = crossing(slope), crossing(fastest), crossing(slowest)
	}
	return t
}
