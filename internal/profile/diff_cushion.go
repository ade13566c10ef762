package profile

import (
	"cmp"
	"slices"

	"makespan/internal/timeline"
)

// cushion treats a wait for a thread or lock as slack: work that grew, and then waited that much less, delayed nothing.
type cushion struct {
	gains   []posting // growth so far that a shorter wait could yet absorb, the nearest last
	offsets []offset
	net     [accounts]timeline.Millis
}

// An offset is growth that was followed by as much less waiting.
type offset struct {
	gain, wait entry
	time       timeline.Millis
}

// pass takes the next stretch of the path, which ends with the work of the last component.
func (c *cushion) pass(stretch ledger, last int32) {
	var earlier, waits, later []posting
	for e, time := range stretch {
		c.net[e.account] += time
		switch p := (posting{e, time}); {
		case time < 0 && (e.account == forThread || e.account == forLock):
			waits = append(waits, p)
		case time <= 0 || e.account > forCount:
		case e.component == last:
			later = append(later, p)
		default:
			earlier = append(earlier, p)
		}
	}
	c.gains = append(c.gains, inOrder(earlier)...)
	for _, wait := range inOrder(waits) {
		for wait.time < 0 && len(c.gains) > 0 {
			gain := &c.gains[len(c.gains)-1]
			time := min(gain.time, -wait.time)
			c.offsets = append(c.offsets, offset{gain.entry, wait.entry, time})
			if gain.time, wait.time = gain.time-time, wait.time+time; gain.time == 0 {
				c.gains = c.gains[:len(c.gains)-1]
			}
		}
	}
	c.gains = append(c.gains, inOrder(later)...)
}

// absorb cancels the offsets only as far as waiting fell in all, since a wait that moved to another task is no slack.
func (c *cushion) absorb(book ledger) {
	for _, o := range c.offsets {
		if time := min(o.time, -c.net[o.wait.account]); time > 0 {
			book[o.gain] -= time
			book[o.wait] += time
			c.net[o.wait.account] += time
		}
	}
}

// inOrder keeps the result from depending on the order of a map.
func inOrder(postings []posting) []posting {
	slices.SortFunc(postings, func(x, y posting) int {
		return cmp.Or(cmp.Compare(x.time, y.time), cmp.Compare(x.component, y.component), cmp.Compare(x.account, y.account))
	})
	return postings
}
