package tasktable

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"makespan/internal/source"
	"makespan/internal/table"
	"makespan/internal/timeline"
)

// raw returns a column's cell as written; it is empty if the table or the row has none.
func (l *layout) raw(row table.Row, c Column) string {
	if at := l.at[c]; uint(at) < uint(len(row.Cells)) {
		return row.Cells[at]
	}
	return ""
}

func (l *layout) cell(row table.Row, c Column) string {
	if !l.has(c) {
		return ""
	}
	return strings.TrimSpace(l.raw(row, c))
}

func (l *layout) text(row table.Row, c Column) string {
	text, _ := table.Text(l.raw(row, c))
	return text
}

func (b *builder) addTask(row table.Row) *cellError {
	if err := b.mendShape(&row); err != nil {
		return &cellError{column: columnCount, error: err}
	}
	task := timeline.NewTask()
	name, named := table.Text(b.raw(row, Task))
	var id string
	if b.has(ID) {
		id = b.key(row, ID)
		if err := checkID(ID, id); err != nil {
			return err
		}
		task.ID = b.labeller.ID(id)
	}
	if !named && id == "" && b.cell(row, Start) == "" && b.cell(row, RunState) != "" {
		_, err := b.runFor(row) // a run with no tasks
		return err
	}
	if b.dialect.Skips != nil {
		if reason := b.dialect.Skips(id, name); reason != "" {
			return &cellError{ID, "", errors.New(reason)}
		}
	}
	parent := b.key(row, Parent)
	if b.dialect.FromID != nil {
		name, parent = b.dialect.FromID(id)
	}
	task.State = b.state(row, State)
	if err := b.readTimes(row, &task); err != nil {
		return err
	}
	if !named && !b.dialect.KeyedByID {
		return &cellError{Task, "", errors.New("the task has no name")}
	}
	run, err := b.runFor(row)
	if err != nil {
		return err
	}
	if task.Start.Known() && !task.End.Known() && task.State == timeline.Unknown && !b.has(Scheduler) {
		task.State = timeline.Running
		b.open.count(row.Line, "counted as still running")
	}
	task.Name = b.labeller.Of(name)
	for _, c := range b.optional {
		b.ignore(row, c, b.readOptional(row, c, &task))
	}
	if b.nested() {
		b.parents = append(b.parents, b.labeller.ID(parent))
	}
	if b.has(DependsOn) {
		b.needs = append(b.needs, strings.Clone(b.text(row, DependsOn)))
	}
	if b.has(Message) && b.in.KeepsMessage(task.State) {
		b.notes[len(b.tasks)] = source.HeldMessage(b.text(row, Message))
	}
	b.makeRoom()
	b.tasks, b.runOf = append(b.tasks, task), append(b.runOf, run)
	b.runs[run].tasks++
	return nil
}

func (b *builder) nested() bool { return b.has(Parent) || b.dialect.FromID != nil }

// mendShape finds a row of text whose cells are not under their headers, and puts back together a message
// that was written without quotes.
func (b *builder) mendShape(row *table.Row) error {
	if b.table.Delimiter == 0 {
		return nil
	}
	width := len(b.table.Header.Cells)
	if row.Spills {
		for _, line := range strings.Split(strings.Join(row.Cells, string(b.table.Delimiter)), "\n")[1:] {
			inner := table.Row{Cells: strings.Split(line, string(b.table.Delimiter))}
			scratch := table.Times{Order: table.DayFirst}
			if start, _ := scratch.Read(b.cell(inner, Start), timeline.NoTime); len(inner.Cells) == width && start.Known() {
				return &table.Contradiction{Problem: "a quote is opened and not closed, and swallows the rows below it; remove or close it"}
			}
		}
	}
	excess := len(row.Cells) > width && !table.Blank(row.Cells[width:])
	if at, extra := b.at[Message], len(row.Cells)-width; excess && b.has(Message) {
		row.Cells = slices.Concat(row.Cells[:at], []string{strings.Join(row.Cells[at:at+extra+1], string(b.table.Delimiter))}, row.Cells[at+extra+1:])
	} else if excess || len(row.Cells) <= max(b.at[Start], b.at[End], b.at[Task]) {
		return fmt.Errorf("the header has %d cells and the row has %d", width, len(row.Cells))
	}
	return nil
}

func (b *builder) instant(row table.Row, c Column, notBefore timeline.Instant) (timeline.Instant, *cellError) {
	cell := b.cell(row, c)
	if cell == "" {
		return timeline.NoTime, nil
	}
	dateless := b.dateAt[c] > 0 && b.dateAt[c] <= len(row.Cells) && table.IsTimeOfDay(cell)
	if dateless {
		cell = table.OnDate(strings.TrimSpace(row.Cells[b.dateAt[c]-1]), cell)
	}
	if b.times.Zone = b.in.Zone; b.utc[c] {
		b.times.Zone = time.UTC
	}
	at, err := b.times.Read(cell, notBefore)
	if err != nil {
		return at, &cellError{c, cell, err}
	}
	if dateless && at.Known() && at < notBefore && b.dateAt[c] == b.dateAt[Start] {
		at = at.Add(timeline.Day) // it ran past midnight
	}
	return at, nil
}

// optionalInstant ignores a time that cannot be read, unless it is ambiguous.
func (b *builder) optionalInstant(row table.Row, c Column, notBefore timeline.Instant) (timeline.Instant, *cellError) {
	at, err := b.instant(row, c, notBefore)
	if err != nil && !fatal(err) {
		b.ignore(row, c, err.error)
		return timeline.NoTime, nil
	}
	return at, err
}

func (b *builder) ignore(row table.Row, c Column, err error) {
	if err == nil {
		return
	}
	if b.ignored[c].rows > 0 {
		b.ignored[c].rows++
		return
	}
	b.ignored[c].count(row.Line, b.describe(&cellError{c, b.cell(row, c), err}).Error())
}

func (b *builder) readTimes(row table.Row, task *timeline.Task) (err *cellError) {
	if b.has(Ready) {
		if task.Ready, err = b.optionalInstant(row, Ready, timeline.NoTime); err != nil {
			return err
		}
	}
	if task.Start, err = b.instant(row, Start, task.Ready); err != nil {
		return err
	}
	if task.End, err = b.instant(row, End, task.Start); err != nil {
		return err
	}
	// Only a state, or a time when it was ready, can account for a task that has not started.
	if !task.Start.Known() && task.State == timeline.Unknown && !task.Ready.Known() && !b.has(Scheduler) {
		return &cellError{Start, "", errors.New("there is no time")}
	}
	if task.End.Known() {
		return nil
	}
	cell := b.cell(row, Duration)
	if !task.Start.Known() || table.IsMissing(cell) || task.State.Unfinished() {
		return nil
	}
	if book := b.table.Workbook; b.durations.Unit == 0 && book != nil && !strings.Contains(cell, ":") && b.shown < 10 {
		if b.shown++; book.ShowsTime(row.Line, b.at[Duration]) {
			b.durations.Unit = 24 * time.Hour
		}
	}
	duration, failure := b.durations.Read(cell)
	if failure != nil {
		return &cellError{Duration, cell, failure}
	}
	task.End = task.Start.Add(duration)
	return nil
}

var errNotKnown = errors.New("is not one of the known words")

func (b *builder) readOptional(row table.Row, c Column, task *timeline.Task) error {
	text, known := table.Text(b.raw(row, c))
	if !known && (c != Group || !b.dialect.HasEmptyGroup || table.IsNull(b.cell(row, c))) {
		return nil
	}
	switch c {
	case Server:
		task.Server = b.labeller.Of(text)
	case Group:
		task.Group = b.labeller.Of(text)
	case TaskJob:
		task.Job = b.labeller.Of(text)
	case Type:
		task.Type = b.labeller.Of(text)
	case Revision:
		task.Revision = b.labeller.Of(wholeID(text))
	case Lock:
		task.Lock = b.labeller.Of(text)
	case Needs:
		task.NeedsAny = strings.EqualFold(text, "any") || strings.EqualFold(text, "or") || wholeID(text) == "1"
	case Kind:
		if task.Kind, known = timeline.ParseKind(strings.ToLower(text)); !known {
			return errNotKnown
		}
	default:
		return b.readCount(c, text, task)
	}
	return nil
}

func (b *builder) readCount(c Column, text string, task *timeline.Task) error {
	if table.IsMissing(text) {
		return nil
	}
	n, err := table.Whole(text)
	if err != nil {
		return err
	}
	switch c {
	case Rows:
		task.Rows = max(n, timeline.NoRows)
	case Attempt:
		if b.countsRetries {
			n++
		}
		task.Attempt = int16(min(max(n, 0), math.MaxInt16))
	case Slots:
		task.Slots = int16(min(max(n, 0), math.MaxInt16))
	default:
		task.Priority = int32(min(max(n, math.MinInt32), math.MaxInt32))
	}
	return nil
}
