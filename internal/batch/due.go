package batch

import (
	"cmp"
	"fmt"
	"time"

	"makespan/internal/history"
	"makespan/internal/phrase"
	"makespan/internal/timeline"
)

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
