// Package phrase writes lengths of time, numbers and users' text the same way in every report, alert and message.
package phrase

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"makespan/internal/timeline"
)

// Duration writes a length of time to about three figures.
func Duration(d timeline.Millis) string {
	seconds := (d + timeline.Second/2) / timeline.Second
	minutes := (d + timeline.Minute/2) / timeline.Minute
	switch {
	case d < 0:
		return "-" + Duration(-d)
	case d < timeline.Second:
		return fmt.Sprintf("%dms", d)
	case d < timeline.Minute-50:
		return fmt.Sprintf("%.1fs", float64(d)/1000)
	case seconds < 3600:
		return fmt.Sprintf("%dm %02ds", seconds/60, seconds%60)
	case minutes < 48*60:
		return fmt.Sprintf("%dh %02dm", minutes/60, minutes%60)
	}
	hours := (d + timeline.Hour/2) / timeline.Hour
	return fmt.Sprintf("%dd %02dh", hours/24, hours%24)
}

// Fraction is 0 for a whole of 0.
func Fraction[N int | int64 | timeline.Millis](part, whole N) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// Percent is for tables.
func Percent[N int | int64 | timeline.Millis](part, whole N) string {
	return fmt.Sprintf("%.1f%%", 100*Fraction(part, whole))
}

// About is a percentage for sentences.
func About[N int | int64 | timeline.Millis](part, whole N) string {
	switch share := 100 * Fraction(part, whole); {
	case share > 0 && share < 0.5:
		return "under 1%"
	case share >= 99.5 && share < 100:
		return "over 99%"
	default:
		return fmt.Sprintf("%.0f%%", share)
	}
}

// Number separates thousands.
func Number[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Count writes a number with its noun, whose plural adds an s.
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Number(n) + " " + noun + "s"
}

// List joins items as in a sentence.
func List(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// ClockLayout is how Clock writes.
const ClockLayout = "2006-01-02 15:04:05 MST"

// Clock writes an instant with its zone.
func Clock(at timeline.Instant, zone *time.Location) string {
	return at.Time().In(zone).Format(ClockLayout)
}

// OneLine makes users' text safe for a terminal: nothing in it can move the cursor, change colours or reorder the line.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Shorten fits a message on one line of a width. The cause is at its start or, in a traceback, at its end.
func Shorten(text string, width int) string {
	return ShortenName(strings.Join(strings.Fields(text), " "), width)
}

// ShortenName cuts from the middle, since long names tend to differ at their ends.
func ShortenName(name string, width int) string {
	name = OneLine(name)
	excess := ansi.StringWidth(name) - width
	if excess <= 0 {
		return name
	}
	return ansi.Truncate(name, width/3, "") + "…" + ansi.TruncateLeft(name, width/3+excess+1, "")
}

// Job names a job with its environment.
func Job(job timeline.Job) string {
	if job.Environment == "" {
		return ShortenName(job.Name, 50)
	}
	return fmt.Sprintf("%s (%s)", ShortenName(job.Name, 50), ShortenName(job.Environment, 20))
}

// Flag writes a flag of a command that people will paste into a shell.
func Flag(name, value string) string { return "--" + name + " " + Word(value) }

// Word quotes an argument of such a command, unless it is plain.
func Word(value string) string {
	plain := value != "" && !strings.ContainsFunc(value, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./:+", r)
	})
	if !plain {
		value = "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
	}
	return value
}

// Signed is Duration with a plus sign for more time.
func Signed(d timeline.Millis) string {
	if d > 0 {
		return "+" + Duration(d)
	}
	return Duration(d)
}
