package hostload

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"makespan/internal/table"
	"makespan/internal/timeline"
)

const perfmonMark = "(PDH-"

var (
	counterPath = regexp.MustCompile(`^\\\\([^\\]+)\\([^\\(]+)(?:\((.*)\))?\\([^\\]+)$`)
	perfmonTime = regexp.MustCompile(`^\d\d/\d\d/\d{4} \d\d:\d\d:\d\d\.\d{3}$`)
	perfmonBias = regexp.MustCompile(`\((-?\d{1,3})\)$`)
	// availableUnits is the bytes in one of each counter of free memory.
	availableUnits = map[string]float64{"available bytes": 1, "available kbytes": 1 << 10, "available mbytes": 1 << 20}
)

// counter is a column that measures a resource.
type counter struct {
	series
	column int
	// idleAt is the value that means nothing is in use, for a counter of what is free; 0 for a percentage in use.
	idleAt float64
	// rank orders the counters of one series. Only those of the best, which is the lowest, are read.
	rank int
}

func isPerfmonMark(cell string) bool { return strings.Contains(strings.ToUpper(cell), perfmonMark) }

func (c *collector) readPerfmon(text io.Reader, head []byte) error {
	t, err := table.Delimited(text, head, func(cells []string) int {
		if !slices.ContainsFunc(cells, isPerfmonMark) {
			return 0
		}
		return len(cells)
	})
	if err != nil {
		return err
	}
	header := slices.Clone(t.Header.Cells)
	timeColumn := slices.IndexFunc(header, isPerfmonMark)
	if timeColumn < 0 {
		return errors.New("perfmon's header is not among its first rows")
	}
	clock, err := newPerfmonClock(header[timeColumn], c.Zone, c.DateOrder)
	if err != nil {
		return err
	}
	counters, err := c.counters(header)
	if err != nil {
		return err
	}
	numbers := table.Numbers{Usual: '.'}
	if t.Delimiter == ';' {
		numbers.Usual = ','
	}
	add := func(row table.Row) error {
		at, err := clock.read(strings.TrimSpace(row.Cells[timeColumn]))
		if err != nil {
			return fmt.Errorf("line %d: %w", row.Line, err)
		}
		return c.addRow(row, at, counters, &numbers)
	}
	// Rows wait here until one shows the order of their dates.
	var waiting []table.Row
	for row, err := range t.Rows {
		switch {
		case err != nil:
			return err
		case table.Blank(row.Cells):
			continue
		case len(row.Cells) <= max(timeColumn, counters[len(counters)-1].column):
			c.warn("rows that are cut short were left out")
			continue
		case isPerfmonMark(row.Cells[timeColumn]):
			if !slices.Equal(row.Cells, header) {
				return fmt.Errorf("line %d starts another log; give each its own file and --metrics", row.Line)
			}
			continue
		}
		if clock.isUnsureOf(strings.TrimSpace(row.Cells[timeColumn])) || len(waiting) > 0 {
			if waiting = append(waiting, table.Row{Line: row.Line, Cells: slices.Clone(row.Cells)}); len(waiting)*len(header) > MaxPoints {
				return errors.New("it is too large to be held until its dates show their order; add --date-order")
			}
		} else if err := add(row); err != nil {
			return err
		}
	}
	for _, row := range waiting {
		if err := add(row); err != nil {
			return err
		}
	}
	if doubt := clock.doubt(); doubt != "" {
		c.warn("%s", doubt)
	}
	return nil
}

func (c *collector) addRow(row table.Row, at timeline.Instant, counters []counter, numbers *table.Numbers) error {
	for _, counter := range counters {
		cell := strings.TrimSpace(row.Cells[counter.column])
		if cell == "" || table.IsMissing(cell) {
			continue
		}
		value, err := numbers.Read(cell)
		if err != nil {
			c.skipped++
			continue
		}
		if counter.resource == Memory && value > counter.idleAt {
			return fmt.Errorf("line %d: %s has more memory available than --memory says is installed", row.Line, counter.host.Name)
		}
		if counter.idleAt > 0 {
			value = 100 - 100*value/counter.idleAt
		}
		if err := c.add(counter.series, Point{timeline.NoTime, at, value}); err != nil {
			return err
		}
	}
	return nil
}

// counters returns the columns worth reading, in order.
func (c *collector) counters(header []string) ([]counter, error) {
	var found []counter
	var unsized []*Host
	best := map[series]int{}
	for column, cell := range header {
		path := counterPath.FindStringSubmatch(strings.TrimSpace(cell))
		if path == nil {
			continue
		}
		if !utf8.ValidString(path[1]) {
			return nil, errors.New("a host's name is not UTF-8; name the code page with --encoding, as in --encoding windows-1252")
		}
		host, object, name := c.host(path[1]), strings.ToLower(path[2]), strings.ToLower(path[4])
		total := strings.EqualFold(path[3], "_Total")
		next := counter{series: series{host: host}, column: column}
		switch {
		case strings.HasPrefix(object, "sqlserver:") || strings.HasPrefix(object, "mssql$"):
			host.SQLServer = true
			continue
		case total && name == "% processor time" && (object == "processor information" || object == "processor"):
			// The older object sees only one group of 64 processors.
			if next.resource = CPU; object == "processor" {
				next.rank = 1
			}
		case object == "memory" && availableUnits[name] > 0:
			if next.resource, next.idleAt = Memory, c.installed(host)/availableUnits[name]; next.idleAt == 0 {
				unsized = append(unsized, host)
				continue
			}
		case name == "% idle time" && (object == "physicaldisk" || object == "logicaldisk"):
			if next.resource, next.idleAt = Disk, 100; total {
				next.rank = 1
			}
		default:
			continue
		}
		if rank, seen := best[next.series]; !seen || next.rank < rank {
			best[next.series] = next.rank
		}
		found = append(found, next)
	}
	found = slices.DeleteFunc(found, func(k counter) bool { return k.rank > best[k.series] })
	for _, counter := range found {
		if counter.resource == Disk && counter.rank > 0 {
			c.warn("%s has only the mean over its disks (_Total), which can hide a busy one", counter.host.Name)
		}
	}
	for _, host := range slices.DeleteFunc(unsized, func(host *Host) bool { return host.SQLServer }) {
		ask := fmt.Sprintf("perfmon does not record how much memory %[1]s has; add it, as in --memory %[1]s=64GB", host.Name)
		if len(found) == 0 {
			return nil, errors.New(ask)
		}
		c.warn("%s", ask)
	}
	if len(found) == 0 {
		return nil, errors.New(`it has none of the counters \\HOST\Processor(_Total)\% Processor Time, ` +
			`\\HOST\Memory\Available MBytes and \\HOST\PhysicalDisk(*)\% Idle Time; translated names must be changed to these`)
	}
	return found, nil
}

func (c *collector) installed(host *Host) float64 {
	for name, size := range c.Memory {
		if Key(name) == Key(host.Name) {
			return float64(size)
		}
	}
	return 0
}

// perfmonClock reads a log's local times. The header has one offset from UTC for them all, or none.
type perfmonClock struct {
	times       table.Times
	given       *time.Location
	first, last timeline.Instant
}

func newPerfmonClock(mark string, given *time.Location, order table.DateOrder) (*perfmonClock, error) {
	clock := &perfmonClock{table.Times{Zone: given, Order: order}, given, timeline.NoTime, timeline.NoTime}
	if bias := perfmonBias.FindStringSubmatch(strings.TrimSpace(mark)); bias != nil {
		minutes, _ := strconv.Atoi(bias[1])
		clock.times.Zone = time.FixedZone("", -60*minutes)
	} else if given == nil {
		return nil, errors.New("its header does not give the offset of its times from UTC; add --timezone")
	}
	return clock, nil
}

// isUnsureOf reports whether a date could be read two ways. Perfmon puts the month first everywhere, but a spreadsheet
// that saves the log again writes its user's order.
func (k *perfmonClock) isUnsureOf(cell string) bool {
	if !k.first.Known() && perfmonTime.MatchString(cell) {
		k.times.Order = table.MonthFirst
	}
	if k.times.Order != table.UnknownOrder {
		return false
	}
	_, err := k.times.Read(cell, timeline.NoTime)
	return errors.As(err, new(*table.Ambiguity))
}

func (k *perfmonClock) read(cell string) (timeline.Instant, error) {
	at, err := k.times.Read(cell, k.last)
	if errors.As(err, new(*table.Ambiguity)) {
		return at, err
	} else if err != nil || !at.Known() {
		return at, fmt.Errorf("%q is not a time as perfmon writes them, month first: 01/31/2025 22:00:00.000", cell)
	}
	if !k.first.Known() {
		// A zone that agrees with the header also knows when the clocks change.
		if k.first = at; k.given != nil && offset(at, k.given) == offset(at, k.times.Zone) {
			k.times.Zone = k.given
		}
	}
	k.last = at
	return at, nil
}

// doubt says why some times may be an hour out, or nothing.
func (k *perfmonClock) doubt() string {
	switch {
	case !k.first.Known():
	case k.times.Zone == k.given && offset(k.first, k.given) != offset(k.last, k.given):
		return "the clocks changed during it, and its times are taken to have changed with them"
	case k.times.Zone != k.given && k.last.Sub(k.first) > 7*timeline.Day:
		return "all its times are read at its header's offset from UTC; if the clocks changed during it, add the host's --timezone"
	}
	return ""
}

func offset(at timeline.Instant, zone *time.Location) int {
	_, seconds := at.Time().In(zone).Zone()
	return seconds
}
