package history

import (
	"context"

	"makespan/internal/timeline"
)

// Prune deletes the runs that ended before an instant, and their alerts. It returns how many runs.
func (s *Store) Prune(ctx context.Context, before timeline.Instant) (deleted int, err error) {
	// In small transactions, so that others can write meanwhile.
	for found := true; found && err == nil; {
		var keys []int64
		err = s.Update(ctx, func(tx *Tx) error {
			var key int64
			err := tx.Each(ctx, "SELECT id FROM makespan_run WHERE began_ms < $1 AND end_ms < $1 LIMIT 200", []any{int64(before)}, []any{&key}, func() { keys = append(keys, key) })
			for _, key := range keys {
				if err == nil {
					err = tx.remove(ctx, key)
				}
			}
			return err
		})
		if found = len(keys) > 0; err == nil {
			deleted += len(keys)
		}
	}
	if err != nil {
		return deleted, err
	}
	// An alert outlives its run by long enough that the event cannot be told again.
	return deleted, s.Update(ctx, func(tx *Tx) error {
		return tx.Exec(ctx, "DELETE FROM makespan_alert WHERE recorded_ms < $1 AND NOT is_open AND state <> 'pending'", int64(before.Add(-2*timeline.Day)))
	})
}
