package history

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"makespan/internal/timeline"
)

// A rowBuffer collects rows of one table, to be inserted in bulk.
type rowBuffer struct {
	table   string
	columns []string
	values  []any
}

// Most tasks have nothing in the last three columns, and binding even a NULL takes time.
type rowBuffers struct {
	runs, plainTasks, tasks, dependencies, failures rowBuffer
	steps                                           []any
}

var (
	taskColumns = []string{"id", "step", "number", "parent", "start_ms", "end_ms", "row_count", "ready_ms", "text_id", "message"}
	stepColumns = []string{
		"id", "job", "name", "native_type", "revision", "server", "task_group", "lock_name", "kind", "state", "attempt", "slots", "priority", "needs_any", "is_leaf",
	}
)

func newRowBuffers() rowBuffers {
	return rowBuffers{
		runs:         rowBuffer{table: "makespan_run", columns: runColumns},
		plainTasks:   rowBuffer{table: "makespan_task", columns: taskColumns[:7]},
		tasks:        rowBuffer{table: "makespan_task", columns: taskColumns},
		dependencies: rowBuffer{table: "makespan_dependency", columns: []string{"task", "depends_on", "outcome"}},
		failures:     rowBuffer{table: "makespan_failure", columns: []string{"id", "run", "at_ms", "job", "component", "task", "times", "handled", "retried", "message"}},
	}
}

// bufferedRows is how many rows of a table are held before they are inserted.
const bufferedRows = 4096

func (w *write) addRow(ctx context.Context, buffer *rowBuffer, values ...any) error {
	if buffer.values = append(buffer.values, values[:len(buffer.columns)]...); len(buffer.values) < bufferedRows*len(buffer.columns) {
		return nil
	}
	return w.insert(ctx, buffer)
}

func (w *write) insert(ctx context.Context, buffer *rowBuffer) error {
	err := w.Insert(ctx, buffer.table, buffer.columns, buffer.values)
	buffer.values = buffer.values[:0]
	return err
}

func (w *write) insertRows(ctx context.Context) error {
	for _, buffer := range []*rowBuffer{&w.rows.runs, &w.rows.plainTasks, &w.rows.tasks, &w.rows.dependencies, &w.rows.failures} {
		if err := w.insert(ctx, buffer); err != nil {
			return err
		}
	}
	clear(w.buffered)
	return w.insertSteps(ctx)
}

// insertSteps cannot use the bulk path, since another process may have stored the same steps.
func (w *write) insertSteps(ctx context.Context) error {
	for values := range slices.Chunk(w.rows.steps, 50*len(stepColumns)) {
		var rows strings.Builder
		for i := range values {
			separator := ","
			if i%len(stepColumns) == 0 {
				separator = "),("
			}
			fmt.Fprintf(&rows, "%s$%d", separator, i+1)
		}
		if err := w.Exec(ctx, "INSERT INTO makespan_step VALUES "+rows.String()[2:]+") ON CONFLICT DO NOTHING", values...); err != nil {
			return err
		}
	}
	w.rows.steps = w.rows.steps[:0]
	return nil
}

// add gives a run the next change number, and buffers its rows.
func (w *write) add(ctx context.Context, e *encoded) error {
	job, err := w.jobID(ctx, e.Job)
	w.change++
	e.Change, w.buffered[e.Header.Key()] = w.change, true
	if e.End.Known() {
		w.longest = max(w.longest, e.End.Sub(base(&e.Header)))
	}
	if err == nil {
		err = w.addRow(ctx, &w.rows.runs, e.values(job)...)
	}
	for i := int32(0); err == nil && int(i) < len(e.run.Tasks); i++ {
		err = w.addTask(ctx, e, i)
	}
	for _, d := range e.run.Dependencies {
		if err == nil {
			err = w.addRow(ctx, &w.rows.dependencies, e.TaskKey(d.Task), int64(d.On), d.Condition.String())
		}
	}
	for i, f := range e.failures {
		if err == nil {
			err = w.addRow(ctx, &w.rows.failures, e.TaskKey(int32(i)), e.Key, int64(f.At), Storable(f.Job), Storable(f.Name), Storable(f.Task),
				int64(f.Times), f.Handled, f.Retried, Storable(f.Message))
		}
	}
	return err
}

func (w *write) addTask(ctx context.Context, e *encoded, i int32) error {
	t, began, step := &e.run.Tasks[i], base(&e.Header), e.steps[i]
	if _, known := w.store.steps[step]; !known {
		if err := w.addStep(ctx, e, i); err != nil {
			return err
		}
	}
	var number, textID, message any
	if t.ID >= 0 {
		number = int64(t.ID)
	} else if t.ID != timeline.NoID {
		textID = Storable(e.run.Labels.ID(t.ID))
	}
	buffer := &w.rows.plainTasks
	if !e.plain {
		if buffer = &w.rows.tasks; e.run.Messages[i] != "" {
			message = Storable(e.run.Messages[i])
		}
	}
	return w.addRow(ctx, buffer, e.TaskKey(i), step, number, unless(int64(t.Parent), timeline.None), since(began, t.Start), since(began, t.End),
		unless(t.Rows, timeline.NoRows), since(began, t.Ready), textID, message)
}

func (w *write) addStep(ctx context.Context, e *encoded, i int32) error {
	if _, added := w.steps[e.steps[i]]; added {
		return nil
	}
	t, values := &e.run.Tasks[i], []any{e.steps[i]}
	for _, label := range []timeline.Label{t.Job, t.Name, t.Type, t.Revision, t.Server, t.Group, t.Lock} {
		var text any
		if label != timeline.NoLabel {
			text = Storable(e.run.Labels.Text(label))
		}
		values = append(values, text)
	}
	w.rows.steps = append(append(w.rows.steps, values...), t.Kind.String(), t.State.String(), int64(t.Attempt), int64(t.Slots), int64(t.Priority), t.NeedsAny, e.tree.IsLeaf(i))
	if w.steps[e.steps[i]] = struct{}{}; len(w.rows.steps) >= 1000*len(stepColumns) {
		return w.insertSteps(ctx)
	}
	return nil
}
