package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"makespan/internal/capacity"
	"makespan/internal/phrase"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// CapacityJSON writes a capacity report as one JSON object. Configuration is its plan as a file would hold it.
func CapacityJSON(w io.Writer, r *capacity.Report, configuration string, options Options) error {
	return writeJSON(w, struct {
		Verdict []string `json:"verdict"`
		*capacity.Report
		Configuration string `json:"configuration,omitempty"`
		stamp
	}{withHostsVerdict(r), r, configuration, options.stamp()}, true)
}

// CapacityPage writes a capacity report for people.
func CapacityPage(w io.Writer, r *capacity.Report, configuration string, options Options) error {
	out := planPage{page{Options: options}, r}
	out.opening(withHostsVerdict(r))
	out.lateStarts()
	if r.Hosts != nil {
		out.hosts(r.Hosts)
	}
	out.prediction()
	if configuration != "" {
		out.heading("The plan", "--format yaml prints this alone, for whatif --plan")
		for line := range strings.Lines(configuration) {
			out.raw("  " + phrase.OneLine(line))
		}
	}
	return out.writeTo(w)
}

var waitCauseWords = map[simulate.WaitCause]string{
	simulate.PreviousRun: "its previous run", simulate.Dependency: "a dependency", simulate.NoServer: "no server for its group",
	simulate.ClosedWindow: "a closed window", simulate.NoFreeThread: "no free thread", simulate.Polling: "the poll",
	simulate.Unexplained: "nothing that the history shows",
}

func largestCauses(waits map[simulate.WaitCause]timeline.Millis) []simulate.WaitCause {
	return slices.SortedFunc(maps.Keys(waits), func(a, b simulate.WaitCause) int { return cmp.Or(cmp.Compare(waits[b], waits[a]), cmp.Compare(a, b)) })
}

func withHostsVerdict(r *capacity.Report) []string {
	if r.Hosts == nil || (r.Hosts.DatabaseBound && r.DatabaseBound) {
		return capacityVerdict(r)
	}
	return append(capacityVerdict(r), hostsVerdict(r.Hosts)...)
}

func capacityVerdict(r *capacity.Report) []string {
	switch {
	case len(r.Late) == 0 && r.Timed == 0:
		return []string{"The history does not say when runs were due, so lateness is unknown and no change is proposed.",
			"If a table has those times, name them with --column run_due=HEADER."}
	case len(r.Late) == 0 && r.Scheduled == 0:
		return []string{onlyQueued + ", so no change is proposed."}
	case len(r.Late) == 0:
		return []string{fmt.Sprintf("Nothing started late among %s, so no change is proposed.", phrase.Count(r.Timed, "run"))}
	}
	var total timeline.Millis
	for _, wait := range r.Causes {
		total += wait
	}
	chief := largestCauses(r.Causes)[0]
	lines := []string{fmt.Sprintf("%s of %s started late, by %s in all; the chief cause was %s (%s).",
		phrase.Number(len(r.Late)), phrase.Count(r.Runs, "run"), phrase.Duration(total), waitCauseWords[chief], phrase.About(r.Causes[chief], total))}
	if chief == simulate.NoFreeThread && r.Holder != "" {
		lines = append(lines, "On the day simulated, "+phrase.ShortenName(r.Holder, 60)+" took more of those threads than any other job.")
	}
	switch {
	case r.Declined != "":
		return append(lines, "No plan is given: "+r.Declined+".", declinedRemedy(r))
	case r.After == nil:
		lines = append(lines, "No change that was tried, within the limits, saves enough to earn its place.")
	default:
		lines = append(lines, planVerdict(r, "With "+phrase.Count(len(r.Changes), "change"))...)
	}
	switch {
	case r.DatabaseBound:
		lines = append(lines, "The database is the limit: more threads or servers will not help with the lateness that is left.")
	case r.MoreServers > 0:
		lines = append(lines, fmt.Sprintf("The hardware is the limit: the lateness that is left needs %s of %s.", phrase.Count(r.MoreServers, "more server"), phrase.Count(r.ServerThreads, "thread")))
	case r.Unmeasured && r.Hosts != nil:
		lines = append(lines, "More threads would cut what is left, but the metrics do not yet show whether there is room: fill in what they lack, or measure again under this plan.")
	case r.Unmeasured:
		lines = append(lines, "More threads would cut what is left, but only the hosts' metrics can show that there is room for them.")
	}
	return lines
}

// lateShown bounds the late jobs in text. JSON has every late start.
const lateShown = 10

func (out *planPage) lateStarts() {
	if len(out.r.Late) == 0 {
		return
	}
	out.heading("Why runs were late", "each job's worst wait; waits are recorded, and their causes are inferred")
	var rows [][]string
	times := map[timeline.Job]int{}
	var worst []simulate.LateStart
	for _, late := range out.r.Late {
		if times[late.Job]++; times[late.Job] == 1 && len(worst) < lateShown {
			worst = append(worst, late)
		}
	}
	for _, late := range worst {
		var causes []string
		for _, cause := range largestCauses(late.Causes) {
			if causes = append(causes, waitCauseWords[cause]); len(late.Causes) > 1 {
				causes[len(causes)-1] += " (" + phrase.Duration(late.Causes[cause]) + ")"
			}
		}
		if !late.Start.Known() {
			causes = append(causes, "still waiting")
		}
		rows = append(rows, []string{phrase.Duration(late.Late), phrase.Number(times[late.Job]), phrase.Job(late.Job), late.Due.Time().In(out.Zone).Format("Jan 2 15:04"), placeName(&late.Group), strings.Join(causes, ", ")})
	}
	out.table("rrnlll", []string{"late", "times", "job", "due", "group", "cause"}, rows)
	if more := len(out.r.Late) - len(rows); more > 0 {
		var causes []string
		for _, cause := range largestCauses(out.r.Causes) {
			causes = append(causes, fmt.Sprintf("%s (%s)", waitCauseWords[cause], phrase.Duration(out.r.Causes[cause])))
		}
		out.note("… and %s, which --format json lists. In all: %s.", phrase.Count(more, "more late start"), phrase.List(causes))
	}
}
