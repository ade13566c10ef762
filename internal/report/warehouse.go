package report

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"

	"makespan/internal/history"
	"makespan/internal/table"
	"makespan/internal/timeline"
)

// summaryRow and detailRow have the columns of the views task_summary and task_detail. Empty optional text is NULL.
type summaryRow struct {
	RunKey      int64      `parquet:"run_key"`
	Change      int64      `parquet:"change_number"`
	Source      string     `parquet:"source,dict"`
	Scheduler   string     `parquet:"scheduler,dict"`
	Namespace   string     `parquet:"namespace,dict"`
	Project     string     `parquet:"project,dict"`
	Environment string     `parquet:"environment,dict"`
	Job         string     `parquet:"job,dict"`
	JobID       string     `parquet:"job_id,dict"`
	Run         string     `parquet:"run"`
	State       string     `parquet:"state,dict"`
	StartedBy   string     `parquet:"started_by,dict"`
	Due         *time.Time `parquet:"due_at,timestamp(millisecond)"`
	Queued      *time.Time `parquet:"queued_at,timestamp(millisecond)"`
	Start       *time.Time `parquet:"started_at,timestamp(millisecond)"`
	End         *time.Time `parquet:"ended_at,timestamp(millisecond)"`
	Elapsed     *int64     `parquet:"elapsed_ms"`
	Tasks       int64      `parquet:"tasks"`
	Leaves      int64      `parquet:"leaves"`
	Work        int64      `parquet:"work_ms"`
	Rows        *int64     `parquet:"row_count"`
	Message     string     `parquet:"message,optional"`
	Link        string     `parquet:"link,optional"`
}

type detailRow struct {
	TaskKey      int64      `parquet:"task_key"`
	RunKey       int64      `parquet:"run_key"`
	Change       int64      `parquet:"change_number"`
	Source       string     `parquet:"source,dict"`
	Project      string     `parquet:"project,dict"`
	Environment  string     `parquet:"environment,dict"`
	Job          string     `parquet:"job,dict"`
	Run          string     `parquet:"run,dict"`
	TaskID       string     `parquet:"task_id,optional"`
	ParentKey    int64      `parquet:"parent_key,optional"`
	ComponentJob string     `parquet:"component_job,dict"`
	Component    string     `parquet:"component,dict"`
	Kind         string     `parquet:"kind,dict"`
	Type         string     `parquet:"type,optional,dict"`
	Revision     string     `parquet:"revision,optional,dict"`
	IsLeaf       bool       `parquet:"is_leaf"`
	State        string     `parquet:"state,dict"`
	Ready        *time.Time `parquet:"ready_at,timestamp(millisecond)"`
	Start        *time.Time `parquet:"started_at,timestamp(millisecond)"`
	End          *time.Time `parquet:"ended_at,timestamp(millisecond)"`
	Duration     *int64     `parquet:"duration_ms"`
	Attempt      int64      `parquet:"attempt,optional"`
	Server       string     `parquet:"server,optional,dict"`
	Group        *string    `parquet:"task_group,dict"`
	Rows         *int64     `parquet:"row_count"`
	Message      string     `parquet:"message,optional"`
}

func timeOrNull(at timeline.Instant) *time.Time {
	if !at.Known() {
		return nil
	}
	return new(at.Time())
}

func between(from, to timeline.Instant) *int64 {
	if !from.Known() || !to.Known() {
		return nil
	}
	return new(int64(to.Sub(from)))
}

func rowsOrNull(rows int64) *int64 {
	if rows == timeline.NoRows {
		return nil
	}
	return &rows
}

// WriteSummaries writes a row for each run, as parquet or csv.
func WriteSummaries(w io.Writer, format string, records []*history.Record) error {
	rows := make([]summaryRow, len(records))
	for i, r := range records {
		rows[i] = summaryRow{
			r.Key, r.Change, r.Source, r.Scheduler.Name, r.Namespace, r.Project, r.Environment, r.Name, r.Job.ID, r.ID, r.State.String(), r.Trigger.String(),
			timeOrNull(r.Due), timeOrNull(r.Queued), timeOrNull(r.Start), timeOrNull(r.End), between(r.Start, r.End),
			int64(r.Tasks), int64(r.Leaves), int64(r.Work), rowsOrNull(r.Rows), r.Message, r.Link,
		}
	}
	return writeRows(w, format, rows)
}

func writeRows[T any](w io.Writer, format string, rows []T) error {
	writer := newRowWriter[T](w, format)
	_, err := writer.Write(rows)
	return cmp.Or(err, writer.Close())
}

// DetailWriter writes a row for each task. It must be closed.
type DetailWriter struct {
	rowWriter[detailRow]
	rows []detailRow
}

// NewDetailWriter returns a writer of parquet or csv.
func NewDetailWriter(w io.Writer, format string) *DetailWriter {
	return &DetailWriter{rowWriter: newRowWriter[detailRow](w, format)}
}

// Write adds a run's tasks.
func (d *DetailWriter) Write(r *history.Record, run *timeline.Run) error {
	tree, text := run.Tree(), run.Labels.Text
	for i := range int32(len(run.Tasks)) {
		t := &run.Tasks[i]
		row := detailRow{
			r.TaskKey(i), r.Key, r.Change, r.Source, r.Project, r.Environment, r.Name, r.ID, run.Labels.ID(t.ID), 0,
			cmp.Or(text(t.Job), r.Name), text(t.Name), t.Kind.String(), text(t.Type), text(t.Revision), tree.IsLeaf(i), t.State.String(),
			timeOrNull(t.Ready), timeOrNull(t.Start), timeOrNull(t.End), between(t.Start, t.End),
			int64(t.Attempt), text(t.Server), nil, rowsOrNull(t.Rows), run.Messages[i],
		}
		if t.Parent != timeline.None {
			row.ParentKey = r.TaskKey(t.Parent)
		}
		if t.Group != timeline.NoLabel {
			row.Group = new(text(t.Group))
		}
		if d.rows = append(d.rows, row); len(d.rows) == 1024 || int(i) == len(run.Tasks)-1 {
			if _, err := d.rowWriter.Write(d.rows); err != nil {
				return err
			}
			d.rows = d.rows[:0]
		}
	}
	return nil
}

type rowWriter[T any] interface {
	Write(rows []T) (int, error)
	Close() error
}

func newRowWriter[T any](w io.Writer, format string) rowWriter[T] {
	if format == "parquet" {
		return parquet.NewGenericWriter[T](w, parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(250_000))
	}
	c := &csvWriter[T]{csv: csv.NewWriter(w)}
	for field := range reflect.TypeFor[T]().Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("parquet"), ",")
		c.cells, c.optional = append(c.cells, name), append(c.optional, strings.Contains(options, "optional"))
	}
	_ = c.csv.Write(c.cells) // a failure shows on closing
	return c
}

// csvWriter writes the same columns as the Parquet writer does.
type csvWriter[T any] struct {
	csv      *csv.Writer
	cells    []string
	optional []bool
}

func (c *csvWriter[T]) Write(rows []T) (int, error) {
	for i := range rows {
		row := reflect.ValueOf(&rows[i]).Elem()
		for column := range c.cells {
			if c.cells[column] = ""; !c.optional[column] || !row.Field(column).IsZero() {
				c.cells[column] = cell(reflect.Indirect(row.Field(column)))
			}
		}
		if err := c.csv.Write(c.cells); err != nil {
			return i, err
		}
	}
	return len(rows), nil
}

func cell(value reflect.Value) string {
	switch value.Kind() {
	case reflect.Invalid:
		return ""
	case reflect.String:
		if value.Len() == 0 {
			return ""
		}
		return table.Escape(value.String())
	case reflect.Struct:
		return value.Addr().Interface().(*time.Time).Format("2006-01-02T15:04:05.000Z")
	case reflect.Int64:
		return strconv.FormatInt(value.Int(), 10)
	default:
		return fmt.Sprint(value)
	}
}

func (c *csvWriter[T]) Close() error {
	c.csv.Flush()
	return c.csv.Error()
}
