package queue

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/riverqueue/river"

	"makespan/internal/history"
)

// A wake hands work to a server: it has a task to take, or one to cancel.
type wake struct{}

func (wake) Kind() string { return "makespan_wake" }

// River allows few characters in a queue's name.
func queueOf(server string) string {
	return fmt.Sprintf("makespan_%.12x", sha256.Sum256([]byte(server)))
}

// Wake has a server look at the store once the transaction commits.
func (q *Queue) Wake(ctx context.Context, tx *history.Tx, server string) error {
	_, err := q.inserter.InsertTx(ctx, tx.Tx, wake{}, &river.InsertOpts{Queue: queueOf(server), MaxAttempts: 1})
	return err
}

type waker struct {
	river.WorkerDefaults[wake]
	wake func()
}

func (w *waker) Work(context.Context, *river.Job[wake]) error {
	w.wake()
	return nil
}
