package batch

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"

	"makespan/internal/history"
	"makespan/internal/timeline"
)

// A start is how a run comes about.
type start struct {
	job     *Job
	trigger timeline.Trigger
	due     timeline.Instant
	// threads, if set, is how many it will probably have.
	threads    int
	foreground bool
	// restarts is the number of a run, and earlier are its tasks.
	restarts int64
	earlier  []*task
}

func (b *books) newRun(s start) *run {
	r := &run{
		id: b.newID(), job: s.job.Name, digest: s.job.Digest, trigger: s.trigger.String(), state: timeline.Queued.String(), priority: s.job.Priority,
		concurrency: cmp.Or(s.job.Concurrency, math.MaxInt32), foreground: s.foreground, restarts: s.restarts, due: s.due, queued: b.now, start: timeline.NoTime, end: timeline.NoTime, served: b.now,
	}
	b.Each("SELECT coalesce(max(number), 0) + 1 FROM makespan_batch_run WHERE job = $1", []any{r.job}, []any{&r.number}, nil)
	b.Exec("INSERT INTO makespan_batch_run VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, '', $11, $12, NULL, NULL, $12, 0, 0, 0, 0, 0)",
		r.id, r.number, r.job, r.digest, r.trigger, r.state, r.priority, r.concurrency, r.foreground, r.restarts, history.Column(r.due), int64(b.now))
	b.runs[r.id] = r
	return r
}

func isHeld(s *history.Session, job string) (held bool) {
	s.Each("SELECT held FROM makespan_schedule WHERE job = $1", []any{job}, []any{&held}, nil)
	return held
}

// obstacle says why a job cannot start now, if it cannot.
func (b *books) obstacle(job *Job) string {
	if isHeld(b.Session, job.Name) {
		return "the job is held"
	}
	for _, r := range b.open("WHERE r.job = $1 AND end_ms IS NULL ORDER BY id", job.Name) {
		if !job.Overlap && r.unsettled > 0 {
			return fmt.Sprintf("run %d has not ended", r.number)
		}
	}
	return ""
}

// start makes a run, and readies its first tasks.
func (b *books) start(s start) *run {
	r, job := b.newRun(s), s.job
	estimates, past := b.estimate(job, s.threads), carryOver(job, s.earlier)
	firstID := b.lastID + 1
	var rows, edges []any
	var first []*task
	for i, d := range job.Tasks {
		t := &task{
			id: b.newID(), run: r.id, name: d.Name, role: plain, group: d.Group, state: blocked, remaining: estimates.remaining[i], usual: estimates.usual[i],
			retry: d.Retries, backOff: timeline.Millis(d.BackOff.Milliseconds()), ignored: d.IgnoreFailure, needs: len(d.After), ready: timeline.NoTime, end: timeline.NoTime,
		}
		if d.NeedsAny && len(d.After) > 0 {
			t.needs, t.spare, t.needsAny = 1, len(d.After)-1, true
		}
		if d.iterates() {
			l := loop{Role: d.itemRole(), Items: d.Items, Lists: d.lists(), Concurrent: d.Concurrent, Usual: estimates.items[d.Name]}
			if l.Done = past[i].done; d.Spread > 0 {
				l.Concurrent = true
				// Divided afresh, the parts that are left would not fit those that are done.
				if len(l.Done) > 0 {
					l.Items, l.Lists = past[i].shares, false
				}
			}
			text, _ := json.Marshal(l)
			t.role, t.item = iterator, string(text)
		}
		var own []any
		for _, on := range d.After {
			switch at := job.byName[on.On]; {
			case past[at].state == "":
				own = append(own, firstID+int64(at), t.id, on.Condition.String())
			case on.Condition == timeline.OnFailure && past[at].state == kept:
				t.spare--
			default:
				t.needs--
			}
		}
		if t.needs > 0 {
			edges = append(edges, own...)
		}
		switch {
		case past[i].state != "":
			t.state, t.end = past[i].state, b.now
		case t.needs <= 0 && t.role == plain:
			t.state, t.ready, t.needs = ready, b.now, 0
		case t.needs <= 0:
			t.state, t.needs, t.spare, first = looping, 0, 0, append(first, t)
		case t.spare < 0:
			t.state, first = timeline.Skipped.String(), append(first, t)
		}
		if rows = append(rows, t.values()...); past[i].state == "" {
			r.tasks++
		}
	}
	r.unsettled, b.stirred = r.tasks, true
	b.insert(rows, edges)
	for _, t := range first {
		if t.state == looping {
			b.release(t)
		} else {
			b.settle(t, timeline.Skipped)
		}
	}
	b.flush(r)
	return r
}
