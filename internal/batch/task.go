package batch

import (
	"encoding/json"
	"slices"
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

// A loop is what an iterator's row holds as its item.
type loop struct {
	// Role is that of its items. They are Items, unless it Lists them.
	Role       string
	Items      []string
	Lists      bool
	Concurrent bool
	// Done are those that succeeded in the run that this one restarts.
	Done []string
	// Usual is how long items have taken.
	Usual map[string]timeline.Millis
}

func (t *task) loop() (l loop) {
	_ = json.Unmarshal([]byte(t.item), &l) // We wrote it.
	return l
}

// release makes ready a task whose dependencies are met.
func (b *books) release(t *task) {
	r := b.run(t.run)
	t.ready, b.stirred = b.now, true
	if r.running == 0 {
		r.served = b.now
	}
	if t.role != iterator {
		t.state = ready
		b.update(t)
	} else if l := t.loop(); l.Lists {
		b.addChildren(t, lister, []string{""}, l)
	} else {
		b.addChildren(t, l.Role, l.Items, l)
	}
}

// addChildren gives an iterator more tasks to wait for.
func (b *books) addChildren(parent *task, role string, items []string, l loop) {
	done := map[string]int{}
	for _, each := range l.Done {
		done[each]++
	}
	var tasks, edges []any
	var previous int64
	r := b.run(parent.run)
	for _, each := range items {
		t := *parent
		t.id, t.parent, t.role, t.item, t.state, t.ready, t.needs, t.spare = b.newID(), parent.id, role, each, ready, b.now, 0, 0
		t.ignored, t.needsAny = false, false
		if t.usual = l.Usual[t.label()]; l.Concurrent && role != lister {
			t.remaining += t.usual - parent.usual
		}
		if done[each]--; done[each] >= 0 && role != lister {
			t.state, t.end = kept, b.now
		} else {
			parent.needs++
			r.tasks++
			r.unsettled++
			if !l.Concurrent && previous != 0 {
				t.state, t.ready, t.needs = blocked, timeline.NoTime, 1
				edges = append(edges, previous, t.id, timeline.OnEnd.String())
			}
			previous = t.id
		}
		tasks = append(tasks, t.values()...)
	}
	b.insert(tasks, edges)
	parent.state, b.stirred = looping, true
	if b.update(parent); parent.needs == 0 {
		b.settle(parent, timeline.Succeeded)
	}
}

func (b *books) insert(tasks, edges []any) {
	b.Do(func() error { return b.Tx.Insert(b.Ctx, "makespan_batch_task", taskColumns, tasks) })
	b.Do(func() error {
		return b.Tx.Insert(b.Ctx, "makespan_batch_edge", []string{"depends_on", "task", "outcome"}, edges)
	})
}

// settle ends a task for good, and releases or skips those that wait for it.
func (b *books) settle(first *task, state timeline.State) {
	type ending struct {
		*task
		state timeline.State
	}
	// A list, since a chain of tasks that are skipped can be long.
	for endings := []ending{{first, state}}; len(endings) > 0 && b.Err == nil; endings = endings[1:] {
		t, state, r := endings[0].task, endings[0].state, b.run(first.run)
		t.state, t.end, r.unsettled = state.String(), b.now, r.unsettled-1
		if b.update(t); state == timeline.Skipped && t.parent == 0 {
			b.note(r, Event{Task: t.label(), State: state})
		}
		if t.parent != 0 {
			parent := b.task(t.parent)
			if parent.needs--; state != timeline.Succeeded {
				parent.spare = -1
			}
			if b.update(parent); parent.needs == 0 {
				endings = append(endings, ending{parent, loopState(parent, r)})
			}
		}
		var next task
		var outcome string
		var waiting []ending
		b.Each(selectTasks+", e.outcome FROM makespan_batch_edge e JOIN makespan_batch_task t ON t.id = e.task WHERE e.depends_on = $1 AND t.state = 'blocked' ORDER BY e.task",
			[]any{t.id}, append(next.targets(), &outcome), func() {
				condition, _ := timeline.ParseCondition(outcome)
				if meets(condition, state, t.ignored) {
					next.needs--
				} else {
					next.spare--
				}
				waiting = append(waiting, ending{new(next), timeline.Skipped})
			})
		for _, w := range waiting {
			switch {
			case w.needs == 0 && w.role == iterator:
				w.spare, w.task.state = 0, looping
				b.update(w.task)
				defer b.release(w.task) // after this loop, which has read its fellows
			case w.needs == 0:
				b.release(w.task)
			case w.spare < 0:
				w.task.state = timeline.Skipped.String()
				b.update(w.task)
				endings = append(endings, w)
			default:
				b.update(w.task)
			}
		}
	}
}

// meets reports whether an outcome meets a condition. A failure that is ignored meets every one.
func meets(condition timeline.Condition, state timeline.State, ignored bool) bool {
	return condition.MetBy(state) || (ignored && state.Faulty())
}

func loopState(t *task, r *run) timeline.State {
	switch {
	case t.spare >= 0:
		return timeline.Succeeded
	case r.cancelled != "":
		return timeline.Cancelled
	}
	return timeline.Failed
}

// cancel ends a run's tasks that are not running, and has the servers stop those that are.
func (b *books) cancel(r *run, why string) {
	if r.cancelled != "" || r.unsettled == 0 {
		return
	}
	r.cancelled, b.stirred = why, true
	b.Exec("UPDATE makespan_batch_task SET state = 'cancelled', end_ms = $2 WHERE run = $1 AND state IN ('blocked', 'delayed', 'ready')", r.id, int64(b.now))
	busy := readTasks(b.Session, "WHERE run = $1 AND end_ms IS NULL", r.id)
	r.unsettled = len(busy)
	for _, t := range busy {
		if t.role != iterator {
			continue
		}
		t.needs, t.spare = len(slices.DeleteFunc(slices.Clone(busy), func(child *task) bool { return child.parent != t.id })), -1
		if b.update(t); t.needs == 0 {
			b.settle(t, timeline.Cancelled)
		}
	}
}
