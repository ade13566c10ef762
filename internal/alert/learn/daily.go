package learn

import (
	"slices"
	"time"

	"makespan/internal/timeline"
)

// daily is a rhythm of times of day on some weekdays. The times come from the last five days on which the job ran,
// so new ones win after three.
type daily struct {
	*history
	dayOffset timeline.Millis // from UTC to a clock on which the job's day does not cross midnight
	days      []civilDay      // with a start, on that clock
	weekdays  weekdays
	jitter    timeline.Millis
	sameWeek  bool // the latest starts repeat those of a week before
}

func findDaily(h *history) (*daily, bool) {
	r := &daily{history: h, dayOffset: -h.dayBreak()}
	r.days = h.starts.days(r.dayOffset)
	var steady bool
	if r.weekdays, steady = learnWeekdays(r.days); !steady || len(r.days) < 3 {
		return nil, false
	}
	recent := lastOf(h.starts, compared)
	fromDay, fromWeek := make([]timeline.Millis, 0, compared), make([]timeline.Millis, 0, compared)
	for _, start := range recent {
		day, _ := dayOf(start.Add(r.dayOffset))
		if i, _ := slices.BinarySearch(r.days, day); i > 0 {
			fromDay = append(fromDay, h.starts.distance(start.Add(-timeline.Millis(day-r.days[i-1])*timeline.Day)))
		}
		if start.Sub(h.starts[0]) > week-h.tolerance() {
			fromWeek = append(fromWeek, h.starts.distance(start.Add(-week)))
		}
	}
	r.sameWeek = slices.ContainsFunc(lastOf(fromWeek, 5), func(d timeline.Millis) bool { return d <= h.tolerance() })
	if r.jitter, steady = h.graceFor(fromDay); !steady && r.sameWeek {
		r.jitter, steady = h.graceFor(fromWeek) // each weekday may have times of its own
	}
	return r, steady
}

// dayBreak returns a time of day in UTC shortly before the job's day begins, as it does after the longest pauses.
// Midnight would not do: the scheduler's may be another.
func (h *history) dayBreak() timeline.Millis {
	var longest, after [3]timeline.Millis
	for i := 1; i < len(h.starts); i++ {
		if gap := h.starts[i].Sub(h.starts[i-1]); gap > min(longest[0], longest[1], longest[2]) {
			shortest := slices.Index(longest[:], slices.Min(longest[:]))
			longest[shortest] = gap
			_, after[shortest] = dayOf(h.starts[i])
		}
	}
	begins := after[slices.Index(longest[:], slices.Max(longest[:]))]
	if h.starts.span() > 3*week {
		begins = median(after[:])
	}
	return begins - min(h.shortGap/2, 3*timeline.Hour)
}

func (r *daily) grace() timeline.Millis { return r.jitter }

// after takes the later of what recent days and recent weeks suggest, since only weeks show that Saturday differs.
func (r *daily) after(at timeline.Instant) timeline.Instant {
	next := r.afterByDays(at)
	if r.sameWeek {
		if byWeeks, ok := r.starts.echo(at, week); ok && byWeeks > next.Add(r.jitter/2) {
			return byWeeks
		}
	}
	return next
}

func (r *daily) afterByDays(at timeline.Instant) timeline.Instant {
	today, _ := dayOf(at.Add(r.dayOffset))
	before, _ := slices.BinarySearch(r.days, today)
	if before == 0 {
		before = len(r.days)
	}
	if r.runsOn(today) {
		if next, ok := r.vote(lastOf(r.days[:before], 5), today, at); ok {
			return next
		}
	}
	day := today + 1
	for !r.runsOn(day) {
		day++
	}
	next, ok := r.vote(lastOf(r.days, 5), day, r.begins(day)-1)
	if byWeeks, known := r.starts.echo(at, week); !ok && known && r.sameWeek {
		return byWeeks
	}
	return next
}

// runsOn takes a day that the history does not cover for one like the rest, unless it is at the weekend.
func (r *daily) runsOn(day civilDay) bool {
	if r.days[0].onOrAfter(day.weekday()) <= r.days[len(r.days)-1] {
		return r.weekdays.has(day.weekday())
	}
	return r.calendarDay(day).working() || r.roundTheClock()
}

func (r *daily) roundTheClock() bool {
	return r.gap < 12*timeline.Hour && r.starts.span() < r.gap*timeline.Millis(len(r.starts))*11/10
}

func (r *daily) begins(day civilDay) timeline.Instant { return day.midnight().Add(-r.dayOffset) }

// calendarDay returns the day in the zone on which one of the job's days has its first start.
func (r *daily) calendarDay(day civilDay) civilDay {
	local, _ := dayOf(r.begins(day).Add(r.offset + min(r.shortGap/2, 3*timeline.Hour) + timeline.Minute))
	return local
}

// vote returns the first start after at that most of the voting days have, moved to day. Reruns on several days
// do not agree on a time, so they are passed over. If there is no such start, it returns the end of the day and false.
func (r *daily) vote(voters []civilDay, day civilDay, at timeline.Instant) (timeline.Instant, bool) {
	end := r.begins(day + 1)
	for {
		votes, backs := make([]timeline.Instant, 0, 5), make([]timeline.Millis, 0, 5)
		for _, voter := range voters {
			back := timeline.Millis(day-voter) * timeline.Day
			// The history may begin or end in the middle of a day.
			if i := r.starts.index(at.Add(-back) + 1); i > 0 && i < len(r.starts) {
				votes, backs = append(votes, r.starts[i].Add(back)), append(backs, back)
			}
		}
		if len(votes) == 0 {
			return end, false
		}
		if at = median(votes); at >= end {
			return end, false
		}
		agreed := 0
		for _, back := range backs {
			agreed += count(r.starts.distance(at.Add(-back)) <= r.jitter)
		}
		if 2*agreed > len(votes) {
			return at, true
		}
	}
}

func (r *daily) String() string {
	day := r.days[len(r.days)-1] + 1
	var named weekdays
	for d := day; d < day+7; d++ {
		if r.runsOn(d) {
			named |= 1 << r.calendarDay(d).weekday()
		}
	}
	const mostTimes = 48
	times := make(series, 0, mostTimes)
	for at := r.begins(day) - 1; len(times) < mostTimes; {
		next, ok := r.vote(lastOf(r.days, 5), day, at)
		if !ok {
			break
		}
		times, at = append(times, next.Add(r.offset)), next.Add(max(timeline.Second, min(r.jitter, r.shortGap/2)))
	}
	return describeDay(times, named)
}

// weekdays has a bit for each time.Weekday.
type weekdays uint8

func (w weekdays) has(day time.Weekday) bool { return w>>day&1 != 0 }

// learnWeekdays returns those on which a job mostly runs, and whether they explain the days on which it did.
// Two absences in a row drop a weekday, and three runs in a row add one.
func learnWeekdays(days []civilDay) (usual weekdays, steady bool) {
	var seen, ran [7]int
	var latest [7]uint // a bit for each week, the newest lowest
	for i, next := 0, days[0]; i < len(days); next++ {
		if days[i]-next >= 14 { // a pause says nothing about weekdays
			next = days[i]
		}
		weekday, started := next.weekday(), count(next == days[i])
		seen[weekday]++
		ran[weekday] += started
		latest[weekday] = latest[weekday]<<1 | uint(started)
		i += started
	}
	exceptions := 0
	for weekday := range seen {
		if latest[weekday]&7 == 7 || latest[weekday]&3 != 0 && 5*ran[weekday] > 3*seen[weekday] {
			usual |= 1 << weekday
		}
		exceptions += min(ran[weekday], seen[weekday]-ran[weekday])
	}
	covered := days[len(days)-1] - days[0]
	return usual, usual != 0 && 4*exceptions <= len(days) && (covered < 14 || int(covered) < 9*len(days))
}
