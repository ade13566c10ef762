package learn

import "makespan/internal/timeline"

// interval is a fixed time between starts that need not fit into a day or a week.
type interval struct {
	*history
	jitter timeline.Millis
}

func findInterval(h *history) (*interval, bool) {
	// Without a whole day of history, a job may yet stop for the night.
	if h.gap < timeline.Second || h.starts.span() < timeline.Day && len(h.starts) < mostRuns {
		return nil, false
	}
	pauses := 0
	for i := 1; i < len(h.starts); i++ {
		pauses += count(h.starts[i].Sub(h.starts[i-1]) > max(h.gap*5/2, 2*timeline.Hour))
	}
	if pauses > int(h.starts.span()/(3*week)) {
		return nil, false
	}
	distances := lastOf(h.starts, compared).gaps(make([]timeline.Millis, 0, compared))
	for i, gap := range distances {
		distances[i] = abs(gap - h.gap)
	}
	jitter, ok := h.graceFor(distances)
	return &interval{h, jitter}, ok
}

// after counts from the last start, since some schedulers begin the count again at a late run or a rerun.
func (r *interval) after(at timeline.Instant) timeline.Instant {
	last := r.starts.last()
	passed := at.Sub(last) / r.gap
	if at < last {
		passed--
	}
	return last.Add((passed + 1) * r.gap)
}

func (r *interval) grace() timeline.Millis { return r.jitter }

func (r *interval) String() string { return every(r.gap) }
