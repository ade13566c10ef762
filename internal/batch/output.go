package batch

import (
	"cmp"
	"context"
	"fmt"

	"makespan/internal/history"
	"makespan/internal/timeline"
)

// Output is what one attempt wrote.
type Output struct {
	Job     string           `json:"job"`
	Run     int64            `json:"run"`
	Task    string           `json:"task"`
	Attempt int              `json:"attempt"`
	Server  string           `json:"server"`
	State   string           `json:"state"`
	Start   timeline.Instant `json:"started_at"`
	End     timeline.Instant `json:"ended_at"`
	Message string           `json:"message,omitempty"`
	Text    string           `json:"output"`
}

// Outputs calls use with each attempt of a run, or for 0 of the job's latest that has started.
func Outputs(ctx context.Context, store *history.Store, job string, number int64, use func(Output)) error {
	return store.Read(ctx, func(s *history.Session) {
		runs := readRuns(s, "WHERE r.job = $1 AND (number = $2 OR ($2 = 0 AND start_ms IS NOT NULL)) ORDER BY number DESC LIMIT 1", job, number)
		if len(runs) == 0 {
			if number == 0 {
				s.Err = cmp.Or(s.Err, fmt.Errorf("no run of a job named %s has started", job))
			}
			s.Err = cmp.Or(s.Err, fmt.Errorf("%s has no run %d; output is kept for a job's last %d", job, number, keptRuns))
			return
		}
		o := Output{Job: job, Run: runs[0].number}
		s.Each("SELECT label, number, server, state, start_ms, end_ms, message, output FROM makespan_attempt WHERE run = $1 ORDER BY id", []any{runs[0].id},
			[]any{&o.Task, &o.Attempt, &o.Server, &o.State, &o.Start, history.Time{Instant: &o.End}, &o.Message, &o.Text}, func() { use(o) })
	})
}
