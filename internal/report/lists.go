package report

import (
	"bufio"
	"cmp"
	"io"
	"time"

	"makespan/internal/history"
	"makespan/internal/phrase"
	"makespan/internal/timeline"
)

// writeLines writes JSON Lines.
func writeLines[T any](w io.Writer, items []T, line func(T) any) error {
	buffered := bufio.NewWriterSize(w, 64<<10)
	for _, item := range items {
		if err := writeJSON(buffered, line(item), false); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// Runs lists stored runs as text, json or csv.
func Runs(w io.Writer, format string, records []*history.Record, options Options) error {
	switch format {
	case "csv":
		return WriteSummaries(w, format, records)
	case "json":
		return writeLines(w, records, func(r *history.Record) any {
			return struct {
				*history.Record
				Elapsed timeline.Millis `json:"elapsed_ms"`
				Rows    *int64          `json:"rows"`
			}{r, r.Elapsed(), rowsOrNull(r.Rows)}
		})
	}
	var rows [][]string
	for _, r := range records {
		started := ""
		if r.Start.Known() {
			started = phrase.Clock(r.Start, options.Zone)
		}
		rows = append(rows, []string{r.ID, phrase.Job(r.Job), r.Project, r.Source, r.State.String(), started, phrase.Duration(r.Elapsed()), phrase.Number(r.Tasks)})
	}
	out := page{Options: options}
	out.table("llllllrr", []string{"run", "job", "project", "source", "state", "started", "elapsed", "tasks"}, rows)
	return out.writeTo(w)
}

type failureRow struct {
	At           *time.Time `json:"failed_at" parquet:"failed_at"`
	Source       string     `json:"source" parquet:"source"`
	Project      string     `json:"project" parquet:"project"`
	Environment  string     `json:"environment" parquet:"environment"`
	Job          string     `json:"job" parquet:"job"`
	Run          string     `json:"run" parquet:"run"`
	RunState     string     `json:"run_state" parquet:"run_state"`
	Trigger      string     `json:"trigger" parquet:"trigger"`
	ComponentJob string     `json:"component_job" parquet:"component_job"`
	Component    string     `json:"component" parquet:"component"`
	Times        int64      `json:"times" parquet:"times"`
	Handled      bool       `json:"handled" parquet:"handled"`
	Message      string     `json:"message" parquet:"message"`
	Link         string     `json:"link,omitempty" parquet:"link"`
}

// Failures lists deepest failing components as text, json or csv.
func Failures(w io.Writer, format string, failures []history.Failure, options Options) error {
	rows := make([]failureRow, len(failures))
	for i, f := range failures {
		r := f.Run
		rows[i] = failureRow{
			timeOrNull(f.At), r.Source, r.Project, r.Environment, r.Name, r.ID, r.State.String(), r.Trigger.String(), f.Job, f.Name, int64(f.Times), f.Handled, f.Message, r.Link,
		}
	}
	switch format {
	case "csv":
		return writeRows(w, format, rows)
	case "json":
		return writeLines(w, rows, func(row failureRow) any { return row })
	}
	out := page{Options: options}
	for _, f := range failures {
		out.lead(phrase.Clock(f.At, options.Zone) + "  " + phrase.Job(f.Run.Job) + ", run " + f.Run.ID + " from " + f.Run.Source)
		out.note("%s%s: %s", failedPlace(f), failureRemark(f.Failure), cmp.Or(phrase.Shorten(f.Message, 2*width), "no message was recorded"))
	}
	return out.writeTo(w)
}

func failedPlace(f history.Failure) string {
	if f.Name == "" {
		return "outside any task"
	}
	return nameIn(f.Run.Name, f.Job, f.Name)
}
