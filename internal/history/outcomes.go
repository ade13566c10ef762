package history

import (
	"context"
	"slices"

	"makespan/internal/timeline"
)

// Outcome is the little of a finished run that shows a job's habits. Its header has only times, state and trigger.
type Outcome struct {
	timeline.Header
	Rows int64
	// FailedInside is set when a component failed, and no later attempt took its place.
	FailedInside bool
}

// Outcomes calls use with each of up to limit of a job's latest finished runs, oldest first.
func (t *Tx) Outcomes(ctx context.Context, job int64, limit int, use func(*Outcome)) error {
	type row struct {
		key, start, end, rows  integer
		began                  int64
		state, trigger, caveat string
	}
	var r row
	var all []row
	if err := t.Each(ctx, "SELECT id, began_ms, start_ms, end_ms, row_count, state, started_by, caveat FROM makespan_run WHERE job = $1 AND end_ms IS NOT NULL ORDER BY began_ms DESC LIMIT $2",
		[]any{job, limit}, []any{&r.key, &r.began, &r.start, &r.end, &r.rows, &r.state, &r.trigger, &r.caveat}, func() { all = append(all, r) }); err != nil {
		return err
	}
	if t.failedInside == nil {
		t.failedInside = map[int64]bool{}
		if err := t.Each(ctx, "SELECT run FROM makespan_failure WHERE NOT retried", nil, []any{&r.key}, func() { t.failedInside[r.key.Int64] = true }); err != nil {
			return err
		}
	}
	var o Outcome
	for _, r := range slices.Backward(all) {
		o.Queued, o.Start, o.End, o.Caveat = timeline.Instant(r.began), after(0, r.start), after(0, r.end), r.caveat
		o.Rows, o.FailedInside = or(r.rows, timeline.NoRows), t.failedInside[r.key.Int64]
		o.State, _ = timeline.ParseState(r.state)
		o.Trigger, _ = timeline.ParseTrigger(r.trigger)
		use(&o)
	}
	return nil
}
