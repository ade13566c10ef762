package matillion

import "makespan/internal/timeline"

const (
	windowLength = 12 * timeline.Hour
	// wideMargin covers every time zone, and leaves ten hours for a proxy whose clock is not the server's.
	wideMargin = timeline.Day
	// narrowMargin covers a change of daylight saving since the offset was learnt, and a run that is slow to enter history.
	narrowMargin = 75 * timeline.Minute
)

// A window bounds the end times of one request. Its instants are readings of the server's wall clock, taken as UTC.
type window struct{ from, to timeline.Instant }

// A reach is what is known of the server's wall clock: it is ahead of UTC by the offset, give or take the margin.
type reach struct{ offset, margin timeline.Millis }

// windows covers the ends from one instant to another. Neighbours share a minute, as the bounds may be exclusive.
// That minute follows a whole hour, so that no change of daylight saving can fall inside it and part them.
func (r reach) windows(from, to timeline.Instant) []window {
	var windows []window
	last := to.Add(r.offset + r.margin + timeline.Minute)
	for at := from.Add(r.offset - r.margin); ; {
		next := at.Add(windowLength)
		next -= next % timeline.Instant(timeline.Hour)
		if next >= last {
			return append(windows, window{at, last})
		}
		windows, at = append(windows, window{at, next.Add(timeline.Minute)}), next
	}
}

// covered returns the instant up to which a window and those before it are sure to hold every end.
func (r reach) covered(w window) timeline.Instant {
	return w.to.Add(-r.offset - r.margin - timeline.Minute)
}
