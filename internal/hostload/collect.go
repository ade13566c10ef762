package hostload

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"net"
	"slices"
	"strings"

	"makespan/internal/timeline"
)

// maxInterval is the longest time that one reading is believed to describe.
const maxInterval = timeline.Day

// collector gathers the readings of one input after another.
type collector struct {
	Options
	input    string
	hosts    map[string]*Host
	pending  map[series][]Point // of the current input; From is unknown where the format has no interval
	points   int
	skipped  int // readings of the current input that are no share of anything
	warnings []string
}

type series struct {
	host     *Host
	resource Resource
}

func newCollector(options Options) *collector {
	return &collector{Options: options, hosts: map[string]*Host{}, pending: map[series][]Point{}}
}

// Key is the same for all spellings of a host: without case, a port, or the instance of a server such as 01@AOS4.
func Key(name string) string {
	return strings.ToLower(withoutPort(name[strings.LastIndexByte(name, '@')+1:]))
}

func withoutPort(name string) string {
	if host, _, err := net.SplitHostPort(name); err == nil {
		return host
	}
	return name
}

func (c *collector) host(name string) *Host {
	key := Key(name)
	if c.hosts[key] == nil {
		c.hosts[key] = &Host{Name: strings.Clone(withoutPort(name))}
	}
	return c.hosts[key]
}

func (c *collector) warn(format string, args ...any) {
	if warning := c.input + ": " + fmt.Sprintf(format, args...); !slices.Contains(c.warnings, warning) {
		c.warnings = append(c.warnings, warning)
	}
}

// add records a reading. Of several at one moment, as for disks, the highest is kept.
func (c *collector) add(to series, p Point) error {
	// Counters overshoot a little, since they and the clock are not read at the same moment.
	const overshoot = 10
	if math.IsNaN(p.Percent) || p.Percent < -overshoot || p.Percent > 100+overshoot || !p.To.Plausible() {
		c.skipped++
		return nil
	}
	p.Percent = min(max(p.Percent, 0), 100)
	if c.pending[to] = appendHighest(c.pending[to], p, &c.points); c.points > MaxPoints {
		return fmt.Errorf("there are more than the limit of %d million readings; export them at a longer interval", MaxPoints/1_000_000)
	}
	return nil
}

func appendHighest(points []Point, p Point, count *int) []Point {
	if last := len(points) - 1; last >= 0 && points[last].To == p.To {
		points[last].Percent = max(points[last].Percent, p.Percent)
		return points
	}
	*count++
	return append(points, p)
}

// ordered sorts points and leaves one for each moment.
func ordered(points []Point) []Point {
	slices.SortStableFunc(points, func(x, y Point) int { return cmp.Compare(x.To, y.To) })
	distinct := points[:0]
	for _, p := range points {
		distinct = appendHighest(distinct, p, new(int))
	}
	return distinct
}

// endInput gives the input's readings their intervals, which can differ from one file to the next.
func (c *collector) endInput() error {
	usable := false
	for s, points := range c.pending {
		points = withIntervals(ordered(points))
		s.host.Load[s.resource], usable = append(s.host.Load[s.resource], points...), usable || len(points) > 0
	}
	if c.skipped > 0 {
		c.warn("readings left out as unreadable or not between 0 and 100%%: %d", c.skipped)
	}
	clear(c.pending)
	if c.skipped = 0; !usable {
		return errors.New("it has no usable readings of CPU, memory or disk over time")
	}
	return nil
}

// withIntervals starts each point at the one before, except after a gap, which stays unmeasured.
func withIntervals(points []Point) []Point {
	if len(points) < 2 {
		return slices.DeleteFunc(points, func(p Point) bool { return !p.From.Known() })
	}
	gaps := make([]timeline.Millis, len(points)-1)
	for i := range gaps {
		gaps[i] = points[i+1].To.Sub(points[i].To)
	}
	usual := min(slices.Sorted(slices.Values(gaps))[(len(gaps)-1)/2], maxInterval)
	for i := range points {
		length := usual
		if i > 0 && gaps[i-1] < usual*3/2 {
			length = gaps[i-1]
		}
		points[i].From = points[i].From.Or(points[i].To.Add(-length))
	}
	return points
}

func (c *collector) finish() (hosts []Host) {
	for _, key := range slices.Sorted(maps.Keys(c.hosts)) {
		host := c.hosts[key]
		if host.SQLServer {
			host.Load[Memory] = nil
		}
		for resource, points := range host.Load {
			points = ordered(points)
			for i := 1; i < len(points); i++ {
				points[i].From = max(points[i].From, points[i-1].To)
			}
			host.Load[resource] = points
		}
		hosts = append(hosts, *host)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Memory)) {
		if c.hosts[Key(name)] == nil {
			c.warnings = append(c.warnings, fmt.Sprintf("--memory names %s, which is not in the metrics", name))
		}
	}
	return hosts
}
