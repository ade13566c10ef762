package capacity

import (
	"math"
	"slices"
	"time"

	"makespan/internal/hostload"
	"makespan/internal/timeline"
)

// A day is averaged in quarters of an hour, to which every zone's hours are aligned.
const (
	quarterMinutes = 15
	quarterHour    = quarterMinutes * timeline.Minute
	quartersAnHour = 4
	quartersADay   = 24 * quartersAnHour
)

// QuietStretch is an hour or more of the mean day. It can cross midnight.
type QuietStretch struct {
	// StartMinute counts from midnight.
	StartMinute int `json:"start_minute"`
	Minutes     int `json:"minutes"`
}

func (s QuietStretch) holds(hour int) bool {
	const day = 24 * 60
	return (60*hour-s.StartMinute+day)%day+60 <= s.Minutes
}

// meanDay averages a level by time of day.
type meanDay [quartersADay]struct{ area, time float64 }

func quarterOf(at timeline.Instant, zone *time.Location) int {
	hour, minute, _ := at.Time().In(zone).Clock()
	return hour*quartersAnHour + minute/quarterMinutes
}

// quarters cuts an interval at each quarter of an hour.
func quarters(from, to timeline.Instant, visit func(from, to timeline.Instant)) {
	for from < to {
		end := min(to, timeline.At(from.Time().Truncate(quarterMinutes*time.Minute)).Add(quarterHour))
		visit(from, end)
		from = end
	}
}

func (d *meanDay) add(from, to timeline.Instant, level float64, zone *time.Location) {
	quarters(from, to, func(from, to timeline.Instant) {
		quarter, length := &d[quarterOf(from, zone)], float64(to.Sub(from))
		quarter.area, quarter.time = quarter.area+level*length, quarter.time+length
	})
}

// mean is nil unless the readings add up to half of the quarters' length.
func (d *meanDay) mean(first, count int) *float64 {
	var area, measured float64
	for _, quarter := range d[first : first+count] {
		area, measured = area+quarter.area, measured+quarter.time
	}
	if measured < float64(count)*float64(quarterHour)/2 {
		return nil
	}
	return new(math.Round(100*area/measured) / 100)
}

func (d *meanDay) hourly() (hours Hourly) {
	for hour := range hours {
		hours[hour] = d.mean(hour*quartersAnHour, quartersAnHour)
	}
	return hours
}

func (h *HostProfile) profile(batch batchLoad, zone *time.Location) {
	h.Resources, h.Unknown, h.Quiet = []ResourceProfile{}, []hostload.Resource{}, []QuietStretch{}
	threads := batch.on(h)
	var days []*meanDay
	var threadDay meanDay
	for _, resource := range hostload.Resources {
		if h.Database && resource == hostload.Memory {
			continue
		}
		day, measured := new(meanDay), timeline.Millis(0)
		for _, p := range h.load[resource] {
			day.add(p.From, p.To, p.Percent, zone)
			measured += p.To.Sub(p.From)
		}
		known := ResourceProfile{Resource: resource, Percent: day.hourly()}
		if known.Percent == (Hourly{}) {
			h.Unknown = append(h.Unknown, resource)
			continue
		}
		readings := loadReadings(h.load[resource], batch, threads, zone)
		for _, reading := range readings {
			h.MostThreads = max(h.MostThreads, int(math.Round(reading.threads)))
			if len(days) == 0 {
				quarters(reading.From, reading.To, func(from, to timeline.Instant) {
					threadDay.add(from, to, threads.area(from, to)/float64(to.Sub(from)), zone)
				})
			}
		}
		known.fit(readings, zone)
		if len(days) == 0 || measured < h.Measured {
			h.Measured = measured
		}
		h.Resources, days = append(h.Resources, known), append(days, day)
	}
	h.Threads, h.pressure = threadDay.hourly(), pressureOf(h.load)
	if len(days) > 0 {
		h.Quiet = quietStretches(days)
	}
	h.Candidate = !h.Database && len(h.Unknown) == 0 && len(h.Quiet) > 0
}

func quietStretches(days []*meanDay) []QuietStretch {
	var quiet [quartersADay]bool
	for quarter := range quiet {
		quiet[quarter] = !slices.ContainsFunc(days, func(day *meanDay) bool {
			mean := day.mean(quarter, 1)
			return mean == nil || *mean >= Target
		})
	}
	if !slices.Contains(quiet[:], false) {
		return []QuietStretch{{0, 24 * 60}}
	}
	stretches := []QuietStretch{}
	for start := range quiet {
		if quiet[(start+quartersADay-1)%quartersADay] {
			continue
		}
		length := 0
		for quiet[(start+length)%quartersADay] {
			length++
		}
		if length >= quartersAnHour {
			stretches = append(stretches, QuietStretch{start * quarterMinutes, length * quarterMinutes})
		}
	}
	return stretches
}
