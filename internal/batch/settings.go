package batch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"makespan/internal/alert"
	"makespan/internal/phrase"
	"makespan/internal/simulate"
)

// Settings are the batch's part of the configuration.
type Settings struct {
	Jobs    map[string]*Job
	Servers map[string]Post
	Zone    *time.Location
	// Hidden are the environment variables that commands are not given.
	// Secret are those whose values are masked in what commands write.
	Hidden, Secret []string
	// FlowArguments follow `flow run FILE`, and FlowEnvironment leads it to the same store.
	FlowArguments, FlowEnvironment []string
	// Watcher is nil when no channel is configured.
	Watcher *alert.Watcher
	// KeepFor is how long runs are kept; 0 for ever.
	KeepFor time.Duration
}

// Post is what a server does. With no groups it serves all, and a shift of simulate.AutoThreads tunes itself.
type Post = simulate.ServerPlan

// AllDay is a post that serves every group at all times.
func AllDay(threads int) Post { return Post{Schedule: []simulate.Shift{{Threads: threads}}} }

func serves(groups []string, group string) bool {
	return len(groups) == 0 || slices.Contains(groups, group)
}

// Unserved returns an error for each job that has a group for which no server ever has a thread.
func (s *Settings) Unserved() (faults []error) {
	for _, name := range slices.Sorted(maps.Keys(s.Jobs)) {
		groups := map[string]bool{}
		if s.Jobs[name].Recurrence != nil {
			groups[s.Jobs[name].Group] = true // Its servers are the ones that start it.
		}
		for _, t := range s.Jobs[name].Tasks {
			groups[t.Group] = true
		}
		for _, group := range slices.Sorted(maps.Keys(groups)) {
			served := len(s.Servers) == 0
			for _, post := range s.Servers {
				served = served || (serves(post.Groups, group) && slices.ContainsFunc(post.Schedule, func(s simulate.Shift) bool { return s.Threads != 0 }))
			}
			if !served {
				faults = append(faults, fmt.Errorf("jobs.%s: no server serves the group %q", name, group))
			}
		}
	}
	return faults
}

// Job returns a job by name.
func (s *Settings) Job(name string) (*Job, error) {
	if job := s.Jobs[name]; job != nil {
		return job, nil
	}
	return nil, fmt.Errorf("there is no job %s; the configuration has %s", name, cmp.Or(phrase.List(slices.Sorted(maps.Keys(s.Jobs))), "none"))
}
