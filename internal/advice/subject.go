package advice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"makespan/internal/profile"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// ranked is how far down the profile's rankings the rules look, however long the user asked them to be.
const ranked = 10

// subject is the run being advised on, with what the rules share.
type subject struct {
	run           *timeline.Run
	others        []*timeline.Run
	tree          timeline.Tree
	p             *profile.Profile
	words         *timeline.Remedies
	limit         int
	limitInferred bool
	model         *simulate.Model
	// declined says why the model gives no prices; empty when it does.
	declined string
	// work is each task's own time or, for a parent, that of the leaves in it, which leaves out waits for locks.
	work []timeline.Millis

	longest, onPath []profile.Component
	iterators       []profile.Iterator
}

func newSubject(run *timeline.Run, others []*timeline.Run, p *profile.Profile) *subject {
	if len(p.Longest) < min(ranked, p.Components) || len(p.Iterators) < min(ranked, p.IteratorCount) {
		p = profile.Explain(run, others, profile.Options{Top: ranked, VCPUs: p.VCPUs})
	}
	s := &subject{
		run: run, others: others, tree: run.Tree(), p: p, words: run.Scheduler.Words(), work: make([]timeline.Millis, len(run.Tasks)),
		longest: first(p.Longest, ranked), onPath: first(p.CriticalPath.Components, ranked), iterators: first(p.Iterators, ranked),
	}
	s.limit, s.limitInferred = p.ThreadLimit(s.threads())
	for _, task := range slices.Backward(s.tree.TopDown()) {
		if s.tree.IsLeaf(task) {
			s.work[task] = profile.WorkOf(run, s.tree, task)
		}
		if parent := run.Tasks[task].Parent; parent != timeline.None {
			s.work[parent] += s.work[task]
		}
	}
	return s
}

// threads is the limit to model the run with, or 0 to leave it to the model.
func (s *subject) threads() int {
	switch {
	case s.assumesSecondThread():
		return 2
	case s.p.VCPUs > 0 && s.run.Scheduler.ThreadsPerCPU > 0:
		return s.p.Threads
	}
	return 0
}

// assumesSecondThread is set for a serial run of unknown limit, where a limit of one would make every order look like a wait.
func (s *subject) assumesSecondThread() bool {
	return s.p.Threads == 0 && s.p.Parallelism.Peak == 1 && !s.run.HasDependencies
}

// onThreads says what limit a price assumes.
func (s *subject) onThreads() string {
	switch {
	case s.assumesSecondThread():
		return "on 2 threads (assumed)"
	case s.limit == 1:
		return "on 1 thread"
	case s.limitInferred:
		return fmt.Sprintf("on %d threads (inferred)", s.limit)
	}
	return fmt.Sprintf("on %d threads", s.limit)
}

func (s *subject) jobOf(t *timeline.Task) string { return cmp.Or(s.run.Labels.Text(t.Job), s.run.Name) }

// tasks returns the tasks that started and pass a test.
func (s *subject) tasks(test func(task int32, t *timeline.Task) bool) (found []int32) {
	for i := range int32(len(s.run.Tasks)) {
		if t := &s.run.Tasks[i]; t.Start.Known() && test(i, t) {
			found = append(found, i)
		}
	}
	return found
}

func (s *subject) leaves(test func(t *timeline.Task) bool) []int32 {
	return s.tasks(func(task int32, t *timeline.Task) bool { return s.tree.IsLeaf(task) && test(t) })
}

func (s *subject) isNamed(t *timeline.Task, job, name string) bool {
	return s.run.Labels.Text(t.Name) == name && s.jobOf(t) == job
}

func (s *subject) executionsOf(c profile.Component) []int32 {
	return s.leaves(func(t *timeline.Task) bool { return s.isNamed(t, c.Job, c.Name) })
}

func (s *subject) workOf(tasks []int32) (total timeline.Millis) {
	for _, task := range tasks {
		total += s.work[task]
	}
	return total
}

func (s *subject) byStart(a, b int32) int {
	return cmp.Or(cmp.Compare(s.run.Tasks[a].Start, s.run.Tasks[b].Start), cmp.Compare(s.run.EndOf(a), s.run.EndOf(b)), cmp.Compare(a, b))
}

// among returns a quick test for some tasks, in the form that a scenario takes.
func (s *subject) among(tasks []int32) func(*timeline.Run, int32) bool {
	set := make([]bool, len(s.run.Tasks))
	for _, task := range tasks {
		set[task] = true
	}
	return func(run *timeline.Run, task int32) bool { return run == s.run && set[task] }
}

// faster is the scenario in which some leaves take a fraction of their time.
func (s *subject) faster(leaves []int32, times int) simulate.Scenario {
	chosen := s.among(leaves)
	return simulate.Scenario{Work: func(run *timeline.Run, leaf int32, took timeline.Millis) timeline.Millis {
		if chosen(run, leaf) {
			return took / timeline.Millis(times)
		}
		return took
	}}
}

// title names a component, with its job where that is not the run's own.
func (s *subject) title(job, name string) string {
	if job == s.run.Name {
		return `"` + name + `"`
	}
	return `"` + job + " / " + name + `"`
}

func (s *subject) titleOf(task int32) string {
	t := &s.run.Tasks[task]
	return s.title(s.jobOf(t), s.run.Labels.Text(t.Name))
}

// titlesOf names the first few distinct components of some tasks.
func (s *subject) titlesOf(tasks []int32) string {
	var titles []string
	for _, task := range tasks {
		if title := s.titleOf(task); !slices.Contains(titles, title) {
			if titles = append(titles, title); len(titles) > named {
				break
			}
		}
	}
	return few(titles)
}

// named is the most things that one sentence names.
const named = 3

func few(items []string) string {
	if len(items) > named {
		return strings.Join(items[:named], ", ") + " and others"
	}
	return strings.Join(items, ", ")
}

func (s *subject) ofRun(time timeline.Millis) string {
	return percent(time, s.p.Elapsed) + " of the run"
}

func percent(part, whole timeline.Millis) string {
	return fmt.Sprintf("%.0f%%", 100*float64(part)/float64(max(whole, 1)))
}

func first[T any](items []T, most int) []T { return items[:min(len(items), most)] }
