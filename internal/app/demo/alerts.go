package demo

import (
	"context"
	"errors"
	"time"

	"makespan/internal/alert"
	"makespan/internal/history"
	"makespan/internal/notify"
	"makespan/internal/timeline"
)

const (
	channel    = "demo"
	watchedFor = 3 * timeline.Day
	downFor    = 35 * timeline.Minute
)

// nowhere is a channel that accepts everything and sends nothing.
type nowhere struct{}

func (nowhere) Send(context.Context, notify.Message) error { return nil }
func (nowhere) Pause() time.Duration                       { return 0 }

// looks returns what a sync sees at an instant. One source goes out of reach shortly before the present.
func looks(at, present timeline.Instant) []alert.Look {
	all := []alert.Look{{Source: "demo-dbt", At: at}, {Source: "demo-airflow", At: at}, {Source: "demo-matillion", At: at}}
	if present.Sub(at) <= downFor {
		all[0].Err = errors.New("dbt.example did not answer within 30 s")
	}
	return all
}

// replay stores runs, which are in the order of their ends, and alerts on the last few days' as they end.
func replay(ctx context.Context, store *history.Store, runs []*timeline.Run, now time.Time) (*alert.Watcher, error) {
	present := timeline.At(now)
	at := present.Add(-watchedFor)
	clock := func() time.Time { return at.Time() }
	watcher := &alert.Watcher{Rules: alert.DefaultRules([]string{channel}), Zone: now.Location(), Now: clock}
	courier := &alert.Courier{
		Store: store, Routes: map[string]alert.Route{channel: {Channel: nowhere{}}}, Now: clock, Sleep: func(context.Context, time.Duration) error { return nil },
	}
	for {
		ended := 0
		for ended < len(runs) && runs[ended].Horizon() <= at {
			ended++
		}
		err := store.Update(ctx, func(tx *history.Tx) error {
			if _, err := tx.Put(ctx, true, runs[:ended]...); err != nil {
				return err
			}
			return watcher.Judge(ctx, tx, looks(at, present))
		})
		if err == nil {
			_, err = courier.Deliver(ctx, channel)
		}
		if runs = runs[ended:]; err != nil || len(runs) == 0 {
			return watcher, err
		}
		next := min(runs[0].Horizon().Add(20*timeline.Second), present)
		// The source is seen one last time, and missed a minute later.
		for _, moment := range []timeline.Instant{present.Add(-downFor - timeline.Minute), present.Add(-downFor)} {
			if moment > at {
				next = min(next, moment)
			}
		}
		at = next
	}
}
