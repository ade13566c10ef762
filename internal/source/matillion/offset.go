package matillion

import (
	"context"

	"makespan/internal/timeline"
)

// The offsets of the world's time zones.
const (
	leastOffset, greatestOffset = -12 * timeline.Hour, 14 * timeline.Hour
	offsetStep                  = 15 * timeline.Minute
)

// A landmark is a finished run, by which to find how the server reads the bounds of a window.
type landmark struct {
	project project
	id      string
	end     timeline.Instant
}

// findOffset returns how far the server's wall clock is ahead of UTC, or nil when no offset finds the landmark.
func (c *Client) findOffset(ctx context.Context, mark landmark, guess timeline.Millis) (*timeline.Millis, error) {
	if right, err := c.offsetWithin(ctx, mark, guess, guess); right {
		return &guess, nil
	} else if err != nil {
		return nil, err
	}
	low, high := leastOffset, greatestOffset
	for low < high {
		middle := low + (high-low)/offsetStep/2*offsetStep
		within, err := c.offsetWithin(ctx, mark, low, middle)
		switch {
		case err != nil:
			return nil, err
		case within:
			high = middle
		default:
			low = middle + offsetStep
		}
	}
	if right, err := c.offsetWithin(ctx, mark, low, low); !right {
		return nil, err
	}
	return &low, nil
}

func (c *Client) offsetWithin(ctx context.Context, mark landmark, low, high timeline.Millis) (bool, error) {
	found := false
	around := window{mark.end.Add(low - timeline.Minute), mark.end.Add(high + 2*timeline.Minute)}
	err := c.endedIn(ctx, mark.project.group, mark.project.name, around, func(run *timeline.Run) error {
		found = found || run.ID == mark.id
		return nil
	})
	return found && err == nil, err
}
