// Package tasktable reads and writes the task table: a row for each task, which any scheduler can reach with one query.
// A scheduler whose own exports are such tables supplies a Dialect.
package tasktable

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"makespan/internal/phrase"
	"makespan/internal/source"
	"makespan/internal/table"
	"makespan/internal/timeline"
)

// Dialect is one scheduler's way of writing the table. All but the first two fields are optional.
type Dialect struct {
	Scheduler  timeline.Scheduler
	Recognises func(Header) bool
	// Headers are its names for columns, apart by spaces and the likeliest first. The usual names are tried after them.
	Headers map[Column]string
	// State reads the states that are its own.
	State func(cell string) (timeline.State, bool)
	// Trigger reads its words for what started a run.
	Trigger func(cell string) timeline.Trigger
	// Condition reads its words for the outcome after a dependency's colon.
	Condition func(word string) (timeline.Condition, bool)
	// Skips gives the reason to leave out the row with an id and a name, or "".
	Skips func(id, name string) string
	// FromID gives a task's name and its parent's id, where ids are paths.
	FromID func(id string) (name, parent string)
	// Finish completes a run, and can refuse it.
	Finish func(run *timeline.Run, has func(Column) bool) error
	// KeyedByID says that the job's id and the run's id, or else its due time, are enough to tell runs apart.
	KeyedByID bool
	// HasEmptyGroup says that a blank cell is a real group, and only NULL is an unknown one.
	HasEmptyGroup bool
}

// Never as one of a dialect's Headers stops a column from being found under its usual names.
const Never = "never"

// plainTable is the table as documented, from a scheduler of which nothing is known.
var plainTable = Dialect{Scheduler: timeline.Scheduler{Name: "table", Handover: 250}, Skips: func(_, name string) string {
	if name == "(Job outcome)" { // SQL Server Agent's
		return "the row is of a whole job, whose steps are counted"
	}
	return ""
}}

// Format reads the table, in any of the dialects, from CSV, TSV and Excel files. It takes any text that is not JSON
// or HTML, and so is tried last.
func Format(dialects ...Dialect) source.Format {
	format := source.Format{
		Scheduler: plainTable.Scheduler, Title: "a table of tasks (CSV, TSV or .xlsx)", Recognises: recognises,
		Read: func(ctx context.Context, in *source.Input, emit source.Emit) error {
			return read(ctx, in, dialects, emit)
		},
	}
	for _, dialect := range dialects {
		format.Dialects = append(format.Dialects, dialect.Scheduler)
	}
	return format
}

func recognises(in *source.Input) bool {
	return table.IsWorkbook(in.Head) ||
		(len(bytes.TrimSpace(in.Head)) > 0 && !in.IsJSON() && !in.IsHTML() && strings.HasPrefix(http.DetectContentType(in.Head), "text/plain"))
}

func read(ctx context.Context, in *source.Input, dialects []Dialect, emit source.Emit) error {
	chosen, err := chosenColumns(in.Options)
	if err != nil {
		return err
	}
	score := func(cells []string) int {
		return newLayout(reduce(cells), dialectOf(Header{cells, in.Head}, dialects), chosen).score()
	}
	var t *table.Table
	if table.IsWorkbook(in.Head) {
		t, err = table.Excel(ctx, in, in.Table.Sheet, score)
	} else {
		t, err = table.Delimited(in, in.Head, score)
	}
	if errors.Is(err, table.ErrNoRows) {
		return source.NotHistory(err)
	} else if err != nil {
		return err
	}
	if book := t.Workbook; book != nil {
		defer book.Close()
		if len(book.Rivals) > 0 {
			return fmt.Errorf("the sheets %s all hold tasks; choose one with --sheet", phrase.List(append([]string{book.Sheet}, book.Rivals...)))
		}
	}
	return Read(ctx, in, t, dialects, emit)
}

// Read emits the runs in a table, wherever its rows come from.
func Read(ctx context.Context, in *source.Input, t *table.Table, dialects []Dialect, emit source.Emit) error {
	chosen, err := chosenColumns(in.Options)
	if err != nil {
		return err
	}
	dialect := dialectOf(Header{t.Header.Cells, in.Head}, dialects)
	l := newLayout(reduce(t.Header.Cells), dialect, chosen)
	if err := l.check(t.Header.Cells); err != nil {
		return err
	}
	b := newBuilder(in, t, dialect, l)
	if err := b.readRows(ctx); err != nil {
		return err
	}
	if t.Workbook != nil {
		// Emitting may write to a closed pipe, which ends the program with no chance to remove temporary files.
		t.Workbook.Close()
	}
	return b.emitRuns(emit)
}

func chosenColumns(options source.Options) (map[Column]string, error) {
	chosen := map[Column]string{}
	for name, header := range options.Table.Columns {
		column, err := ParseColumn(name)
		if err != nil {
			return nil, err
		}
		chosen[column] = header
	}
	return chosen, nil
}

func dialectOf(header Header, dialects []Dialect) *Dialect {
	// What this program wrote names its scheduler, and is always in the plain form.
	if at := slices.IndexFunc(dialects, func(d Dialect) bool { return d.Recognises(header) }); at >= 0 && !header.Has("scheduler") {
		return &dialects[at]
	}
	return &plainTable
}

func (l *layout) check(header []string) error {
	var found []string
	for _, cell := range header {
		if cell = strings.TrimSpace(cell); cell != "" && len(found) < 30 {
			found = append(found, source.SafeMessage(strings.ToValidUTF8(cell[:min(len(cell), 40)], "")))
		}
	}
	has, lacks := strings.Join(found, ", "), l.lacks()
	switch {
	case len(l.missing) > 0:
		slices.Sort(l.missing)
		return fmt.Errorf("--column names %q, but its columns are %s", l.missing, has)
	case len(lacks) == 3 && len(found) < 2:
		return source.NotHistory(errors.New("it is not JSON, nor a table with a header; expected a scheduler's history, or a CSV file with task, start and end columns"))
	case len(lacks) > 0:
		example, _, _ := strings.Cut(lacks[len(lacks)-1], " ")
		return source.NotHistory(fmt.Errorf("the table has no column for %s; its columns are %s; export those too, or name them as in --column %s=HEADER",
			strings.Join(lacks, ", "), has, example))
	case len(l.repeated) > 0:
		return fmt.Errorf("two columns have the same header and could be %s; rename one, or choose by position as in --column %s=%d",
			l.repeated[0], l.repeated[0], l.at[l.repeated[0]]+1)
	}
	return nil
}
