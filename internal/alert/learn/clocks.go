package learn

import (
	"cmp"
	"slices"
	"time"

	"makespan/internal/timeline"
)

// clockChange is a time when a scheduler's clock may change, somewhere from from to until.
type clockChange struct {
	from, until timeline.Instant
	delay       timeline.Millis // of later starts; negative when clocks go forward
}

// worldChanges are the rules of the zones that keep daylight saving, since a scheduler may follow any of them.
var worldChanges = [...]struct {
	month       time.Month
	day         int // the change is on the first such weekday from this day
	weekday     time.Weekday
	from, until timeline.Millis // hours from the start of that day in UTC
	delay       timeline.Millis // hours
}{
	{time.March, 8, time.Sunday, 5, 12, -1},         // North America
	{time.March, 23, time.Friday, 0, 0, -1},         // Israel
	{time.March, 25, time.Sunday, -2, 1, -1},        // Europe and Lebanon
	{time.April, 1, time.Sunday, -10, -7, 1},        // New Zealand and Australia
	{time.April, 2, time.Sunday, 3, 3, 1},           // Chile
	{time.April, 24, time.Friday, -2, -2, -1},       // Egypt
	{time.September, 2, time.Sunday, 4, 4, -1},      // Chile
	{time.September, 24, time.Sunday, -10, -10, -1}, // New Zealand
	{time.October, 1, time.Sunday, -8, -7, -1},      // Australia
	{time.October, 25, time.Sunday, -3, 1, 1},       // Europe, Lebanon and Israel
	{time.October, 26, time.Friday, -3, -3, 1},      // Egypt
	{time.November, 1, time.Sunday, 4, 11, 1},       // North America
}

// clockChanges returns those of the world and of zone between two instants, in order.
func clockChanges(from, until timeline.Instant, zone *time.Location) []clockChange {
	changes := make([]clockChange, 0, 12)
	for year := from.Time().Year(); year <= until.Time().Year(); year++ {
		for _, w := range worldChanges {
			midnight := dayOn(year, w.month, w.day).onOrAfter(w.weekday).midnight()
			c := clockChange{midnight.Add(w.from * timeline.Hour), midnight.Add(w.until * timeline.Hour), w.delay * timeline.Hour}
			if c.until >= from && c.from <= until {
				changes = append(changes, c)
			}
		}
	}
	clock := wallClock{zone: zone}
	for clock.seek(from); clock.until <= until; {
		at, before := clock.until, clock.offset
		// Beyond a zone's table, the bounds can end early at the turn of a leap year.
		if clock.seek(at); clock.until <= at {
			clock.until = at.Add(timeline.Day)
		}
		own := clockChange{at, at, before - clock.offset}
		known := func(c clockChange) bool { return c.from <= at && at <= c.until && c.delay == own.delay }
		if own.delay != 0 && !slices.ContainsFunc(changes, known) {
			changes = append(changes, own)
		}
	}
	slices.SortFunc(changes, func(a, b clockChange) int { return cmp.Compare(a.from, b.from) })
	return changes
}

// followClocks moves the starts before each change that the job followed into line with those after it.
// It returns the changes for which the starts do not yet show whether it does.
func (h *history) followClocks(changes []clockChange) (open []clockChange) {
	open = make([]clockChange, 0, len(changes))
	for i, c := range changes {
		// A run in the repeated or missing hour shows nothing.
		before, after := h.starts[:h.starts.index(c.from.Add(-timeline.Hour))], h.starts[h.starts.index(c.until.Add(timeline.Hour+leastGrace)):]
		if len(before) == 0 {
			continue
		}
		during := h.starts[len(before) : len(h.starts)-len(after)]
		for _, later := range changes[i+1:] {
			if later.from > c.until.Add(timeline.Day) {
				after = after[:after.index(later.from)]
				break
			}
		}
		evidence := h.evidence(c, before, after)
		switch {
		case evidence > abs(c.delay)/2:
			for j, start := range during {
				if c.moved(before, start) < 0 {
					during[j] = start.Add(c.delay)
				}
			}
			for j := range before {
				before[j] = before[j].Add(c.delay)
			}
			slices.Sort(h.starts)
		case len(after) == 0 && h.starts.last() < c.until.Add(week):
			open = append(open, c)
		case len(after) > 0 && evidence > -abs(c.delay)/2 && h.starts.last() < after[0].Add(timeline.Day-timeline.Hour) && !h.neverPauses(before):
			open = append(open, c) // the starts so far fit either way, but the rest of the day may not
		}
	}
	return open
}

// neverPauses reports whether a job starts at least hourly all week, so that an hour's shift changes nothing.
func (h *history) neverPauses(s series) bool {
	for i := len(s) - 1; i > 0 && s[i] > s.last().Add(-week); i-- {
		if s[i].Sub(s[i-1]) > 90*timeline.Minute {
			return false
		}
	}
	return h.gap < 65*timeline.Minute
}

// evidence adds up how much better the first starts after a change fit if the job followed it.
func (h *history) evidence(c clockChange, before, after series) (total timeline.Millis) {
	const nearlyAnHour = 50 * timeline.Minute
	used := 0
	for i, start := range after {
		if used == 24 || start.Sub(after[0]) > 4*timeline.Day+timeline.Day/2 {
			break
		}
		// A start amid others fits either way.
		if i == 0 || i == len(after)-1 || start.Sub(after[i-1]) > nearlyAnHour || after[i+1].Sub(start) > nearlyAnHour {
			total += c.moved(before, start)
			used++
		}
	}
	if h.gap < 2*timeline.Hour && abs(total) < abs(c.delay)*3/4 { // jitter adds up over many starts
		return 0
	}
	return total
}

// moved returns how much nearer a start is to the times of day before the change once its delay is taken off.
// It is 0 where the difference may be jitter.
func (c clockChange) moved(before series, start timeline.Instant) timeline.Millis {
	days := (start.Sub(before.last()) + timeline.Day - 2*timeline.Hour) / timeline.Day
	distance := func(at timeline.Instant) timeline.Millis {
		return min(abs(c.delay),
			before.distance(at.Add(-days*timeline.Day)),
			before.distance(at.Add(-(days+1)*timeline.Day)),
			before.distance(at.Add(-(days+6)/7*week)))
	}
	if gain := distance(start) - distance(start.Add(-c.delay)); abs(gain) > abs(c.delay)/4 {
		return gain
	}
	return 0
}

// allowForClocks puts off the time when a start is due, for each change that the job may yet turn out to follow.
func (h *history) allowForClocks(open []clockChange, r rhythm, at, due timeline.Instant, early timeline.Millis) (_, _ timeline.Instant) {
	var delay timeline.Millis
	last := h.starts.last()
	for _, c := range open {
		if c.from > due.Add(timeline.Hour+early) {
			break
		}
		if c.delay > 0 {
			delay = max(delay, c.delay)
			continue
		}
		// The last start may have been this slot's, an hour early.
		if last >= c.from.Add(-early) {
			due = max(due, r.after(last.Add(early-c.delay)))
			if h.shortGap > 2*timeline.Hour {
				at = due
			}
		}
		// Some schedulers drop a run whose time does not exist.
		if due >= c.from.Add(-early) && due < c.until.Add(early-c.delay) {
			due = r.after(max(due.Add(early), min(due, c.until).Add(early-c.delay)))
		}
	}
	return at, due.Add(delay)
}
