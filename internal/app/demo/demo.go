// Package demo makes a month of synthetic history for the dashboard to show.
package demo

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"makespan/internal/batch"
	"makespan/internal/history"
	"makespan/internal/timeline"
)

// Fill fills an empty store. It returns the batch's settings, and a function that keeps the store looking live until
// the context ends.
func Fill(ctx context.Context, store *history.Store, zone *time.Location, now time.Time) (*batch.Settings, func() error, error) {
	now = now.In(zone)
	var runs []*timeline.Run
	jobs := catalogue()
	for i, j := range jobs {
		runs = append(runs, j.month(uint64(i), now)...)
	}
	batchJob, batchRun := jobs[len(jobs)-1], runs[len(runs)-1]
	for _, run := range runs {
		if err := run.Validate(); err != nil {
			return nil, nil, err
		} else if len(run.Warnings) > 0 {
			return nil, nil, fmt.Errorf("the demonstration's run %s of %s is unsound: %s", run.ID, run.Name, run.Warnings[0])
		}
	}
	slices.SortStableFunc(runs, func(a, b *timeline.Run) int { return cmp.Compare(a.Horizon(), b.Horizon()) })
	watcher, err := replay(ctx, store, runs, now)
	if err != nil {
		return nil, nil, err
	}
	settings, err := stageBatch(ctx, store, batchJob, batchRun, now)
	return settings, func() error {
		for {
			select {
			case <-ctx.Done():
				return nil
			case <-time.After(time.Second):
			}
			err := store.Write(ctx, func(s *history.Session) {
				at := s.Now()
				s.Exec("UPDATE makespan_server SET beat_ms = $1", int64(at))
				s.Do(func() error { return watcher.NoteLooks(ctx, s.Tx, looks(at, timeline.At(now))) })
			})
			if err != nil && ctx.Err() == nil {
				return err
			}
		}
	}, err
}
