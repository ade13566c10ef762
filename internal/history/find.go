package history

import (
	"cmp"
	"context"
	"fmt"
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
func (s *Store) Find(ctx context.Context, q Query) (records []*Record, err error) {
	err = s.transact(ctx, true, func(tx *transaction) error {
		jobs, ofJobs, err := readJobs(ctx, tx, q.Jobs)
		if err != nil {
			return err
		}
		var longest timeline.Millis
		if err := tx.QueryRowContext(ctx, "SELECT longest_ms FROM makespan_store").Scan(&longest); err != nil {
			return err
		}
		// Unfinished runs are sought apart, since they may have begun any time ago.
		for _, finished := range []bool{false, true} {
			if finished && q.Unfinished {
				break
			}
			var scanner recordScanner
			clauses, args := q.clauses(ofJobs, finished, longest)
			if err := tx.each(ctx, selectRuns+clauses, args, scanner.targets(), func() {
				if record := scanner.record(s, jobs[scanner.job]); q.Matches(&record.Header) {
					records = append(records, record)
				}
			}); err != nil {
				return err
			}
		}
		return nil
	})
	return q.Arrange(records), err
}

func (q Query) clauses(ofJobs string, finished bool, longest timeline.Millis) (string, []any) {
	if !finished {
		return "WHERE end_ms IS NULL" + ofJobs, nil
	}
	var args []any
	clauses := "WHERE end_ms IS NOT NULL" + ofJobs
	if q.ID != "" {
		// Adding 0 stops the planner from preferring the index by job.
		clauses, args = strings.Replace(clauses, "job IN", "job + 0 IN", 1)+" AND native_id = $1", []any{storable(q.ID)}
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
		clauses += fmt.Sprintf(" ORDER BY began_ms %s LIMIT %d", map[bool]string{true: "ASC", false: "DESC"}[q.Earliest], q.Limit)
	}
	return clauses, args
}

// readJobs returns every job by its id, and a condition on the column job that keeps those wanted.
// There are few enough to choose among here, where names compare the same whatever the database.
func readJobs(ctx context.Context, tx *transaction, wanted func(timeline.Job) bool) (map[int64]timeline.Job, string, error) {
	jobs, ids := map[int64]timeline.Job{}, []string{}
	var id int64
	var j timeline.Job
	err := tx.each(ctx, "SELECT id, source, namespace, project, environment, name, native_id FROM makespan_job", nil,
		[]any{&id, &j.Source, &j.Namespace, &j.Project, &j.Environment, &j.Name, &j.ID}, func() {
			if jobs[id] = j; wanted == nil || wanted(j) {
				ids = append(ids, strconv.FormatInt(id, 10))
			}
		})
	switch len(ids) {
	case len(jobs):
		return jobs, "", err
	case 0:
		return jobs, " AND 1 = 0", err
	}
	return jobs, " AND job IN (" + strings.Join(ids, ",") + ")", err
}

// Changes returns up to limit runs that have changed since a change number, in the order that they last did.
func (s *Store) Changes(ctx context.Context, after int64, limit int) (records []*Record, err error) {
	err = s.transact(ctx, true, func(tx *transaction) error {
		jobs, _, err := readJobs(ctx, tx, nil)
		if err != nil {
			return err
		}
		var scanner recordScanner
		return tx.each(ctx, selectRuns+"WHERE change > $1 ORDER BY change LIMIT $2", []any{after, limit}, scanner.targets(), func() {
			records = append(records, scanner.record(s, jobs[scanner.job]))
		})
	})
	return records, err
}

// Identity returns the id that the store was given when it was made, and its last change number.
func (s *Store) Identity(ctx context.Context) (id string, change int64, err error) {
	err = s.db.QueryRowContext(ctx, "SELECT id, change FROM makespan_store").Scan(&id, &change)
	return id, change, err
}
