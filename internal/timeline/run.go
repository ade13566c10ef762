// Package timeline is the model that every scheduler's history becomes: a run, which is a tree of tasks with times.
// Readers fill a Run and Validate checks it once, so that analyses need not.
package timeline

import (
	"cmp"
	"fmt"
	"slices"
)

// MaxTasks is the most tasks that one run may hold.
const MaxTasks = 10_000_000

// ErrTooManyTasks refuses a run beyond MaxTasks.
var ErrTooManyTasks = fmt.Errorf("a run has more than the limit of %d million tasks", MaxTasks/1_000_000)

// Job identifies what a run is a run of. Runs of different jobs are never compared.
type Job struct {
	Source      string `json:"source"`
	Namespace   string `json:"namespace,omitempty"` // what holds the project, such as a Matillion group
	Project     string `json:"project"`
	Environment string `json:"environment"`
	Name        string `json:"job"`
	ID          string `json:"job_id,omitempty"` // where names are not unique
}

// Compare orders jobs by name, then by whatever else tells them apart.
func (j Job) Compare(other Job) int {
	return slices.Compare([]string{j.Name, j.Environment, j.Project, j.Namespace, j.Source, j.ID},
		[]string{other.Name, other.Environment, other.Project, other.Namespace, other.Source, other.ID})
}

// Scheduler is what analyses need to know about the system that made a run, so that none has to name one.
type Scheduler struct {
	Name string // in lower case, as in JSON and configuration
	// Handover is the longest normal pause between one task and the next. Longer gaps need a cause.
	Handover Millis
	// ThreadsPerCPU gives a run's thread limit from its server's size; 0 when there is no such rule.
	ThreadsPerCPU int
	// NumbersOnQueueing is set when task ids rise in the order that tasks became ready.
	NumbersOnQueueing bool
	// KeepsPartOfHistory is set when jobs can leave no history, so that the load seen is a lower bound.
	KeepsPartOfHistory bool
	// Order is which ready task it starts first.
	Order Order
	// Tick, if set, is how often it looks for tasks to start. One of no length is then completed by itself, on no thread.
	Tick Millis
	// Poll, if set, is how often an idle server looks for work. A thread that finishes looks at once.
	Poll Millis
	// RunsAtOnce, if set, is how many runs it has under way at most, and then only one of each job.
	RunsAtOnce int
	// RerunsKeepID is set when a finished run can be started again under the same id.
	RerunsKeepID bool
	// LockNoun is the scheduler's word for what Task.Lock names.
	LockNoun string
	// Remedies are its own words for advice; see Words. A pointer keeps Scheduler comparable.
	Remedies *Remedies
}

// Slack is how far a task can seem to overlap the one that it followed, when their times are taken on different threads.
func (s Scheduler) Slack() Millis { return min(s.Handover/20, 10) }

// LockWord is LockNoun, or the plain word where it has none.
func (s Scheduler) LockWord() string { return cmp.Or(s.LockNoun, "lock") }

// UsualPause is the longest pause between tasks that needs no explanation.
func (h *Header) UsualPause() Millis { return max(h.Scheduler.Handover, h.Resolution) }

// ThreadPause is the longest that a freed thread takes to pass to a waiting task, which needs no poll.
func (h *Header) ThreadPause() Millis { return max(min(h.Scheduler.Handover, 5*Second), h.Resolution) }

// LateAfter is the wait beyond which a start is late. Less is the scheduler's polling.
func (h *Header) LateAfter() Millis { return max(Minute, h.Scheduler.Poll+h.ThreadPause()) }

// Order is a scheduler's rule for which ready task starts first.
type Order uint8

// The rules. Under FirstReady, priority only breaks ties.
const (
	UnknownOrder Order = iota
	FirstReady
	ByPriority
)

// Header is a run without its tasks. Start from NewRun, since zero is a real time.
type Header struct {
	Job
	ID              string    `json:"run"`
	Scheduler       Scheduler `json:"scheduler"`
	Trigger         Trigger   `json:"trigger"`
	Version         string    `json:"version,omitempty"`
	State           State     `json:"state"`
	Message         string    `json:"message,omitempty"`
	Link            string    `json:"link,omitempty"`
	Due             Instant   `json:"due_at"`
	Queued          Instant   `json:"queued_at"`
	Start           Instant   `json:"started_at"`
	End             Instant   `json:"ended_at"`
	Seen            Instant   `json:"-"`                          // when an unfinished run was last seen
	Threads         int       `json:"threads,omitempty"`          // the limit on leaves at once; 0 when unknown
	ThreadsInferred bool      `json:"threads_inferred,omitempty"` // Threads is deduced, not recorded with the run
	Caveat          string    `json:"caveat,omitempty"`           // a sentence without which the run's figures would mislead
	Resolution      Millis    `json:"resolution_ms,omitempty"`    // of the scheduler's clock; 0 for a millisecond or finer
	Origin          string    `json:"read_from,omitempty"`        // the file or address that it was read from
}

// MarshalText writes the scheduler's name.
func (s Scheduler) MarshalText() ([]byte, error) { return []byte(s.Name), nil }

// Run is one execution of a job.
type Run struct {
	Header
	// AssumedUTC is set by a reader that met times with no zone and was given none. The store does not keep it.
	AssumedUTC bool
	Tasks      []Task
	Labels     Labels
	Messages   map[int32]string // by index in Tasks
	// Dependencies are recorded ones, sorted by Task. With HasDependencies set, a task that has none waited for none.
	Dependencies    []Dependency
	HasDependencies bool
	Warnings        []string
}

// NewRun returns a run of which only the scheduler is known.
func NewRun(scheduler Scheduler) *Run {
	return &Run{Header: Header{
		Job: Job{Source: scheduler.Name}, Scheduler: scheduler,
		Due: NoTime, Queued: NoTime, Start: NoTime, End: NoTime, Seen: NoTime,
	}}
}

// Key identifies a run wherever it was read from, unless its scheduler has used an id twice: see IsSameRun.
type Key struct {
	Job Job
	ID  string
}

// Key returns the run's identity.
func (h *Header) Key() Key { return Key{h.Job, h.ID} }

// Began returns the run's start, or for one that has not started, when it was queued or due.
func (h *Header) Began() Instant { return h.Start.Or(h.Queued).Or(h.Due) }

// Horizon returns the run's end, or the last that is known of one that has not ended.
func (h *Header) Horizon() Instant { return h.End.Or(h.Seen).Or(h.Began()) }

// Elapsed returns the time from the run's start to its horizon.
func (h *Header) Elapsed() Millis {
	if !h.Start.Known() {
		return 0
	}
	return h.Horizon().Sub(h.Start)
}

// Overlaps reports whether the run was under way at some moment from one instant to another, both included.
func (h *Header) Overlaps(from, to Instant) bool {
	return h.Began() <= to && (h.Horizon() >= from || h.State == Running)
}

// Compare orders runs by when they began, then by id.
func (h *Header) Compare(other *Header) int {
	return cmp.Or(cmp.Compare(h.Began(), other.Began()), cmp.Compare(len(h.ID), len(other.ID)),
		cmp.Compare(h.ID, other.ID), cmp.Compare(h.Name, other.Name))
}

// Warn records something that a reader of the run's figures should know.
func (r *Run) Warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// SetMessage records the message of the task at an index.
func (r *Run) SetMessage(task int, message string) {
	if message == "" {
		return
	}
	if r.Messages == nil {
		r.Messages = map[int32]string{}
	}
	r.Messages[int32(task)] = message
}

// DependenciesOf returns the recorded dependencies of the task at an index.
func (r *Run) DependenciesOf(task int32) []Dependency {
	from, _ := slices.BinarySearchFunc(r.Dependencies, task, func(d Dependency, task int32) int { return cmp.Compare(d.Task, task) })
	to := from
	for to < len(r.Dependencies) && r.Dependencies[to].Task == task {
		to++
	}
	return r.Dependencies[from:to]
}

// StartOf returns when a task started.
func (r *Run) StartOf(task int32) Instant { return r.Tasks[task].Start }

// EndOf returns when the task at an index stopped working, as far as is known. A task with no end that may still be
// running lasts as long as its parent or the run; any other has no length. One that never started has no end.
func (r *Run) EndOf(index int32) Instant {
	if end := r.Tasks[index].End; end != NoTime {
		return end
	}
	return r.openEnd(&r.Tasks[index])
}

func (r *Run) openEnd(task *Task) Instant {
	if !task.Start.Known() {
		return NoTime
	}
	if task.State != Running && task.State != Unknown && task.State != Cancelled {
		return task.Start
	}
	end := r.Horizon()
	if task.Parent != None {
		end = r.Tasks[task.Parent].End.Or(end)
	}
	return max(task.Start, end)
}

// SharedCaveat returns the caveat that all of some runs have, or "".
func SharedCaveat(runs []*Run) string {
	if len(runs) == 0 || slices.ContainsFunc(runs, func(run *Run) bool { return run.Caveat != runs[0].Caveat }) {
		return ""
	}
	return runs[0].Caveat
}
