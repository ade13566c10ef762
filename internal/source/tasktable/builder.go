package tasktable

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"makespan/internal/source"
	"makespan/internal/table"
	"makespan/internal/timeline"
)

// MaxRows is the most rows in one table. All are held at once, since a run's rows can be anywhere in it.
const MaxRows = 25_000_000

// maxWaiting is the most bytes of rows that wait for a later one to settle how a value is read.
const maxWaiting = 256 << 20

// hopeless is how many unusable rows, with no usable one, end the reading.
const hopeless = 1000

// builder collects a table's rows as tasks.
type builder struct {
	*layout
	in        *source.Input
	table     *table.Table
	dialect   *Dialect
	times     table.Times
	durations table.Durations
	labeller  timeline.Labeller // for the whole table; each run takes what it uses at the end
	states    map[string]timeline.State
	lastState struct {
		cell  string
		state timeline.State
	}
	shown    int      // cells of a workbook whose format was looked up, which is slow
	optional []Column // the task's further columns that the table has

	tasks   []timeline.Task
	runOf   []int32 // for each task
	parents []timeline.TaskID
	needs   []string // the depends_on cells
	notes   map[int]string
	grouper

	unusable, ignored problems
	damaged           map[string]bool // the keys of runs with unusable rows
	open              problem         // rows with no end and no state
}

// A problem counts the rows with one fault.
type problem struct {
	rows, firstLine int
	reason          string
}

func (p *problem) count(line int, reason string) {
	if p.rows++; p.rows == 1 {
		p.firstLine, p.reason = line, reason
	}
}

// problems are counted by the column at fault.
type problems [columnCount + 1]problem

func (list *problems) rows() (rows int) {
	for _, p := range list {
		rows += p.rows
	}
	return rows
}

// cellError is a fault in one cell, or for columnCount in the whole row.
type cellError struct {
	column Column
	value  string
	error
}

func (e *cellError) Unwrap() error { return e.error }

func newBuilder(in *source.Input, t *table.Table, dialect *Dialect, l *layout) *builder {
	b := &builder{layout: l, in: in, table: t, dialect: dialect, states: map[string]timeline.State{}, notes: map[int]string{}, damaged: map[string]bool{}}
	options := in.Table
	b.times = table.Times{Zone: in.Zone, Order: options.DateOrder, Unit: options.TimeUnit, From1904: t.Workbook != nil && t.Workbook.From1904}
	b.durations = table.Durations{Unit: cmp.Or(options.DurationUnit, l.durationUnit), Numbers: table.Numbers{Mark: options.DecimalMark, Usual: '.'}}
	if t.Delimiter == ';' {
		b.durations.Usual = ','
	}
	for _, c := range []Column{Server, Group, Rows, TaskJob, Kind, Type, Revision, Attempt, Slots, Priority, Lock, Needs} {
		if l.has(c) {
			b.optional = append(b.optional, c)
		}
	}
	if t.BytesPerRow > 0 {
		// Room that is never touched costs nothing, whereas growing copies everything.
		rows := min(int(in.Size/int64(t.BytesPerRow))*5/4, MaxRows/4)
		b.tasks, b.runOf = timeline.RoomFor(rows), make([]int32, 0, rows)
	}
	b.grouper = newGrouper(l, dialect)
	return b
}

func (b *builder) readRows(ctx context.Context) error {
	// Rows wait here from the first one with a value that a later row may explain, such as the date 03/04/2025.
	var waiting []table.Row
	waitingBytes := 0
	for row, err := range b.table.Rows {
		switch {
		case err != nil:
			return err
		case len(b.tasks)+len(waiting) >= MaxRows:
			return fmt.Errorf("it has more than the limit of %d million rows; export a shorter period", MaxRows/1_000_000)
		case len(b.runOf) > 0 && b.runs[b.runOf[len(b.runOf)-1]].tasks > timeline.MaxTasks:
			return timeline.ErrTooManyTasks
		case row.Line%4096 == 0 && ctx.Err() != nil:
			return ctx.Err()
		case table.Blank(row.Cells):
			continue
		case len(waiting) == 0:
			err = b.add(row)
		}
		if len(waiting) > 0 || b.mayBeSettled(err) {
			waiting = append(waiting, table.Row{Line: row.Line, Cells: slices.Clone(row.Cells), Spills: row.Spills})
			b.learnFrom(row)
			if waitingBytes, err = waitingBytes+bytesOf(row), nil; waitingBytes > maxWaiting {
				waiting, waitingBytes, err = nil, 0, b.addAll(waiting)
			}
		}
		if err != nil {
			return err
		}
	}
	if err := b.addAll(waiting); err != nil {
		return err
	}
	return b.checkYield()
}

// makeRoom grows a large table in three steps at most. Append takes dozens, whose leavings are four times its size.
func (b *builder) makeRoom() {
	const factor, large = 5, MaxRows / 125
	if len(b.tasks) < max(cap(b.tasks), large) {
		return
	}
	rows := large
	for rows <= len(b.tasks) {
		rows *= factor
	}
	b.tasks, b.runOf = append(timeline.RoomFor(rows), b.tasks...), append(make([]int32, 0, rows), b.runOf...)
}

func bytesOf(row table.Row) (size int) {
	const stringHeader = 16
	for _, cell := range row.Cells {
		size += stringHeader + len(cell)
	}
	return size
}

func (b *builder) addAll(rows []table.Row) error {
	for _, row := range rows {
		if err := b.add(row); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) mayBeSettled(err error) bool {
	var ambiguity *table.Ambiguity
	return err != nil && errors.As(err, &ambiguity) && ambiguity.Learnable
}

// learnFrom reads a row's times and duration only for what they show of how such values are written.
func (b *builder) learnFrom(row table.Row) {
	if b.times.Order == table.UnknownOrder {
		for _, c := range []Column{Start, End, Ready, RunDue, RunQueued, RunStart, RunEnd} {
			_, _ = b.times.Read(b.cell(row, c), timeline.NoTime)
		}
	}
	if cell := b.cell(row, Duration); b.durations.Mark == 0 && cell != "" {
		_, _ = b.durations.Read(cell)
	}
}

// add takes a row or counts why it cannot. An error is one that no skipping of rows would mend.
func (b *builder) add(row table.Row) error {
	err := b.addTask(row)
	if err == nil || slices.Equal(reduce(row.Cells), reduce(b.table.Header.Cells)) {
		return nil
	}
	reason := b.describe(err)
	if fatal(err) {
		return fmt.Errorf("line %d: %w", row.Line, reason)
	}
	// A footer, or a row that is left out on purpose, takes nothing from a run.
	if len(row.Cells) > 2 && err.column != ID && b.setKey(row) == nil {
		b.damaged[string(b.runKey)] = true
	}
	if b.unusable[err.column].count(row.Line, reason.Error()); len(b.tasks) == 0 && b.unusable.rows() >= hopeless {
		return b.checkYield()
	}
	return nil
}

func fatal(err error) bool {
	return errors.As(err, new(*table.Ambiguity)) || errors.As(err, new(*table.Contradiction))
}

func (b *builder) describe(err *cellError) error {
	if err.column == columnCount || !b.has(err.column) {
		return err.error
	}
	header := strings.TrimSpace(b.table.Header.Cells[b.at[err.column]])
	if fatal(err) || err.value == "" {
		return fmt.Errorf("in column %q, %w", header, err.error)
	}
	return fmt.Errorf("in column %q, %.40q %w", header, source.SafeMessage(err.value), err.error)
}

// checkYield refuses a table of which most rows are unusable, since the rest would not represent it.
func (b *builder) checkYield() error {
	unusable := b.unusable.rows()
	if unusable == 0 && len(b.runs) == 0 {
		return errors.New("the table has a header but no rows; export a period in which a job ran")
	}
	if unusable -= b.unusable[ID].rows; unusable <= len(b.tasks) && len(b.runs) > 0 {
		return nil
	}
	worst := slices.MaxFunc(b.unusable[:], func(x, y problem) int { return x.rows - y.rows })
	return fmt.Errorf("%d of the %d rows read cannot be used; on line %d, %s", b.unusable.rows(), b.unusable.rows()+len(b.tasks), worst.firstLine, worst.reason)
}

// warnings are those about the table as a whole.
func (b *builder) warnings() (warnings []string) {
	warn := func(p problem, one, many string) {
		if p.rows == 1 {
			warnings = append(warnings, fmt.Sprintf("1 %s, on line %d: %s", one, p.firstLine, p.reason))
		} else if p.rows > 1 {
			warnings = append(warnings, fmt.Sprintf("%d %s, the first on line %d: %s", p.rows, many, p.firstLine, p.reason))
		}
	}
	for c := range b.unusable {
		warn(b.unusable[c], "row of the table was left out", "rows of the table were left out")
		warn(b.ignored[c], "value in the table was ignored", "values in the table were ignored")
	}
	warn(b.open, "row of the table has no end", "rows of the table have no end")
	if b.times.Repeated > 0 {
		warnings = append(warnings, "some times fall in the hour that was repeated when the clocks went back, and may be an hour early; export them in UTC")
	}
	if !b.times.HasSeconds {
		warnings = append(warnings, "the times have no seconds, which Excel drops when it saves a CSV file; use the workbook if there is one")
	}
	return warnings
}
