package history

import (
	"context"
	"fmt"
	"maps"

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
		go func() { pending <- w.store.write(ctx, batch, cursor, w.Live, &w.counts) }()
	}
}

// A write is one transaction's work.
type write struct {
	*transaction
	store   *Store
	live    bool
	change  int64
	longest timeline.Millis
	counts  Counts
	// These are new in this transaction, and known to the store only once it commits.
	jobs  map[timeline.Job]int64
	steps map[int64]struct{}
	rows  rowBuffers
	// buffered are the runs whose rows are not inserted yet.
	buffered map[timeline.Key]bool
}

func (s *Store) write(ctx context.Context, batch []*encoded, cursor *Cursor, live bool, counts *Counts) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	w := &write{store: s, live: live, counts: *counts, jobs: map[timeline.Job]int64{}, steps: map[int64]struct{}{}, rows: newRowBuffers(), buffered: map[timeline.Key]bool{}}
	err := s.locked(ctx, func(tx *transaction, change int64) (err error) {
		w.transaction, w.change = tx, change
		stored, err := w.storedStates(ctx, batch)
		for _, e := range batch {
			if err == nil {
				err = w.put(ctx, e, stored)
			}
		}
		if err == nil {
			err = w.insertRows(ctx)
		}
		if err == nil && cursor != nil {
			err = cursor.save(ctx, tx)
		}
		if err != nil {
			return err
		}
		return tx.exec(ctx, "UPDATE makespan_store SET change = $1, longest_ms = CASE WHEN longest_ms > $2 THEN longest_ms ELSE $2 END", w.change, int64(w.longest))
	})
	if err == nil {
		*counts = w.counts
		maps.Copy(s.jobs, w.jobs)
		if len(s.steps) > 1<<20 {
			clear(s.steps)
		}
		maps.Copy(s.steps, w.steps)
	}
	return err
}

// locked runs use in a transaction that holds the store's lock, with the last change number.
func (s *Store) locked(ctx context.Context, use func(tx *transaction, change int64) error) error {
	return s.transact(ctx, false, func(tx *transaction) error {
		var change int64
		var version int
		if err := tx.QueryRowContext(ctx, "UPDATE makespan_store SET change = change RETURNING change, version").Scan(&change, &version); err != nil {
			return err
		}
		if version != len(migrations) {
			return fmt.Errorf("another makespan has moved the store to format %d; upgrade this one", version)
		}
		return use(tx, change)
	})
}

func (t *transaction) remove(ctx context.Context, run int64) error {
	for _, rows := range []string{"makespan_task WHERE id", "makespan_dependency WHERE task", "makespan_failure WHERE id"} {
		if err := t.exec(ctx, "DELETE FROM "+rows+" BETWEEN $1 AND $2", run*tasksPerRun, (run+1)*tasksPerRun-1); err != nil {
			return err
		}
	}
	return t.exec(ctx, "DELETE FROM makespan_run WHERE id = $1", run)
}
