package timeline

import (
	"math"
	"time"
)

// Instant is a moment in milliseconds since the Unix epoch.
type Instant int64

// Millis is a length of time in milliseconds.
type Millis int64

// NoTime is an instant that is not known. It sorts before every real one.
const NoTime Instant = math.MinInt64

// Lengths of time.
const (
	Second Millis = 1000
	Minute        = 60 * Second
	Hour          = 60 * Minute
	Day           = 24 * Hour
)

// Instants outside these years are mistakes, and would overflow sums of durations.
const (
	earliest Instant = -2_208_988_800_000 // 1900
	latest   Instant = 7_258_118_400_000  // 2200
)

// At returns t as an instant, and NoTime for the zero time.
func At(t time.Time) Instant {
	if t.IsZero() {
		return NoTime
	}
	return Instant(t.UnixMilli())
}

// Known reports whether the instant has a value.
func (i Instant) Known() bool { return i != NoTime }

// Plausible reports whether the instant lies between the years 1900 and 2200.
func (i Instant) Plausible() bool { return i >= earliest && i < latest }

// Or returns the instant, or fallback when it is unknown.
func (i Instant) Or(fallback Instant) Instant {
	if i.Known() {
		return i
	}
	return fallback
}

// Sub returns the time from an earlier instant to this one.
func (i Instant) Sub(earlier Instant) Millis { return Millis(i - earlier) }

// Add returns the instant d later.
func (i Instant) Add(d Millis) Instant { return i + Instant(d) }

// Time returns the instant in UTC.
func (i Instant) Time() time.Time { return time.UnixMilli(int64(i)).UTC() }

// String returns RFC 3339 text, which is empty for an unknown instant.
func (i Instant) String() string {
	if !i.Known() {
		return ""
	}
	return i.Time().Format(time.RFC3339Nano)
}

// MarshalJSON writes RFC 3339 text, or null for an unknown instant.
func (i Instant) MarshalJSON() ([]byte, error) {
	if !i.Known() {
		return []byte("null"), nil
	}
	return i.Time().MarshalJSON()
}

// Earlier returns the earlier of two instants, ignoring an unknown one.
func Earlier(a, b Instant) Instant { return min(a.Or(b), b.Or(a)) }
