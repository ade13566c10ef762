package history

import (
	"context"
	"fmt"

	"makespan/internal/timeline"
)

// Counts say what became of the runs given to a Writer.
type Counts struct {
	New       int `json:"new"`
	Updated   int `json:"updated"`
	Unchanged int `json:"unchanged"`
}

// batchTasks is about how many tasks go in a transaction. More hold the lock and memory for longer, and gain little.
const batchTasks = 30_000

// Writer stores runs in batches, one being written while the next is read. A run is stored whole or not at all.
// It is not for concurrent use, and must be flushed.
type Writer struct {
	// Live says that runs are as their scheduler has them now, so that one can return to an earlier state.
	Live bool
	// Then, if set, ends each transaction that changes a run.
	Then func(context.Context, *Tx) error

	store   *Store
	batch   []*encoded
	size    int
	pending chan error
	err     error
	counts  Counts
}

// NewWriter returns a writer.
func (s *Store) NewWriter() *Writer { return &Writer{store: s} }

// Add stores a validated run, unless the store has it in the same or a later state.
func (w *Writer) Add(ctx context.Context, run *timeline.Run) error {
	w.batch, w.size = append(w.batch, encode(run)), w.size+len(run.Tasks)+10
	if w.size >= batchTasks {
		w.start(ctx, nil)
	}
	return w.err
}

// Flush stores the runs added so far, together with a source's cursor if one is given.
func (w *Writer) Flush(ctx context.Context, cursor *Cursor) (Counts, error) {
	if len(w.batch) > 0 || cursor != nil {
		w.start(ctx, cursor)
	}
	w.wait()
	return w.counts, w.err
}

func (w *Writer) wait() {
	if w.pending != nil {
		if err := <-w.pending; err != nil {
			w.err = fmt.Errorf("writing to the store: %w", err)
		}
		w.pending = nil
	}
}

// start does nothing after a failure, so that a cursor never passes runs that were not stored.
func (w *Writer) start(ctx context.Context, cursor *Cursor) {
	batch := w.batch
	w.batch, w.size = nil, 0
	if w.wait(); w.err == nil {
		pending := make(chan error, 1)
		w.pending = pending
		go func() { pending <- w.write(ctx, batch, cursor) }()
	}
}

func (w *Writer) write(ctx context.Context, batch []*encoded, cursor *Cursor) error {
	counts := w.counts
	err := w.store.Update(ctx, func(tx *Tx) error {
		before := tx.change
		err := tx.put(ctx, batch, w.Live, &counts)
		if err == nil && cursor != nil {
			err = cursor.save(ctx, tx)
		}
		if err == nil && w.Then != nil && tx.change > before {
			err = w.Then(ctx, tx)
		}
		return err
	})
	if err == nil {
		w.counts = counts
	}
	return err
}

// A write is the storing of one batch.
type write struct {
	*Tx
	live    bool
	longest timeline.Millis
	counts  *Counts
	rows    rowBuffers
	// buffered are the runs whose rows are not inserted yet.
	buffered map[timeline.Key]bool
}

// Put stores validated runs as a Writer does.
func (t *Tx) Put(ctx context.Context, live bool, runs ...*timeline.Run) (counts Counts, err error) {
	batch := make([]*encoded, len(runs))
	for i, run := range runs {
		batch[i] = encode(run)
	}
	err = t.put(ctx, batch, live, &counts)
	return counts, err
}

func (t *Tx) put(ctx context.Context, batch []*encoded, live bool, counts *Counts) error {
	w := &write{Tx: t, live: live, counts: counts, rows: newRowBuffers(), buffered: map[timeline.Key]bool{}}
	t.allJobs, t.failedInside = nil, nil
	stored, err := w.storedStates(ctx, batch)
	for _, e := range batch {
		if err == nil {
			err = w.put(ctx, e, stored)
		}
	}
	if err == nil {
		err = w.insertRows(ctx)
	}
	if err != nil {
		return err
	}
	return t.Exec(ctx, "UPDATE makespan_store SET change = $1, longest_ms = CASE WHEN longest_ms > $2 THEN longest_ms ELSE $2 END", t.change, int64(w.longest))
}

func (t *Tx) remove(ctx context.Context, run int64) error {
	for _, rows := range []string{"makespan_task WHERE id", "makespan_dependency WHERE task", "makespan_failure WHERE id"} {
		if err := t.Exec(ctx, "DELETE FROM "+rows+" BETWEEN $1 AND $2", run*tasksPerRun, (run+1)*tasksPerRun-1); err != nil {
			return err
		}
	}
	return t.Exec(ctx, "DELETE FROM makespan_run WHERE id = $1", run)
}
