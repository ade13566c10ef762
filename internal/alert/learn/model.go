package learn

import (
	"math"
	"sync"
	"time"

	"makespan/internal/timeline"
)

const (
	outlying   = 3    // deviations beyond which a run is left out of a fit
	leastNoise = 0.03 // stops a perfectly steady job from making every run an outlier
)

// model splits the logarithm of each length into a level, effects of the calendar, and a rest.
// Each part is fitted in turn to what the others leave.
type model struct {
	rest     []float64 // for each past run, what no part explains
	kinds    []kind    // for each past run
	next     kind      // of the run to predict
	noise    float64   // standard deviation of rest, without outliers
	daysARun float64

	segments       []segment
	weekday, hour  factor
	opening, close monthEdge
	byHour         bool // the job runs several times a day
	clocksChanged  bool // in the last month

	level, scratch []float64
}

// kind is where a run falls in the calendar.
type kind struct {
	class [2]uint8 // indexed by byWeekday and byHour
	date  uint8    // day of the month, from 0
	edge  [2]uint8 // the patterns of monthEdge that it is in, at the opening and the close
}

const byWeekday, byHour = 0, 1

// models saves a sync from allocating buffers for each of thousands of jobs.
var models = sync.Pool{New: func() any {
	return &model{rest: make([]float64, mostRuns), kinds: make([]kind, mostRuns), level: make([]float64, mostRuns), scratch: make([]float64, mostRuns)}
}}

func (m *model) load(past []Past, start timeline.Instant, zone *time.Location) {
	n := len(past)
	*m = model{rest: m.rest[:n], kinds: m.kinds[:n], level: m.level[:n], scratch: m.scratch, segments: m.segments[:0]}
	m.hour.by, m.close.side = byHour, 1
	clock, current := wallClock{zone: zone}, month{last: -1}
	var day civilDay
	kindAt := func(at timeline.Instant) kind {
		var sinceMidnight timeline.Millis
		day, sinceMidnight = dayOf(clock.read(at).Add(30 * timeline.Second)) // a scheduler's clock may be a little fast
		if day < current.first || day > current.last {
			current = monthOf(day)
		}
		weekday := day.weekday()
		return kind{
			class: [2]uint8{uint8(weekday), uint8(sinceMidnight / timeline.Hour)},
			date:  uint8(day - current.first),
			edge:  [2]uint8{edgePatterns(day-current.first, weekday, -1), edgePatterns(current.last-day, weekday, 1)},
		}
	}
	days := 0
	for i, run := range past {
		before := day
		m.rest[i], m.kinds[i] = toLog(run.Elapsed), kindAt(run.Start)
		days += count(i == 0 || day != before)
	}
	m.next = kindAt(start)
	m.byHour = 2*n > 3*days
	m.clocksChanged = m.byHour && offsetAt(start.Add(-35*timeline.Day), zone) != clock.offset
	m.daysARun = float64(past[n-1].Start.Sub(past[0].Start)) / float64(timeline.Day) / float64(n)
}

// fit begins with medians, which outliers cannot move, and ends with means, which are more precise.
func (m *model) fit() {
	m.roughLevel()
	m.roughPatterns()
	m.findLevels()
	if len(m.segments) > 1 || m.byHour { // the rough level was a poor one
		m.roughPatterns()
		m.findLevels()
	}
	m.measureNoise()
	if m.byHour {
		m.hour.refine(m)
	}
	m.weekday.refine(m)
	m.refineLevels()
	m.measureNoise()
	m.opening.fit(m)
	m.close.fit(m)
	m.measureNoise()
}

func (m *model) roughPatterns() {
	if m.byHour {
		m.hour.rough(m)
	}
	m.weekday.rough(m)

	// Differences between neighbours show the noise even where the level is wrong.
	recent := lastOf(m.rest, 100)
	steps := m.scratch[:len(recent)-1]
	for i := range steps {
		steps[i] = math.Abs(recent[i+1] - recent[i])
	}
	const medianStep = 0.954 // in deviations
	m.noise = max(leastNoise, median(steps)/medianStep*(1+8/float64(len(recent))))
	m.opening.fit(m)
	m.close.fit(m)
}

func (m *model) measureNoise() {
	var squares, n float64
	limit := (outlying + 0.3) * m.noise
	for _, r := range lastOf(m.rest, 365) {
		if math.Abs(r) < limit {
			squares += r * r
			n++
		}
	}
	fitted := 3 + float64(len(m.segments))
	if n > fitted+2 {
		m.noise = max(leastNoise, math.Sqrt(squares/(n-fitted)))
	}
}

// predict returns the log length of the next run, and the variance of the error in that.
func (m *model) predict() (usual, variance float64) {
	usual, variance = m.segments[len(m.segments)-1].at(len(m.rest)), m.levelVariance()
	// The noise is itself an estimate.
	variance += m.noise * m.noise * (1 + 2/float64(len(m.rest)-8))
	for _, f := range [...]*factor{&m.weekday, &m.hour} {
		usual += f.effect[m.next.class[f.by]]
		variance += f.variance[m.next.class[f.by]]
	}
	return usual + m.opening.effect[m.next.edge[0]] + m.close.effect[m.next.edge[1]], variance + m.opening.variance + m.close.variance
}

// alternatives returns how far below and above the prediction there are other lengths that would be no surprise.
func (m *model) alternatives() (lower, higher float64) {
	allow := func(shift float64) { lower, higher = min(lower, shift), max(higher, shift) }
	n := len(m.rest)
	if last := len(m.segments) - 1; last > 0 && n-m.segments[last].from < settled {
		allow(m.segments[last-1].at(m.segments[last].from) - m.segments[last].at(n)) // the step may not last
	}
	if hour := m.next.class[byHour]; m.clocksChanged { // the scheduler's clock may not have changed
		allow(m.hour.effect[(hour+1)%24] - m.hour.effect[hour])
		allow(m.hour.effect[(hour+23)%24] - m.hour.effect[hour])
	}
	// These catch what the parts cannot express, such as a full load at 02:00 on Sundays, or one on the 15th.
	sameHour := func(k kind) bool { return !m.byHour || k.class[byHour] == m.next.class[byHour] }
	allow(m.habit(func(k kind) bool { return k.class[byWeekday] == m.next.class[byWeekday] && sameHour(k) }))
	allow(m.habit(func(k kind) bool { return k.date == m.next.date && sameHour(k) }))
	allow(m.habit(sameHour))
	return lower, higher
}

// habit returns how far two of the last three runs of a kind strayed in one direction, or 0 if chance explains it.
func (m *model) habit(alike func(kind) bool) float64 {
	var last [3]float64
	for i, found := len(m.rest)-1, 0; i >= 0 && found < len(last); i-- {
		if alike(m.kinds[i]) {
			last[found] = m.rest[i]
			found++
		}
	}
	if stray := medianOf3(last[0], last[1], last[2]); math.Abs(stray) > 2.5*m.noise {
		return stray
	}
	return 0
}
