package batch

import (
	"time"

	"makespan/internal/history"
	"makespan/internal/timeline"
)

// longestBackOff bounds the doubling of a task's back-off, unless it starts longer.
const longestBackOff = timeline.Hour

// An attempt is one try of a task, on one server.
type attempt struct {
	id   int64
	task *task
	run  run
}

// An outcome is how an attempt ended.
type outcome struct {
	attempt         int64
	state           timeline.State
	message, output string
	rows            int64
	// items are what a lister found.
	items []string
	// endedAt is on this machine's clock.
	endedAt time.Time
}

func (b *books) begin(t *task, server, instance string, threads int) attempt {
	r := b.run(t.run)
	if !r.start.Known() {
		r.start, r.state, r.threads = b.now, timeline.Running.String(), threads
		b.note(r, Event{State: timeline.Running})
	}
	if r.threads != threads {
		r.threads = -1
	}
	t.state, t.attempts, r.running, r.served = running, t.attempts+1, r.running+1, b.now
	b.update(t)
	a := attempt{b.newID(), t, *r}
	b.Exec("INSERT INTO makespan_attempt VALUES ($1, $2, $3, $4, $5, $6, $7, 'running', $8, $9, NULL, NULL, '', '')",
		a.id, r.id, t.id, t.label(), t.attempts, server, instance, int64(t.ready), int64(b.now))
	b.note(r, Event{Task: t.label(), Attempt: t.attempts, State: timeline.Running})
	return a
}

// finish records an attempt's outcome, unless it has one: a server that wakes may find that it was given up for dead.
func (b *books) finish(o outcome) {
	var id int64
	var start, end timeline.Instant
	end, rows := b.now, any(nil)
	if !o.endedAt.IsZero() {
		end = b.now.Add(-timeline.Millis(time.Since(o.endedAt).Milliseconds()))
	}
	if o.rows != timeline.NoRows {
		rows = o.rows
	}
	b.Each(`UPDATE makespan_attempt SET state = $2, end_ms = CASE WHEN start_ms > $3 THEN start_ms ELSE $3 END, row_count = $4, message = $5, output = CASE WHEN $6 = '' THEN output ELSE $6 END
		WHERE id = $1 AND end_ms IS NULL RETURNING task, start_ms, end_ms`,
		[]any{o.attempt, o.state.String(), int64(end), rows, history.Storable(o.message), history.Storable(o.output)}, []any{&id, &start, &end}, nil)
	if id == 0 {
		return
	}
	t := b.task(id)
	r := b.run(t.run)
	r.running, r.served, b.stirred = r.running-1, b.now, true
	event := Event{Task: t.label(), Attempt: t.attempts, State: o.state, Elapsed: end.Sub(start), Message: o.message}
	noted := len(b.events)
	b.note(r, event)
	if o.state.Faulty() && t.attempts <= t.retry && r.cancelled == "" {
		t.state, t.ready = delayed, b.now.Add(max(t.backOff, min(t.backOff<<min(t.attempts-1, 20), longestBackOff)))
		b.update(t)
		return
	}
	if t.role == lister && o.state == timeline.Succeeded && r.cancelled == "" {
		parent := b.task(t.parent)
		l := parent.loop()
		b.addChildren(parent, l.Role, o.items, l)
	}
	b.settle(t, o.state)
	b.events[noted].Done, b.events[noted].Tasks = r.tasks-r.unsettled, r.tasks
}

// abandon gives up a server that is gone: its attempts are lost, and so is a run that only it could do.
func (b *books) abandon(name, instance, why string) {
	var id int64
	b.Each("UPDATE makespan_server SET alive = FALSE WHERE name = $1 AND instance = $2 RETURNING coalesce(only_run, 0)", []any{name, instance}, []any{&id}, nil)
	if id != 0 {
		b.Exec("DELETE FROM makespan_server WHERE name = $1", name)
		for _, r := range b.open("WHERE id = $1 AND end_ms IS NULL", id) {
			b.cancel(r, why)
			r.state = timeline.Lost.String()
		}
	}
	var open []int64
	b.Each("SELECT id FROM makespan_attempt WHERE end_ms IS NULL AND instance = $1", []any{instance}, []any{&id}, func() { open = append(open, id) })
	for _, id := range open {
		b.finish(outcome{attempt: id, state: timeline.Lost, message: why, rows: timeline.NoRows})
	}
}
