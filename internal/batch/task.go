package batch

import (
	"strings"

	"makespan/internal/history"
	"makespan/internal/timeline"
)

// A task's state is one of these until it ends, and then the name of a timeline.State, or kept or excused.
const (
	blocked = "blocked" // by its dependencies
	delayed = "delayed" // until its next attempt
	ready   = "ready"
	running = "running"
	looping = "looping" // until its items have ended
	kept    = "kept"    // it succeeded in the run that this one restarts
	excused = "excused" // it failed there, and that was ignored
)

// The roles of tasks. An iterator runs nothing itself.
const (
	plain    = "plain"
	iterator = "iterator"
	lister   = "lister"
	item     = "item"
	share    = "share"
)

// A task is a row of makespan_batch_task.
type task struct {
	id, run, parent               int64
	name, role, item, group       string
	state                         string
	remaining, usual, backOff     timeline.Millis
	needs, spare, attempts, retry int
	ignored, needsAny             bool
	ready, end                    timeline.Instant
}

var taskColumns = []string{
	"id", "run", "parent", "name", "role", "item", "task_group", "state", "remaining", "usual_ms", "needs", "spare", "attempts", "retries", "backoff_ms", "ignored", "needs_any", "ready_ms", "end_ms",
}

func (t *task) values() []any {
	return []any{
		t.id, t.run, t.parent, t.name, t.role, t.item, t.group, t.state, int64(t.remaining), int64(t.usual), t.needs, t.spare, t.attempts, t.retry, int64(t.backOff), t.ignored, t.needsAny,
		history.Column(t.ready), history.Column(t.end),
	}
}

var selectTasks = "SELECT t." + strings.Join(taskColumns, ", t.")

func (t *task) targets() []any {
	return []any{
		&t.id, &t.run, &t.parent, &t.name, &t.role, &t.item, &t.group, &t.state, &t.remaining, &t.usual, &t.needs, &t.spare, &t.attempts, &t.retry, &t.backOff, &t.ignored, &t.needsAny,
		history.Time{Instant: &t.ready}, history.Time{Instant: &t.end},
	}
}

func readTasks(s *history.Session, clauses string, args ...any) (tasks []*task) {
	var t task
	s.Each(selectTasks+" FROM makespan_batch_task t "+clauses, args, t.targets(), func() { tasks = append(tasks, new(t)) })
	return tasks
}

// eachEdge calls use with the dependencies on the tasks t that the clauses choose.
func eachEdge(s *history.Session, clauses string, run int64, use func(on, task int64, condition timeline.Condition)) {
	const selectEdges = "SELECT e.depends_on, e.task, e.outcome FROM makespan_batch_task t JOIN makespan_batch_edge e ON e.depends_on = t.id "
	var on, task int64
	var outcome string
	s.Each(selectEdges+clauses, []any{run}, []any{&on, &task, &outcome}, func() {
		condition, _ := timeline.ParseCondition(outcome)
		use(on, task, condition)
	})
}

func (b *books) task(id int64) *task {
	if found := readTasks(b.Session, "WHERE id = $1", id); len(found) > 0 {
		return found[0]
	}
	return &task{} // It is missing only after an error.
}

func (b *books) update(t *task) {
	b.Exec("UPDATE makespan_batch_task SET state = $2, needs = $3, spare = $4, attempts = $5, ready_ms = $6, end_ms = $7 WHERE id = $1",
		t.id, t.state, t.needs, t.spare, t.attempts, history.Column(t.ready), history.Column(t.end))
}

// label is the task's name in reports.
func (t *task) label() string {
	switch t.role {
	case lister:
		return t.name + " (list)"
	case item:
		return t.name + "[" + t.item + "]"
	case share:
		return t.name + "[" + shareName(t.item) + "]"
	}
	return t.name
}

func (t *task) settled() bool { return t.end.Known() }

func (b *books) insert(tasks, edges []any) {
	b.Do(func() error { return b.Tx.Insert(b.Ctx, "makespan_batch_task", taskColumns, tasks) })
	b.Do(func() error {
		return b.Tx.Insert(b.Ctx, "makespan_batch_edge", []string{"depends_on", "task", "outcome"}, edges)
	})
}
