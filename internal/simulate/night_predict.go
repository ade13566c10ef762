package simulate

import (
	"math"
	"slices"

	"makespan/internal/timeline"
)

// NightReplay says how well a model replays its night with nothing changed.
type NightReplay struct {
	Observed NightSummary `json:"observed"`
	Replay   NightSummary `json:"replay"`
	// ReplayError sums how far each run's replayed end is from its real one, beyond a poll, as a share of the time
	// that the runs took from due to end. The night's length alone would prove little: a short last job can fix it.
	ReplayError float64 `json:"replay_error"`
	// Inferred is set when dependencies come from the runs' own order, so that the replay does not validate them.
	Inferred bool `json:"dependencies_inferred"`
	// Declined says why the model is not fit to predict; empty when it is.
	Declined string `json:"declined,omitempty"`
}

// maxLatenessError is the share by which the replay's total lateness may miss, since that is what plans are chosen by.
const maxLatenessError = 0.3

// replay puts first the structure that reproduces the night. The loose one is preferred, as the tight one has the
// order of the waits for threads built in.
func (n *Night) replay() {
	best := n.compare(n.graphs[0])
	if best.Declined != "" && len(n.graphs) > 1 {
		if tight := n.compare(n.graphs[1]); tight.ReplayError < best.ReplayError {
			best = tight
			slices.Reverse(n.graphs)
		}
	}
	n.NightReplay = best
}

func (n *Night) compare(g *nightGraph) NightReplay {
	replayed := n.try(n.estate.Present, nightVariant{graph: g})
	observed := slices.Clone(replayed.Runs)
	var missed, lateness timeline.Millis
	lost := false
	for i, r := range n.runs {
		run := &observed[i]
		switch {
		case !r.end.Known():
		case !run.End.Known():
			lost = true
		default:
			missed += max(0, max(run.End.Sub(r.end), r.end.Sub(run.End))-n.estate.scheduler.Poll)
			lateness += run.Late
		}
		run.Due, run.Start, run.End = r.due, r.start, r.end
	}
	c := NightReplay{Observed: n.summarise(observed), Replay: replayed.NightSummary, Inferred: n.Inferred}
	c.ReplayError = math.Round(1e4*float64(missed)/float64(max(1, c.Observed.Turnaround))) / 1e4
	// A run near the threshold may fall on either side of it.
	slack := n.estate.LateAfter * timeline.Millis(2+len(n.runs)/20)
	switch {
	case lost:
		c.Declined = "runs that really ran have no server among the present ones"
	case c.ReplayError > MaxReplayError:
		c.Declined = "the replay ends runs too far from when they really ended"
	case math.Abs(float64(lateness-c.Observed.Late)) > maxLatenessError*float64(c.Observed.Late)+float64(slack):
		c.Declined = "the replay does not reproduce how late runs really started"
	}
	return c
}

// NightPrediction is a night under a plan. The truth of each figure is expected from its low to its high.
type NightPrediction struct {
	NightSummary
	Low            timeline.Millis `json:"low_ms"`
	High           timeline.Millis `json:"high_ms"`
	LateLow        timeline.Millis `json:"late_low_ms"`
	LateHigh       timeline.Millis `json:"late_high_ms"`
	TurnaroundLow  timeline.Millis `json:"turnaround_low_ms"`
	TurnaroundHigh timeline.Millis `json:"turnaround_high_ms"`
	// Assumed is set when more tasks run at once than in the replay, so that the highs rest on an assumed slowing.
	Assumed  bool     `json:"slowing_assumed"`
	Unserved []string `json:"unserved_groups,omitempty"`
}

// Predict simulates a whole plan in each way that the history allows. Ranges are widened by the replay's own error.
func (n *Night) Predict(plan Plan) NightPrediction {
	central := n.Try(plan)
	p := NightPrediction{NightSummary: central.NightSummary, Unserved: central.Unserved}
	peak := func(o *NightOutcome) float64 { return float64(slices.Max(append(o.TotalLoad(), 1))) }
	const sharedByServers = 0.2 // of each task's time
	slowing := sharedByServers * (peak(central)/max(peak(n.Try(n.estate.Present)), float64(LoadSlot)) - 1)
	ranked := false
	for _, job := range plan.Jobs {
		ranked = ranked || job.Priority != ""
	}
	p.Assumed = slowing >= 0.01
	all := []NightSummary{central.NightSummary}
	for i, g := range n.graphs {
		if i > 0 {
			all = append(all, n.try(plan, nightVariant{graph: g}).NightSummary)
		}
		if p.Assumed || ranked {
			all = append(all, n.try(plan, nightVariant{g, true, max(0, slowing)}).NightSummary)
		}
	}
	spread := func(figure func(NightSummary) timeline.Millis) (low, high timeline.Millis) {
		low = math.MaxInt64
		for _, each := range all {
			low, high = min(low, figure(each)), max(high, figure(each))
		}
		margin := max(figure(n.Replay)-figure(n.Observed), figure(n.Observed)-figure(n.Replay))
		return max(0, low-margin), high + margin
	}
	p.Low, p.High = spread(func(s NightSummary) timeline.Millis { return s.Elapsed })
	p.LateLow, p.LateHigh = spread(func(s NightSummary) timeline.Millis { return s.Late })
	p.TurnaroundLow, p.TurnaroundHigh = spread(func(s NightSummary) timeline.Millis { return s.Turnaround })
	return p
}
