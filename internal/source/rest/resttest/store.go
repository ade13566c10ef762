// Package resttest is the other side of a connector, for the tests of those that read HTTP APIs.
package resttest

import (
	"context"
	"time"

	"makespan/internal/source"
	"makespan/internal/timeline"
)

// Store keeps runs in memory as a sync that is killed would leave them: only what an Advance covered.
type Store struct {
	// Runs are by id.
	Runs   map[string]*timeline.Run
	Cursor string
	// Emitted counts the runs of the last sync.
	Emitted int
	// Refuse, if set, is the error of every Emit.
	Refuse error
}

// Sync runs one sync at a time of this machine's clock. A run that is gone becomes lost.
func (s *Store) Sync(ctx context.Context, connector source.Connector, now time.Time, lookback time.Duration) error {
	if s.Emitted = 0; s.Runs == nil {
		s.Runs = map[string]*timeline.Run{}
	}
	var pending []*timeline.Run
	pull := source.Pull{
		Cursor: s.Cursor, Since: timeline.At(now.Add(-lookback)), Now: timeline.At(now), Progress: func(int, int) {},
		Emit: func(run *timeline.Run) error {
			if s.Refuse == nil {
				pending, s.Emitted = append(pending, run), s.Emitted+1
			}
			return s.Refuse
		},
		Advance: func(cursor string) error {
			for _, run := range pending {
				s.Runs[run.ID] = run
			}
			pending, s.Cursor = nil, cursor
			return nil
		},
		Gone: func(h *timeline.Header) error {
			s.Runs[h.ID].State = timeline.Lost
			return nil
		},
	}
	for _, run := range s.Runs {
		if run.State.Unfinished() {
			pull.Unfinished = append(pull.Unfinished, run.Header)
		}
	}
	return connector.Sync(ctx, pull)
}

// State returns that of a stored run, or "absent".
func (s *Store) State(id string) string {
	if run := s.Runs[id]; run != nil {
		return run.State.String()
	}
	return "absent"
}
