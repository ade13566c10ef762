package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"makespan/internal/phrase"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// WhatIfJSON writes predictions as one JSON object.
func WhatIfJSON(w io.Writer, p *simulate.WhatIf, options Options) error {
	return writeJSON(w, struct {
		Verdict []string `json:"verdict"`
		*simulate.WhatIf
		stamp
	}{whatIfVerdict(p), p, options.stamp()}, true)
}

// WhatIfPage writes predictions for people.
func WhatIfPage(w io.Writer, p *simulate.WhatIf, options Options) error {
	out := page{Options: options}
	for _, sentence := range whatIfVerdict(p) {
		out.lead(sentence)
	}
	if len(p.Scenarios) > 0 {
		out.heading("Predicted", describeChanges(p.Changes))
		out.threadsCurve(p)
		out.scenarios(p)
	}
	out.beforeAndAfter(p.Observation, "Observed", p.Simulation, "Simulated, in the replay nearest the prediction")
	out.heading("How far to trust it", "")
	for _, sentence := range trust(p) {
		out.note("%s", sentence)
	}
	return out.writeTo(w)
}

func (p *page) scenarios(w *simulate.WhatIf) {
	var longest timeline.Millis
	for _, s := range w.Scenarios {
		longest = max(longest, s.Elapsed)
	}
	var rows [][]string
	for _, s := range w.Scenarios {
		var remarks []string
		if s.Threads == w.Limit && len(w.Scenarios) > 1 {
			remarks = append(remarks, "threads as now")
		}
		if s.Assumed {
			remarks = append(remarks, "slowing assumed")
		}
		rows = append(rows, []string{
			phrase.Number(s.Threads), phrase.Duration(s.Elapsed), phrase.Duration(s.Low) + " to " + phrase.Duration(s.High), gain(s.Prediction),
			p.bar(0.6 * phrase.Fraction(s.Elapsed, longest)), strings.Join(remarks, ", "),
		})
	}
	p.table("rrrrbl", []string{"threads", "elapsed", "range", "saves", "", ""}, rows)
}

func gain(p simulate.Prediction) string {
	return fmt.Sprintf("%s (%.0f%%)", phrase.Duration(p.Saving), math.Round(100*phrase.Fraction(p.Saving, p.Elapsed+p.Saving))+0)
}

func describeChanges(c simulate.Changes) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(c.SpeedUps)) {
		parts = append(parts, fmt.Sprintf("%s %g times as fast", name, c.SpeedUps[name]))
	}
	for _, name := range c.Concurrent {
		parts = append(parts, name+" concurrent")
	}
	if c.Grow != 0 {
		parts = append(parts, fmt.Sprintf("%g times the volume", c.Grow))
	}
	if c.Alone {
		parts = append(parts, "no other run beside it")
	}
	if c.BestOrder {
		parts = append(parts, "the best order found")
	}
	if len(parts) == 0 {
		return ""
	}
	return "with " + phrase.List(parts)
}

func whatIfVerdict(p *simulate.WhatIf) []string {
	subject := fmt.Sprintf("Run %s of %s took %s", phrase.ShortenName(p.ID, 40), phrase.Job(p.Job), phrase.Duration(p.Observed))
	lines := []string{fmt.Sprintf("%s with %s; %s.", subject, phrase.Count(p.Limit, "thread"), replayError(&p.Calibration))}
	predict := func(s *simulate.Outcome) {
		lines = append(lines, fmt.Sprintf("%s, it would take %s (%s to %s).",
			strings.TrimSpace("On "+phrase.Count(s.Threads, "thread")+" "+describeChanges(p.Changes)), phrase.Duration(s.Elapsed), phrase.Duration(s.Low), phrase.Duration(s.High)))
	}
	if len(p.Scenarios) > 1 && p.Chosen == nil && describeChanges(p.Changes) != "" {
		predict(&p.Scenarios[max(0, slices.IndexFunc(p.Scenarios, func(s simulate.Outcome) bool { return s.Threads == p.Limit }))])
	}
	switch {
	case p.Declined != "":
		lines = append(lines, "No prediction is made: "+p.Declined+".")
	case len(p.Scenarios) == 1 || p.Chosen != nil:
		predict(cmp.Or(p.Chosen, &p.Scenarios[0]))
	case p.Enough <= p.Limit:
		lines = append(lines, fmt.Sprintf("More threads would not help: %d are enough.", p.Enough))
	case p.EnoughLow < p.Enough:
		lines = append(lines, fmt.Sprintf("More threads stop helping somewhere from %d to %d, depending on which of its orders are real dependencies.", p.EnoughLow, p.Enough))
	default:
		lines = append(lines, fmt.Sprintf("More threads stop helping at %d.", p.Enough))
	}
	if p.Trend != nil {
		lines = append(lines, trendSentence(p.Trend))
	}
	return lines
}

// ReplayNote is the sentence that goes with a simulated run.
func ReplayNote(c *simulate.Calibration) string {
	return "This run is simulated; " + replayError(c) + "."
}

func replayError(c *simulate.Calibration) string {
	switch {
	case len(c.Colliding) > 0:
		return fmt.Sprintf("replayed with the runs that it collided with, it takes %s to %s", phrase.Duration(c.ReplayLow), phrase.Duration(c.ReplayHigh))
	case !c.Validated:
		return fmt.Sprintf("its replay is off by %+.1f%%, but is not validated", 100*c.ReplayError)
	}
	return fmt.Sprintf("its replay is off by %+.1f%%", 100*c.ReplayError)
}

func trendSentence(t *simulate.Trend) string {
	date := func(at timeline.Instant) string { return at.Time().Format(time.DateOnly) }
	switch t.Verdict {
	case "growing":
		return fmt.Sprintf("Growing by %s a day, its usual run will miss the window of %s around %s (%s to %s).",
			phrase.Duration(t.PerDay), phrase.Duration(t.Window), date(t.Missed), date(t.Soonest), date(t.Latest))
	case "steady":
		return fmt.Sprintf("Its last %s show no growth, and usually take %s of the window of %s.", phrase.Count(t.Runs, "run"), phrase.Duration(t.Usual), phrase.Duration(t.Window))
	case "missed":
		return fmt.Sprintf("Its usual run, at %s, already misses the window of %s.", phrase.Duration(t.Usual), phrase.Duration(t.Window))
	}
	return fmt.Sprintf("A trend takes %d successful runs over a week or more, and there are %d.", simulate.TrendRuns, t.Runs)
}

func trust(p *simulate.WhatIf) []string {
	lines := []string{fmt.Sprintf("With nothing changed the replay takes %s, against %s: an error of %+.1f%% of the tasks' span. Savings are measured against the model, not the real run.",
		phrase.Duration(p.Replay), phrase.Duration(p.Observed), 100*p.ReplayError)}
	switch {
	case !p.Inferred:
		lines = append(lines, "Dependencies are recorded.")
	case p.Validated:
		lines = append(lines, fmt.Sprintf("Dependencies are inferred; for that replay, from %s alone. Orders that may be only a wait for a thread widen the range.", phrase.Count(p.RunsCompared, "other run")))
	default:
		lines = append(lines, "Dependencies are inferred from this same run, which they reproduce by construction: not validated. Give more runs of the job.")
	}
	if p.LimitInferred {
		lines = append(lines, fmt.Sprintf("The limit of %s is inferred; if it was higher, say so with --had-threads.", phrase.Count(p.Limit, "thread")))
	}
	switch c := p.Crowding; {
	case c == nil:
		lines = append(lines, fmt.Sprintf("Nothing shows how tasks slow down with more than %d at once. It is assumed that they do not, and at the top of the range that the host or database is already full. --metrics would tell.", p.PeakSeen))
	case p.CrowdingFromMetrics:
		lines = append(lines, fmt.Sprintf("If load keeps rising as the metrics show, a host is full at %.0f tasks at once, and more only slow each other. The range allows that to be a third out.", c.Capacity))
	case c.Share == 0:
		lines = append(lines, fmt.Sprintf("Runs at different loads show no slowing up to %d tasks at once; beyond that it is assumed, at the top of the range.", p.PeakSeen))
	default:
		lines = append(lines, fmt.Sprintf("Tasks slow down beyond %.3g at once, where %.0f%% of their time is shared.", c.Capacity, 100*c.Share))
	}
	if p.Stalls > 0 {
		lines = append(lines, fmt.Sprintf("%s waited long with a thread free and no known cause. Only the top of the range keeps such waits.", phrase.Count(p.Stalls, "task")))
	}
	if len(p.Colliding) > 0 {
		lines = append(lines, fmt.Sprintf("It is simulated with %s, which shared its locks. Who gets a lock is chance, hence the wide range; the last of them ends after %s, against %s. --alone leaves them out.",
			strings.TrimLeft(phrase.Count(len(p.Colliding), "run"), "0123456789 ")+" "+phrase.List(p.Colliding), phrase.Duration(p.LastReplayed), phrase.Duration(p.LastObserved)))
	}
	if len(p.Changes.Concurrent) > 0 {
		lines = append(lines, "Running loops at once is right only if they are independent, which no history records.")
	}
	if p.Changes.Grow != 0 {
		lines = append(lines, "Each task's time is assumed to grow in proportion to the volume.")
	}
	return lines
}
