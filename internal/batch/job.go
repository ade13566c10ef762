// Package batch runs jobs on servers. The store's tables are the truth: every change to them is made under the store's
// one lock, by whichever process it falls to, and a server takes work only for itself.
package batch

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"makespan/internal/timeline"
)

// Source is the name that batch runs have in the history, and DefaultGroup that of a job which names none.
const (
	Source       = "batch"
	DefaultGroup = "default"
)

// Scheduler is the traits of the runs that batch servers record.
var Scheduler = timeline.Scheduler{Name: Source, Handover: 100, Order: timeline.ByPriority}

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

func historyJob(name string) timeline.Job { return timeline.Job{Source: Source, Name: name} }
