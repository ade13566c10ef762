package table

import (
	"errors"
	"math"
	"regexp"
	"strings"
	"time"
	"unicode"

	"makespan/internal/timeline"
)

const day = 24 * time.Hour

// Unit returns the length of a unit of time in any usual spelling, or 0.
func Unit(word string) time.Duration {
	switch strings.ToLower(word) {
	case "ns", "nanos", "nanosecond", "nanoseconds":
		return time.Nanosecond
	case "us", "µs", "micros", "microsecond", "microseconds":
		return time.Microsecond
	case "ms", "msec", "millis", "millisecond", "milliseconds":
		return time.Millisecond
	case "s", "sec", "secs", "second", "seconds":
		return time.Second
	case "m", "min", "mins", "minute", "minutes":
		return time.Minute
	case "h", "hr", "hrs", "hour", "hours":
		return time.Hour
	case "d", "day", "days":
		return day
	}
	return 0
}

// Durations reads the lengths of time in one column.
type Durations struct {
	Numbers
	// Unit is that of a bare number, and of the second part of one such as 12:30; 0 when unknown.
	Unit time.Duration
}

var (
	errNotADuration = errors.New("is not a duration, such as 79s, 1m 19s or 00:01:19")
	// The days are written "1-" by Slurm, "1." by .NET and "1 day " by PostgreSQL.
	clockDuration = regexp.MustCompile(`^(?:(\d+)(?:[-. ]|\s*d(?:ays?)?,?\s*))?(\d+):(\d\d?)(?::(\d\d?))?([.,]\d+)?$`)
)

// Read returns a duration written as a number, with units, as on a clock, or as in ISO 8601.
func (d *Durations) Read(cell string) (timeline.Millis, error) {
	var nanos float64
	var err error
	switch {
	case strings.Contains(cell, ":"):
		nanos, err = d.clock(cell)
	case unicode.IsDigit(rune(cell[len(cell)-1])):
		if nanos, err = d.Numbers.Read(cell); err == nil && nanos != 0 && d.Unit == 0 {
			err = &Ambiguity{cell, "has no unit", "add --duration-unit with ms, s, m, h or d", false}
		}
		nanos *= float64(d.Unit)
	default:
		nanos, err = d.withUnits(cell)
	}
	if errors.Is(err, errNotANumber) || math.Abs(nanos) > float64(100*365*day) {
		return 0, errNotADuration
	}
	return timeline.Millis(math.Round(nanos / 1e6)), err
}

func (d *Durations) clock(cell string) (nanos float64, err error) {
	parts := clockDuration.FindStringSubmatch(cell)
	if parts == nil {
		return 0, errNotADuration
	}
	days, hours, minutes, seconds, fraction := parts[1], parts[2], parts[3], parts[4], parts[5]
	switch {
	case seconds != "" || (days != "" && fraction == "") || (d.Unit >= time.Minute && fraction == ""):
	case fraction != "" || d.Unit == time.Second:
		hours, minutes, seconds = "", hours, minutes
	default:
		return 0, &Ambiguity{cell, "could be minutes and seconds or hours and minutes", "add --duration-unit s or --duration-unit m", false}
	}
	units := []time.Duration{day, time.Hour, time.Minute, time.Second}
	for i, part := range []string{days, hours, minutes, seconds + strings.Replace(fraction, ",", ".", 1)} {
		value, _ := parseFloat("0" + part)
		nanos += value * float64(units[i])
	}
	return nanos, nil
}

func (d *Durations) withUnits(cell string) (nanos float64, err error) {
	rest := cell
	if period, ok := strings.CutPrefix(cell, "P"); ok {
		// Before the T, an M is months, which have no fixed length.
		if days, _, _ := strings.Cut(period, "T"); strings.Contains(days, "M") {
			return 0, errNotADuration
		}
		rest = strings.Replace(period, "T", "", 1)
	}
	for rest != "" {
		numberEnd := strings.IndexFunc(rest, unicode.IsLetter)
		if numberEnd <= 0 {
			return 0, errNotADuration
		}
		after := strings.TrimLeftFunc(rest[numberEnd:], unicode.IsLetter)
		unit := Unit(rest[numberEnd : len(rest)-len(after)])
		value, err := d.Numbers.Read(strings.TrimSpace(rest[:numberEnd]))
		if err != nil {
			return 0, err
		}
		if unit == 0 {
			return 0, errNotADuration
		}
		nanos += value * float64(unit)
		rest = strings.TrimPrefix(strings.TrimLeft(after, " ,."), "and ")
	}
	return nanos, nil
}
