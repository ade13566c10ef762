package report

import (
	"fmt"
	"io"
	"strings"

	"makespan/internal/phrase"
	"makespan/internal/profile"
	"makespan/internal/timeline"
)

// NightJSON writes the profile of a window as one JSON object.
func NightJSON(w io.Writer, n *profile.Night, options Options) error {
	return writeJSON(w, struct {
		Verdict []string `json:"verdict"`
		*profile.Night
		stamp
	}{nightVerdict(n), n, options.stamp()}, true)
}

// NightPage writes the profile of a window for people.
func NightPage(w io.Writer, n *profile.Night, options Options) error {
	out := nightPage{page{Options: options}, n}
	for _, sentence := range nightVerdict(n) {
		out.lead(sentence)
	}
	out.raw("")
	out.table("ll", nil, [][]string{
		{"Window", fmt.Sprintf("%s to %s", phrase.Clock(n.Since, out.Zone), phrase.Clock(n.Until, out.Zone))},
		{"Size", fmt.Sprintf("%s of %s, %s failed; %s ran", phrase.Count(n.Runs, "run"), phrase.Count(n.JobCount, "job"), phrase.Number(n.FailedRuns), phrase.Count(n.Leaves, "task"))},
		{"Work", fmt.Sprintf("%s; nothing ran for %s (%s)", phrase.Duration(n.Work), phrase.Duration(n.Idle), phrase.Percent(n.Idle, n.Elapsed))},
		out.madeBy(),
	})
	out.nightTimeline(n.Chosen, n.Since, n.Until, nil)
	out.late()
	out.heading("Threads in use", fmt.Sprintf("mean %.2f, peak %d", n.Parallelism.Mean, n.Parallelism.Peak))
	out.areaChart(n.Parallelism.OverTime, n.Parallelism.Peak, out.moment(n.Since), out.moment(n.Until))
	out.loads("server", n.Servers, n.ServerCount)
	out.loads("group", n.Groups, n.GroupCount)
	if n.LowerBound {
		out.note("These are lower bounds: a job that keeps no history, or whose history was cleaned up, is not seen.")
	}
	if n.Brief > 0 {
		out.note("%s ended within one tick of the scheduler's clock: counted, but showing no load.", phrase.Count(n.Brief, "task"))
	}
	out.jobs()
	return out.writeTo(w)
}

const onlyQueued = "Nothing waited long once it was queued, but the history does not say when runs were due"

func nightVerdict(n *profile.Night) []string {
	lines := []string{fmt.Sprintf("Over %s, %s kept %s%.1f threads busy on average, and %d at the peak.",
		phrase.Duration(n.Elapsed), phrase.Count(n.Runs, "run"), atLeast(n), n.Parallelism.Mean, n.Parallelism.Peak)}
	if caveat := timeline.SharedCaveat(n.Chosen); caveat != "" {
		lines = append(lines, caveat)
	}
	switch {
	case n.Timed == 0:
		return append(lines, "The history does not say when runs were due, so lateness is unknown.")
	case n.LateCount == 0 && n.Scheduled == 0:
		return append(lines, onlyQueued+".")
	case n.LateCount == 0:
		return append(lines, "Nothing started late: all began within about a minute of when they were due or ready.")
	}
	worst := n.Late[0]
	lines = append(lines, fmt.Sprintf("It had %s of over a minute; the worst was %s, by %s.", phrase.Count(n.LateCount, "late start"), lateTitle(worst), phrase.Duration(worst.Late)))
	return append(lines, "While that one waited, "+meanwhile(worst, 1, n)+".")
}

func atLeast(n *profile.Night) string {
	if n.LowerBound {
		return "at least "
	}
	return ""
}

func lateTitle(late profile.LateRun) string {
	if late.Task == "" {
		return phrase.Job(late.Job)
	}
	return phrase.Job(late.Job) + " / " + phrase.ShortenName(late.Task, 50)
}

func meanwhile(late profile.LateRun, shown int, n *profile.Night) string {
	var parts, holders []string
	if late.PreviousRun != "" {
		parts = append(parts, "its previous run was still going")
	}
	for _, holder := range late.HeldBy[:min(shown, len(late.HeldBy))] {
		holders = append(holders, fmt.Sprintf("%s (%.1f)", phrase.Job(holder.Job), phrase.Fraction(holder.Work, late.Late)))
	}
	if more := late.HolderCount - len(holders); more > 0 {
		holders = append(holders, phrase.Count(more, "other job"))
	}
	if len(holders) == 0 {
		return phrase.List(append(parts, "the history shows no thread in use that it could have taken"))
	}
	return phrase.List(append(parts, fmt.Sprintf("%s%.1f threads were held, by %s", atLeast(n), late.Busy, phrase.List(holders))))
}

type nightPage struct {
	page
	n *profile.Night
}

// moment leaves out the date when the window is short enough for the time alone to be clear.
func (out *nightPage) moment(at timeline.Instant) string {
	switch {
	case !at.Known():
		return ""
	case out.n.Elapsed <= timeline.Day && at >= out.n.Since && at <= out.n.Until:
		return at.Time().In(out.Zone).Format("15:04:05")
	}
	return at.Time().In(out.Zone).Format("Jan 2 15:04")
}

func placeName(name *string) string {
	switch {
	case name == nil:
		return "(not recorded)"
	case *name == "":
		return "(empty)"
	}
	return *name
}

func (out *nightPage) late() {
	if len(out.n.Late) == 0 {
		return
	}
	out.heading("Late starts", "up to about a minute is polling; threads are means over the wait")
	for _, late := range out.n.Late {
		where := ""
		if late.Group != nil {
			where += ", group " + placeName(late.Group)
		}
		if late.Server != nil {
			where += ", on " + placeName(late.Server)
		}
		if !late.Start.Known() {
			where += ", and still waiting"
		}
		out.note("%s late: %s, due %s%s.", phrase.Duration(late.Late), lateTitle(late), out.moment(late.Due), where)
		out.indented("    ", "Meanwhile "+meanwhile(late, len(late.HeldBy), out.n)+".")
	}
	out.leftOut(len(out.n.Late), out.n.LateCount, "late start", "")
}

func (out *nightPage) loads(noun string, loads []profile.Load, all int) {
	var rows [][]string
	for _, load := range loads {
		var line strings.Builder
		for _, value := range load.OverTime {
			if value > 0 {
				value = max(value/float64(load.Peak), 1.0/8)
			}
			line.WriteRune(eighths(rising, value))
		}
		rows = append(rows, []string{
			placeName(load.Name), phrase.Number(load.Tasks), phrase.Duration(load.Work), fmt.Sprintf("%.2f", load.Mean), phrase.Number(load.Peak),
			phrase.Duration(load.AtPeak), out.moment(load.PeakFrom), "│" + line.String() + "│",
		})
	}
	if len(rows) > 0 {
		out.raw("")
	}
	out.table("nrrrrrll", []string{noun, "tasks", "work", "mean", "peak", "at peak", "first at", "over the window"}, rows)
	out.leftOut(len(rows), all, noun, "")
}

func (out *nightPage) jobs() {
	out.heading("Jobs by thread time", "")
	var rows [][]string
	rest := out.n.Work
	for _, job := range out.n.Jobs {
		rows = append(rows, []string{phrase.Duration(job.Work), phrase.Percent(job.Work, out.n.Work), phrase.Number(job.Runs), phrase.Job(job.Job)})
		rest -= job.Work
	}
	out.table("rrrn", []string{"total", "share", "runs", "job"}, rows)
	out.leftOut(len(rows), out.n.JobCount, "job", fmt.Sprintf(" with %s (%s)", phrase.Duration(rest), phrase.Percent(rest, out.n.Work)))
}
