package capacity

import (
	"fmt"
	"maps"
	"slices"

	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// Ceiling is what keeps a plan from ending the lateness, where more threads would.
type Ceiling struct {
	// DatabaseBound is set when the database has no room for the threads that are needed, so that they will not help.
	DatabaseBound bool `json:"database_bound"`
	// MoreServers is how many servers of ServerThreads each are needed, when those that there are have no more room.
	MoreServers   int `json:"more_servers"`
	ServerThreads int `json:"server_threads,omitempty"`
	// Unmeasured is set when more threads would help, but nothing shows whether the servers have room for them.
	Unmeasured bool `json:"needs_metrics"`
}

// mostNewServers bounds the servers that are tried.
const mostNewServers = 64

func (s *search) ceiling() (c Ceiling) {
	queues := s.queues()
	if s.now.Late < s.worthwhile() || len(queues) == 0 {
		return c
	}
	size := ThreadStep
	for _, server := range s.plan.Servers {
		for _, shift := range server.Schedule {
			size = max(size, shift.Threads)
		}
	}
	floor := s.withServers(mostNewServers/8, 8*size).Late
	if s.now.Late-floor < s.worthwhile() {
		return c // what is left is not for want of threads
	}
	var waited, starved, untried timeline.Millis
	for slot, waiting := range queues[0].waiting {
		t := s.timeOf(slot)
		if waited += waiting; !s.databaseAllows(s.plan, t, ThreadStep) && !s.limits.DatabaseUntried[t/60] {
			starved += waiting
		} else if s.limits.Untried[t/60] || s.limits.DatabaseUntried[t/60] {
			untried += waiting
		}
	}
	goal, pooled := floor+max(s.worthwhile(), (s.now.Late-floor)/10), s.plan.Clone()
	pooled.PriorityScheduling = true
	servers := s.plan.ServersOf(queues[0].group)
	switch o := s.night.Try(pooled); {
	case o.Late < goal && s.allowed(o):
		// The threads that there are would do if every server took every group, so nothing needs buying.
	case starved > waited/2:
		c.DatabaseBound = true
	case untried > waited/2 || slices.ContainsFunc(servers, func(name string) bool { _, measured := s.limits.Threads[name]; return !measured }):
		c.Unmeasured = true
	case !slices.ContainsFunc(slices.Collect(maps.Keys(s.limits.Threads)), func(name string) bool { return s.canRaise(name, queues[0]) }):
		count, outcome := s.fewestServers(size, goal)
		if c.DatabaseBound = s.overloadsDatabase(outcome); !c.DatabaseBound {
			c.MoreServers, c.ServerThreads = count, size
		}
	}
	return c
}

// fewestServers finds by halving how many new servers bring the lateness under a goal, and the night with them.
func (s *search) fewestServers(size int, goal timeline.Millis) (int, *simulate.NightOutcome) {
	low, high := 1, mostNewServers
	for low < high {
		if middle := min((low+high)/2, 2*low-1); s.withServers(middle, size).Late < goal {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return low, s.withServers(low, size)
}

// withServers simulates the plan with more servers, which take every group all day.
func (s *search) withServers(count, threads int) *simulate.NightOutcome {
	plan, groups := s.plan.Clone(), slices.Clone(s.now.Unserved)
	for _, server := range plan.Servers {
		groups = append(groups, server.Groups...)
	}
	for i := range count {
		plan.Servers[fmt.Sprint("new server ", i+1)] = simulate.ServerPlan{Groups: groups, Schedule: []simulate.Shift{{Threads: threads}}}
	}
	return s.night.Try(plan)
}
