package history

import (
	"context"
	"fmt"
	"strings"

	"makespan/internal/profile"
)

// Failure is a deepest failing component with its run. Its name is empty for a run that failed outside any task.
type Failure struct {
	Run *Record
	profile.Failure
}

// Failures returns the failures within a period of the runs that a query's Jobs and ID choose, up to its limit, latest first.
func (s *Store) Failures(ctx context.Context, q Query, during Period) (failures []Failure, err error) {
	err = s.View(ctx, func(tx *Tx) error {
		jobs, ofJobs, err := readJobs(ctx, tx, q.Jobs)
		if err != nil {
			return err
		}
		from, to := during.bounds()
		args := []any{int64(from), int64(to)}
		query := "SELECT r." + strings.Join(runColumns, ", r.") + ", " + failureColumns +
			" FROM makespan_failure f CROSS JOIN makespan_run r WHERE r.id = f.run AND f.at_ms BETWEEN $1 AND $2" + strings.Replace(ofJobs, "job", "r.job", 1)
		if q.ID != "" {
			query, args = query+" AND r.native_id = $3", append(args, Storable(q.ID))
		}
		if query += " ORDER BY f.at_ms DESC, f.id"; q.Limit > 0 {
			query += fmt.Sprint(" LIMIT ", q.Limit)
		}
		var scanner recordScanner
		var f profile.Failure
		return tx.Each(ctx, query, args, append(scanner.targets(), failureTargets(&f)...), func() {
			failures = append(failures, Failure{scanner.record(s, jobs[scanner.job]), f})
		})
	})
	return failures, err
}

const failureColumns = "f.at_ms, f.job, f.component, f.task, f.times, f.handled, f.retried, f.message"

func failureTargets(f *profile.Failure) []any {
	return []any{&f.At, &f.Job, &f.Name, &f.Task, &f.Times, &f.Handled, &f.Retried, &f.Message}
}

// FailuresOf returns a run's failures, the likeliest cause first.
func (t *Tx) FailuresOf(ctx context.Context, run *Record) (failures []profile.Failure, err error) {
	var f profile.Failure
	err = t.Each(ctx, "SELECT "+failureColumns+" FROM makespan_failure f WHERE id BETWEEN $1 AND $2 ORDER BY id",
		[]any{run.TaskKey(0), run.TaskKey(tasksPerRun - 1)}, failureTargets(&f), func() { failures = append(failures, f) })
	return failures, err
}
