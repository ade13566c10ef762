package formula

import (
	"strings"
	"time"

	"makespan/internal/record"
)

const timestampLayout = "2006-01-02T15:04:05.999999999"

// A moment is a date, a timestamp or an instant. Those with no zone are held as UTC.
type moment struct {
	at   time.Time
	kind record.Kind
}

var momentLayouts = []struct {
	text string
	kind record.Kind
}{
	{timestampLayout + "Z07:00", record.Instant},
	{timestampLayout, record.Timestamp},
	{timestampLayout + "Z07", record.Instant},
	{timestampLayout + "Z0700", record.Instant},
	{"2006-01-02T15:04Z07:00", record.Instant},
	{"2006-01-02T15:04", record.Timestamp},
}

func parseMoment(text string) moment {
	if len(text) == len(time.DateOnly) {
		if at, err := time.Parse(time.DateOnly, text); err == nil {
			return moment{at, record.Date}
		}
	}
	iso, layouts := strings.Replace(text, " ", "T", 1), momentLayouts
	if len(iso) > len(time.DateOnly) && !strings.ContainsAny(iso[len(time.DateOnly):], "Z+-") {
		layouts = layouts[1:] // a failed parse is slow
	}
	for _, layout := range layouts {
		if at, err := time.Parse(layout.text, iso); err == nil {
			return moment{at.UTC(), layout.kind}
		}
	}
	panic(failf("%.40q is not a date or time such as 2025-03-01 or 2025-03-01T02:00:00", text))
}

func toMoment(value any) moment {
	switch v := value.(type) {
	case moment:
		return v
	case string:
		return parseMoment(v)
	}
	panic(failf("%s is not a date or time", describe(value)))
}

func (m moment) as(kind record.Kind) moment {
	if kind == record.Date {
		m.at = m.at.Truncate(24 * time.Hour)
	}
	return moment{m.at, kind}
}

func (m moment) String() string {
	switch {
	case m.at.Year() < 0 || m.at.Year() > 9999:
		panic(failf("the year %d is out of range", m.at.Year()))
	case m.kind == record.Date:
		return m.at.Format(time.DateOnly)
	case m.kind == record.Instant:
		return m.at.Format(timestampLayout) + "Z"
	}
	return m.at.Format(timestampLayout)
}

// offCalendar places the times that arrive as text, PostgreSQL's infinities and MySQL's zero, before or after all others.
var offCalendar = map[string]int{"infinity": 1, "-infinity": -1, "0000-00-00": -1, "0000-00-00 00:00:00": -1}

func (m moment) compare(other any) int {
	if text, ok := other.(string); ok && offCalendar[text] != 0 {
		return -offCalendar[text]
	}
	return m.at.Compare(toMoment(other).at)
}
