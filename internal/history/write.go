package history

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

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
		go func() { pending <- w.store.write(ctx, batch, cursor, &w.counts) }()
	}
}

// A write is one transaction's work.
type write struct {
	*transaction
	store   *Store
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

func (s *Store) write(ctx context.Context, batch []*encoded, cursor *Cursor, counts *Counts) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	w := &write{store: s, counts: *counts, jobs: map[timeline.Job]int64{}, steps: map[int64]struct{}{}, rows: newRowBuffers(), buffered: map[timeline.Key]bool{}}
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

func (w *write) put(ctx context.Context, e *encoded, stored map[timeline.Key][]*Record) error {
	key := e.Header.Key()
	at := slices.IndexFunc(stored[key], func(r *Record) bool { return r.IsSameRun(&e.Header) })
	if at < 0 {
		w.counts.New++
		e.Key, stored[key] = w.change+1, append(stored[key], &e.Record)
		return w.add(ctx, e)
	}
	old := stored[key][at]
	if w.buffered[key] && old.digest != e.digest {
		if err := w.insertRows(ctx); err != nil {
			return err
		}
	}
	if e.run.MayContinue(&old.Header) {
		earlier, err := w.store.load(ctx, w.transaction, old, map[int64]*step{})
		if err != nil {
			return err
		}
		e = encode(e.run.After(earlier))
	}
	if !e.replaces(old) {
		w.counts.Unchanged++
		if e.digest != old.digest || e.Seen <= old.Seen || w.buffered[key] {
			return nil
		}
		return w.exec(ctx, "UPDATE makespan_run SET seen_ms = $1, work_ms = $2 WHERE id = $3", int64(e.Seen), int64(e.Work), old.Key)
	}
	w.counts.Updated++
	if err := w.remove(ctx, old.Key); err != nil {
		return err
	}
	e.Key, stored[key][at] = old.Key, &e.Record
	return w.add(ctx, e)
}

// replaces reports whether a run is a later or fuller state of a stored one.
func (e *encoded) replaces(old *Record) bool {
	switch {
	case e.digest == old.digest || old.Supersedes(&e.Header):
		return false
	case e.Supersedes(&old.Header):
		return true
	}
	return e.Tasks >= old.Tasks && (e.hasDependencies || !old.hasDependencies)
}

func (t *transaction) remove(ctx context.Context, run int64) error {
	for _, rows := range []string{"makespan_task WHERE id", "makespan_dependency WHERE task", "makespan_failure WHERE id"} {
		if err := t.exec(ctx, "DELETE FROM "+rows+" BETWEEN $1 AND $2", run*tasksPerRun, (run+1)*tasksPerRun-1); err != nil {
			return err
		}
	}
	return t.exec(ctx, "DELETE FROM makespan_run WHERE id = $1", run)
}

// storedStates returns the stored runs that have the ids of a batch's, asking for many at once.
func (w *write) storedStates(ctx context.Context, batch []*encoded) (map[timeline.Key][]*Record, error) {
	stored := map[timeline.Key][]*Record{}
	var keys []timeline.Key
	for _, e := range batch {
		if _, seen := stored[e.Header.Key()]; !seen {
			stored[e.Header.Key()], keys = nil, append(keys, e.Header.Key())
		}
	}
	const perQuery = 50
	query := "SELECT r." + strings.Join(runColumns, ", r.") + ", wanted.column3 FROM (VALUES "
	for i := range perQuery {
		query += fmt.Sprintf("(CAST($%d AS TEXT), CAST($%d AS BIGINT), %d),", 2*i+1, 2*i+2, i)
	}
	query = strings.TrimSuffix(query, ",") + ") AS wanted CROSS JOIN makespan_run r WHERE r.native_id = wanted.column1 AND r.job = wanted.column2"
	for some := range slices.Chunk(keys, perQuery) {
		args := make([]any, 2*perQuery)
		for i, key := range some {
			job, err := w.jobID(ctx, key.Job)
			if err != nil {
				return nil, err
			}
			args[2*i], args[2*i+1] = storable(key.ID), job
		}
		var scanner recordScanner
		var i int
		if err := w.each(ctx, query, args, append(scanner.targets(), &i), func() {
			stored[some[i]] = append(stored[some[i]], scanner.record(w.store, some[i].Job))
		}); err != nil {
			return nil, err
		}
	}
	return stored, nil
}

// jobID stores a job if it is new. Like a step's, its id is a hash, so that no other process needs asking.
func (w *write) jobID(ctx context.Context, job timeline.Job) (int64, error) {
	if id := cmp.Or(w.store.jobs[job], w.jobs[job]); id != 0 {
		return id, nil
	}
	var id hash
	values := []any{nil}
	for _, text := range []string{job.Source, job.Namespace, job.Project, job.Environment, job.Name, job.ID} {
		id, values = id.text(storable(text)), append(values, storable(text))
	}
	values[0], w.jobs[job] = int64(id), int64(id)
	return int64(id), w.exec(ctx, "INSERT INTO makespan_job VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING", values...)
}
