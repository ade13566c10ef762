package capacity

import (
	"math"
	"slices"

	"makespan/internal/hostload"
	"makespan/internal/timeline"
)

// LimitBasis says how a host's limit on threads was found.
type LimitBasis string

// The bases of a limit.
const (
	// LimitFitted comes from the cost of a thread, and is at most one step beyond the most threads seen.
	LimitFitted LimitBasis = "fitted"
	// LimitExtrapolated is a database's ceiling further out than that, which assumes that the cost stays the same.
	LimitExtrapolated LimitBasis = "extrapolated"
	// LimitSeen assumes the threads seen, or one step, as the cost of a thread or a resource is not known.
	LimitSeen LimitBasis = "seen"
	// LimitFirstStep assumes one step in the quiet hours of a candidate with no batch history.
	LimitFirstStep LimitBasis = "first_step"
)

// inSteps rounds down, but not for an error in the last digits.
func inSteps(threads float64) int {
	return int(max(threads, 0)/ThreadStep+1e-3) * ThreadStep
}

func (p ResourceProfile) followsThreads() bool { return p.Cost != nil && p.Cost.Clear }

func (h *HostProfile) findLimit() {
	var limit [24]int
	switch {
	case h.Candidate && len(h.Servers) == 0:
		for hour := range limit {
			if slices.ContainsFunc(h.Quiet, func(s QuietStretch) bool { return s.Minutes == 24*60 || s.holds(hour) }) {
				limit[hour], h.untried[hour], h.Limit, h.Basis = ThreadStep, true, &limit, LimitFirstStep
			}
		}
		return
	case h.MostThreads == 0:
		return
	case slices.ContainsFunc(h.Resources, ResourceProfile.followsThreads) && len(h.Unknown) == 0:
		h.Basis = LimitFitted
	case h.Database && !h.overTarget() && !slices.ContainsFunc(h.Resources, ResourceProfile.followsThreads):
		// Nothing shows that it has a ceiling.
		return
	default:
		h.Basis = LimitSeen
	}
	for hour := range limit {
		limit[hour], h.untried[hour] = h.limitAt(hour)
	}
	if h.Limit = &limit; h.Basis == LimitFitted && slices.Max(limit[:]) > h.MostThreads+ThreadStep {
		h.Basis = LimitExtrapolated
	}
}

func (h *HostProfile) overTarget() bool {
	return slices.ContainsFunc(h.Resources, func(p ResourceProfile) bool {
		return slices.ContainsFunc(p.Percent[:], func(load *float64) bool { return load != nil && *load >= Target })
	})
}

// limitAt also reports whether the limit is only as far as the evidence reaches, rather than where the host is full.
func (h *HostProfile) limitAt(hour int) (threads int, untried bool) {
	seen := float64(max(h.MostThreads, ThreadStep))
	most := float64(h.MostThreads + ThreadStep)
	if h.Basis == LimitSeen {
		most = seen
	} else if h.Database {
		// A ceiling of one step more would hold back every server for the sake of a database with room.
		most = math.Inf(1)
	}
	present, full := 0.0, float64(math.MaxInt32)
	if h.Threads[hour] != nil {
		present = *h.Threads[hour]
	}
	for _, p := range h.Resources {
		switch load := p.Percent[hour]; {
		case load == nil:
			most = min(most, seen)
		case p.followsThreads():
			full = min(full, (Target-*p.base[hour])/p.Cost.Percent)
		case *load >= Target:
			full = min(full, present*Target / *load)
		case p.Cost == nil:
			most = min(most, seen)
		case p.Cost.planned() > 0:
			most = min(most, present+(Target-*load)/p.Cost.planned())
		}
	}
	threads = inSteps(min(most, full))
	return threads, threads < inSteps(full)
}

// addLimit deals a host's steps out among its servers.
func (r *HostReport) addLimit(host *HostProfile) {
	if host.Limit == nil {
		return
	}
	if host.Database {
		ceiling := *host.Limit
		for hour := range ceiling {
			if other := r.Limits.Database; other != nil && other[hour] < ceiling[hour] {
				ceiling[hour] = other[hour]
			} else {
				r.Limits.DatabaseUntried[hour] = host.untried[hour]
			}
		}
		r.Limits.Database = &ceiling
		return
	}
	servers := host.Servers
	if len(servers) == 0 {
		servers = []string{host.Name}
	}
	if r.Limits.Threads == nil {
		r.Limits.Threads = map[string][24]int{}
	}
	for hour, untried := range host.untried {
		r.Limits.Untried[hour] = r.Limits.Untried[hour] || untried
	}
	for i, server := range servers {
		var share [24]int
		for hour, threads := range host.Limit {
			share[hour] = (threads/ThreadStep + len(servers) - 1 - i) / len(servers) * ThreadStep
		}
		r.Limits.Threads[server] = share
	}
}

// Saturation returns the number of tasks at once at which the CPU or a disk of the run's servers, or of the database,
// would be fully used. It is not ok unless their load clearly follows the threads. A nil report knows of none.
func (r *HostReport) Saturation(run *timeline.Run) (threads float64, ok bool) {
	if r == nil || !run.Start.Known() {
		return 0, false
	}
	hour := quarterOf(run.Start.Add(run.Elapsed()/2), r.zone) / quartersAnHour
	work, total := map[*HostProfile]float64{}, 0.0
	for use := range threadUses(run) {
		work[r.byServer[use.server]] += use.work()
		total += use.work()
	}
	threads = math.Inf(1)
	for host, part := range work {
		// The run's tasks are taken to stay spread over the hosts as they were.
		if host != nil {
			threads = min(threads, host.saturation(hour)*total/part)
		}
	}
	for _, host := range r.databases() {
		threads = min(threads, host.saturation(hour))
	}
	if math.IsInf(threads, 1) {
		return 0, false
	}
	return max(threads, 1), true
}

func (h *HostProfile) saturation(hour int) float64 {
	threads := math.Inf(1)
	for _, p := range h.Resources {
		if p.Resource != hostload.Memory && p.followsThreads() && p.base[hour] != nil {
			threads = min(threads, (100-*p.base[hour])/p.Cost.Percent)
		}
	}
	return threads
}
