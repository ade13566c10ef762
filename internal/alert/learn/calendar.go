package learn

import (
	"math"
	"time"

	"makespan/internal/timeline"
)

const week = 7 * timeline.Day

// civilDay counts days from 1 January 1970.
type civilDay int

// dayOf splits a reading of a wall clock into its day and its time of day.
func dayOf(wall timeline.Instant) (civilDay, timeline.Millis) {
	day, rest := timeline.Millis(wall)/timeline.Day, timeline.Millis(wall)%timeline.Day
	if rest < 0 {
		return civilDay(day - 1), rest + timeline.Day
	}
	return civilDay(day), rest
}

// dayOn normalises its arguments as time.Date does, so day 0 is the last of the month before.
func dayOn(year int, month time.Month, day int) civilDay {
	return civilDay(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / 86400)
}

func (d civilDay) midnight() timeline.Instant {
	return timeline.Instant(d) * timeline.Instant(timeline.Day)
}

func (d civilDay) weekday() time.Weekday { return time.Weekday((d%7 + 11) % 7) }

func (d civilDay) working() bool { return d.weekday() != time.Saturday && d.weekday() != time.Sunday }

// onOrAfter returns the first day from this one that falls on a weekday.
func (d civilDay) onOrAfter(weekday time.Weekday) civilDay {
	return d + civilDay(weekday+7-d.weekday())%7
}

// month is the days from first to last.
type month struct{ first, last civilDay }

func monthOf(d civilDay) month {
	year, number, day := d.midnight().Time().Date()
	return month{d - civilDay(day-1), dayOn(year, number+1, 0)}
}

// wallClock reads instants in a zone, and asks the zone again only when they cross a change of clocks.
type wallClock struct {
	zone        *time.Location
	from, until timeline.Instant
	offset      timeline.Millis
}

func (c *wallClock) read(at timeline.Instant) timeline.Instant {
	if at < c.from || at >= c.until {
		c.seek(at)
	}
	return at.Add(c.offset)
}

func (c *wallClock) seek(at timeline.Instant) {
	t := at.Time().In(c.zone)
	_, seconds := t.Zone()
	from, until := t.ZoneBounds()
	c.from, c.until, c.offset = timeline.At(from), timeline.At(until).Or(math.MaxInt64), timeline.Millis(seconds)*timeline.Second
}

func offsetAt(at timeline.Instant, zone *time.Location) timeline.Millis {
	_, seconds := at.Time().In(zone).Zone()
	return timeline.Millis(seconds) * timeline.Second
}
