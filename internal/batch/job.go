// Package batch runs jobs on servers. The store's tables are the truth: every change to them is made under the store's
// one lock, by whichever process it falls to, and a server takes work only for itself.
package batch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"makespan/internal/alert"
	"makespan/internal/phrase"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// Source is the name that batch runs have in the history, and DefaultGroup that of a job which names none.
const (
	Source       = "batch"
	DefaultGroup = "default"
)

// MostItems bounds a task's for_each.
const MostItems = 1_000_000

// Scheduler is the traits of the runs that batch servers record.
var Scheduler = timeline.Scheduler{Name: Source, Handover: 100, Order: timeline.ByPriority}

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

// Job is a job's definition.
type Job struct {
	Name string
	// Digest is the same wherever the job is written the same.
	Digest     string
	Recurrence *Recurrence
	// CatchUp is how late a scheduled time may still start.
	CatchUp time.Duration
	Overlap bool
	Group   string
	// Priority is an index in simulate.Priorities.
	Priority int
	// Concurrency is the most tasks of a run at once; 0 for no limit.
	Concurrency int
	Tasks       []*Task

	byName map[string]int
	// order has each task after those that it waits for.
	order []int
}

// Task is a task's definition. It has Run or Flow.
type Task struct {
	Name      string
	Run, Flow string
	Shell     []string
	Dir       string
	// Environment reads the values when they are needed.
	Environment func() ([]string, error)
	Group       string

	After    []Dependency
	NeedsAny bool

	Retries          int
	BackOff, Timeout time.Duration
	IgnoreFailure    bool

	// A task is done for each of Items, or of the lines that ItemsFrom writes, or for each of Spread shares of its flow.
	Items      []string
	ItemsFrom  string
	Spread     int
	Concurrent bool
}

// Dependency is an outcome of another task.
type Dependency struct {
	On        string
	Condition timeline.Condition
}

func (t *Task) iterates() bool { return t.Items != nil || t.lists() }
func (t *Task) lists() bool    { return t.ItemsFrom != "" || t.Spread > 0 }

func (t *Task) itemRole() string {
	if t.Spread > 0 {
		return share
	}
	return item
}

// Validate checks that the job's tasks can all run, and readies it for use.
func (j *Job) Validate() error {
	j.byName, j.order = map[string]int{}, nil
	for i, t := range j.Tasks {
		j.byName[t.Name] = i
	}
	waiting, next := make([]int, len(j.Tasks)), make([][]int, len(j.Tasks))
	for i, t := range j.Tasks {
		for _, d := range t.After {
			on, ok := j.byName[d.On]
			if !ok {
				return fmt.Errorf("the task %s comes after %q, which is not a task of the job", t.Name, d.On)
			}
			next[on], waiting[i] = append(next[on], i), waiting[i]+1
		}
		if waiting[i] == 0 {
			j.order = append(j.order, i)
		}
	}
	for at := 0; at < len(j.order); at++ {
		for _, i := range next[j.order[at]] {
			if waiting[i]--; waiting[i] == 0 {
				j.order = append(j.order, i)
			}
		}
	}
	if len(j.order) == len(j.Tasks) {
		return nil
	}
	// Each task that is left waits for another that is, so following them must come round.
	var path []string
	seen := map[int]int{}
	for i := slices.IndexFunc(waiting, func(n int) bool { return n > 0 }); ; {
		if from, again := seen[i]; again {
			return fmt.Errorf("its tasks wait for each other: %s", strings.Join(append(path[from:], j.Tasks[i].Name), " comes after "))
		}
		seen[i], path = len(path), append(path, j.Tasks[i].Name)
		after := j.Tasks[i].After
		i = j.byName[after[slices.IndexFunc(after, func(d Dependency) bool { return waiting[j.byName[d.On]] > 0 })].On]
	}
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

func historyJob(name string) timeline.Job { return timeline.Job{Source: Source, Name: name} }
