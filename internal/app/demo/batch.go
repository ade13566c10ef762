package demo

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"makespan/internal/batch"
	"makespan/internal/history"
	"makespan/internal/timeline"
)

// stageBatch writes the rows of a server in the midst of a run. A real server would have to run commands to get there.
func stageBatch(ctx context.Context, store *history.Store, j *job, run *timeline.Run, now time.Time) (*batch.Settings, error) {
	zone, due := now.Location(), j.lastDue(now)
	recurrence, err := batch.NewRecurrence(fmt.Sprintf("%d %d * * *", due.Minute(), due.Hour()), zone)
	if err != nil {
		return nil, err
	}
	settings := &batch.Settings{
		Zone: zone, Servers: map[string]batch.Post{j.server: batch.AllDay(j.threads)},
		Jobs: map[string]*batch.Job{j.name: {Name: j.name, Digest: "demo", Group: batch.DefaultGroup, Recurrence: recurrence}},
	}
	number, _ := strconv.Atoi(run.ID)
	return settings, store.Write(ctx, func(s *history.Session) {
		post := fmt.Sprintf(`{"schedule":[{"threads":%d}],"zone":%q,"jobs":["demo"]}`, j.threads, zone)
		s.Exec("INSERT INTO makespan_server VALUES ($1, 'demo', 'batch.example', 1, $2, TRUE, $3, NULL, $4)", j.server, int64(s.Now()), j.threads, post)
		states := map[string]int{}
		for i, t := range run.Tasks {
			state, usual := t.State.String(), int64(j.steps[i].minutes*float64(timeline.Minute))
			switch {
			case t.State == timeline.Running:
				s.Exec("INSERT INTO makespan_attempt VALUES ($1, $2, $1, $3, 1, $4, 'demo', 'running', $5, $6, NULL, NULL, '', '')",
					i+1, number, j.steps[i].name, j.server, int64(t.Ready), int64(t.Start))
			case !t.Ready.Known():
				state = "blocked"
			case !t.Start.Known():
				state = "ready"
			}
			states[state]++
			s.Exec("INSERT INTO makespan_batch_task VALUES ($1, $2, 0, $3, 'plain', '', $4, $5, $6, $6, 0, 0, 0, 0, 0, FALSE, FALSE, $7, $8)",
				i+1, number, j.steps[i].name, batch.DefaultGroup, state, usual, history.Column(t.Ready), history.Column(t.End))
		}
		for _, d := range run.Dependencies {
			if !run.Tasks[d.On].End.Known() {
				s.Exec("INSERT INTO makespan_batch_edge VALUES ($1, $2, $3)", d.On+1, d.Task+1, d.Condition.String())
			}
		}
		const insertRun = "INSERT INTO makespan_batch_run VALUES ($1, $1, $2, 'demo', $3, $4, 2, $5, FALSE, 0, '', $6, $6, $6, $7, $6, $6, $5, $8, $9, $10)"
		before := run.Start.Add(-timeline.Day)
		s.Exec(insertRun, number-1, j.name, run.Trigger.String(), "succeeded", len(run.Tasks), int64(before), int64(before.Add(2*timeline.Hour)), 0, 0, j.threads)
		s.Exec(insertRun, number, j.name, run.Trigger.String(), "running", len(run.Tasks), int64(run.Start), nil, len(run.Tasks)-states["succeeded"], states["running"], j.threads)
	})
}
