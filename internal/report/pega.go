package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"makespan/internal/phrase"
	"makespan/internal/source/pega"
	"makespan/internal/timeline"
)

const (
	pegaCaveat = "An alert log holds only what crossed a threshold, so it gives no averages or totals: " +
		"every count and time here is of the alerts alone."
	pegaNextStep = "A long list can make the database ignore an index; the log does not show whether it did. " +
		"Run makespan flow tune (docs/tune.md) to find the length at which the index is lost. If a data flow sends the list, " +
		"set structureddata/defaultBatchSize (ruleset Pega-DecisionEngine) below that. Smaller batches help only if the plan changes."
)

// PegaJSON writes an alert log's summary, with every ranking whole.
func PegaJSON(w io.Writer, s *pega.Summary) error {
	whole := struct {
		Kind   string `json:"kind"`
		Caveat string `json:"caveat"`
		*pega.Summary
		NextStep string `json:"next_step,omitempty"`
	}{Kind: "pega-alert-log", Caveat: pegaCaveat, Summary: s}
	if slices.ContainsFunc(s.Queries, hasLongList) {
		whole.NextStep = pegaNextStep
	}
	return writeJSON(w, whole, true)
}

// PegaText writes an alert log's summary, with rankings of at most top rows.
func PegaText(w io.Writer, s *pega.Summary, top int, options Options) error {
	p := &page{Options: options}
	p.lead("Pega alert log: " + phrase.Count(s.Entries, "alert") + ".")
	p.note(pegaCaveat)
	p.raw("")
	about := [][]string{{"Input", s.Files[0]}}
	if len(s.Files) > 1 {
		about[0][1] += " and " + phrase.Count(len(s.Files)-1, "more file")
	}
	if s.First.Known() {
		about = append(about, []string{"Period", phrase.Clock(s.First, p.Zone) + " to " + phrase.Clock(s.Last, p.Zone)})
	}
	p.table("ln", nil, append(about, p.madeBy()))

	flows := firstOf(s.Flows, top)
	for _, flow := range flows {
		p.pegaFlow(flow, top)
	}
	if len(flows) < len(s.Flows) {
		p.raw("")
		p.leftOut(len(flows), len(s.Flows), "flow", "")
	}
	p.pegaQueries(s, top)
	pegaList(p, "Composes that returned many rows", "PEGA0078", "shape", s.Composes, top, "rrln",
		[]string{"Most rows", "Alerts", "Shape", "Flow"},
		func(c *pega.Compose) []string {
			return []string{phrase.Number(c.MostRows), phrase.Number(c.Entries), c.Shape, c.Flow}
		})
	pegaList(p, "Failed runs", "PEGA0072", "run", s.Failures, top, "rln", []string{"Alerts", "Run", "Flow"},
		func(f *pega.Failure) []string { return []string{phrase.Number(f.Entries), f.Run, f.Flow} })
	pegaList(p, "Alerts by id", "", "id", s.Alerts, top, "rl", nil,
		func(a *pega.AlertCount) []string { return []string{phrase.Number(a.Entries), a.Alert} })
	return p.writeTo(w)
}

func firstOf[T any](list []T, top int) []T {
	if top > 0 && top < len(list) {
		return list[:top]
	}
	return list
}

func pegaList[T any](p *page, title, remark, noun string, list []T, top int, alignment string, header []string, row func(T) []string) {
	if len(list) == 0 {
		return
	}
	p.heading(title, remark)
	var rows [][]string
	for _, item := range firstOf(list, top) {
		rows = append(rows, row(item))
	}
	p.table(alignment, header, rows)
	p.leftOut(len(rows), len(list), noun, "")
}

func (p *page) pegaFlow(flow *pega.Flow, top int) {
	p.heading("Slow flow "+phrase.OneLine(cmp.Or(flow.Name, "(no name)")),
		fmt.Sprintf("PEGA0062, %s, at worst %s a record", phrase.Count(flow.Entries, "alert"), phrase.Duration(flow.Worst)))
	if cut := flow.Entries - flow.Measured; cut > 0 {
		p.note("The metrics of %s are cut short or unreadable, and are not ranked.", phrase.Count(cut, "alert"))
	}
	named := firstOf(flow.Named, top)
	for _, stage := range named {
		p.note("Pega names %s as the slowest stage in %s.", stage.Name, phrase.Count(stage.Entries, "alert"))
	}
	p.leftOut(len(named), len(flow.Named), "named stage", "")
	if len(flow.Stages) == 0 {
		return
	}
	p.note("%s", stagesVerdict(flow))
	if flow.Nested > 0 {
		p.note("Stage times nest in %s: each includes the stages that it feeds. Own time is inferred, for a flow with no branches.",
			phrase.Count(flow.Nested, "alert"))
	}
	var rows [][]string
	for _, stage := range firstOf(flow.Stages, top) {
		row := []string{stageTime(stage.Own), "", stageTime(stage.Recorded), phrase.Number(stage.In), phrase.Number(stage.Out), "",
			stageLabel(flow, stage), stage.Name}
		if flow.Nested == 0 {
			row[0] = ""
		}
		if flow.Overlapping == 0 {
			row[1] = phrase.Percent(stage.Own, flow.Elapsed)
		}
		if stage.Errors > 0 {
			row[5] = phrase.Number(stage.Errors)
		}
		rows = append(rows, row)
	}
	p.table("rrrrrrln", []string{"Own", "Share", "Recorded", "In", "Out", "Errors", "Stage", "Name"}, rows)
	p.leftOut(len(rows), len(flow.Stages), "stage", "")
}

func stagesVerdict(flow *pega.Flow) string {
	elapsed := "the " + phrase.Duration(flow.Elapsed) + " measured"
	switch first := flow.Stages[0]; {
	case flow.Overlapping > 0:
		return fmt.Sprintf("In %s the stages' times overlap in a way that the log does not explain, so the first stage may not be the cause.",
			phrase.Count(flow.Overlapping, "alert"))
	case flow.Dominant:
		return fmt.Sprintf("%s took most of %s.", stageLabel(flow, first), elapsed)
	case flow.Unexplained > flow.Elapsed/2:
		return fmt.Sprintf("The stages do not explain the delay: they took %s of %s.", stageTime(flow.Elapsed-flow.Unexplained), elapsed)
	}
	return fmt.Sprintf("No one stage is known to have taken most of %s.", elapsed)
}

func stageLabel(flow *pega.Flow, stage *pega.Stage) string {
	if stage.Flow == flow.Name || stage.Flow == "" {
		return stage.ID
	}
	return stage.ID + " in " + stage.Flow
}

func stageTime(d timeline.Millis) string {
	if d == 0 {
		return "<1ms"
	}
	return phrase.Duration(d)
}

func hasLongList(q *pega.Query) bool { return q.List != nil && q.List.Long }

func (p *page) pegaQueries(s *pega.Summary, top int) {
	if s.QueriesLeftOut > 0 {
		p.heading("Slow statements", "")
		p.note("Statements name no flow, so --job leaves out %s about them.", phrase.Count(s.QueriesLeftOut, "alert"))
	}
	list := func(title, remark string, queries []*pega.Query) {
		pegaList(p, title, remark, "statement", queries, top, "rrrrllln",
			[]string{"Time", "Worst", "Alerts", "IN list", "Id", "Shape", "Column", "Table"}, queryRow)
	}
	long := slices.DeleteFunc(slices.Clone(s.Queries), func(q *pega.Query) bool { return !hasLongList(q) })
	list("Long IN lists", fmt.Sprintf("slow statements with a list of %d values or more", pega.LongList), long)
	if slices.ContainsFunc(long, func(q *pega.Query) bool { return q.List.Longest == pega.DefaultBatch && !q.List.Cut }) {
		p.note("%d is Pega's default batch size, so lists of that length probably come from a Compose or Merge.", pega.DefaultBatch)
	}
	title := "Slow statements"
	if len(long) > 0 {
		p.note(pegaNextStep)
		title = "Other slow statements"
	}
	list(title, "PEGA0005 is running one, PEGA0042 fetching its rows", slices.DeleteFunc(slices.Clone(s.Queries), hasLongList))
}

func queryRow(q *pega.Query) []string {
	var length, column string
	if list := q.List; list != nil {
		length, column = phrase.Number(list.Longest), phrase.ShortenName(list.Column, 24)
		if list.Shortest < list.Longest {
			length = phrase.Number(list.Shortest) + "-" + length
		}
		if list.Cut {
			length += "+"
		}
	}
	return []string{phrase.Duration(q.Time), phrase.Duration(q.Worst), phrase.Number(q.Entries), length, q.Alert,
		strings.TrimSpace(q.Verb + " " + q.Shape), column, cmp.Or(strings.Join(q.Tables, ", "), "(not known)")}
}
