package history

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"makespan/internal/timeline"
)

// Query chooses runs. What is left empty matches everything.
type Query struct {
	Jobs   func(timeline.Job) bool
	ID     string
	States []timeline.State
	// UnderWay keeps the runs that were under way at some moment in it, and Began those that began in it.
	UnderWay, Began *Period
	Unfinished      bool
	// Limit keeps only the latest runs or, with Earliest, the first.
	Limit    int
	Earliest bool
}

// Period is from one instant to another, both included. An unknown one is no bound.
type Period struct{ From, To timeline.Instant }

func (p *Period) bounds() (from, to timeline.Instant) {
	if p == nil {
		return math.MinInt64, math.MaxInt64
	}
	return p.From, p.To.Or(math.MaxInt64)
}

// Matches reports whether the query would find a run, were it not for its limit.
func (q Query) Matches(h *timeline.Header) bool {
	from, to := q.Began.bounds()
	return (q.Jobs == nil || q.Jobs(h.Job)) && (q.ID == "" || q.ID == h.ID) && (len(q.States) == 0 || slices.Contains(q.States, h.State)) &&
		h.Began() >= from && h.Began() <= to && h.Overlaps(q.UnderWay.bounds()) && (!q.Unfinished || !h.End.Known())
}

// Arrange puts records that match in order, oldest first, and applies the limit.
func (q Query) Arrange(records []*Record) []*Record {
	slices.SortFunc(records, func(a, b *Record) int { return cmp.Or(a.Compare(&b.Header), cmp.Compare(a.Key, b.Key)) })
	switch {
	case q.Limit == 0 || len(records) <= q.Limit:
		return records
	case q.Earliest:
		return records[:q.Limit]
	}
	return records[len(records)-q.Limit:]
}

// Find returns the runs that a query chooses, oldest first.
func (s *Store) Find(ctx context.Context, q Query) ([]*Record, error) {
	return viewed(ctx, s, func(tx *Tx) ([]*Record, error) { return tx.Find(ctx, q) })
}

// Find is Store.Find within the transaction.
func (t *Tx) Find(ctx context.Context, q Query) (records []*Record, err error) {
	jobs, ofJobs, err := readJobs(ctx, t, q.Jobs)
	if err != nil {
		return nil, err
	}
	var longest timeline.Millis
	if err := t.Each(ctx, "SELECT longest_ms FROM makespan_store", nil, []any{&longest}, nil); err != nil {
		return nil, err
	}
	// Unfinished runs are sought apart, since they may have begun any time ago.
	for _, finished := range []bool{false, true} {
		if finished && q.Unfinished {
			break
		}
		var scanner recordScanner
		clauses, args := q.clauses(ofJobs, finished, longest)
		if err := t.Each(ctx, selectRuns+clauses, args, scanner.targets(), func() {
			if record := scanner.record(t.store, jobs[scanner.job]); q.Matches(&record.Header) {
				records = append(records, record)
			}
		}); err != nil {
			return nil, err
		}
	}
	return q.Arrange(records), nil
}

func (q Query) clauses(ofJobs string, finished bool, longest timeline.Millis) (string, []any) {
	if !finished {
		return "WHERE end_ms IS NULL" + ofJobs, nil
	}
	var args []any
	clauses := "WHERE end_ms IS NOT NULL" + ofJobs
	if q.ID != "" {
		// Adding 0 stops the planner from preferring the index by job.
		clauses, args = strings.Replace(clauses, "job IN", "job + 0 IN", 1)+" AND native_id = $1", []any{Storable(q.ID)}
	}
	if len(q.States) > 0 {
		var names []string
		for _, state := range q.States {
			names = append(names, "'"+state.String()+"'")
		}
		clauses += " AND state IN (" + strings.Join(names, ",") + ")"
	}
	from, to := q.Began.bounds()
	since, until := q.UnderWay.bounds()
	if since.Known() {
		from, clauses = max(from, since.Add(-longest)), clauses+fmt.Sprint(" AND end_ms >= ", int64(since))
	}
	if from.Known() {
		clauses += fmt.Sprint(" AND began_ms >= ", int64(from))
	}
	if to = min(to, until); to != math.MaxInt64 {
		clauses += fmt.Sprint(" AND began_ms <= ", int64(to))
	}
	if q.Limit > 0 && q.ID == "" {
		order := "DESC"
		if q.Earliest {
			order = "ASC"
		}
		clauses += fmt.Sprintf(" ORDER BY began_ms %s LIMIT %d", order, q.Limit)
	}
	return clauses, args
}

// Jobs returns every job by its key. The map must not be changed.
func (t *Tx) Jobs(ctx context.Context) (map[int64]timeline.Job, error) {
	if t.allJobs != nil {
		return t.allJobs, nil
	}
	jobs := map[int64]timeline.Job{}
	var id int64
	var j timeline.Job
	err := t.Each(ctx, "SELECT id, source, namespace, project, environment, name, native_id FROM makespan_job", nil,
		[]any{&id, &j.Source, &j.Namespace, &j.Project, &j.Environment, &j.Name, &j.ID}, func() { jobs[id] = j })
	if err == nil {
		t.allJobs = jobs
	}
	return jobs, err
}

// readJobs returns every job, and a condition on the column job that keeps those wanted.
// There are few enough to choose among here, where names compare the same whatever the database.
func readJobs(ctx context.Context, tx *Tx, wanted func(timeline.Job) bool) (map[int64]timeline.Job, string, error) {
	jobs, err := tx.Jobs(ctx)
	var ids []string
	for id, job := range jobs {
		if wanted == nil || wanted(job) {
			ids = append(ids, strconv.FormatInt(id, 10))
		}
	}
	switch len(ids) {
	case len(jobs):
		return jobs, "", err
	case 0:
		return jobs, " AND 1 = 0", err
	}
	return jobs, " AND job IN (" + strings.Join(ids, ",") + ")", err
}

// Changes returns up to limit runs that have changed since a change number, in the order that they last did.
func (s *Store) Changes(ctx context.Context, after int64, limit int) ([]*Record, error) {
	return viewed(ctx, s, func(tx *Tx) ([]*Record, error) {
		return tx.records(ctx, "WHERE change > $1 ORDER BY change LIMIT $2", after, limit)
	})
}

// RecentChanges returns the runs that have changed since a change number, but for those that ended before an instant.
// Of those it returns only the keys of their jobs.
func (t *Tx) RecentChanges(ctx context.Context, after int64, from timeline.Instant) (records []*Record, otherJobs []int64, err error) {
	var job int64
	// Adding 0 stops the planner from walking the index by job.
	err = t.Each(ctx, "SELECT DISTINCT job + 0 FROM makespan_run WHERE change > $1 AND end_ms < $2", []any{after, int64(from)}, []any{&job}, func() { otherJobs = append(otherJobs, job) })
	if err == nil {
		records, err = t.records(ctx, "WHERE change > $1 AND (end_ms >= $2 OR end_ms IS NULL)", after, int64(from))
	}
	return records, otherJobs, err
}

func (t *Tx) records(ctx context.Context, clauses string, args ...any) (records []*Record, err error) {
	jobs, err := t.Jobs(ctx)
	if err != nil {
		return nil, err
	}
	var scanner recordScanner
	err = t.Each(ctx, selectRuns+clauses, args, scanner.targets(), func() { records = append(records, scanner.record(t.store, jobs[scanner.job])) })
	return records, err
}

// Identity returns the id that the store was given when it was made, and its last change number.
func (s *Store) Identity(ctx context.Context) (id string, change int64, err error) {
	err = s.db.QueryRowContext(ctx, "SELECT id, change FROM makespan_store").Scan(&id, &change)
	return id, change, err
}

// LatestRuns returns the latest run of some jobs, in the order of their names, and how many jobs there are.
func (s *Store) LatestRuns(ctx context.Context, skip, count int) (records []*Record, all int, err error) {
	err = s.View(ctx, func(tx *Tx) error {
		jobs, err := tx.Jobs(ctx)
		keys := slices.SortedFunc(maps.Keys(jobs), func(a, b int64) int { return jobs[a].Compare(jobs[b]) })
		var ids []string
		for _, key := range keys[min(skip, len(keys)):min(skip+count, len(keys))] {
			ids = append(ids, strconv.FormatInt(key, 10))
		}
		if all = len(keys); err != nil || len(ids) == 0 {
			return err
		}
		records, err = tx.records(ctx, "WHERE id IN (SELECT (SELECT id FROM makespan_run r WHERE r.job = j.id ORDER BY began_ms DESC LIMIT 1) FROM makespan_job j WHERE j.id IN ("+strings.Join(ids, ",")+"))")
		return err
	})
	slices.SortFunc(records, func(a, b *Record) int { return a.Job.Compare(b.Job) })
	return records, all, err
}
