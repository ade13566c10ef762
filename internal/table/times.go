package table

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"makespan/internal/timeline"
)

// Times reads the instants in one table, learning from them how its dates are written.
type Times struct {
	// Zone is that of times written without one; nil for UTC.
	Zone  *time.Location
	Order DateOrder
	// Unit makes every bare number a count of it since 1970. Without it, a number's size says what it is.
	Unit time.Duration
	// From1904 says that Excel's days count from 1904.
	From1904 bool

	// Repeated counts the times in an hour that the zone's clocks went through twice. The earlier was taken.
	Repeated int
	// HasSeconds is set once a time has said more than its minute.
	HasSeconds bool
	// AssumedUTC is set once a time with no zone has been read with none given.
	AssumedUTC bool

	midnights map[string]timeline.Instant
	last      struct {
		date     string
		midnight timeline.Instant
	}
}

// Dates up to 1900 are how databases write that there is none. A change of zone can move them a day.
const firstRealInstant timeline.Instant = -2_177_452_800_000

// Read returns the instant in a trimmed cell, or NoTime for a placeholder. A time in a repeated hour is the later of
// the two if the earlier would come before notBefore.
func (t *Times) Read(cell string, notBefore timeline.Instant) (timeline.Instant, error) {
	if IsMissing(cell) || strings.HasPrefix(cell, "0000-00-00") {
		return timeline.NoTime, nil
	}
	var at timeline.Instant
	var zoned bool
	var err error
	if colon := strings.IndexByte(cell, ':'); colon >= 0 {
		at, zoned, err = t.written(cell, colon)
	} else {
		at, zoned, err = t.withoutClock(cell)
	}
	switch {
	case err != nil || at < firstRealInstant:
		return timeline.NoTime, err
	case !zoned && t.Zone == nil:
		t.AssumedUTC = true
	case !zoned && t.Zone != time.UTC:
		return t.inZone(at, notBefore), nil
	}
	return at, nil
}

// inZone returns when the zone's clocks showed a time that was read as UTC.
func (t *Times) inZone(wall, notBefore timeline.Instant) timeline.Instant {
	offsetAt := func(at timeline.Instant) timeline.Millis {
		_, seconds := at.Time().In(t.Zone).Zone()
		return timeline.Millis(seconds) * timeline.Second
	}
	before, after := offsetAt(wall.Add(-timeline.Day)), offsetAt(wall.Add(timeline.Day))
	early, late := wall.Add(-before), wall.Add(-after)
	switch {
	case before == after || offsetAt(late) != after:
		return early
	case offsetAt(early) != before:
		return late
	}
	if t.Repeated++; early < notBefore {
		return late
	}
	return early
}

func (t *Times) written(cell string, colon int) (at timeline.Instant, zoned bool, err error) {
	clockAt := colon
	for clockAt > 0 && colon-clockAt < 2 && isDigit(cell[clockAt-1]) {
		clockAt--
	}
	if clockAt == 0 {
		return 0, false, errors.New("has no date; in Excel, format the column as yyyy-mm-dd hh:mm:ss before saving it")
	}
	date := cell[:clockAt-1]
	sinceMidnight, rest, ok := t.clock(cell[clockAt:])
	// The Unix date command puts the year last.
	if n := len(rest); n >= 5 && rest[n-5] == ' ' && isDigit(rest[n-4]) {
		date, rest = date+rest[n-5:], rest[:n-5]
	}
	if !ok {
		return 0, false, errNotATime
	}
	midnight, err := t.midnight(date)
	if at = midnight.Add(sinceMidnight); err != nil || rest == "" || rest == "Z" {
		return at, rest == "Z", err
	}
	offset, err := t.offset(cell, strings.TrimSpace(rest), at)
	return at.Add(-offset), true, err
}

func (t *Times) midnight(text string) (timeline.Instant, error) {
	if text == t.last.date && text != "" {
		return t.last.midnight, nil
	}
	midnight, ok := t.midnights[text]
	if !ok {
		date, err := t.date(text)
		if err != nil {
			return 0, err
		}
		if t.midnights == nil {
			t.midnights = map[string]timeline.Instant{}
		}
		midnight = timeline.Instant(date.UnixMilli())
		t.midnights[strings.Clone(text)] = midnight
	}
	t.last.date, t.last.midnight = text, midnight
	return midnight, nil
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// digits reads the number that text begins with, of up to two digits.
func digits(text string) (n timeline.Millis, rest string, ok bool) {
	length := 0
	for ; length < min(2, len(text)) && isDigit(text[length]); length++ {
		n = 10*n + timeline.Millis(text[length]-'0')
	}
	return n, text[length:], length > 0
}

// clock reads h:mm, with any seconds, fraction, AM or PM, and returns what follows.
func (t *Times) clock(text string) (sinceMidnight timeline.Millis, rest string, ok bool) {
	hours, rest, hasHours := digits(text)
	minutes, rest, ok := digits(rest[1:])
	var seconds, millis timeline.Millis
	if ok && rest != "" && rest[0] == ':' {
		seconds, rest, ok = digits(rest[1:])
		t.HasSeconds = true
		if len(rest) > 1 && (rest[0] == '.' || rest[0] == ',' || rest[0] == ':') && isDigit(rest[1]) {
			rest = rest[1:]
			for weight := timeline.Millis(100); rest != "" && isDigit(rest[0]); weight, rest = weight/10, rest[1:] {
				millis += weight * timeline.Millis(rest[0]-'0')
			}
		}
	}
	if len(rest) > 1 {
		for i, half := range [...]string{"AM", "PM", "a.m.", "p.m."} {
			if word := strings.TrimSpace(rest); len(word) >= len(half) && strings.EqualFold(word[:len(half)], half) && hours <= 12 {
				hours, rest = hours%12+timeline.Millis(i%2*12), word[len(half):]
				break
			}
		}
	}
	sinceMidnight = hours*timeline.Hour + minutes*timeline.Minute + seconds*timeline.Second + millis
	return sinceMidnight, rest, ok && hasHours && sinceMidnight <= timeline.Day && minutes < 60 && seconds <= 60
}

// offset reads what follows a time: Z, +01, -0500, UTC+05:30, or the short name of the user's zone.
func (t *Times) offset(cell, text string, wall timeline.Instant) (timeline.Millis, error) {
	signed := strings.TrimPrefix(strings.TrimPrefix(text, "UTC"), "GMT")
	if signed == "" || strings.EqualFold(signed, "Z") {
		return 0, nil
	}
	if signed[0] == '+' || signed[0] == '-' {
		hours, rest, ok := digits(signed[1:])
		minutes, rest, _ := digits(strings.TrimPrefix(rest, ":"))
		if !ok || hours > 14 || minutes > 59 || (rest != "" && rest[0] != ' ' && rest[0] != '[') {
			return 0, errNotATime
		}
		return (hours*timeline.Hour + minutes*timeline.Minute) * timeline.Millis(','-int(signed[0])), nil // '+' and '-' flank ','
	}
	for _, away := range []timeline.Millis{-timeline.Day, timeline.Day} {
		if name, seconds := wall.Add(away).Time().In(cmp.Or(t.Zone, time.UTC)).Zone(); name == text {
			return timeline.Millis(seconds) * timeline.Second, nil
		}
	}
	if len(text) < 3 || len(text) > 5 || strings.Trim(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		return 0, errNotATime
	}
	return 0, &Ambiguity{cell, "names its zone by letters that several zones share", "add a --timezone that uses them, such as America/New_York", false}
}

// Oracle and Db2 write the time of day with dots.
var dottedClock = regexp.MustCompile(`[- ]\d\d?\.\d\d\.\d\d(?:[. ]|$)`)

// IsTimeOfDay reports whether a cell has a time but no date: 02:00:00, 20000 as HHMMSS, or part of one of Excel's days.
func IsTimeOfDay(cell string) bool {
	colon := strings.IndexByte(cell, ':')
	return colon == 1 || colon == 2 || strings.HasPrefix(cell, "0.") || (len(cell) <= 6 && strings.Trim(cell, "0123456789") == "")
}

// OnDate joins a date and a time of day, from separate cells, into what Read takes.
func OnDate(date, clock string) string {
	if days, err := strconv.Atoi(date); err == nil && len(date) == 5 {
		if !strings.Contains(clock, ":") && strings.HasPrefix(clock+".", "0.") {
			return date + clock[1:]
		}
		date = time.Unix(int64(days-excelEpoch)*86400, 0).UTC().Format(time.DateOnly)
	}
	if !strings.Contains(clock, ":") && len(clock) <= 6 {
		clock = strings.Repeat("0", 6-len(clock)) + clock
		clock = clock[:2] + ":" + clock[2:4] + ":" + clock[4:]
	}
	return strings.TrimSuffix(strings.TrimSuffix(date, ".000"), " 00:00:00") + " " + clock
}

// Excel's days count from 30 December 1899, which is this many before 1970.
const excelEpoch = 25569

// withoutClock reads a count since 1970, Excel's days, digits such as 20250301020000, or a date alone.
func (t *Times) withoutClock(cell string) (at timeline.Instant, zoned bool, err error) {
	if t.Unit == 0 && (len(cell) == 12 || len(cell) >= 14) && strings.HasPrefix(cell, "20") {
		for _, layout := range []string{"20060102150405", "200601021504", "20060102T150405", "20060102 150405", "20060102T150405Z", "20060102T150405 GMT"} {
			if compact, err := time.Parse(layout, cell); err == nil {
				t.HasSeconds = true
				return timeline.At(compact), strings.HasSuffix(cell, "Z") || strings.HasSuffix(cell, "GMT"), nil
			}
		}
	}
	if len(cell) > 16 && strings.Count(cell, ".") >= 2 {
		if clock := dottedClock.FindStringIndex(cell); clock != nil {
			cell = cell[:clock[0]] + " " + strings.Replace(cell[clock[0]+1:], ".", ":", 2)
			return t.written(cell, strings.IndexByte(cell, ':'))
		}
	}
	numbers := Numbers{Mark: '.'}
	value, err := numbers.Read(cell)
	if err != nil {
		at, err = t.midnight(cell)
		return at, false, err
	}
	t.HasSeconds = true
	switch {
	case t.Unit != 0:
		value *= float64(t.Unit) / 1e6
	case value <= 0 || value == 1 || value == 2: // none, or 1 January 1900 as Excel or SQL Server counts
		return timeline.NoTime, true, nil
	case strings.ContainsAny(cell, "eE") && strings.IndexAny(cell, "eE") < 11:
		return 0, false, Rounded(cell)
	case value >= 30_000 && value < 80_000:
		return t.serial(value, len(cell)), false, nil
	case value < 3e8:
		return 0, false, &Ambiguity{cell, "is too small for a date", "if it counts from the start, add --time-unit with ms, s or m", false}
	case value < 1e11:
		value *= 1000
	case value >= 1e17:
		value /= 1e6
	case value >= 1e14:
		value /= 1e3
	}
	if math.Abs(value) > 1e15 {
		return 0, false, errNotATime
	}
	return timeline.Instant(math.Round(value)), true, nil
}

func (t *Times) serial(days float64, length int) timeline.Instant {
	if t.From1904 {
		days += 1462
	}
	millis := math.Round((days - excelEpoch) * float64(timeline.Day))
	// With few decimals, a whole second comes out a little to either side of itself.
	lost := math.Pow10(len("45000.")-length) * float64(timeline.Day) / 2
	if second := 1000 * math.Round(millis/1000); math.Abs(second-millis) <= lost+0.5 {
		millis = second
	}
	return timeline.Instant(millis)
}
