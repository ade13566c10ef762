package history

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"makespan/internal/timeline"
)

// put stores a run as new, as the next state of a stored one, or not at all.
func (w *write) put(ctx context.Context, e *encoded, stored map[timeline.Key][]*Record) error {
	key := e.Header.Key()
	var same, namesakes []*Record
	for _, record := range stored[key] {
		if record.IsSameRun(&e.Header) {
			same = append(same, record)
		} else {
			namesakes = append(namesakes, record)
		}
	}
	if len(same) == 0 {
		w.counts.New++
		e.Key, stored[key] = w.change+1, append(namesakes, &e.Record)
		return w.add(ctx, e)
	}
	old := same[0]
	if e.digest == old.digest {
		if w.counts.Unchanged++; e.Seen <= old.Seen || w.buffered[key] {
			return nil
		}
		return w.Exec(ctx, "UPDATE makespan_run SET seen_ms = $1, work_ms = $2 WHERE id = $3", int64(e.Seen), int64(e.Work), old.Key)
	}
	next, err := w.nextState(ctx, e, same)
	if err != nil || (next.digest == old.digest && len(same) == 1) {
		w.counts.Unchanged++
		return err
	}
	w.counts.Updated++
	for _, record := range same {
		if err := w.remove(ctx, record.Key); err != nil {
			return err
		}
	}
	next.Key, next.earlier = old.Key, mark(old.digest)+old.earlier[:min(len(old.earlier), rememberedStates*len(mark(0)))]
	stored[key] = append(namesakes, &next.Record)
	return w.add(ctx, next)
}

// nextState returns the latest of a run's states, joined with whatever tasks only the others have.
// There are several stored ones when parts of it came first, too far apart to be known as one run.
func (w *write) nextState(ctx context.Context, e *encoded, same []*Record) (*encoded, error) {
	if w.buffered[e.Header.Key()] {
		if err := w.insertRows(ctx); err != nil {
			return nil, err
		}
	}
	for _, old := range same {
		run, err := loadRun(ctx, w.Tx, old, map[int64]*step{})
		if err != nil {
			return nil, err
		}
		if w.replaces(e, old) {
			e = encode(e.run.Joined(run))
		} else {
			e = encode(run.Joined(e.run))
		}
	}
	return e, nil
}

// rememberedStates is how many of a run's earlier states are recognised if they come again.
const rememberedStates = 16

func mark(digest int64) string { return fmt.Sprintf("%016x ", uint64(digest)) }

// replaces reports whether a run is a later state than a stored one. Where their times do not say, the newcomer is,
// unless it knows less, or is from a file that the store has moved on from.
func (w *write) replaces(e *encoded, old *Record) bool {
	if e.Supersedes(&old.Header) || old.Supersedes(&e.Header) {
		return e.Supersedes(&old.Header)
	}
	return e.Tasks >= old.Tasks && (e.hasDependencies || !old.hasDependencies) && (w.live || !strings.Contains(old.earlier, mark(e.digest)))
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
			args[2*i], args[2*i+1] = Storable(key.ID), job
		}
		var scanner recordScanner
		var i int
		if err := w.Each(ctx, query, args, append(scanner.targets(), &i), func() {
			stored[some[i]] = append(stored[some[i]], scanner.record(w.store, some[i].Job))
		}); err != nil {
			return nil, err
		}
	}
	return stored, nil
}

// JobKey identifies a job in the store. Like a step's, it is a hash, so that no other process needs asking.
func JobKey(job timeline.Job) int64 {
	var id hash
	for _, text := range jobTexts(job) {
		id = id.text(text)
	}
	return int64(id)
}

func jobTexts(job timeline.Job) [6]string {
	return [6]string{Storable(job.Source), Storable(job.Namespace), Storable(job.Project), Storable(job.Environment), Storable(job.Name), Storable(job.ID)}
}

// jobID stores a job if it is new.
func (w *write) jobID(ctx context.Context, job timeline.Job) (int64, error) {
	if id := cmp.Or(w.store.jobs[job], w.jobs[job]); id != 0 {
		return id, nil
	}
	id, t := JobKey(job), jobTexts(job)
	w.jobs[job] = id
	return id, w.Exec(ctx, "INSERT INTO makespan_job VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING", id, t[0], t[1], t[2], t[3], t[4], t[5])
}
