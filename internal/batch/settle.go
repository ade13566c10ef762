package batch

import (
	"slices"

	"makespan/internal/timeline"
)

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
