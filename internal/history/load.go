package history

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"makespan/internal/timeline"
)

// Load calls use with the run of each record, in order. A run that has changed since comes in its new state, with its
// new record; one that has been deleted is left out.
func (s *Store) Load(ctx context.Context, records []*Record, use func(*Record, *timeline.Run) error) error {
	return s.View(ctx, func(tx *Tx) error { return tx.Load(ctx, records, use) })
}

// Load is Store.Load within the transaction.
func (t *Tx) Load(ctx context.Context, records []*Record, use func(*Record, *timeline.Run) error) error {
	steps := map[int64]*step{}
	for _, wanted := range records {
		var scanner recordScanner
		var record *Record
		if err := t.Each(ctx, selectRuns+"WHERE id = $1", []any{wanted.Key}, scanner.targets(), func() { record = scanner.record(t.store, wanted.Job) }); err != nil {
			return err
		}
		if record == nil {
			continue
		}
		run, err := loadRun(ctx, t, record, steps)
		if err == nil {
			err = use(record, run)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A step is read once for all the runs that are loaded together.
type step struct {
	texts [7]sql.NullString
	task  timeline.Task
	// labelled is the run for which task's labels are set.
	labelled *timeline.Run
}

func loadRun(ctx context.Context, tx *Tx, record *Record, steps map[int64]*step) (*timeline.Run, error) {
	run := &timeline.Run{Header: record.Header, HasDependencies: record.hasDependencies, Tasks: timeline.RoomFor(record.Tasks)}
	if record.warnings != "" {
		if err := json.Unmarshal([]byte(record.warnings), &run.Warnings); err != nil {
			return nil, err
		}
	}
	var labeller timeline.Labeller
	stepOf, err := loadTasks(ctx, tx, record, run, &labeller)
	if err == nil {
		err = loadSteps(ctx, tx, stepOf, steps)
	}
	if err != nil {
		return nil, err
	}
	for i := range run.Tasks {
		steps[stepOf[i]].fill(&run.Tasks[i], run, &labeller)
	}
	run.Labels = labeller.Labels()
	if !run.HasDependencies {
		return run, nil
	}
	var task int64
	var on int32
	var outcome string
	err = tx.Each(ctx, "SELECT task, depends_on, outcome FROM makespan_dependency WHERE task BETWEEN $1 AND $2 ORDER BY task, depends_on, outcome DESC",
		[]any{record.TaskKey(0), record.TaskKey(tasksPerRun - 1)}, []any{&task, &on, &outcome}, func() {
			condition, _ := timeline.ParseCondition(outcome)
			run.Dependencies = append(run.Dependencies, timeline.Dependency{Task: int32(task % tasksPerRun), On: on, Condition: condition})
		})
	return run, err
}

func loadTasks(ctx context.Context, tx *Tx, record *Record, run *timeline.Run, labeller *timeline.Labeller) ([]int64, error) {
	var step, number, parent, start, end, rows, ready integer
	var textID, message sql.NullString
	stepOf, began := make([]int64, 0, record.Tasks), base(&record.Header)
	err := tx.Each(ctx, "SELECT "+strings.Join(taskColumns[1:], ", ")+" FROM makespan_task WHERE id BETWEEN $1 AND $2 ORDER BY id",
		[]any{record.TaskKey(0), record.TaskKey(tasksPerRun - 1)}, []any{&step, &number, &parent, &start, &end, &rows, &ready, &textID, &message}, func() {
			task := timeline.Task{
				ID: timeline.TaskID(or(number, int64(timeline.NoID))), Parent: int32(or(parent, timeline.None)), Rows: or(rows, timeline.NoRows),
				Ready: after(began, ready), Start: after(began, start), End: after(began, end),
			}
			if textID.Valid {
				task.ID = timeline.TextID(labeller.Of(textID.String))
			}
			run.SetMessage(len(run.Tasks), message.String)
			run.Tasks, stepOf = append(run.Tasks, task), append(stepOf, step.Int64)
		})
	return stepOf, err
}

func loadSteps(ctx context.Context, tx *Tx, ids []int64, steps map[int64]*step) error {
	var missing []string
	for _, id := range ids {
		if steps[id] == nil {
			steps[id], missing = &step{}, append(missing, strconv.FormatInt(id, 10))
		}
	}
	var id int64
	var s step
	var kind, state string
	targets := []any{&id}
	for i := range s.texts {
		targets = append(targets, &s.texts[i])
	}
	targets = append(targets, &kind, &state, &s.task.Attempt, &s.task.Slots, &s.task.Priority, &s.task.NeedsAny, new(bool))
	for some := range slices.Chunk(missing, 5000) {
		query := "SELECT " + strings.Join(stepColumns, ", ") + " FROM makespan_step WHERE id IN (" + strings.Join(some, ",") + ")"
		if err := tx.Each(ctx, query, nil, targets, func() {
			s.task.Kind, _ = timeline.ParseKind(kind)
			s.task.State, _ = timeline.ParseState(state)
			*steps[id] = s
		}); err != nil {
			return err
		}
	}
	return nil
}

// fill gives a task what it has in common with the other executions of its step.
func (s *step) fill(t *timeline.Task, run *timeline.Run, labeller *timeline.Labeller) {
	if s.labelled != run {
		for i, label := range []*timeline.Label{&s.task.Job, &s.task.Name, &s.task.Type, &s.task.Revision, &s.task.Server, &s.task.Group, &s.task.Lock} {
			if s.texts[i].Valid {
				*label = labeller.Of(s.texts[i].String)
			}
		}
		s.labelled = run
	}
	own := *t
	*t = s.task
	t.ID, t.Parent, t.Ready, t.Start, t.End, t.Rows = own.ID, own.Parent, own.Ready, own.Start, own.End, own.Rows
}
