// Package queue is all that touches River, which carries work between processes and retries it across restarts.
// Its jobs only point at rows of the store, so one that is lost or repeated does no harm.
package queue

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"

	"makespan/internal/history"
)

// Queue is the store's queue.
type Queue struct {
	driver   riverdriver.Driver[*sql.Tx]
	listener *pgxpool.Pool
	inserter *river.Client[*sql.Tx]
}

// stopWithin bounds the wait for workers, which River prolongs while the store is down.
const stopWithin = 10 * time.Second

var silent = slog.New(slog.DiscardHandler)

// Open opens the queue, and makes or upgrades its tables.
func Open(ctx context.Context, store *history.Store) (q *Queue, err error) {
	db, url := store.DB()
	q = &Queue{driver: riversqlite.New(db)}
	if url != "" {
		// The pool connects only when a worker listens.
		if q.listener, err = pgxpool.New(ctx, url); err != nil {
			return nil, err
		}
		q.driver = riverdatabasesql.NewWithPgxListener(db, q.listener)
	}
	if err = q.migrate(ctx, store); err == nil {
		q.inserter, err = river.NewClient(q.driver, &river.Config{Logger: silent, FetchCooldown: river.FetchCooldownMin})
	}
	if err != nil {
		q.Close()
		return nil, fmt.Errorf("opening the store's queue: %w", err)
	}
	return q, nil
}

func (q *Queue) migrate(ctx context.Context, store *history.Store) error {
	migrator, err := rivermigrate.New(q.driver, &rivermigrate.Config{Logger: silent})
	if err != nil {
		return err
	}
	if result, err := migrator.Validate(ctx, nil); err != nil || result.OK {
		return err
	}
	return store.Exclusively(ctx, "queue schema", func() error {
		_, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		return err
	})
}

// Close closes the queue, but not its store.
func (q *Queue) Close() {
	if q.listener != nil {
		q.listener.Close()
	}
}

// Workers are what a process does for the queue.
type Workers struct {
	// Deliver sends what is waiting for a channel. After an error it is called again, ever later; after a wait, then.
	Deliver func(ctx context.Context, channel string) (wait time.Duration, err error)
	// Wake, if set, is called when there is work for the server of this name.
	Wake   func()
	Server string
}

// Work starts the workers. Stop ends them, and waits a while for that.
func (q *Queue) Work(ctx context.Context, workers Workers) (stop func(), err error) {
	config := &river.Config{
		Logger: silent, Workers: river.NewWorkers(), Queues: map[string]river.QueueConfig{deliveries: {MaxWorkers: channelsAtOnce}},
		JobTimeout: deliveryTime, RescueStuckJobsAfter: deliveryTime, CompletedJobRetentionPeriod: time.Minute,
		// A hand-off waits for this, and a wake-up within it is left to the next poll.
		FetchCooldown: river.FetchCooldownMin,
	}
	if river.AddWorker(config.Workers, &waker{wake: workers.Wake}); workers.Wake != nil {
		config.Queues[queueOf(workers.Server)] = river.QueueConfig{MaxWorkers: 100}
	}
	river.AddWorker(config.Workers, &deliverer{deliver: workers.Deliver})
	client, err := river.NewClient(q.driver, config)
	if err == nil {
		err = client.Start(context.WithoutCancel(ctx))
	}
	if err != nil {
		return nil, fmt.Errorf("starting the store's queue: %w", err)
	}
	return func() {
		limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopWithin)
		defer cancel()
		_ = client.StopAndCancel(limited) // What it could not record is rescued later.
	}, nil
}
