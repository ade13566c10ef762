package history

import (
	"context"

	"makespan/internal/timeline"
)

// Prune deletes the runs that ended before an instant, and returns how many.
func (s *Store) Prune(ctx context.Context, before timeline.Instant) (deleted int, err error) {
	// In small transactions, so that others can write meanwhile.
	for found := true; found && err == nil; {
		var keys []int64
		err = s.locked(ctx, func(tx *transaction, _ int64) error {
			var key int64
			err := tx.each(ctx, "SELECT id FROM makespan_run WHERE began_ms < $1 AND end_ms < $1 LIMIT 200", []any{int64(before)}, []any{&key}, func() { keys = append(keys, key) })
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
	return deleted, err
}
