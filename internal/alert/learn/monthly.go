package learn

import (
	"fmt"

	"makespan/internal/timeline"
)

const fewestMonths = 4

// monthDay picks a day in each month. shift allows for a scheduler whose date is not the zone's.
type monthDay struct {
	rule  monthRule
	like  civilDay // a day that it picks, before the shift
	date  civilDay // of that day, from 0
	shift civilDay
}

type monthRule int

const (
	lastDay monthRule = iota
	onDate
	lastWorkingDay
	workingDayFromDate
	firstWorkingDay
	nthWeekday
	lastWeekday
	monthRules
)

// in returns the day, which lies beyond a month that is too short to have it.
func (d monthDay) in(m month) civilDay {
	day := m.first + d.date
	switch d.rule {
	case lastDay:
		day = m.last
	case lastWorkingDay:
		for day = m.last; !day.working(); {
			day--
		}
	case firstWorkingDay:
		day = m.first
		fallthrough
	case workingDayFromDate:
		for !day.working() {
			day++
		}
	case nthWeekday:
		day = (m.first + d.date/7*7).onOrAfter(d.like.weekday())
	case lastWeekday:
		day = (m.last - 6).onOrAfter(d.like.weekday())
	}
	return day
}

func (d monthDay) String() string {
	switch d.rule {
	case lastDay:
		return "the last day"
	case lastWorkingDay:
		return "the last working day"
	case firstWorkingDay:
		return "the first working day"
	case workingDayFromDate:
		return fmt.Sprintf("the first working day from day %d", d.date+1)
	case nthWeekday:
		return fmt.Sprintf("the %s %s", [...]string{"first", "second", "third", "fourth", "fifth"}[d.date/7], d.like.weekday())
	case lastWeekday:
		return "the last " + d.like.weekday().String()
	}
	return fmt.Sprintf("day %d", d.date+1)
}

// monthly is one start a month. Several rules may fit a short history, and then the latest of their days is expected.
type monthly struct {
	*history
	rules     []monthDay
	timeOfDay timeline.Millis
	jitter    timeline.Millis
}

func findMonthly(h *history) (*monthly, bool) {
	if h.starts.span() < 85*timeline.Day {
		return nil, false
	}
	r := &monthly{history: h}
	var times []timeline.Millis
	for _, start := range lastOf(h.starts, 5) {
		_, timeOfDay := dayOf(start.Add(h.offset))
		times = append(times, timeOfDay)
	}
	r.timeOfDay = median(times)
	var days []civilDay // of the starts near that time
	var distances []timeline.Millis
	for _, start := range h.starts {
		day, rest := dayOf(start.Add(h.offset - r.timeOfDay + timeline.Day/2))
		if distance := abs(rest - timeline.Day/2); distance <= 90*timeline.Minute {
			days, distances = append(days, day), append(distances, distance)
		}
	}
	if len(days) < fewestMonths || 3*len(days) < 2*len(h.starts) {
		return nil, false
	}
	r.jitter = leastGrace + 3*ranked(distances, len(distances)-1)
	r.chooseRules(days)
	return r, len(r.rules) > 0
}

// chooseRules keeps those that pick the most days, if that is most of them and includes one of the last two.
func (r *monthly) chooseRules(days []civilDay) {
	best := max(fewestMonths, (3*len(days)+3)/4)
	for _, shift := range []civilDay{0, -1, 1} {
		months := make([]month, len(days))
		for i, day := range days {
			months[i] = monthOf(day - shift)
		}
		for rule := range monthRules {
			for i := len(days) - 2; i < len(days); i++ {
				d := monthDay{rule, days[i] - shift, days[i] - shift - months[i].first, shift}
				if d.in(months[i]) != d.like {
					continue
				}
				hits := 0
				for j, day := range days {
					hits += count(d.in(months[j]) == day-shift)
				}
				if hits > best {
					best, r.rules = hits, r.rules[:0]
				}
				// A quarterly job also keeps to its day.
				if covered := int(days[len(days)-1]-days[0])/30 + 1; hits == best && (2*hits > covered) {
					r.rules = append(r.rules, d)
				}
			}
		}
	}
}

func (r *monthly) after(at timeline.Instant) timeline.Instant {
	passed, _ := dayOf(at.Add(r.offset - r.timeOfDay))
	latest := passed
	for _, d := range r.rules {
		m := monthOf(passed - d.shift)
		for d.in(m) > m.last || d.in(m)+d.shift <= passed {
			m = monthOf(m.last + 1)
		}
		latest = max(latest, d.in(m)+d.shift)
	}
	return latest.midnight().Add(r.timeOfDay - r.offset)
}

func (r *monthly) grace() timeline.Millis { return r.jitter }

func (r *monthly) String() string {
	d := r.rules[0]
	relation := [...]string{"the day before ", "", "the day after "}[d.shift+1]
	return "at about " + clockTime(timeline.Instant(r.timeOfDay)) + " on " + relation + d.String() + " of the month"
}
