package batch

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"time"

	"makespan/internal/history"
	"makespan/internal/phrase"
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

// A legacy is what a restart takes over of one task.
type legacy struct {
	// state is kept or excused if the task need not be done again.
	state string
	// done are its items or shares that need not, and shares are all that its flow was divided into.
	done, shares []string
}

// carryOver says what a restart need not do again: what succeeded after nothing that it does do again.
func carryOver(job *Job, earlier []*task) []legacy {
	past, skipped := make([]legacy, len(job.Tasks)), make([]bool, len(job.Tasks))
	for _, t := range earlier {
		i, ok := job.byName[t.name]
		if !ok {
			continue
		}
		p, d := &past[i], job.Tasks[i]
		state, _ := timeline.ParseState(t.state)
		role := d.itemRole()
		switch {
		case t.role == role:
			if state == timeline.Succeeded {
				p.done = append(p.done, t.item)
			}
			if role == share && !slices.Contains(p.shares, t.item) {
				p.shares = append(p.shares, t.item)
			}
		case t.parent != 0:
		case t.state == kept || state == timeline.Succeeded:
			p.state = kept
		case t.state == excused || (t.ignored && state.Faulty()):
			p.state = excused
		default:
			// That run may itself have been a restart, and have ended before it came to the items.
			if skipped[i] = state == timeline.Skipped; t.role == iterator {
				if l := t.loop(); l.Role == role {
					p.done, p.shares = l.Done, l.Items
				}
			}
		}
	}
	redone := make([]bool, len(job.Tasks))
	for _, i := range job.order {
		if slices.ContainsFunc(job.Tasks[i].After, func(d Dependency) bool { return redone[job.byName[d.On]] }) {
			past[i], skipped[i] = legacy{}, false
		}
		// A task that was skipped, and will be again, changes nothing.
		redone[i] = past[i].state == "" && !skipped[i]
	}
	return past
}

// toRestart returns a job's latest run, which must have gone wrong.
func (b *books) toRestart(job string) (number int64, tasks []*task) {
	runs := readRuns(b.Session, "WHERE r.job = $1 AND state <> 'skipped' ORDER BY number DESC LIMIT 1", job)
	b.Do(func() error {
		if len(runs) == 0 {
			return fmt.Errorf("%s has not run, so there is nothing to restart", job)
		} else if r := runs[0]; !r.end.Known() || r.state == timeline.Succeeded.String() {
			return fmt.Errorf("the latest run of %s, %d, is %s, so there is nothing to restart", job, r.number, r.state)
		}
		return nil
	})
	if b.Err != nil {
		return 0, nil
	}
	return runs[0].number, readTasks(b.Session, "WHERE run = $1 ORDER BY id", runs[0].id)
}

// mostCounted bounds the counting of times that were missed.
const mostCounted = 100_000

// startDue starts or records each of a job's times that has come, and returns the next.
// Awaited is what it last returned, or 0.
func (b *books) startDue(job *Job, awaited timeline.Instant, threads int, zone *time.Location) timeline.Instant {
	settled, rule := timeline.NoTime, ""
	b.Each("SELECT settled_ms, recurrence FROM makespan_schedule WHERE job = $1", []any{job.Name}, []any{history.Time{Instant: &settled}, &rule}, nil)
	// Times from before the job had this recurrence were never due, unless servers that differ are passing it to and fro.
	if rule != job.Recurrence.String() {
		settled = max(settled, min(b.now.Add(-2*timeline.Second), cmp.Or(awaited, b.now)-1))
	}
	first, last, before, count := job.Recurrence.After(settled), timeline.NoTime, timeline.NoTime, 0
	next := first
	for ; next.Known() && next <= b.now; count++ {
		if before, last, next = last, next, job.Recurrence.After(next); count == mostCounted {
			next = max(next, job.Recurrence.After(b.now.Add(-timeline.Hour)))
		}
	}
	missed := func(count int, upTo timeline.Instant) {
		why := "No server was running when it was due."
		if count > 1 {
			why = fmt.Sprintf("No server was running when it was due, %s from %s.", phrase.Count(count, "time"), phrase.Clock(first, zone))
		}
		b.skip(job, upTo, why)
	}
	switch {
	case count == 0:
	case b.now.Sub(last) > timeline.Millis(job.CatchUp.Milliseconds()):
		missed(count, last)
	default:
		if count > 1 {
			missed(count-1, before)
		}
		if obstacle := b.obstacle(job); obstacle != "" {
			b.skip(job, last, "It was skipped because "+obstacle+".")
		} else {
			b.start(start{job: job, trigger: timeline.Scheduled, due: last, threads: threads})
		}
	}
	b.Exec(`INSERT INTO makespan_schedule VALUES ($1, FALSE, $2, $3) ON CONFLICT (job) DO UPDATE SET settled_ms = excluded.settled_ms, recurrence = excluded.recurrence`,
		job.Name, int64(max(settled, last)), job.Recurrence.String())
	return next
}

func (b *books) skip(job *Job, due timeline.Instant, why string) {
	r := b.newRun(start{job: job, trigger: timeline.Scheduled, due: due})
	r.state, r.cancelled = timeline.Skipped.String(), why
	b.conclude(r)
	b.flush(r)
}
