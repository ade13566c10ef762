package profile

import (
	"iter"
	"math"

	"makespan/internal/timeline"
)

// TopBucket is the histogram's last bucket, which also counts every higher value.
const TopBucket = 16

// seriesPoints is the number of points in parallelism over time.
const seriesPoints = 72

// Parallelism is how many leaves ran at once.
type Parallelism struct {
	Interval    timeline.Millis      `json:"interval_ms"`
	Samples     int64                `json:"samples"`
	Histogram   [TopBucket + 1]int64 `json:"histogram"`
	SampledMean float64              `json:"sampled_mean"`
	Mean        float64              `json:"mean"`
	Peak        int                  `json:"peak"`
	// OverTime is the mean in each of equal parts of the run. A summary leaves it out.
	OverTime []float64 `json:"over_time,omitempty"`
}

// levels is the number of tasks running at each moment, as their sorted starts and ends.
type levels struct{ starts, ends []timeline.Instant }

func newLevels(room int) levels {
	return levels{make([]timeline.Instant, 0, room), make([]timeline.Instant, 0, room)}
}

func levelsOf(run *timeline.Run, tasks []int32) levels {
	l := newLevels(len(tasks))
	for _, task := range tasks {
		l.add(spanOf(run, task))
	}
	l.sort()
	return l
}

func (l *levels) add(s timeline.Span) {
	if s.Length() > 0 {
		l.starts, l.ends = append(l.starts, s.From), append(l.ends, s.To)
	}
}

func (l *levels) sort() {
	together(len(l.starts), func() { timeline.SortTimes(l.starts) }, func() { timeline.SortTimes(l.ends) })
}

// steps yields the stretches of a window, in order, with the number of tasks running in each.
func (l levels) steps(window timeline.Span) iter.Seq2[timeline.Span, int] {
	return func(yield func(timeline.Span, int) bool) {
		started, ended := 0, 0
		for at := window.From; at < window.To; {
			next := window.To
			for started < len(l.starts) && l.starts[started] <= at {
				started++
			}
			for ended < len(l.ends) && l.ends[ended] <= at {
				ended++
			}
			if started < len(l.starts) {
				next = min(next, l.starts[started])
			}
			if ended < len(l.ends) {
				next = min(next, l.ends[ended])
			}
			if !yield(timeline.Span{From: at, To: next}, started-ended) {
				return
			}
			at = next
		}
	}
}

// where returns the moments of a window at which the number running passes a test.
func (l levels) where(window timeline.Span, test func(level int) bool) (set timeline.Spans) {
	for s, level := range l.steps(window) {
		if test(level) {
			set = set.Extend(s)
		}
	}
	return set
}

func (l levels) peak(window timeline.Span) (peak int) {
	for _, level := range l.steps(window) {
		peak = max(peak, level)
	}
	return peak
}

// parallelism counts the samples in each step rather than visiting them, so a long run costs no more than a short one.
func (l levels) parallelism(window timeline.Span) (p Parallelism, idle timeline.Millis) {
	p.Interval = timeline.Second
	if window.Length() <= 10*timeline.Second {
		p.Interval = 100
	}
	var sampled, exact float64
	// One millisecond more, since a sample can fall on the run's very end.
	for s, level := range l.steps(timeline.Span{From: window.From, To: window.To + 1}) {
		upTo := int64((s.To.Sub(window.From) + p.Interval - 1) / p.Interval)
		p.Histogram[min(level, TopBucket)] += upTo - p.Samples
		sampled += float64(level) * float64(upTo-p.Samples)
		p.Samples = upTo
		if length := s.Within(window).Length(); level == 0 {
			idle += length
		} else if length > 0 {
			exact += float64(level) * float64(length)
			p.Peak = max(p.Peak, level)
		}
	}
	p.SampledMean, p.Mean = ratio(sampled, float64(p.Samples)), ratio(exact, float64(window.Length()))
	return p, idle
}

// series returns the mean level in each of equal parts of a window.
func (l levels) series(window timeline.Span, points int) []float64 {
	length := window.Length()
	points = int(min(timeline.Millis(points), length))
	part := func(i int) timeline.Span {
		edge := func(i int) timeline.Instant {
			return window.From.Add(length * timeline.Millis(i) / timeline.Millis(points))
		}
		return timeline.Span{From: edge(i), To: edge(i + 1)}
	}
	if points == 0 {
		return nil
	}
	means, i, current := make([]float64, points), 0, part(0)
	for s, level := range l.steps(window) {
		for ; i < points; i, current = i+1, part(i+1) {
			means[i] += float64(level) * float64(s.Within(current).Length())
			if current.To > s.To {
				break
			}
			means[i] = ratio(means[i], float64(current.Length()))
		}
	}
	return means
}

// ratio divides to three decimals, and is 0 of nothing.
func ratio[N float64 | timeline.Millis](part, whole N) float64 {
	if whole == 0 {
		return 0
	}
	return math.Round(1000*float64(part)/float64(whole)) / 1000
}
