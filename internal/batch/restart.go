package batch

import (
	"fmt"
	"slices"

	"makespan/internal/timeline"
)

// A legacy is what a restart takes over of one task.
type legacy struct {
	// state is kept or excused if the task need not be done again.
	state string
	// done are its items or shares that need not, and shares are all that its flow was divided into.
	done, shares []string
}

// carryOver says what a restart need not do again: what succeeded after nothing that it does do again.
func carryOver(job *Job, earlier []*task) []legacy {
	past, skipped := make([]legacy, len(job.Tasks)), make([]bool, len(job.Tasks))
	for _, t := range earlier {
		i, ok := job.byName[t.name]
		if !ok {
			continue
		}
		p, d := &past[i], job.Tasks[i]
		state, _ := timeline.ParseState(t.state)
		role := d.itemRole()
		switch {
		case t.role == role:
			if state == timeline.Succeeded {
				p.done = append(p.done, t.item)
			}
			if role == share && !slices.Contains(p.shares, t.item) {
				p.shares = append(p.shares, t.item)
			}
		case t.parent != 0:
		case t.state == kept || state == timeline.Succeeded:
			p.state = kept
		case t.state == excused || (t.ignored && state.Faulty()):
			p.state = excused
		default:
			// That run may itself have been a restart, and have ended before it came to the items.
			if skipped[i] = state == timeline.Skipped; t.role == iterator {
				if l := t.loop(); l.Role == role {
					p.done, p.shares = l.Done, l.Items
				}
			}
		}
	}
	redone := make([]bool, len(job.Tasks))
	for _, i := range job.order {
		if slices.ContainsFunc(job.Tasks[i].After, func(d Dependency) bool { return redone[job.byName[d.On]] }) {
			past[i], skipped[i] = legacy{}, false
		}
		// A task that was skipped, and will be again, changes nothing.
		redone[i] = past[i].state == "" && !skipped[i]
	}
	return past
}

// toRestart returns a job's latest run, which must have gone wrong.
func (b *books) toRestart(job string) (number int64, tasks []*task) {
	runs := readRuns(b.Session, "WHERE r.job = $1 AND state <> 'skipped' ORDER BY number DESC LIMIT 1", job)
	b.Do(func() error {
		if len(runs) == 0 {
			return fmt.Errorf("%s has not run, so there is nothing to restart", job)
		} else if r := runs[0]; r.state == timeline.Succeeded.String() {
			return fmt.Errorf("the latest run of %s, %d, succeeded, so there is nothing to restart", job, r.number)
		} else if !r.end.Known() {
			return fmt.Errorf("the latest run of %s, %d, is %s, so there is nothing to restart", job, r.number, r.state)
		}
		return nil
	})
	if b.Err != nil {
		return 0, nil
	}
	return runs[0].number, readTasks(b.Session, "WHERE run = $1 ORDER BY id", runs[0].id)
}
