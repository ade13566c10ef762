package learn

import (
	"math"
	"time"
)

// The patterns at an edge of a month are its outermost one, two or three days, and as many working days.
const (
	edgeDays     = 3
	patternCount = 2 * edgeDays
)

// patternOdds are those of each pattern against none, before any run is seen.
var patternOdds = [patternCount]float64{0.12, 0.08, 0.08, 0.16, 0.02, 0.02}

// edgePatterns returns a bit for each pattern that holds a day, whose edge lies distance days away in direction ±1.
func edgePatterns(distance civilDay, weekday time.Weekday, direction int) uint8 {
	const all = 1<<edgeDays - 1
	if distance >= edgeDays+2 {
		return 0
	}
	working := func(steps int) bool { return (int(weekday)+direction*steps+13)%7 < 5 }
	patterns := uint8(all << distance & all)
	if working(0) {
		nearer := 0
		for step := range int(distance) {
			nearer += count(working(step + 1))
		}
		patterns |= all << nearer & all << edgeDays
	}
	return patterns
}

// monthEdge is the effect of the opening or the close of a month. A few months seldom show which pattern a job has,
// so each counts as far as it fits, and their disagreement widens the range.
type monthEdge struct {
	side     int                        // index into kind.edge
	effect   [1 << patternCount]float64 // by the set of patterns that a day is in
	variance float64                    // for the next run
}

type edgeRun struct {
	index    int
	patterns uint8
}

func (e *monthEdge) fit(m *model) {
	runs := make([]edgeRun, 0, 128)
	for i := range m.kinds {
		if patterns := m.kinds[i].edge[e.side]; patterns != 0 {
			runs = append(runs, edgeRun{i, patterns})
			m.rest[i] += e.effect[patterns]
		}
	}
	*e = monthEdge{side: e.side}
	// A second layer lets the last day be heavier than the days that lead up to it.
	if chance := e.addLayer(m, runs, 1); chance > 0.99 {
		e.addLayer(m, runs, 0.1)
	}
}

// addLayer fits one more pattern to what is left, and returns the chance that there is one.
func (e *monthEdge) addLayer(m *model, runs []edgeRun, prior float64) float64 {
	var effects, variances, odds [patternCount]float64
	total := 1.0
	for p := range patternCount {
		values := m.scratch[:0]
		for _, run := range runs {
			if run.patterns>>p&1 != 0 {
				values = append(values, m.rest[run.index])
			}
		}
		effects[p], variances[p], odds[p] = weighPattern(values, m.noise)
		odds[p] *= prior * patternOdds[p]
		total += odds[p]
	}
	var change [1 << patternCount]float64
	next, square := m.next.edge[e.side], 0.0
	for p := range patternCount {
		chance := odds[p] / total
		for set := range 1 << p {
			change[set|1<<p] = change[set] + chance*effects[p]
		}
		if next>>p&1 != 0 {
			square += chance * (effects[p]*effects[p] + variances[p])
		}
	}
	e.variance += max(0, square-change[next]*change[next])
	for set := range change {
		e.effect[set] += change[set]
	}
	for _, run := range runs {
		m.rest[run.index] -= change[run.patterns]
	}
	return 1 - 1/total
}

// weighPattern returns the effect that values share, its variance, and how much likelier they are with it than without.
func weighPattern(values []float64, noise float64) (effect, variance, ratio float64) {
	const unseenEffect = 0.8 * 0.8 // month-ends often double a run
	if len(values) == 0 {
		return 0, unseenEffect, 1
	}
	var sum, n, gain float64
	centre, limit := median(values), outlying*noise
	for _, v := range values {
		if math.Abs(v-centre) < limit {
			sum += v
			n++
		}
	}
	effect, variance = sum/n, noise*noise/n
	// The loss is capped, so that one outlier proves little.
	const worstLoss = 3.5 * 3.5
	ceiling := worstLoss * noise * noise
	for _, v := range values {
		gain += min(v*v, ceiling) - min((v-effect)*(v-effect), ceiling)
	}
	return effect, variance, math.Sqrt(variance/(variance+unseenEffect)) * math.Exp(min(gain/(2*noise*noise), 700))
}
