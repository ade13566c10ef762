package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"makespan/internal/capacity"
	"makespan/internal/flow/tune"
	"makespan/internal/phrase"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// A chart is drawn in percentages of its plot, so that it fits any width and its words keep their size.
type chart struct {
	Label, Caption string
	Line, Band     string
	Dots           []dot
	X, Y, Marks    []tick
}

type dot struct {
	X, Y, Title, Address string
	// Odd is drawn in another shape as well as colour.
	Odd bool
}

type tick struct{ At, Text string }

// A datum has a band from low to high, unless high is 0.
type datum struct {
	x, y, low, high float64
	title, address  string
	odd             bool
}

// An axis places values from 0 to 100.
type axis struct {
	from, to float64
	log      bool
}

func (a axis) at(value float64) float64 {
	if a.to <= a.from {
		return 50
	} else if a.log {
		return 100 * math.Log(max(value, a.from)/a.from) / math.Log(a.to/a.from)
	}
	return 100 * (value - a.from) / (a.to - a.from)
}

func position(percent float64) string { return fmt.Sprintf("%.2f%%", percent) }

func plot(label, caption string, data []datum, x, y axis) *chart {
	c := &chart{Label: label, Caption: caption}
	var line, upper, lower []string
	point := func(d datum, value float64) string { return fmt.Sprintf("%.2f,%.2f", x.at(d.x), 100-y.at(value)) }
	for _, d := range data {
		if line = append(line, point(d, d.y)); d.high > 0 {
			upper, lower = append(upper, point(d, min(d.high, y.to))), append(lower, point(d, d.low))
		}
		if d.title != "" {
			c.Dots = append(c.Dots, dot{position(x.at(d.x)), position(100 - y.at(d.y)), phrase.OneLine(d.title), d.address, d.odd})
		}
	}
	slices.Reverse(lower)
	c.Line, c.Band = strings.Join(line, " "), strings.Join(append(upper, lower...), " ")
	return c
}

// timeAxis returns an axis from 0 to a round length of time that holds the longest, and its ticks.
func timeAxis(longest timeline.Millis) (y axis, ticks []tick) {
	step := timeline.Millis(1)
	for _, factor := range []timeline.Millis{2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 30_000, 60_000, 120_000, 300_000, 600_000, 900_000, 1_800_000, timeline.Hour} {
		if 4*step < longest {
			step = factor
		}
	}
	for 4*step < longest {
		step *= 2
	}
	y.to = float64((longest + step - 1) / step * step)
	for at := timeline.Millis(0); float64(at) <= y.to; at += step {
		ticks = append(ticks, tick{position(100 - y.at(float64(at))), strings.NewReplacer(" 00s", "", " 00m", "", ".0s", "s").Replace(phrase.Duration(at))})
	}
	ticks[0].Text = "0"
	return y, ticks
}

// spaced keeps the ticks that have room.
func spaced(x axis, values []float64, text func(float64) string) (ticks []tick) {
	last := -100.0
	for _, value := range values {
		if at := x.at(value); at-last >= 15 {
			ticks, last = append(ticks, tick{position(at), text(value)}), at
		}
	}
	return ticks
}

func wholeNumber(value float64) string { return phrase.Number(int64(value)) }

func (p *page) areaFigure(values []float64, top int, from, to string) {
	var data []datum
	for i, value := range values {
		high := max(value, 1e-9)
		data = append(data, datum{x: float64(i), y: value, high: high}, datum{x: float64(i + 1), y: value, high: high})
	}
	c := plot("Tasks at once over time", "", data, axis{to: float64(len(values))}, axis{to: float64(top)})
	c.X, c.Y = []tick{{"4%", from}, {"96%", to}}, []tick{{"100%", "0"}, {"0%", phrase.Number(top)}}
	p.web.add(block{Chart: c})
}

func (p *page) threadsCurve(w *simulate.WhatIf) {
	if !p.HTML || len(w.Scenarios) < 2 {
		return
	}
	var data []datum
	var threads []float64
	var longest timeline.Millis
	for _, s := range slices.SortedFunc(slices.Values(w.Scenarios), func(a, b simulate.Outcome) int { return a.Threads - b.Threads }) {
		title := fmt.Sprintf("%s: %s (%s to %s)", phrase.Count(s.Threads, "thread"), phrase.Duration(s.Elapsed), phrase.Duration(s.Low), phrase.Duration(s.High))
		data, threads = append(data, datum{x: float64(s.Threads), y: float64(s.Elapsed), low: float64(s.Low), high: float64(s.High), title: title}), append(threads, float64(s.Threads))
		longest = max(longest, s.High)
	}
	x := axis{threads[0], threads[len(threads)-1], true}
	y, ticks := timeAxis(longest)
	c := plot("Elapsed time by threads", "Threads. The band is the range of each prediction.", data, x, y)
	c.X, c.Y = spaced(x, threads, wholeNumber), ticks
	if now := float64(w.Limit); now >= x.from && now <= x.to {
		c.Marks = []tick{{position(x.at(now)), "now"}}
	}
	if w.Chosen != nil && w.Chosen.Threads != w.Limit {
		c.Marks = append(c.Marks, tick{position(x.at(float64(w.Chosen.Threads))), "chosen"})
	}
	p.web.add(block{Chart: c})
}

func (p *page) batchCurve(l *tune.Lookup) {
	var data []datum
	var sizes []float64
	y := axis{from: math.MaxFloat64, log: true}
	for _, t := range l.Timings {
		if sizes = append(sizes, float64(t.BatchSize)); t.PerRecord != nil && t.PerRecord.Value > 0 {
			value := t.PerRecord.Value
			data = append(data, datum{x: float64(t.BatchSize), y: value, odd: t.Scans, title: fmt.Sprintf("%d keys: %.1f µs each", t.BatchSize, value)})
			y.from, y.to = min(y.from, math.Pow(10, math.Floor(math.Log10(value)))), max(y.to, math.Pow(10, math.Floor(math.Log10(value))+1))
		}
	}
	if !p.HTML || len(data) == 0 {
		return
	}
	x := axis{slices.Min(sizes), slices.Max(sizes), true}
	c := plot("Time for each key by batch size", "Keys in a batch. Both scales are logarithmic; a ✕ is a scan.", data, x, y)
	c.X = spaced(x, slices.Sorted(slices.Values(sizes)), wholeNumber)
	for value := y.from; value < 2*y.to; value *= 10 {
		c.Y = append(c.Y, tick{position(100 - y.at(value)), fmt.Sprintf("%.4g µs", value)})
	}
	if l.IndexLostAt != nil {
		c.Marks = []tick{{position(min(100, x.at(float64(*l.IndexLostAt)))), fmt.Sprint("index lost at ", *l.IndexLostAt)}}
	}
	p.web.add(block{Chart: c})
}

type heat struct {
	Hours  [24]int
	Target int
	Rows   []heatRow
}

type heatRow struct {
	Host, Resource string
	Cells          []webCell
}

func (p *page) heatMap(hosts []capacity.HostProfile) {
	h := &heat{Target: capacity.Target}
	for _, host := range hosts {
		for _, resource := range host.Resources {
			row := heatRow{Host: phrase.OneLine(host.Name), Resource: resourceTitles[resource.Resource]}
			for hour, percent := range resource.Percent {
				c := webCell{Text: "·"}
				if h.Hours[hour] = hour; percent != nil {
					c = webCell{Class: fmt.Sprint("heat", min(4, int(4**percent/capacity.Target))), Text: fmt.Sprint(int(*percent))}
				}
				row.Cells = append(row.Cells, c)
			}
			h.Rows = append(h.Rows, row)
		}
	}
	if p.HTML && len(h.Rows) > 0 {
		p.web.add(block{Heat: h})
	}
}
