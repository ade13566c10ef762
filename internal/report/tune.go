package report

import (
	"fmt"
	"io"
	"strings"

	"makespan/internal/flow/tune"
	"makespan/internal/phrase"
)

// TuneJSON writes a flow's tuning as one JSON object.
func TuneJSON(w io.Writer, r *tune.Result, options Options) error {
	return writeJSON(w, struct {
		Verdict []string `json:"verdict"`
		*tune.Result
		stamp
	}{tuneVerdict(r), r, options.stamp()}, true)
}

// TunePage writes a flow's tuning for people.
func TunePage(w io.Writer, r *tune.Result, options Options) error {
	out := tunePage{page{Options: options}, r}
	for _, sentence := range tuneVerdict(r) {
		out.lead(sentence)
	}
	for _, l := range r.Lookups {
		out.lookup(l)
	}
	out.partitions()
	out.threads()
	out.settings()
	out.prediction()
	return out.writeTo(w)
}

func tuneVerdict(r *tune.Result) (sentences []string) {
	if len(r.Lookups) == 0 {
		return []string{"The flow looks nothing up."}
	}
	for _, l := range r.Lookups {
		what := "was not tried, for want of keys"
		switch {
		case l.Verdict == tune.Kept:
			what = "keeps its index for lists of up to " + phrase.Count(l.LongestTried, "key")
		case l.IndexLostAt != nil && *l.IndexLostAt == 1:
			what = "is scanned even for one key"
		case l.IndexLostAt != nil:
			what = "loses its index at " + phrase.Count(*l.IndexLostAt, "key")
		}
		sentences = append(sentences, l.Table+" "+what+map[tune.Verdict]string{tune.Right: ", which does no harm", tune.Undecided: ", which may do harm"}[l.Verdict]+".")
	}
	return sentences
}

type tunePage struct {
	page
	r *tune.Result
}

func rowsFigure(f *tune.Figure) string {
	if f == nil {
		return "rows unknown"
	}
	return fmt.Sprintf("%s (%s)", phrase.Count(int64(f.Value), "row"), f.Basis)
}

// sql is never wrapped, so that it can be pasted.
func (out *tunePage) sql(statement string) { out.raw("      " + phrase.OneLine(statement)) }

func (out *tunePage) lookup(l *tune.Lookup) {
	out.heading(fmt.Sprint("Step ", l.Step), fmt.Sprintf("%s by %s; %s; keys from %s", l.Table, phrase.List(l.Columns), rowsFigure(l.TableRows), l.KeysFrom))
	var rows [][]string
	for _, t := range l.Timings {
		row := []string{phrase.Number(t.BatchSize), "index", "not timed", ""}
		if t.Scans {
			row[1] = "scan"
		}
		if t.PerRecord != nil {
			row[2] = fmt.Sprintf("%.1f", t.PerRecord.Value)
		}
		if t.BatchSize == l.BatchSize {
			row[3] = "chosen"
		}
		rows = append(rows, row)
	}
	out.batchCurve(l)
	out.table("rlrl", []string{"Batch", "Plan", "µs a record, measured", ""}, rows)
	for _, c := range l.Causes {
		out.note("%s", c.Why)
		for _, statement := range c.Cure {
			out.sql(statement)
		}
	}
	for _, note := range l.Notes {
		out.note("%s", note)
	}
}

func (out *tunePage) partitions() {
	const shown = 5
	r := out.r
	if len(r.PartitionKeys) == 0 {
		return
	}
	out.heading("Partition keys", fmt.Sprintf("%s in %s; about %d values are wanted", r.PartitionBasis, phrase.Count(r.PartitionRows, "row"), r.PartitionsWanted))
	var rows [][]string
	for _, c := range r.PartitionKeys[:min(shown, len(r.PartitionKeys))] {
		rows = append(rows, []string{c.Column, phrase.Number(c.Values), fmt.Sprintf("%.1f%%", 100*c.Nulls), fmt.Sprintf("%.1f%%", 100*c.Largest), c.Fault})
	}
	out.table("nrrrl", []string{"Column", "Values", "NULL", "Largest", ""}, rows)
	if more := len(r.PartitionKeys) - shown; more > 0 {
		out.note("… and %s; --format json lists all", phrase.Count(more, "more column"))
	}
}

func (out *tunePage) threads() {
	var rows [][]string
	for _, t := range out.r.ThreadTrials {
		rows = append(rows, []string{fmt.Sprint(t.Threads), fmt.Sprintf("%.2f", t.SpeedUp)})
	}
	if len(rows) > 0 {
		out.heading("Threads", "for the lookups alone, on a warm cache")
		out.table("rr", []string{"Threads", "Speed-up, measured"}, rows)
	}
}

func (out *tunePage) settings() {
	r := out.r
	out.heading("Settings", "nothing was changed, and no cure was run")
	var rows [][]string
	unicode, above := false, []string{}
	for _, l := range r.Lookups {
		rows = append(rows, []string{"batch_size", fmt.Sprint(l.BatchSize), "for " + l.Table})
		if l.IndexLostAt != nil && *l.IndexLostAt <= r.DefaultBatchSize {
			above = append(above, l.Table)
		}
		for _, c := range l.Causes {
			unicode = unicode || c.Name == tune.UnicodeCause
		}
	}
	switch {
	case r.PartitionKey != nil:
		rows = append(rows, []string{"partition_key", *r.PartitionKey, ""})
	case r.PartitionFormula != "":
		rows = append(rows, []string{"partition_key", "none fits", "add a column that holds " + r.PartitionFormula})
	default:
		rows = append(rows, []string{"partition_key", "unknown", ""})
	}
	basis := []string{string(r.ThreadsBasis)}
	if r.Nodes > 1 {
		basis = append(basis, fmt.Sprintf("%d on each of %d nodes", (r.Threads+r.Nodes-1)/r.Nodes, r.Nodes))
	}
	if !r.Load {
		basis = append(basis, "--load measures how many pay")
	}
	out.table("lll", nil, append(rows, []string{"threads", fmt.Sprint(r.Threads), strings.Join(basis, "; ")}))
	if len(r.Lookups) == 0 {
		return
	}
	below := "keeps the index of every lookup"
	if len(above) > 0 {
		below = "still scans " + phrase.List(above)
	}
	out.note("In Pega, a structureddata/defaultBatchSize of %d %s. It applies to all flows, so tune the others before changing it.", r.DefaultBatchSize, below)
	if unicode {
		out.note("Add sendStringParametersAsUnicode=false to the JDBC URL, and tune again.")
	}
}

func (out *tunePage) prediction() {
	r := out.r
	if len(r.Lookups) == 0 {
		return
	}
	out.heading("Database time", "predicted for the lookups of "+rowsFigure(r.SourceRows)+", without the cures")
	var rows [][]string
	for i, p := range []tune.Prediction{r.Before, r.After} {
		row := []string{[]string{"Before", "After"}[i], phrase.Number(p.BatchSize), "", "", "unknown", fmt.Sprint(p.Threads), "unknown"}
		if p.Queries > 0 {
			row[2], row[3] = phrase.Number(p.Queries), phrase.Number(p.Scans)
		}
		if p.Database != nil {
			row[4] = phrase.Duration(*p.Database)
		}
		if p.Elapsed != nil {
			row[6] = phrase.Duration(*p.Elapsed)
		}
		rows = append(rows, row)
	}
	out.table("lrrrrrr", []string{"", "Batch", "Queries", "Scans", "On one connection", "Threads", "On the threads"}, rows)
	if !r.Load && (r.Before.Elapsed == nil || r.After.Elapsed == nil) {
		out.note("Scans and threads are timed only with --load.")
	}
}
