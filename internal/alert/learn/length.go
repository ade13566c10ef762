package learn

import (
	"math"
	"time"

	"makespan/internal/timeline"
)

// FewestRuns is the history that LengthAt needs: for a daily job, each weekday twice.
const FewestRuns = 14

const (
	mostRuns = 800
	// logOdds is how much likelier a doubling must be than chance, as a logarithm. bench/slow shows the trade-off.
	logOdds = 2.15
	// A stuck run has taken stuckOverUsual times the usual, and stuckOverWorst times both High and the worst of the past.
	stuckOverUsual, stuckOverWorst = 3, 1.5
)

// Length is how long a run is expected to take.
type Length struct {
	Usual, Low, High timeline.Millis // a run below Low is short, and one above High is slow
	Stuck            timeline.Millis // a run that is still going after this is stuck
	Runs             int             // how many runs this was learnt from
}

// LengthAt returns how long a run that begins at start should take, given the successful runs before it, oldest first.
// It reads the last 800, and reports false for fewer than FewestRuns.
func LengthAt(past []Past, start timeline.Instant, zone *time.Location) (Length, bool) {
	past = lastOf(past, mostRuns)
	if len(past) < FewestRuns {
		return Length{}, false
	}
	m := models.Get().(*model)
	defer models.Put(m)
	m.load(past, start, zone)
	m.fit()

	usual, variance := m.predict()
	below, above, worst := m.tails(margin(variance, m.noise))
	lower, higher := m.alternatives()
	high := usual + higher + above
	return Length{
		Usual: fromLog(usual), Low: fromLog(usual + lower - below), High: fromLog(high),
		Stuck: fromLog(max(usual+math.Log(stuckOverUsual), max(high, usual+worst)+math.Log(stuckOverWorst))),
		Runs:  len(past),
	}, true
}

// margin returns how far a log length may stray. It is the likelihood-ratio test of a doubled run against an ordinary
// one, so it is never less than a factor of √2. Where noise hides a doubling, it rises to three deviations instead.
func margin(variance, noise float64) float64 {
	deviation := math.Sqrt(variance)
	deviations := min(3, 2+10*max(0, noise-0.2))
	return max(deviations*deviation, min(math.Ln2/2+logOdds*variance/math.Ln2, math.Ln2/2+2*deviation))
}

// tails widens the margin on a side where the job often strays beyond it: what happens every fortnight is not news.
// It also returns the worst excess of the past, leaving out one freak and one more in every 150 runs.
func (m *model) tails(margin float64) (below, above, worst float64) {
	beyond := func(sign, limit float64) []float64 {
		found := m.scratch[:0]
		for _, r := range m.rest {
			if sign*r > limit {
				found = append(found, sign*r)
			}
		}
		return found
	}
	n := len(m.rest)
	widen := func(strays []float64) float64 {
		if len(strays) < 3+n/20 {
			return margin
		}
		return ranked(strays, len(strays)-2-n/100) + m.noise
	}
	below = widen(beyond(-1, margin))
	slow := beyond(1, margin)
	if freaks := 1 + n/150; len(slow) > freaks {
		worst = ranked(slow, len(slow)-1-freaks)
	}
	return below, widen(slow), worst
}

// toLog adds a second, so that zero lengths and coarse clocks do not look like huge ratios.
func toLog(length timeline.Millis) float64 {
	return math.Log(float64(max(length, 0)) + float64(timeline.Second))
}

func fromLog(x float64) timeline.Millis {
	return max(0, timeline.Millis(math.Round(min(math.Exp(x), 1<<60)))-timeline.Second)
}
