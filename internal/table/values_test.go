package table_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"makespan/internal/table"
	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

// outcome names an error's kind, or else prints the value.
func outcome(value any, err error) string {
	switch {
	case errors.As(err, new(*table.Ambiguity)):
		return "ambiguous"
	case errors.As(err, new(*table.Contradiction)):
		return "contradiction"
	case err != nil:
		return "bad"
	}
	return fmt.Sprint(value)
}

func TestTimes(t *testing.T) {
	for want, cells := range map[string][]string{
		"2025-03-13T14:05:09Z": {
			"2025-03-13T14:05:09Z", "2025-03-13 14:05:09", "2025/03/13 14:05:09.0000000", "2025-03-13 15:05:09+01", "2025-03-13T08:35:09-0530",
			"2025-03-13 14:05:09 +00:00", "2025-03-13 14:05:09 UTC", "2025-03-13 16:05:09 +0200 EET", "13/03/2025 14:05:09", "3/13/2025 2:05:09 PM",
			"3/13/25, 2:05:09\u202fpm", "13.03.2025 14:05:09", "13-MAR-25 14:05:09", "Mar 13 2025  2:05:09:000PM", "Thu, 13 Mar 2025 14:05:09 GMT",
			"Thu Mar 13 14:05:09 UTC 2025", "March 13, 2025 14:05:09", "20250313140509", "20250313 14:05:09", "20250313T140509Z",
			"20250313T140509.000 GMT", "13-MAR-25 02.05.09.000000 PM", "2025-03-13-14.05.09.000000", "13/03/25 14:05:09",
			"1741874709", "1741874709000", "1741874709000000", "1741874709000000000", "1741874709.0", "1,741,874,709", "1.741874709000E+12",
			"45729.58690972222", "45729,58691",
		},
		"2025-03-13T14:05:09.25Z": {"2025-03-13 14:05:09,25", "1741874709.25", "45729.586912615741"},
		"2025-03-13T00:05:00Z":    {"2025-03-13 12:05 AM", "2025-03-13 0:05", "202503130005"},
		"2025-03-13T00:00:00Z":    {"2025-03-13", "45729"},
		"2025-04-03T02:00:00Z":    {"03.04.2025 02:00"},
		"":                        {"", "NULL", "N/A", "Unknown", "-1", "0", "1900-01-01 00:00:00.000", "1899-12-31 19:00:00", "0001-01-01T00:00:00Z", "1/1/1900 0:00"},
		"ambiguous":               {"03/04/2025 02:00", "25/03/01 02:00", "17", "2025-03-13 14:05:09 CST"},
		"contradiction":           {"1.74187E+12"},
		"bad":                     {"soon", "14:05:09", "05:09.0", "2025-02-30 01:00", "2025-03-13 25:00", "2025-03-13 14:05 tomorrow", "########", "2025-03-13 14:"},
	} {
		for _, cell := range cells {
			var times table.Times
			if got := outcome(times.Read(cell, timeline.NoTime)); got != want {
				t.Errorf("%q is %q, want %q", cell, got, want)
			}
		}
	}
}

func TestOneDateSettlesTheOrderOfTheRest(t *testing.T) {
	var times table.Times
	var got []string
	for _, cell := range []string{"13/04/2025 02:00", "03/04/2025 02:00", "04/13/2025 02:00"} {
		got = append(got, outcome(times.Read(cell, timeline.NoTime)))
	}
	if fmt.Sprint(got) != "[2025-04-13T02:00:00Z 2025-04-03T02:00:00Z contradiction]" {
		t.Error(got)
	}
}

func TestTimesInAZoneComeBack(t *testing.T) {
	timelinetest.Check(t, func(t *rapid.T) {
		zone, err := time.LoadLocation(rapid.SampledFrom([]string{"Europe/London", "America/New_York", "Australia/Sydney"}).Draw(t, "zone"))
		if err != nil {
			t.Fatal(err)
		}
		// Within a few hours of when the clocks change.
		_, change := time.Date(2025, time.Month(rapid.IntRange(1, 9).Draw(t, "month")), 1, 0, 0, 0, 0, zone).ZoneBounds()
		at := change.Add(time.Duration(rapid.IntRange(-9000, 9000).Draw(t, "seconds")) * time.Second)
		layout := rapid.SampledFrom([]string{time.DateTime, time.DateTime + " MST", "Jan 2, 2006 3:04:05 PM"}).Draw(t, "layout")
		times := table.Times{Zone: zone}
		if got, err := times.Read(at.Format(layout), timeline.At(at)-1000); got != timeline.At(at) {
			t.Fatalf("%s is %v: %v", at.Format(layout), got, err)
		}
	})
}

func TestDurations(t *testing.T) {
	for want, cells := range map[string][]string{
		"79000":     {"79s", "1m 19s", "1m19s", "1 min, 19 secs", "00:01:19", "0:1:19", "01:19.0", "PT1M19S", "79000ms", "1 minute and 19 seconds"},
		"3723500":   {"01:02:03.5", "1:02:03,5", "1h 2m 3.5s", "1h 2m 3,5s"},
		"93784000":  {"1-02:03:04", "1.02:03:04", "1 day, 2:03:04", "1 days 02:03:04", "26:03:04", "P1DT2H3M4S"},
		"0":         {"0", "0s"},
		"ambiguous": {"79", "01:19", "1,234s"},
		"bad":       {"soon", "1x", "P1M", "s", "1:2:3:4", "999999999d"},
	} {
		for _, cell := range cells {
			durations := table.Durations{Numbers: table.Numbers{Usual: '.'}}
			if got := outcome(durations.Read(cell)); got != want {
				t.Errorf("%q is %s, want %s", cell, got, want)
			}
		}
	}
	for unit, want := range map[time.Duration]string{time.Second: "1500 79000", time.Minute: "90000 4740000"} {
		durations := table.Durations{Unit: unit}
		if got := outcome(durations.Read("1,5")) + " " + outcome(durations.Read("1:19")); got != want {
			t.Errorf("in %s: %s", unit, got)
		}
	}
}

func TestNumbers(t *testing.T) {
	numbers := table.Numbers{Usual: ','}
	var got []string
	for _, cell := range []string{"1,234", "1.234", "1.234,5", "1.234", "1 234 567,5", "1.23.4"} {
		got = append(got, outcome(numbers.Read(cell)))
	}
	for _, cell := range []string{"1,234", "1.234.567", "12.0", "12.5"} {
		got = append(got, outcome(table.Whole(cell)))
	}
	if want := "[1.234 ambiguous 1234.5 1234 1.2345675e+06 bad 1234 1234567 12 bad]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestEscapedTextIsNoFormulaAndComesBack(t *testing.T) {
	timelinetest.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`(['=+@ \t\r-]|a|NULL){0,4}`).Draw(t, "text")
		cell := table.Escape(text)
		if back, known := table.Text(cell); back != text || !known || (cell[0] != '\'' && cell[0] != 'a' && cell[0] != 'N') {
			t.Fatalf("%q became %q, then %q", text, cell, back)
		}
	})
}

func FuzzCells(f *testing.F) {
	f.Add("2025-03-13 14:05:09 +0200")
	f.Add("1 day, 2:03:04")
	f.Fuzz(func(t *testing.T, cell string) {
		var times table.Times
		if at, err := times.Read(cell, timeline.NoTime); err != nil && at.Known() {
			t.Errorf("both %v and %v", at, err)
		}
		if durations := (table.Durations{Unit: time.Second}); cell != "" {
			_, _ = durations.Read(cell)
		}
		_, _ = table.Whole(cell)
	})
}
