package report

import (
	"cmp"
	"fmt"
	"io"

	"makespan/internal/flow"
	"makespan/internal/phrase"
)

// Flow says what a run of a flow did, as text or json.
func Flow(w io.Writer, format string, f *flow.Flow, r *flow.Result, options Options) error {
	if format == "json" {
		return writeJSON(w, r, false)
	}
	out := page{Options: options}
	out.lead(fmt.Sprintf("%s wrote %s to %s in %s.", r.Job, phrase.Count(r.Written, "record"), cmp.Or(f.Destination.File, f.Destination.Table), phrase.Duration(r.Elapsed)))
	out.note("It read %s in %s, on %s.", phrase.Count(r.Read, "record"), phrase.Count(r.Partitions, "partition"), phrase.Count(r.Threads, "thread"))
	if r.Resumed > 0 {
		out.note("An interrupted run had done %s of the partitions.", phrase.Number(r.Resumed))
	}
	if r.Rejected > 0 {
		out.note("It set aside %s, with the reasons, in %s.", phrase.Count(r.Rejected, "bad record"), f.Rejects)
	}
	for _, l := range r.Lookups {
		way := map[flow.Lookup]string{flow.Index: "looked up by the index " + l.Index, flow.Scan: "scanned the table once", flow.InList: "looked up by IN lists"}[l.Lookup]
		out.note("%s: %s", l.Step, way)
	}
	out.raw(phrase.OneLine("  Where the time went: makespan profile " + phrase.Flag("run", r.ID)))
	return out.writeTo(w)
}
