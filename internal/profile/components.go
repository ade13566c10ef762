package profile

import (
	"cmp"
	"slices"

	"makespan/internal/timeline"
)

// Component is the time of all executions of one component.
type Component struct {
	Job        string          `json:"job"`
	Name       string          `json:"name"`
	Executions int             `json:"executions"`
	Total      timeline.Millis `json:"total_ms"`
	// Share is of the run's work; on the critical path, of its elapsed time.
	Share float64 `json:"share"`
	// Bearing is left out of a summary.
	*Bearing

	key timeline.Component
}

// Bearing is how a component bears on the run's end time.
type Bearing struct {
	OnPath timeline.Millis `json:"on_path_ms"`
	// These two are time that it held a thread, or a lock, while the critical path waited for one.
	HeldThread timeline.Millis `json:"held_thread_ms"`
	HeldLock   timeline.Millis `json:"held_lock_ms"`
}

type total struct {
	key        timeline.Component
	executions int
	time       timeline.Millis
}

// tally sums time by component. Most names are in one job only, and those need no hashing.
type tally struct {
	byName []int32 // the index+1 in totals of the first component with each name
	others map[timeline.Component]int32
	totals []total
}

func (a *analysis) newTally(executions int) *tally {
	names := len(a.run.Labels) + 1
	return &tally{byName: make([]int32, names), others: map[timeline.Component]int32{}, totals: make([]total, 0, min(executions, names))}
}

func (t *tally) find(key timeline.Component) int32 {
	if i := t.byName[key.Name] - 1; i == timeline.None || t.totals[i].key == key {
		return i
	}
	return t.others[key] - 1
}

func (t *tally) add(key timeline.Component, executions int, time timeline.Millis) {
	i := t.find(key)
	if i == timeline.None {
		i, t.totals = int32(len(t.totals)), append(t.totals, total{key: key})
		if t.byName[key.Name] == 0 {
			t.byName[key.Name] = i + 1
		} else {
			t.others[key] = i + 1
		}
	}
	t.totals[i].executions += executions
	t.totals[i].time += time
}

// ranking returns the longest components, with their shares of a whole. Ties go by name, not by the order of the file.
func (a *analysis) ranking(t *tally, whole timeline.Millis) []Component {
	longest := best(t.totals, a.Top, func(x, y total) int {
		if x.time != y.time {
			return cmp.Compare(y.time, x.time)
		}
		xJob, xName := a.names(x.key)
		yJob, yName := a.names(y.key)
		return cmp.Or(cmp.Compare(xJob, yJob), cmp.Compare(xName, yName))
	})
	components := make([]Component, len(longest))
	for i, c := range longest {
		job, name := a.names(c.key)
		components[i] = Component{Job: job, Name: name, Executions: c.executions, Total: c.time, Share: ratio(c.time, whole), key: c.key}
	}
	return components
}

// best returns the first top items in an order, or all for 0, without sorting the rest.
func best[T any](items []T, top int, compare func(x, y T) int) []T {
	if top == 0 || top > 100 {
		return first(slices.SortedStableFunc(slices.Values(items), compare), top)
	}
	kept := make([]T, 0, top+1)
	for _, item := range items {
		at := len(kept)
		for at > 0 && compare(item, kept[at-1]) < 0 {
			at--
		}
		if at < top {
			kept = slices.Insert(kept, at, item)
			kept = kept[:min(top, len(kept))]
		}
	}
	return kept
}

func (a *analysis) rankComponents(p *Profile) {
	t := a.newTally(len(a.leaves))
	for _, leaf := range a.leaves {
		task := &a.run.Tasks[leaf]
		time := spanOf(a.run, leaf).Length()
		t.add(task.Component(), executions(task), time)
		p.NotRun += 1 - executions(task)
		p.Work += time
		if task.Kind == timeline.Validation {
			p.Validation += time
		}
	}
	p.Components, p.Longest = len(t.totals), a.ranking(t, p.Work)

	times := make([]timeline.Millis, len(t.totals))
	for i, c := range t.totals {
		times[i] = c.time
	}
	timeline.SortTimes(times)
	for rest := p.Work; rest > p.Work/5; p.ComponentsFor80++ {
		rest -= times[len(times)-1-p.ComponentsFor80]
	}
}

func (a *analysis) running(elapsed timeline.Millis) []Component {
	t := a.newTally(0)
	for _, leaf := range slices.Concat(a.leaves, a.stalled) {
		if task := &a.run.Tasks[leaf]; task.Start.Known() && !task.End.Known() {
			t.add(task.Component(), 1, spanOf(a.run, leaf).Length())
		}
	}
	return a.ranking(t, elapsed)
}

// executions is 1 for a task that ran, however briefly, and 0 for one that did not.
func executions(task *timeline.Task) int {
	if task.State == timeline.Skipped || (!task.Start.Known() && task.State != timeline.Succeeded && !task.State.Faulty()) {
		return 0
	}
	return 1
}
