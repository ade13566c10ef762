package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"makespan/internal/capacity"
	"makespan/internal/phrase"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// PlanJSON writes the prediction for a plan as one JSON object, with no scenario if the model declined.
func PlanJSON(w io.Writer, r *capacity.Report, options Options) error {
	type scenario struct {
		*simulate.NightPrediction
		// A night in which some run never ends has no length, so these are then null.
		Elapsed *timeline.Millis `json:"elapsed_ms"`
		Low     *timeline.Millis `json:"low_ms"`
		High    *timeline.Millis `json:"high_ms"`
	}
	scenarios := []scenario{}
	if p := r.After; p != nil && p.Stranded > 0 {
		scenarios = append(scenarios, scenario{NightPrediction: p})
	} else if p != nil {
		scenarios = append(scenarios, scenario{p, &p.Elapsed, &p.Low, &p.High})
	}
	return writeJSON(w, struct {
		Verdict      []string        `json:"verdict"`
		ObservedTime timeline.Millis `json:"observed_ms"`
		ReplayTime   timeline.Millis `json:"replay_ms"`
		Scenarios    []scenario      `json:"scenarios"`
		*capacity.Report
		stamp
	}{givenPlanVerdict(r), r.Observed.Elapsed, r.Replay.Elapsed, scenarios, r, options.stamp()}, true)
}

// PlanText writes the prediction for a plan, for a terminal.
func PlanText(w io.Writer, r *capacity.Report, options Options) error {
	out := planPage{page{Options: options}, r}
	out.opening(givenPlanVerdict(r))
	out.prediction()
	return out.writeTo(w)
}

func givenPlanVerdict(r *capacity.Report) []string {
	if r.After == nil {
		return []string{"No prediction is given: " + r.Declined + ".", declinedRemedy(r)}
	}
	return planVerdict(r, "Under this plan")
}

func declinedRemedy(r *capacity.Report) string {
	if r.Caveat != "" {
		return r.Caveat
	} else if r.ServersInferred {
		return "Describe the servers, with their groups and windows, in a file for --servers."
	}
	return "Check that the servers' groups, windows and time zone are those that held on that day."
}

func planVerdict(r *capacity.Report, opening string) (lines []string) {
	if p := r.After; p.Stranded > 0 {
		why := "no window opens for long enough"
		if len(p.Unserved) > 0 {
			why = "no server takes group " + phrase.List(groupNames(p.Unserved))
		}
		lines = []string{fmt.Sprintf("%s, %s would wait for ever: %s.", opening, phrase.Count(p.Stranded, "run"), why)}
	} else {
		lines = []string{fmt.Sprintf("%s, the simulated day's lateness would go from %s to %s.", opening, durationOrNone(r.Replay.Late), withinRange(p.Late, p.LateLow, p.LateHigh))}
		if r.Replay.Stranded > 0 {
			lines = append(lines, phrase.Count(r.Replay.Stranded, "run")+" that would otherwise wait for ever would get a server.")
		}
	}
	if len(r.Overloaded) > 0 {
		lines = append(lines, "Take care: it takes "+phrase.List(r.Overloaded)+" past the load that the metrics show room for, so it may gain less or nothing.")
	}
	if len(r.Unserved) > len(r.After.Unserved) {
		lines = append(lines, "Take care: no server takes group "+phrase.List(groupNames(r.Unserved))+", whose work on other days would wait for ever.")
	}
	if worse := len(slices.DeleteFunc(slices.Clone(r.Checks), func(c capacity.DayCheck) bool { return !c.Worse })); worse > 0 {
		lines = append(lines, fmt.Sprintf("Take care: it does worse than the present on %d of the %s checked.", worse, phrase.Count(len(r.Checks), "other day")))
	}
	return lines
}

func groupNames(groups []string) (names []string) {
	for _, group := range groups {
		names = append(names, placeName(&group))
	}
	return names
}

// durationOrNone is duration for what may well be nothing.
func durationOrNone(d timeline.Millis) string {
	if d == 0 {
		return "none"
	}
	return phrase.Duration(d)
}

func withinRange(central, low, high timeline.Millis) string {
	if durationOrNone(low) == durationOrNone(high) {
		return durationOrNone(central)
	}
	return fmt.Sprintf("%s (range: %s to %s)", durationOrNone(central), durationOrNone(low), durationOrNone(high))
}

type planPage struct {
	page
	r *capacity.Report
}

func (out *planPage) opening(verdict []string) {
	for _, sentence := range verdict {
		out.lead(sentence)
	}
	r := out.r
	out.raw("")
	out.table("ll", nil, [][]string{
		{"History", fmt.Sprintf("%s in %s; the day simulated is from %s", phrase.Count(r.Runs, "run"), phrase.Count(r.Days, "day"), phrase.Clock(r.Day, out.Zone))},
		{"Replay", fmt.Sprintf("error %.1f%% in when runs end, beyond any poll, with nothing changed", 100*r.ReplayError)},
		out.madeBy(),
	})
	remark := "as described"
	if r.ServersInferred {
		remark = "inferred: threads are the most seen at once, and may be more; --servers gives the facts"
	}
	out.heading("Present servers", remark)
	var rows [][]string
	for _, name := range r.Present.ServerNames() {
		var shifts []string
		groups := groupNames(r.Present.Servers[name].Groups)
		if r.Present.PriorityScheduling {
			groups = []string{"all, by priority"}
		}
		for _, shift := range r.Present.Servers[name].Schedule {
			shifts = append(shifts, fmt.Sprint(shift.Threads, " ", shiftHours(shift)))
		}
		rows = append(rows, []string{name, strings.Join(groups, ", "), strings.Join(shifts, ", ")})
	}
	out.table("lnl", []string{"server", "groups", "threads"}, rows)
}

func shiftHours(shift simulate.Shift) string {
	if shift.From == shift.To {
		return "all day"
	}
	return fmt.Sprintf("from %s to %s", shift.From, shift.To)
}

func changeWords(c capacity.Change) string {
	switch c.Kind {
	case capacity.AddServer:
		return "Make " + c.Server + " a batch server."
	case capacity.RemoveServer:
		return "Stop using " + c.Server + "."
	case capacity.AddGroup:
		return fmt.Sprintf("Give group %s to %s.", placeName(&c.Becomes), c.Server)
	case capacity.RemoveGroup:
		return fmt.Sprintf("Take group %s off %s.", placeName(&c.Was), c.Server)
	case capacity.SetThreads:
		return fmt.Sprintf("Give %s %s instead of %s, %s.", c.Server, phrase.Count(c.Shift.Threads, "thread"), c.Was, shiftHours(*c.Shift))
	case capacity.MoveJob:
		return fmt.Sprintf("Move %s from group %s to %s.", c.Job, placeName(&c.Was), placeName(&c.Becomes))
	case capacity.MoveStart:
		return fmt.Sprintf("Start %s at %s instead of %s, if its inputs are ready then and nothing needs it sooner.", c.Job, c.Becomes, c.Was)
	case capacity.SetPriority:
		return fmt.Sprintf("Give %s the priority %s instead of %s.", c.Job, c.Becomes, c.Was)
	}
	return fmt.Sprintf("Limit the tasks of %s to %s at once.", c.Job, c.Becomes)
}

func (out *planPage) prediction() {
	r := out.r
	if len(r.Changes) > 0 {
		out.heading("Changes", "times are in "+r.Zone)
		for i, change := range r.Changes {
			out.note("%d. %s", i+1, changeWords(change))
			if change.Assumed {
				out.indented("     ", fmt.Sprintf("That it has the room is assumed: check that CPU, memory and disk stay under %d%%.", capacity.Target))
			}
		}
	}
	figures := func(s simulate.NightSummary) []string {
		return []string{phrase.Number(s.LateRuns), durationOrNone(s.Late), durationOrNone(s.Worst), durationOrNone(s.Turnaround), durationOrNone(s.Elapsed), phrase.Number(s.Stranded)}
	}
	labels := []string{"late starts", "lateness in all", "worst lateness", "due to end, all runs", "first due to last end", "not ended (not in the above)"}
	title, after := "The day simulated", make([]string, len(labels))
	if p := r.After; p != nil {
		title, after = "Before and after", figures(p.NightSummary)
		after[1], after[3], after[4] = withinRange(p.Late, p.LateLow, p.LateHigh), withinRange(p.Turnaround, p.TurnaroundLow, p.TurnaroundHigh), withinRange(p.Elapsed, p.Low, p.High)
	}
	if r.Observed.Stranded+r.Replay.Stranded == 0 && (r.After == nil || r.After.Stranded == 0) {
		labels = labels[:len(labels)-1]
	}
	out.heading(title, "")
	var rows [][]string
	for i, label := range labels {
		rows = append(rows, []string{label, figures(r.Observed)[i], figures(r.Replay)[i], after[i]})
	}
	out.table("lrrl", []string{"", "recorded", "replayed", "predicted"}, rows)
	out.caveats()
	out.checks()
}

func (out *planPage) caveats() {
	r := out.r
	if r.After == nil {
		return
	}
	out.heading("What this rests on", "")
	if r.Inferred {
		out.note("Dependencies are not recorded. They are inferred from these runs, so the replay does not validate them; " +
			"the range covers tasks that seemed to wait for a thread having waited for each other.")
	}
	if out.note("Each task takes as long as it did, on whichever server, and no job waits for another."); r.After.Assumed {
		out.note("More tasks would run at once than did that day; the top of each range assumes that they slow each other.")
	}
	if slices.ContainsFunc(r.Changes, func(c capacity.Change) bool { return c.Kind == capacity.SetPriority }) {
		out.note("Priorities are simulated as a strict order. A weighted draw gains less, so the range reaches to no gain.")
	}
	if r.ServersInferred {
		out.note("The present threads are inferred. If a server really has more, leave them as they are.")
	}
	if r.Observed.Stranded > 0 {
		out.note("A run that is still waiting is taken to be like its job's latest or, if there is none, to take no time.")
	}
	if r.LowerBound {
		out.note("A job that keeps no history is not seen, so a thread that looks idle may not be.")
	}
	if r.Days == 1 {
		out.note("There is one day of history, so the plan is not checked on any other.")
	}
}

func (out *planPage) checks() {
	var rows [][]string
	for _, check := range out.r.Checks {
		row := []string{check.Day.Time().In(out.Zone).Format("Mon Jan 2"), "", "", "the replay is too far off to say"}
		if check.After != nil {
			row[1], row[2], row[3] = durationOrNone(check.Before.Late), durationOrNone(check.After.Late), ""
		}
		if check.Worse {
			row[3] = fmt.Sprintf("worse; the day takes %s instead of %s", durationOrNone(check.After.Elapsed), durationOrNone(check.Before.Elapsed))
			if check.After.Stranded > check.Before.Stranded {
				row[3] = "worse; " + phrase.Count(check.After.Stranded, "run") + " would wait for ever"
			}
		}
		rows = append(rows, row)
	}
	if len(rows) > 0 {
		out.heading("Lateness on other days", "")
		out.table("lrrl", []string{"day", "replayed", "predicted", ""}, rows)
	}
}
