package report

import (
	"fmt"
	"io"
	"slices"
	"time"

	"makespan/internal/alert"
	"makespan/internal/history"
	"makespan/internal/phrase"
	"makespan/internal/profile"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// JobHistory is a job's latest runs, oldest first, each with what was expected of it.
type JobHistory struct {
	Runs     []*history.Record   `json:"runs"`
	Expected []alert.Expectation `json:"-"`
	Trend    simulate.Trend      `json:"trend"`
	Growing  []profile.Growth    `json:"growing"`
}

// JobPage shows a job's trend, its usual range, and the components that are growing.
func JobPage(w io.Writer, h *JobHistory, options Options) error {
	out, last := page{Options: options}, h.Runs[len(h.Runs)-1]
	if e := h.Expected[len(h.Runs)-1]; e.Runs > 0 {
		out.lead(fmt.Sprintf("On a day like its latest, %s usually takes %s, from %s to %s.", phrase.Job(last.Job), phrase.Duration(e.Usual), phrase.Duration(e.Low), phrase.Duration(e.High)))
	} else {
		out.lead(phrase.Job(last.Job) + " has too few good runs to say what is usual.")
	}
	switch h.Trend.Verdict {
	case "growing":
		out.lead(fmt.Sprintf("It is growing by %s a day, over its last %s.", phrase.Duration(h.Trend.PerDay), phrase.Count(h.Trend.Runs, "good run")))
	case "steady":
		out.lead(fmt.Sprintf("Its last %s show no growth.", phrase.Count(h.Trend.Runs, "good run")))
	}
	out.heading("Trend", "in "+last.Source)
	out.trend(h)
	out.heading("Components that are growing", "total time in its latest good runs, against those of up to a month before")
	var rows [][]string
	for _, g := range h.Growing {
		rows = append(rows, []string{nameIn(last.Name, g.Job, g.Name), phrase.Duration(g.Before), phrase.Duration(g.Now), phrase.Signed(g.Now - g.Before)})
	}
	if out.table("nrrr", []string{"component", "before", "now", "growth"}, rows); len(rows) == 0 {
		out.note("None took longer in each of the latest runs than in all the earlier ones. It takes six good runs to tell.")
	}
	out.heading("Runs", "the latest first")
	rows = nil
	var links []string
	for i, r := range slices.Backward(h.Runs) {
		if state := marked(r.State); len(rows) < 60 {
			if r.FinishedWell() && h.Expected[i].Slow(r.Elapsed()) {
				state += ", slow"
			}
			rows, links = append(rows, []string{r.ID, out.when(r.Began()), phrase.Duration(r.Elapsed()), r.Trigger.String(), state}), append(links, runAddress(&r.Header))
		}
	}
	out.table("nlrll", []string{"run", "started", "elapsed", "started by", "state"}, rows, links...)
	return out.writeTo(w)
}

func nameIn(run, job, name string) string {
	if job == run {
		return name
	}
	return job + " / " + name
}

func (p *page) trend(h *JobHistory) {
	var data []datum
	var starts []float64
	var longest timeline.Millis
	for i, r := range h.Runs {
		if e := h.Expected[i]; r.Start.Known() && r.End.Known() {
			data = append(data, datum{
				x: float64(r.Start), y: float64(r.Elapsed()), low: float64(e.Low), high: float64(e.High), odd: r.State.Faulty(), address: runAddress(&r.Header),
				title: fmt.Sprintf("%s: %s, %s", p.when(r.Start), phrase.Duration(r.Elapsed()), r.State),
			})
			starts, longest = append(starts, float64(r.Start)), max(longest, r.Elapsed(), min(e.High, 2*e.Usual))
		}
	}
	if len(data) == 0 {
		p.note("No run has ended yet.")
		return
	}
	x, layout := axis{from: starts[0], to: starts[len(starts)-1]}, "2 Jan"
	if x.to-x.from < float64(3*timeline.Day) {
		layout = "15:04"
	}
	y, ticks := timeAxis(max(longest, 1))
	c := plot("Elapsed time of each run", "The band is the usual range, as it was known before each run. A ✕ is a run that failed.", data, x, y)
	c.Line, c.Y = "", ticks
	c.X = spaced(x, starts, func(at float64) string { return time.UnixMilli(int64(at)).In(p.Zone).Format(layout) })
	p.web.add(block{Chart: c})
}
