// Package profile says where a run's time went: parallelism, rankings, the critical path and waits.
// Its types are also the JSON that users read.
package profile

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"makespan/internal/timeline"
)

// Options shape a profile.
type Options struct {
	// Top is the length of each ranking; 0 keeps everything.
	Top int
	// VCPUs is the size of the server, which for some schedulers sets the thread limit; 0 when unknown.
	VCPUs int
	// KeepPath is for drawing it.
	KeepPath bool
}

// Profile is what is known about one run's time.
type Profile struct {
	timeline.Header
	VCPUs      int             `json:"vcpus,omitempty"`
	Elapsed    timeline.Millis `json:"elapsed_ms"`
	QueuedFor  timeline.Millis `json:"queued_ms"`
	Tasks      int             `json:"tasks"`
	Leaves     int             `json:"leaves"`
	NotRun     int             `json:"leaves_not_run"` // skipped, or not started yet
	Components int             `json:"components"`
	Work       timeline.Millis `json:"work_ms"`
	Validation timeline.Millis `json:"validation_ms"`
	Idle       timeline.Millis `json:"idle_ms"`

	Parallelism Parallelism `json:"parallelism"`
	// ComponentsFor80 is how few components make up 80% of the work.
	ComponentsFor80 int         `json:"components_for_80_percent"`
	Longest         []Component `json:"longest"`
	IteratorCount   int         `json:"iterator_count"`
	Iterators       []Iterator  `json:"iterators"`
	FailureCount    int         `json:"failure_count"`
	Failures        []Failure   `json:"failures"`

	// Running is what an unfinished run is doing, the longest first.
	Running []Component `json:"running,omitempty"`

	// These two are left out of a summary.
	CriticalPath *CriticalPath `json:"critical_path,omitempty"`
	Waits        *Waits        `json:"waits,omitempty"`

	Warnings []string `json:"warnings"`

	// Run is left out of a summary too.
	Run       *timeline.Run `json:"-"`
	path      []step
	peakSlots int
}

// Stretch is part of the critical path: a task's work or, for the task None, a wait.
type Stretch struct {
	From, To timeline.Instant
	Task     int32
}

// Path yields the critical path from start to end.
func (p *Profile) Path(yield func(Stretch) bool) {
	for _, s := range p.path {
		if s.pause {
			s.task = timeline.None
		}
		if !yield(Stretch{s.From, s.To, s.task}) {
			return
		}
	}
}

// Summarise profiles a run on its own, without the critical path and the causes of waits.
func Summarise(run *timeline.Run, options Options) *Profile {
	return newAnalysis(run, options).summary()
}

// Explain profiles a run in full. Others are any further runs: those of the same job sharpen inferred
// dependencies, and those that overlap it explain its waits.
func Explain(run *timeline.Run, others []*timeline.Run, options Options) *Profile {
	a := newAnalysis(run, options)
	var p *Profile
	var locks lockWaits
	var walked path
	together(len(run.Tasks), func() {
		p = a.summary()
		p.Parallelism.OverTime = a.levels().series(a.window, seriesPoints)
	}, func() {
		locks = a.lockWaits(others)
		a.saturation()
	}, func() {
		walked = a.walkBack(a.predecessors(others))
	})
	together(len(run.Tasks),
		func() { p.CriticalPath = a.criticalPath(walked, locks, a.saturation(), p.Longest) },
		func() { p.Waits = a.waits(locks, others) })
	if p.Run, p.peakSlots = run, a.saturation().peak; options.KeepPath {
		p.path = walked.steps
	}
	return p
}

// analysis is what the parts of a profile share.
type analysis struct {
	Options
	run     *timeline.Run
	tree    timeline.Tree
	window  timeline.Span
	threads int     // the limit, when known
	leaves  []int32 // those that work
	stalled []int32
	// These are worked out when first needed.
	levels       func() levels
	saturation   func() saturation
	outsideTasks func() timeline.Spans
}

func newAnalysis(run *timeline.Run, options Options) *analysis {
	a := &analysis{Options: options, run: run, tree: run.Tree(), leaves: make([]int32, 0, len(run.Tasks))}
	a.threads = cmp.Or(options.VCPUs*run.Scheduler.ThreadsPerCPU, run.Threads)
	if run.Start.Known() {
		a.window = timeline.Span{From: run.Start, To: run.Horizon()}
	}
	for i := range int32(len(run.Tasks)) {
		if stalled(run, a.tree, i) {
			a.stalled = append(a.stalled, i)
		} else if a.tree.IsLeaf(i) {
			a.leaves = append(a.leaves, i)
		}
	}
	a.saturation = sync.OnceValue(a.findSaturation)
	a.outsideTasks = sync.OnceValue(a.findOutsideTasks)
	a.levels = sync.OnceValue(func() levels { return levelsOf(run, a.leaves) })
	return a
}

func (a *analysis) summary() *Profile {
	run := a.run
	p := &Profile{
		Header: run.Header, VCPUs: a.VCPUs, Elapsed: run.Elapsed(), QueuedFor: queueOf(run).Length(),
		Tasks: len(run.Tasks), Leaves: len(a.leaves) + len(a.stalled), Warnings: append([]string{}, run.Warnings...),
	}
	p.Threads = a.threads
	together(len(a.leaves), func() { p.Parallelism, p.Idle = a.levels().parallelism(a.window) }, func() { a.rankComponents(p) })
	if run.State == timeline.Running {
		p.Running = a.running(p.Elapsed)
	}
	iterators := a.iterators()
	p.IteratorCount, p.Iterators = len(iterators), first(iterators, a.Top)
	failures := Failures(run)
	p.FailureCount, p.Failures = len(failures), first(failures, a.Top)
	if a.threads > 0 && p.Parallelism.Peak > a.threads {
		p.warn("%d tasks ran at once, more than the limit of %d threads; the limit is wrong, and the peak was used instead", p.Parallelism.Peak, a.threads)
	}
	return p
}

// stalled reports whether a task is a call that never got as far as its first child. That is waiting, not work.
func stalled(run *timeline.Run, tree timeline.Tree, task int32) bool {
	t := &run.Tasks[task]
	return t.Kind == timeline.Call && tree.IsLeaf(task) && (t.State == timeline.Running || t.State == timeline.Cancelled)
}

// WorkOf returns the work of a leaf.
func WorkOf(run *timeline.Run, tree timeline.Tree, leaf int32) timeline.Millis {
	if stalled(run, tree, leaf) {
		return 0
	}
	return spanOf(run, leaf).Length()
}

// spanOf returns when a task ran, which is an empty span at no time for one that never started.
func spanOf(run *timeline.Run, task int32) timeline.Span {
	start := run.Tasks[task].Start
	if !start.Known() {
		return timeline.Span{From: timeline.NoTime, To: timeline.NoTime}
	}
	return timeline.Span{From: start, To: run.EndOf(task)}
}

func (a *analysis) names(c timeline.Component) (job, name string) {
	return cmp.Or(a.run.Labels.Text(c.Job), a.run.Name), a.run.Labels.Text(c.Name)
}

// first returns up to top items, or all of them for 0, without holding on to the rest.
func first[T any](items []T, top int) []T {
	if top > 0 && len(items) > top {
		return slices.Clone(items[:top])
	}
	if items == nil {
		return []T{}
	}
	return items
}

func (p *Profile) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}
