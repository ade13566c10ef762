package batch

import (
	"strings"
	"testing"
	"time"

	"makespan/internal/timeline"
)

func TestRecurrenceAcrossChangesOfTheClocks(t *testing.T) {
	london, _ := time.LoadLocation("Europe/London")
	for _, c := range []struct{ cron, from, want string }{
		{"30 1 * * *", "2026-03-28T12:00:00Z", "03-29 01:00, 03-30 00:30, 03-31 00:30"},
		{"15,45 1 * * *", "2026-03-28T12:00:00Z", "03-29 01:00, 03-30 00:15, 03-30 00:45"},
		{"30 1 * * *", "2026-10-24T12:00:00Z", "10-25 00:30, 10-26 01:30, 10-27 01:30"},
		{"30 1 * * *", "2026-10-25T01:10:00Z", "10-26 01:30, 10-27 01:30, 10-28 01:30"},
		{"30 * * * *", "2026-10-24T23:45:00Z", "10-25 00:30, 10-25 01:30, 10-25 02:30"},
		{"30 * * * *", "2026-03-28T23:45:00Z", "03-29 00:30, 03-29 01:30, 03-29 02:30"},
		{"0 6 * * MON", "2026-03-24T00:00:00Z", "03-30 05:00, 04-06 05:00, 04-13 05:00"},
	} {
		r, err := NewRecurrence(c.cron, london)
		if err != nil {
			t.Fatal(err)
		}
		from, _ := time.Parse(time.RFC3339, c.from)
		var got []string
		for at := timeline.At(from); len(got) < 3; {
			at = r.After(at)
			got = append(got, at.Time().Format("01-02 15:04"))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s from %s, in UTC: %s", c.cron, c.from, got)
		}
	}
	for _, wrong := range []string{"0 2 30 2 *", "@every 5m", "TZ=UTC", "* * *"} {
		if _, err := NewRecurrence(wrong, london); err == nil {
			t.Errorf("%q was taken", wrong)
		}
	}
}
