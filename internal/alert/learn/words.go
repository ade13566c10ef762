package learn

import (
	"slices"
	"strconv"
	"time"

	"makespan/internal/phrase"
	"makespan/internal/timeline"
)

// describeDay puts the times of one day, as a wall clock reads them, into words.
func describeDay(times series, days weekdays) string {
	var text string
	switch {
	case len(times) == 0:
		text = "at set times"
	case len(times) <= 3:
		names := make([]string, len(times))
		for i, at := range times {
			names[i] = clockTime(at)
		}
		slices.Sort(names)
		text = "at about " + phrase.List(names)
	default:
		gaps := times.gaps(make([]timeline.Millis, 0, 48))
		gap := median(gaps)
		if slices.Max(gaps) > gap*3/2 || slices.Min(gaps) < gap/2 {
			text = "several times a day"
		} else {
			text = every(times.span() / timeline.Millis(len(gaps)))
		}
		if days == everyDay {
			return text
		}
	}
	return text + " " + days.String()
}

const everyDay, mondayToFriday weekdays = 0b1111111, 0b0111110

func (w weekdays) String() string {
	switch w {
	case everyDay:
		return "every day"
	case mondayToFriday:
		return "on weekdays"
	}
	var names []string
	for i := range time.Weekday(7) {
		if day := (time.Monday + i) % 7; w.has(day) {
			names = append(names, day.String()+"s")
		}
	}
	return "on " + phrase.List(names)
}

func clockTime(wall timeline.Instant) string { return wall.Time().Round(time.Minute).Format("15:04") }

// every names an interval in the largest unit that it is nearly a whole number of.
func every(gap timeline.Millis) string {
	name, n := "second", max(1, gap/timeline.Second)
	for _, unit := range [...]struct {
		name   string
		length timeline.Millis
	}{{"minute", timeline.Minute}, {"hour", timeline.Hour}, {"day", timeline.Day}, {"week", week}} {
		whole := (gap + unit.length/2) / unit.length
		if whole > 0 && (abs(gap-whole*unit.length) < unit.length/20 || unit.length == timeline.Minute) {
			name, n = unit.name, whole
		}
	}
	if n == 1 {
		return "every " + name
	}
	return "every " + strconv.FormatInt(int64(n), 10) + " " + name + "s"
}
