package learn

import (
	"slices"

	"makespan/internal/timeline"
)

// compared is how many of the latest starts show whether a rhythm is steady.
const compared = 32

// series is starts, oldest first.
type series []timeline.Instant

func (s series) last() timeline.Instant { return s[len(s)-1] }

func (s series) span() timeline.Millis { return s.last().Sub(s[0]) }

// index returns how many starts come before at.
func (s series) index(at timeline.Instant) int {
	i, _ := slices.BinarySearch(s, at)
	return i
}

// distance returns how far the nearest start is from at, up to a day.
func (s series) distance(at timeline.Instant) timeline.Millis {
	i, nearest := s.index(at), timeline.Day
	if i < len(s) {
		nearest = min(nearest, s[i].Sub(at))
	}
	if i > 0 {
		nearest = min(nearest, at.Sub(s[i-1]))
	}
	return nearest
}

// gaps appends the times between neighbours.
func (s series) gaps(to []timeline.Millis) []timeline.Millis {
	for i := 1; i < len(s); i++ {
		to = append(to, s[i].Sub(s[i-1]))
	}
	return to
}

// days returns the days with a start, on a clock that is offset from UTC.
func (s series) days(offset timeline.Millis) []civilDay {
	days := make([]civilDay, 0, 7*weeksRead+2)
	for _, start := range s {
		if day, _ := dayOf(start.Add(offset)); len(days) == 0 || day > days[len(days)-1] {
			days = append(days, day)
		}
	}
	return days
}

// echo looks one period before at, then two, and so on, for what came next. The median of these votes outweighs a rerun
// or a skipped run. It reports false if the history is shorter than a period.
func (s series) echo(at timeline.Instant, period timeline.Millis) (timeline.Instant, bool) {
	votes := make([]timeline.Instant, 0, 5)
	for back := (max(0, at.Sub(s.last()))/period + 1) * period; len(votes) < cap(votes) && at.Add(-back) >= s[0]; back += period {
		if i := s.index(at.Add(-back) + 1); i < len(s) {
			votes = append(votes, s[i].Add(back))
		}
	}
	if len(votes) == 0 {
		return 0, false
	}
	return median(votes), true
}

// history is a job's recent starts, as they would have been if its scheduler's clock had always read as it does now.
type history struct {
	starts        series
	offset        timeline.Millis // of the zone, at the last start
	gap, shortGap timeline.Millis // between the latest starts: the median, and a low one that ignores reruns
}

func newHistory(starts series, offset timeline.Millis) *history {
	h := &history{starts: slices.Clone(starts), offset: offset}
	slices.Sort(h.starts)
	gaps := lastOf(h.starts, compared).gaps(make([]timeline.Millis, 0, compared))
	h.gap, h.shortGap = median(gaps), ranked(gaps, len(gaps)/3)
	return h
}

// tolerance is how far a start may be from its slot in a steady rhythm. Random starts are that close 3 times in 10.
func (h *history) tolerance() timeline.Millis { return min(h.gap/4, 90*timeline.Minute) }

// graceFor turns the distances of starts from their slots into a grace. It reports false if too many are far.
func (h *history) graceFor(distances []timeline.Millis) (timeline.Millis, bool) {
	all, tolerance := len(distances), h.tolerance()
	near := slices.DeleteFunc(distances, func(d timeline.Millis) bool { return d > tolerance })
	if len(near) < 5 || 3*len(near) < 2*all+2 {
		return 0, false
	}
	// Queues have long tails. The largest distance is left out, since it may be a rerun's or a change of schedule.
	return leastGrace + max(6*median(near), 2*ranked(near, len(near)-2)), true
}

// newInterval returns the gap between the last four starts if it is even, as it is soon after a job is slowed down.
func (h *history) newInterval() (timeline.Millis, bool) {
	gaps := lastOf(h.starts, 4).gaps(make([]timeline.Millis, 0, 3))
	gap := median(gaps)
	return gap, gap < 20*timeline.Day && slices.Max(gaps)-slices.Min(gaps) <= min(gap/10, 30*timeline.Minute)
}
