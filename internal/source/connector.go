package source

import (
	"context"
	"encoding/json"

	"makespan/internal/timeline"
)

// Connector pulls runs from a live source. It only ever reads.
type Connector interface {
	// Check tries the connection cheaply, and says in a few words what it found.
	Check(ctx context.Context) (found string, err error)
	// Sync emits what is new or changed since the cursor. Emitting a run again is harmless; missing one is not.
	Sync(ctx context.Context, pull Pull) error
}

// Pull is what one sync of one source starts from, and where its results go. Its functions are not for concurrent use.
type Pull struct {
	// Cursor is what was last passed to Advance; empty on a first load.
	Cursor string
	// Since is how far back a first load goes, and Now is when this sync began, by this machine's clock.
	Since, Now timeline.Instant
	// Unfinished are the source's stored runs that had not ended when last seen.
	Unfinished []timeline.Header
	// Emit takes runs that have been through Options.Checked. They are stored even if the sync then fails.
	Emit Emit
	// Advance stores everything emitted so far, and only then the cursor. A sync that is killed resumes from it.
	Advance func(cursor string) error
	// Gone closes one of Unfinished that the source has definitely forgotten, so that it does not run for ever.
	Gone func(*timeline.Header) error
	// Progress reports the steps done so far, of a total that may grow.
	Progress func(done, total int)
}

// AdvanceTo is Advance for a cursor that is kept as JSON.
func (p Pull) AdvanceTo(cursor any) error {
	text, err := json.Marshal(cursor)
	if err != nil {
		return err
	}
	return p.Advance(string(text))
}

// SinceBy returns Since, or earlier by as much as a server whose clock reads now is behind ours.
func (p Pull) SinceBy(now timeline.Instant) timeline.Instant {
	return min(p.Since, now.Add(p.Since.Sub(p.Now)))
}

// KeyOf returns a run's key without its source, which the store names and a connector does not know.
func KeyOf(h *timeline.Header) timeline.Key {
	key := h.Key()
	key.Job.Source = ""
	return key
}
