package learn

import "math"

const (
	shortestStep = 3      // runs at a new level before it is believed
	settled      = 10     // runs at a new level before the old one is forgotten
	stepEvidence = 4.5    // deviations
	dailyGrowth  = 0.0015 // a plausible slope, which adds 70% in a year
)

// segment is a stretch of runs between steps, whose level is a straight line.
type segment struct {
	from, until int
	mean, slope float64
}

func (s segment) middle() float64 { return float64(s.from+s.until-1) / 2 }

func (s segment) at(i int) float64 { return s.mean + s.slope*(float64(i)-s.middle()) }

// spread is the sum of the squared distances of the runs from the middle.
func (s segment) spread() float64 {
	n := float64(s.until - s.from)
	return n * (n*n - 1) / 12
}

// fitted fits the line to values, pulling the slope towards zero by damping.
func (s segment) fitted(values []float64, damping float64) segment {
	var sum, moment float64
	x := float64(s.from) - s.middle()
	for _, v := range values[s.from:s.until] {
		sum += v
		moment += x * v
		x++
	}
	s.mean, s.slope = sum/float64(s.until-s.from), moment/(s.spread()+damping)
	return s
}

// roughLevel takes the median of each fortnight or so.
func (m *model) roughLevel() {
	n := len(m.rest)
	blocks := max(1, min(n/14, int(float64(n)*m.daysARun/7)))
	for b := range blocks {
		from, until := b*n/blocks, (b+1)*n/blocks
		level := median(append(m.scratch[:0], m.rest[from:until]...))
		for i := from; i < until; i++ {
			m.level[i] = level
			m.rest[i] -= level
		}
	}
}

// findLevels replaces the level with lines between steps.
func (m *model) findLevels() {
	n := len(m.rest)
	for i := range m.rest {
		m.rest[i] += m.level[i]
	}
	// A spike of one or two runs gives way to its neighbours. A step does not.
	smooth := m.scratch[:n]
	for i, v := range m.rest {
		smooth[i] = v
		if i > 0 && i < n-2 && math.Abs(v-smooth[i-1]) < 2*m.noise {
			continue
		}
		if around := medianOf5(m.rest[max(0, min(i-2, n-5)):]); math.Abs(v-around) > outlying*m.noise {
			smooth[i] = around
		}
	}
	m.segments = m.segments[:0]
	m.split(segment{until: n}, smooth)
	m.subtractLevels()
}

// split cuts a segment wherever a step explains it much better than growth does.
func (m *model) split(s segment, values []float64) {
	line := s.fitted(values, 0)
	n := float64(s.until - s.from)
	perRun, perSpread := 1/n, 1/(4*s.spread())
	cut, best, sum := 0, stepEvidence*stepEvidence*m.noise*m.noise, 0.0
	for i := s.from; i < s.until-shortestStep; i++ {
		sum += values[i] - line.at(i)
		before := float64(i + 1 - s.from)
		pairs := before * (n - before)
		if variance := pairs * (perRun - pairs*perSpread); before >= shortestStep && sum*sum > best*variance {
			cut, best = i+1, sum*sum/variance
		}
	}
	if cut == 0 {
		m.segments = append(m.segments, s.fitted(values, m.damping()))
		return
	}
	m.split(segment{from: s.from, until: cut}, values)
	m.split(segment{from: cut, until: s.until}, values)
}

// refineLevels fits the lines again, without outliers.
func (m *model) refineLevels() {
	limit := outlying * m.noise
	for i, r := range m.rest {
		m.scratch[i] = m.level[i]
		if math.Abs(r) < limit {
			m.scratch[i] += r
		}
		m.rest[i] += m.level[i]
	}
	for i, s := range m.segments {
		m.segments[i] = s.fitted(m.scratch, m.damping())
	}
	m.subtractLevels()
}

func (m *model) subtractLevels() {
	for _, s := range m.segments {
		level := s.at(s.from)
		for i := s.from; i < s.until; i++ {
			m.level[i] = level
			m.rest[i] -= level
			level += s.slope
		}
	}
}

// damping stops a short segment from showing growth that is only noise.
func (m *model) damping() float64 {
	deviations := m.noise / (dailyGrowth * max(m.daysARun, 0.01))
	return deviations * deviations
}

// levelVariance is the uncertainty of the level at the next run.
func (m *model) levelVariance() float64 {
	s := m.segments[len(m.segments)-1]
	ahead := float64(s.until) - s.middle()
	return m.noise * m.noise * (1/float64(s.until-s.from) + ahead*ahead/(s.spread()+m.damping()))
}
