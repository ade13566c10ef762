package learn

import "math"

// An effect of the calendar on a log length is either negligible or real, with these variances.
const negligibleEffect, realEffect = 0.03 * 0.03, 0.4 * 0.4

// factor is the effect of each weekday, or of each hour of the day.
type factor struct {
	by               int // byWeekday or byHour
	effect, variance [24]float64
}

func (f *factor) classes() int { return [...]int{byWeekday: 7, byHour: 24}[f.by] }

// rough takes the median of a sample of each class.
func (f *factor) rough(m *model) {
	const sample = 15
	var samples [24][sample]float64
	var sizes [24]int
	// A prime stride spreads the sample over the history without falling into step with the calendar.
	const stride = 809
	n := len(m.rest)
	step := stride % n
	for i, left := 0, n; left > 0; left-- {
		if c := m.kinds[i].class[f.by]; sizes[c] < sample {
			samples[c][sizes[c]] = m.rest[i]
			sizes[c]++
		}
		if i += step; i >= n {
			i -= n
		}
	}
	var change [24]float64
	for c, size := range sizes {
		values := samples[c][:size]
		switch {
		case size == 2: // one may be an outlier
			change[c] = medianOf3(values[0], values[1], 0)
		case size > 0:
			change[c] = (ranked(values, (size-1)/2) + median(values)) / 2
		}
	}
	f.move(m, &change)
}

// refine takes the mean of each class, and pulls it towards the typical class where the difference may be chance.
func (f *factor) refine(m *model) {
	var sums, sizes, change [24]float64
	limit := outlying * m.noise
	for i, r := range m.rest {
		if math.Abs(r) < limit {
			c := m.kinds[i].class[f.by]
			sums[c] += r
			sizes[c]++
		}
	}
	means := m.scratch[:0]
	for c := range f.classes() {
		if sizes[c] > 0 {
			means = append(means, f.effect[c]+sums[c]/sizes[c])
		}
	}
	if len(means) == 0 {
		return
	}
	typical := median(means)
	for c := range f.classes() {
		if sizes[c] == 0 {
			f.variance[c] = realEffect
			continue
		}
		effect, variance := shrink(f.effect[c]+sums[c]/sizes[c]-typical, m.noise*m.noise/sizes[c])
		change[c], f.variance[c] = typical+effect-f.effect[c], variance
	}
	f.move(m, &change)
}

func (f *factor) move(m *model, change *[24]float64) {
	for c := range change {
		f.effect[c] += change[c]
	}
	for i := range m.rest {
		m.rest[i] -= change[m.kinds[i].class[f.by]]
	}
}

// shrink returns the likely size of an effect, and its variance, from a measurement with an error of this variance.
func shrink(measured, errorVariance float64) (effect, variance float64) {
	const priorOdds = 0.7 // that the effect is real
	square := measured * measured
	small, large := negligibleEffect+errorVariance, max(realEffect, square)+errorVariance
	chance := 1 - 1/(1+priorOdds*math.Sqrt(small/large)*math.Exp(square/2*(1/small-1/large)))
	keptSmall, keptLarge := 1-errorVariance/small, 1-errorVariance/large
	kept, apart := chance*keptLarge+(1-chance)*keptSmall, keptLarge-keptSmall
	return kept * measured, kept*errorVariance + chance*(1-chance)*apart*apart*square
}
