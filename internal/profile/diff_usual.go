package profile

import (
	"math"
	"slices"

	"makespan/internal/timeline"
)

// UsualRuns is the most runs that a baseline is made of.
const UsualRuns = 20

// fewestForVariation is how many runs it takes to judge normal variation.
const fewestForVariation = 5

// Usual picks a run's baseline, oldest first: the latest runs of its job that finished well and began before it or,
// when there are none, the nearest after.
func Usual(run *timeline.Header, candidates []*timeline.Header) []*timeline.Header {
	var before, after []*timeline.Header
	seen := map[string]bool{run.ID: true}
	for _, other := range candidates {
		if other.Job != run.Job || !other.FinishedWell() || seen[other.ID] {
			continue
		}
		seen[other.ID] = true
		if other.Compare(run) < 0 {
			before = append(before, other)
		} else {
			after = append(after, other)
		}
	}
	if len(before) == 0 {
		slices.SortFunc(after, (*timeline.Header).Compare)
		return after[:min(len(after), UsualRuns)]
	}
	slices.SortFunc(before, (*timeline.Header).Compare)
	return before[max(0, len(before)-UsualRuns):]
}

// judgeVariation says whether the extra time is more than the job's history varies by.
func (d *Difference) judgeVariation(history []*timeline.Header) {
	d.VariationRuns, d.RunsNeeded = len(history), max(0, fewestForVariation-len(history))
	if d.RunsNeeded > 0 {
		return
	}
	centre := medianOf(history, (*timeline.Header).Elapsed)
	margin := normalMargin(history, centre, d.Resolution)
	low, high := max(0, centre-margin), centre+margin
	d.UsualLow, d.UsualHigh = &low, &high
	bothUsual := min(d.Elapsed, d.Baseline) >= low && max(d.Elapsed, d.Baseline) <= high
	within := bothUsual || magnitude(d.Extra) <= margin
	// A job so erratic that half as long again is nothing unusual has no normal to be within.
	if within && 2*magnitude(d.Extra) > min(d.Elapsed, d.Baseline) && magnitude(d.Extra) > clockFloor(d.Resolution) {
		return
	}
	// A run that stopped short can be shown to be slower than another, but never as fast.
	if (d.Complete || d.Extra > 0 && !within) && (d.BaselineComplete || d.Extra < 0 && !within) {
		d.WithinNormal = &within
	}
}

// normalMargin is how far from the centre an ordinary run may fall.
func normalMargin(history []*timeline.Header, centre, resolution timeline.Millis) timeline.Millis {
	deviations := make([]timeline.Millis, len(history))
	for i, run := range history {
		deviations[i], resolution = magnitude(run.Elapsed()-centre), max(resolution, run.Resolution)
	}
	const deviationToSigma = 1.4826
	sigma := deviationToSigma * float64(median(deviations))
	// The spread of few runs is often too small by chance, so they get more standard deviations.
	margin := timeline.Millis(math.Round(sigma * (2.5 + 12/float64(len(history)-2))))
	// That allowance must not excuse a gross change, unless more than one run has strayed as far.
	margin = min(margin, max(centre/2, deviations[len(deviations)-2]))
	return max(margin, clockFloor(resolution), centre/50)
}

// clockFloor is how far apart a clock can put two equal lengths of time.
func clockFloor(resolution timeline.Millis) timeline.Millis { return 2 * max(resolution, 1) }

// median sorts the values, and is 0 for none.
func median[N ~int | ~int64](values []N) N {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	low, high := values[(len(values)-1)/2], values[len(values)/2]
	return low + (high-low)/2
}

func medianOf[T any, N ~int | ~int64](items []T, value func(T) N) N {
	values := make([]N, 0, UsualRuns)
	for _, item := range items {
		values = append(values, value(item))
	}
	return median(values)
}

func magnitude(d timeline.Millis) timeline.Millis { return max(d, -d) }

// apportion splits a total exactly, in proportion to weights that are not negative and not all 0.
func apportion(total timeline.Millis, weights []timeline.Millis) []timeline.Millis {
	var whole, reached, given timeline.Millis
	for _, weight := range weights {
		whole += weight
	}
	shares := make([]timeline.Millis, len(weights))
	for i, weight := range weights {
		reached += weight
		shares[i] = timeline.Millis(math.Round(float64(total)*(float64(reached)/float64(whole)))) - given
		given += shares[i]
	}
	return shares
}
