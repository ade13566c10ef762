package matillion

import (
	"encoding/json"

	"makespan/internal/timeline"
)

const (
	// sweepEvery is how long narrow windows are trusted. Whatever they missed, the next wide sweep finds.
	sweepEvery = 6 * timeline.Hour
	probeEvery = timeline.Hour
	// clockJitter is how far the server's clock may step back before the cursor is disbelieved.
	clockJitter = 10 * timeline.Minute
)

// cursor holds times as milliseconds of the server's clock.
type cursor struct {
	// Offset is that of the server's wall clock from UTC, if a run has been found by it.
	Offset *timeline.Millis `json:"offset_ms,omitempty"`
	Probed int64            `json:"probed,omitempty"`
	// Projects are by their paths in the API, which are unambiguous whatever the names hold.
	Projects map[string]*position `json:"projects"`
}

// position says up to when a project's ends have been read: by any windows, and by wide ones.
type position struct {
	Read  int64 `json:"read"`
	Swept int64 `json:"swept"`
}

// parseCursor starts afresh from a cursor that it cannot read, since reading runs again is harmless.
func parseCursor(text string) (c cursor, ok bool) {
	if json.Unmarshal([]byte(text), &c) != nil || c.Projects == nil {
		return cursor{Projects: map[string]*position{}}, text == ""
	}
	return c, true
}

// positionOf begins a first load for a project that is new, or was last read by a clock that has since been put back.
func (c *cursor) positionOf(p project, since, now timeline.Instant) *position {
	key := projectPath(p.group, p.name)
	if at := c.Projects[key]; at == nil || timeline.Instant(at.Read) > now.Add(clockJitter) {
		c.Projects[key] = &position{Read: int64(since), Swept: int64(since)}
	}
	return c.Projects[key]
}

// A plan is the windows of one project in one sync.
type plan struct {
	project project
	at      *position
	reach   reach
	windows []window
}

func (c *cursor) plan(p project, since, now timeline.Instant) plan {
	at := c.positionOf(p, since, now)
	r, from := reach{margin: wideMargin}, timeline.Instant(at.Swept)
	if c.Offset != nil && now.Sub(from) < sweepEvery {
		r, from = reach{*c.Offset, narrowMargin}, timeline.Instant(at.Read)
	}
	return plan{p, at, r, r.windows(min(from, now), now)}
}

// pass records that a window, and all before it, have been read.
func (p plan) pass(w window) {
	covered := int64(p.reach.covered(w))
	p.at.Read = max(p.at.Read, covered)
	if p.reach.margin == wideMargin {
		p.at.Swept = max(p.at.Swept, covered)
	}
}
