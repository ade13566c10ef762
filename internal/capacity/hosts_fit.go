package capacity

import (
	"math"
	"slices"
	"time"

	"makespan/internal/hostload"
	"makespan/internal/timeline"
)

const (
	// fitInterval is how long readings are averaged over, so that clocks a little apart do not blur the fit.
	fitInterval = 5 * timeline.Minute
	// fullLoad is where a reading stops showing how much more was wanted.
	fullLoad = 97
	// A fit needs this many readings, and this sum of squares of threads about their mean.
	fewestReadings = 12
	leastSpread    = 4
	// A clear fit explains this share of the load's variance, and this many points of load at the most threads.
	clearShare = 0.5
	clearRise  = 10
)

// ThreadCost is the load that each batch thread adds to a resource, in percent.
type ThreadCost struct {
	Percent       float64 `json:"percent"`
	StandardError float64 `json:"standard_error"`
	// Explained is the share of the load's variance that the threads account for.
	Explained float64 `json:"explained"`
	Readings  int     `json:"readings"`
	// Clear is set when the load plainly follows the threads.
	Clear bool `json:"clear"`
}

// planned errs on the high side where the fit is not clear.
func (c *ThreadCost) planned() float64 {
	if c.Clear {
		return c.Percent
	}
	return c.Percent + 2*c.StandardError
}

// loadReading is a resource's load with the mean threads at the time.
type loadReading struct {
	hostload.Point
	threads float64
	hour    int
}

// loadReadings averages the points that fall within the history.
func loadReadings(points []hostload.Point, batch batchLoad, threads levelCurve, zone *time.Location) (readings []loadReading) {
	var from timeline.Instant
	var load, work, length float64
	for i, p := range points {
		if p.From < batch.from || p.To > batch.to {
			continue
		}
		if length == 0 || p.From.Sub(points[i-1].To) > fitInterval {
			from, load, work, length = p.From, 0, 0, 0
		}
		interval := float64(p.To.Sub(p.From))
		load, work, length = load+p.Percent*interval, work+threads.area(p.From, p.To), length+interval
		// Samples come a little early as often as late.
		if length >= 0.95*float64(fitInterval) {
			hour := quarterOf(from.Add(p.To.Sub(from)/2), zone) / quartersAnHour
			readings = append(readings, loadReading{hostload.Point{From: from, To: p.To, Percent: load / length}, work / length, hour})
			length = 0
		}
	}
	return readings
}

// fit finds the cost of a thread, and the load that is left without the batch.
func (p *ResourceProfile) fit(readings []loadReading, zone *time.Location) {
	// Users' load in hours far from the batch would make threads look cheap.
	var nearBatch [24]bool
	for _, r := range readings {
		if r.threads >= 0.5 {
			nearBatch[(r.hour+23)%24], nearBatch[r.hour], nearBatch[(r.hour+1)%24] = true, true, true
		}
	}
	usable := slices.DeleteFunc(slices.Clone(readings), func(r loadReading) bool { return !nearBatch[r.hour] || r.Percent >= fullLoad })
	// Comparing like hours takes out the day's own rhythm, but shows nothing if each hour always has the same threads.
	p.Cost = fitCost(usable, func(r loadReading) int { return r.hour })
	pooled := fitCost(usable, func(loadReading) int { return 0 })
	if p.Cost == nil || (!p.Cost.Clear && pooled != nil && pooled.Clear && pooled.Percent <= p.Cost.planned()) {
		p.Cost = pooled
	}
	if p.base = p.Percent; p.Cost == nil || !p.Cost.Clear {
		return
	}
	usual := 0.0
	for _, r := range usable {
		usual += (r.Percent - p.Cost.Percent*r.threads) / float64(len(usable))
	}
	var day meanDay
	for _, r := range readings {
		rest := r.Percent - p.Cost.Percent*r.threads
		if r.Percent >= fullLoad {
			rest = max(rest, usual)
		}
		day.add(r.From, r.To, rest, zone)
	}
	for hour, rest := range day.hourly() {
		if rest != nil {
			p.base[hour] = new(max(*rest, 0))
		}
	}
}

// fitCost fits load to threads by least squares, with a level of its own for each of up to 24 groups of readings.
func fitCost(readings []loadReading, groupOf func(loadReading) int) *ThreadCost {
	var groups [24]struct{ count, threads, load float64 }
	freedom, most := len(readings)-1, 0.0
	for _, r := range readings {
		g := &groups[groupOf(r)]
		if g.count == 0 {
			freedom--
		}
		g.count, g.threads, g.load, most = g.count+1, g.threads+r.threads, g.load+r.Percent, max(most, r.threads)
	}
	var xx, xy, yy float64
	for _, r := range readings {
		g := groups[groupOf(r)]
		x, y := r.threads-g.threads/g.count, r.Percent-g.load/g.count
		xx, xy, yy = xx+x*x, xy+x*y, yy+y*y
	}
	if freedom < fewestReadings || xx < leastSpread {
		return nil
	}
	cost := &ThreadCost{Percent: max(xy/xx, 0), Readings: len(readings)}
	cost.StandardError = math.Sqrt(max(yy-xy*xy/xx, 0) / float64(freedom) / xx)
	if yy > 0 {
		cost.Explained = min(cost.Percent*max(xy, 0)/yy, 1)
	}
	cost.Clear = cost.Explained >= clearShare && cost.Percent*most >= clearRise
	return cost
}
