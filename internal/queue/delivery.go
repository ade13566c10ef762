package queue

import (
	"context"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"makespan/internal/history"
)

const (
	deliveries     = "makespan_alerts"
	channelsAtOnce = 32
	// A killed process's delivery keeps the queue from its channel for deliveryTime, and until River next looks for such.
	deliveryTime   = time.Minute
	longestBackOff = 5 * time.Minute
)

type delivery struct {
	Channel string `json:"channel"`
}

func (delivery) Kind() string { return "makespan_delivery" }

// A channel has one delivery at a time, so that a long outage is probed by one request and not by one for each alert.
func (delivery) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: deliveries, MaxAttempts: 300, UniqueOpts: river.UniqueOpts{ByArgs: true, ByState: []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRetryable, rivertype.JobStateRunning, rivertype.JobStateScheduled,
	}}}
}

// Deliver asks for a channel's alerts to be sent once the transaction commits, unless that is in hand.
func (q *Queue) Deliver(ctx context.Context, tx *history.Tx, channel string) error {
	_, err := q.inserter.InsertTx(ctx, tx.Tx, delivery{channel}, nil)
	return err
}

type deliverer struct {
	river.WorkerDefaults[delivery]
	deliver func(context.Context, string) (time.Duration, error)
}

func (d *deliverer) Work(ctx context.Context, job *river.Job[delivery]) error {
	wait, err := d.deliver(ctx, job.Args.Channel)
	if wait > 0 {
		return river.JobSnooze(wait)
	}
	return err
}

func (d *deliverer) NextRetry(job *river.Job[delivery]) time.Time {
	return time.Now().Add(backOff(job.Attempt))
}

func backOff(attempt int) time.Duration { return min(time.Second<<min(attempt-1, 20), longestBackOff) }
