package learn

import (
	"time"

	"makespan/internal/timeline"
)

const (
	leastGrace   = 5 * timeline.Minute
	fewestStarts = 7
	weeksRead    = 8
)

// Slot is a start that is expected. It counts as missed once Grace has passed with no start.
type Slot struct {
	At     timeline.Instant
	Grace  timeline.Millis
	Rhythm string // in words, such as "at about 02:00 on weekdays" or "every 15 minutes"
}

// rhythm is a schedule that explains the recent starts.
type rhythm interface {
	// after returns the first start that is expected after an instant, if no clock changes.
	after(timeline.Instant) timeline.Instant
	grace() timeline.Millis
	String() string
}

// NextStart returns the first slot after the last of a job's scheduled starts, which are given oldest first.
// It reports false where there is too little history or no steady rhythm.
func NextStart(starts []timeline.Instant, zone *time.Location) (Slot, bool) {
	starts = recentStarts(starts)
	if len(starts) < fewestMonths {
		return Slot{}, false
	}
	last := series(starts).last()
	changes := clockChanges(starts[0], last.Add(70*timeline.Day), zone)
	h := newHistory(starts, offsetAt(last, zone))
	open := h.followClocks(changes)
	r, ok := h.rhythm()
	if !ok {
		return Slot{}, false
	}

	grace := r.grace()
	early := max(grace, min(h.shortGap/4, 30*timeline.Minute)) // a start this early counts for its slot
	at := r.after(last.Add(min(early, h.shortGap/2)))
	// Where slots are closer than the jitter, the last start may have been for a later one.
	due := max(at, r.after(last.Add(early)))
	words := r.String()
	if gap, ok := h.newInterval(); ok && last.Add(gap) > due.Add(grace/2) {
		at, due, words = last.Add(gap), last.Add(gap), every(gap)
	}
	at, due = h.allowForClocks(open, r, at, due, early)
	due = h.allowForUnseenWeekend(due, early)
	return Slot{At: at, Grace: due.Sub(at) + grace, Rhythm: words}, true
}

// recentStarts keeps eight weeks, or more for a job that seldom runs.
func recentStarts(starts series) series {
	starts = lastOf(starts, mostRuns)
	if len(starts) == 0 {
		return nil
	}
	return lastOf(starts, max(14, len(starts)-starts.index(starts.last().Add(-weeksRead*week))))
}

func (h *history) rhythm() (rhythm, bool) {
	if h.gap > 20*timeline.Day {
		if r, ok := findMonthly(h); ok {
			return r, true
		}
	}
	if len(h.starts) < fewestStarts {
		return nil, false
	}
	byDay, isDaily := findDaily(h)
	// Every five hours also passes for daily times with an hour's jitter.
	if r, ok := findInterval(h); ok && (!isDaily || 3*r.grace() < byDay.grace()) {
		return r, true
	}
	if isDaily {
		return byDay, true
	}
	return findMonthly(h)
}

// allowForUnseenWeekend waits until Monday for a job that stops as Saturday begins, if its history is under a week.
// That is all the history there is of a job that runs every few minutes.
func (h *history) allowForUnseenWeekend(due timeline.Instant, early timeline.Millis) timeline.Instant {
	day, _ := dayOf(due.Add(h.offset + h.shortGap/2))
	saturday := day.midnight().Add(-h.offset)
	if day.weekday() == time.Saturday && h.starts.last() < saturday.Add(-min(early, h.shortGap/2)) && h.starts[0] > saturday.Add(-6*timeline.Day) {
		return due.Add(2 * timeline.Day)
	}
	return due
}

// RunsOn reports whether a job is expected to run at all on the calendar day of day, in day's zone.
// It is true when the history is too short to tell.
func RunsOn(starts []timeline.Instant, day time.Time) bool {
	starts = recentStarts(starts)
	if len(starts) < fewestMonths || series(starts).span() < week {
		return true
	}
	asked := dayOn(day.Date())
	clock := wallClock{zone: day.Location()}
	walls := make(series, len(starts))
	for i, start := range starts {
		walls[i] = clock.read(start).Add(30 * timeline.Second) // a scheduler's clock may be a little fast
		if ran, _ := dayOf(walls[i]); ran == asked {
			return true
		}
	}
	h := newHistory(walls, 0)
	if h.gap > 36*timeline.Hour {
		if r, ok := h.rhythm(); ok {
			next, _ := dayOf(r.after(asked.midnight() - 1))
			return next == asked
		}
	}
	days, _ := learnWeekdays(walls.days(0))
	return days.has(asked.weekday())
}
