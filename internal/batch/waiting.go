package batch

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"makespan/internal/phrase"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// An edge is a dependency on a task that has not ended.
type edge struct {
	on        *task
	condition timeline.Condition
}

func waitsFor(t *task, edges []edge) string {
	if t.parent != 0 {
		return "it waits for the items before it"
	}
	var parts []string
	for _, e := range edges[:min(len(edges), 3)] {
		parts = append(parts, e.on.label()+" to "+[...]string{timeline.OnSuccess: "succeed", timeline.OnFailure: "fail", timeline.OnEnd: "end"}[e.condition])
	}
	if len(edges) > len(parts) {
		parts = append(parts, phrase.Count(len(edges)-len(parts), "other"))
	}
	if t.needsAny {
		return "it waits for " + strings.Join(parts, " or ")
	}
	return "it waits for " + phrase.List(parts)
}

func (s *ServerStatus) takes(r *run, group string) bool {
	if r.foreground || s.onlyRun != 0 {
		return s.onlyRun == r.id
	}
	return serves(s.Groups, group)
}

func (s *survey) whyNotStarted(r *run, group string) string {
	switch {
	case r.held:
		return "the job is held"
	case r.running >= r.concurrency:
		return "the job is at its limit of " + phrase.Count(r.concurrency, "task") + " at once"
	}
	var reasons []string
	for i := range s.Servers {
		switch server := &s.Servers[i]; {
		case !server.takes(r, group):
		case server.State == "stopped":
			reasons = append(reasons, server.Name+" is stopped")
		case server.State == "silent":
			reasons = append(reasons, server.Name+" has been silent for "+phrase.Duration(s.At.Sub(server.Seen)))
		case !slices.Contains(server.Jobs, r.digest):
			reasons = append(reasons, server.Name+" declines it, as its definition of the job differs")
		case server.Threads == 0:
			reasons = append(reasons, server.Name+" has no threads"+server.opensAt(s.At))
		case server.Busy >= server.Threads:
			reasons = append(reasons, fmt.Sprintf("%s has no thread free of %d", server.Name, server.Threads))
		default:
			return server.Name + " is about to take it"
		}
	}
	if len(reasons) == 0 {
		return fmt.Sprintf("no server of the group %s has been started", group)
	}
	return strings.Join(reasons, "; ")
}

func (n notice) plan() simulate.Plan {
	zone, _ := time.LoadLocation(n.Zone)
	return simulate.Plan{Zone: cmp.Or(zone, time.UTC)}
}

func (n notice) opensAt(now timeline.Instant) string {
	for minute := n.plan().TimeOfDay(now) + 1; minute < 2*simulate.MinutesInDay; minute++ {
		if at := minute % simulate.MinutesInDay; n.ThreadsAt(at) != 0 {
			return fmt.Sprintf(" until %s (%s)", at, n.Zone)
		}
	}
	return ""
}
