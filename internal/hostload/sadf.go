package hostload

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"makespan/internal/timeline"
)

const sadfMark = "# hostname;interval;timestamp"

var resavedSadf = regexp.MustCompile(`(?i)hostname\W+interval\W+timestamp`)

// sadfRow is a row of sadf -d under the header of its section.
type sadfRow struct{ header, cells []string }

func (r sadfRow) has(column string) bool { return slices.Contains(r.header, column) }

// number is NaN for a column that is absent or unreadable.
func (r sadfRow) number(column string) float64 {
	if at := slices.Index(r.header, column); at >= 0 && len(r.cells) == len(r.header) {
		if value, err := strconv.ParseFloat(strings.Replace(r.cells[at], ",", ".", 1), 64); err == nil {
			return value
		}
	}
	return math.NaN()
}

// load returns what the row measures, if anything.
func (r sadfRow) load() (resource Resource, percent float64, ok bool) {
	switch {
	case r.has("CPU") && r.has("%idle"):
		// Time stolen by the hypervisor counts as busy, since more threads could not have it.
		return CPU, 100 - r.number("%idle") - r.number("%iowait"), r.cells[3] == "-1" || r.cells[3] == "all"
	case r.has("kbavail"):
		// The total is not printed, but whatever a version counts as used, %memused is its share of the total.
		total := 100 * r.number("kbmemused") / r.number("%memused")
		return Memory, 100 - 100*r.number("kbavail")/total, true
	case r.has("kbmemfree"):
		// Versions without kbavail count the page cache as used.
		used := r.number("kbmemused")
		return Memory, 100 * (used - r.number("kbbuffers") - r.number("kbcached")) / (used + r.number("kbmemfree")), true
	}
	return Disk, r.number("%util"), r.has("DEV") && r.has("%util")
}

func (c *collector) readSadf(text io.Reader) error {
	var row sadfRow
	clock := sadfClock{zone: c.Zone}
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, headSize)
	for line := 1; lines.Scan(); line++ {
		row.cells = strings.Split(strings.TrimSpace(lines.Text()), ";")
		if strings.HasPrefix(row.cells[0], "#") {
			if row.header = row.cells; strings.Contains(lines.Text(), "[...]") || (row.has("%idle") && (row.has("kbmemfree") || row.has("DEV"))) {
				return errors.New("it has every activity on one line; run sadf -d without -h")
			}
			continue
		}
		// Restarts and comments have no interval.
		if len(row.cells) < 4 || row.cells[1] == "-1" || row.cells[1] == "0" {
			continue
		}
		resource, percent, ok := row.load()
		if !ok {
			continue
		}
		seconds := row.number("interval")
		if math.IsNaN(seconds) || seconds < 1 || seconds > float64(maxInterval/timeline.Second) {
			c.skipped++
			continue
		}
		at, err := clock.read(row.cells[2])
		if err == nil {
			err = c.add(series{c.host(row.cells[0]), resource}, Point{at.Add(-timeline.Millis(seconds) * timeline.Second), at, percent})
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", line, err)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a line is longer than the limit of %d MB, which none of sadf's is", headSize>>20)
	}
	return lines.Err()
}

type sadfClock struct{ zone *time.Location }

// read takes no offset from a zone's abbreviation, since sadf prints the winter one all year.
func (k sadfClock) read(cell string) (timeline.Instant, error) {
	if seconds, err := strconv.ParseUint(cell, 10, 40); err == nil {
		return timeline.Instant(seconds * 1000), nil
	}
	split := min(len(cell), len(time.DateTime))
	label, zone := strings.TrimSpace(cell[split:]), k.zone
	if label == "UTC" {
		zone = time.UTC
	} else if zone == nil {
		return 0, fmt.Errorf("%q is a local time; add --timezone, or run sadf without -t and -T", cell)
	}
	at, err := time.ParseInLocation(time.DateTime, cell[:split], zone)
	if err != nil {
		return 0, fmt.Errorf("%q is not a time as sadf writes them", cell)
	}
	if label != "" && !slices.ContainsFunc([]time.Month{time.January, time.July}, func(month time.Month) bool {
		name, _ := time.Date(at.Year(), month, 1, 0, 0, 0, 0, zone).Zone()
		return name == label
	}) {
		return 0, fmt.Errorf("%q is not a time in --timezone %s; run sadf without -t and -T", cell, zone)
	}
	return timeline.At(at), nil
}
