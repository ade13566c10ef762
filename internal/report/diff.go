package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"makespan/internal/phrase"
	"makespan/internal/profile"
	"makespan/internal/timeline"
)

// DiffJSON writes a difference as one JSON object.
func DiffJSON(w io.Writer, d *profile.Difference, options Options) error {
	return writeJSON(w, struct {
		Verdict []string `json:"verdict"`
		*profile.Difference
		stamp
	}{diffVerdict(d), d, options.stamp()}, true)
}

// DiffPage writes a difference for people.
func DiffPage(w io.Writer, d *profile.Difference, options Options) error {
	out := diffPage{page{Options: options}, d}
	for _, sentence := range diffVerdict(d) {
		out.lead(sentence)
	}
	if d.BaselineRuns > 0 {
		out.facts()
		out.causes()
		out.beforeAndAfter(d.BaselineRun, "Baseline", d.Run, "This run")
		out.changes()
		out.offPath()
	}
	return out.writeTo(w)
}

// With a time beside them, these columns fill the page.
const nameWidth, evidenceWidth = 43, 53

type diffPage struct {
	page
	d *profile.Difference
}

func (out *diffPage) facts() {
	d := out.d
	rows := [][]string{{"Run", out.identity(&d.Header)}}
	if d.Against != nil {
		rows = append(rows, []string{"Baseline", out.identity(d.Against)})
	} else {
		rows = append(rows, []string{"Baseline", fmt.Sprintf("the median of %s, %s to %s", phrase.Count(d.BaselineRuns, "run"),
			phrase.ShortenName(d.BaselineIDs[0], 32), phrase.ShortenName(d.BaselineIDs[d.BaselineRuns-1], 32))})
	}
	if queueChanged(d) {
		rows = append(rows, []string{"Queued", fmt.Sprintf("%s before it started, against %s; this is not in the elapsed time", phrase.Duration(*d.QueuedFor), phrase.Duration(*d.BaselineQueued))})
	}
	if len(d.EditedJobs) > 0 {
		edit := d.EditedJobs[0]
		text := phrase.ShortenName(edit.Job, 40) + ", " + revisions(edit.BaselineRevision, edit.Revision)
		if more := len(d.EditedJobs) - 1; more > 0 {
			text += ", and " + phrase.Count(more, "more job") + " (listed in JSON)"
		}
		rows = append(rows, []string{"Edited", text})
	}
	paths := "from recorded dependencies"
	if d.Inferred {
		paths = "inferred from timing, as dependencies were not recorded; so is the split below"
	}
	out.raw("")
	out.table("ll", nil, append(rows, []string{"Critical path", paths}, out.madeBy()))
	if d.Caveat != "" {
		out.note("%s", d.Caveat)
	}
}

func (out *diffPage) identity(run *timeline.Header) string {
	text := phrase.ShortenName(run.ID, 40) + ", " + run.State.String()
	if run.Start.Known() {
		text += ", started " + phrase.Clock(run.Start, out.Zone)
	}
	return text
}

func queueChanged(d *profile.Difference) bool {
	if d.QueuedFor == nil || d.BaselineQueued == nil {
		return false
	}
	change := max(*d.QueuedFor-*d.BaselineQueued, *d.BaselineQueued-*d.QueuedFor)
	return change > d.UsualPause() && (change >= timeline.Minute || float64(change) >= noticeable*float64(d.Baseline))
}

func (out *diffPage) causes() {
	var rows [][]string
	for _, total := range causeTotals(out.d) {
		rows = append(rows, []string{phrase.Signed(total.time), total.words})
	}
	if len(rows) > 0 {
		out.heading("By cause", "adds up to "+phrase.Signed(out.d.Extra))
		out.table("rl", nil, rows)
	}
}

func (out *diffPage) changes() {
	d := out.d
	if len(d.Components) == 0 {
		return
	}
	remark := "what each added to the end time"
	if d.WithinNormal != nil && *d.WithinNormal {
		remark += "; in a normal run this may be only noise"
	}
	out.heading("By component", remark)
	rest := d.Extra - d.Causes.Remainder
	var rows [][]string
	for _, c := range d.Components {
		rows, rest = append(rows, []string{phrase.Signed(c.Extra), changeName(d, c), evidence(d, c)}), rest-c.Extra
	}
	out.explained(rows)
	out.leftOut(len(d.Components), d.ComponentCount, "change", ", together "+phrase.Signed(rest))
}

// explained writes rows of a time, a name and evidence, continuing long evidence on further lines.
func (out *diffPage) explained(rows [][]string) {
	var lines [][]string
	for _, row := range rows {
		line := []string{row[0], row[1], ""}
		for clause := range strings.SplitAfterSeq(row[2], "; ") {
			if line[2] != "" && len([]rune(line[2]+clause)) > evidenceWidth {
				lines, line = append(lines, line), []string{"", "", ""}
			}
			line[2] += phrase.ShortenName(clause, evidenceWidth)
		}
		lines = append(lines, line)
	}
	out.table("rnl", nil, lines)
}

func (out *diffPage) offPath() {
	d := out.d
	if len(d.OffPath) == 0 {
		return
	}
	out.heading("Slower but did not delay the end", "off the critical path")
	var rows [][]string
	for _, c := range d.OffPath {
		rows = append(rows, []string{phrase.Signed(c.Growth()), changeName(d, c), evidence(d, c)})
	}
	out.explained(rows)
	out.leftOut(len(d.OffPath), d.OffPathCount, "component", "")
}

type causeTotal struct {
	time  timeline.Millis
	words string
	cause profile.Cause
}

// causeTotals puts first those that go the way of the whole, the largest leading.
func causeTotals(d *profile.Difference) []causeTotal {
	c := d.Causes
	totals := slices.DeleteFunc([]causeTotal{
		{c.Slower, "slower components", profile.CauseSlower},
		{c.Faster, "faster components", profile.CauseFaster},
		{c.New, "new components", profile.CauseNew},
		{c.Removed, "components removed or skipped", profile.CauseRemoved},
		{c.Executions, moreOr("fewer", c.Executions) + " loops or executions", profile.CauseExecutions},
		{c.Rows, moreOr("fewer", c.Rows) + " rows", profile.CauseRows},
		{c.Edited, "components of edited jobs", profile.CauseEdited},
		{c.Waiting, moreOr("less", c.Waiting) + " waiting", profile.CauseWaiting},
		{c.Order, "the same work in another order", profile.CauseOrder},
		{c.Unfinished, "work left unfinished", profile.CauseUnfinished},
		{c.Remainder, "a remainder that no one change explains", ""},
	}, func(t causeTotal) bool { return t.time == 0 })
	slices.SortStableFunc(totals, func(x, y causeTotal) int {
		if d.Extra < 0 {
			x, y = y, x
		}
		return cmp.Compare(y.time, x.time)
	})
	return totals
}
