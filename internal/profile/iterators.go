package profile

import (
	"cmp"
	"slices"

	"makespan/internal/timeline"
)

// Iterator describes the loops of all executions of one iterator.
type Iterator struct {
	Job        string `json:"job"`
	Name       string `json:"name"`
	Executions int    `json:"executions"`
	Loops      int    `json:"loops"`
	// Mode is "concurrent" when loops overlapped, "serial" when they did not, and "unknown" with too few to tell.
	Mode    string          `json:"mode"`
	AtOnce  int             `json:"loops_at_once"`
	Total   timeline.Millis `json:"total_ms"`
	Median  timeline.Millis `json:"median_loop_ms"`
	Longest timeline.Millis `json:"longest_loop_ms"`
	// Unevenness is the longest loop over the mean one: 1 when all are alike.
	Unevenness float64 `json:"unevenness"`

	loops []timeline.Millis
}

// iterators returns the run's iterators, longest first.
func (a *analysis) iterators() []Iterator {
	var list []Iterator
	index := map[timeline.Component]int{}
	for i := range int32(len(a.run.Tasks)) {
		task := &a.run.Tasks[i]
		if task.Kind != timeline.Iterator {
			continue
		}
		at, ok := index[task.Component()]
		if !ok {
			job, name := a.names(task.Component())
			at, list = len(list), append(list, Iterator{Job: job, Name: name, Mode: "unknown"})
			index[task.Component()] = at
		}
		a.addExecution(&list[at], i)
	}
	for i := range list {
		list[i].measureLoops()
	}
	slices.SortStableFunc(list, func(x, y Iterator) int { return cmp.Compare(y.Total, x.Total) })
	return list
}

func (a *analysis) addExecution(it *Iterator, task int32) {
	before := len(it.loops)
	var running levels
	for _, loop := range a.tree.Children(task) {
		if a.run.Tasks[loop].Start.Known() {
			s := spanOf(a.run, loop)
			it.loops = append(it.loops, s.Length())
			running.add(timeline.Span{From: s.From, To: s.To.Add(-min(a.slack(), s.Length()/2))})
		}
	}
	it.Executions++
	it.Total += spanOf(a.run, task).Length()
	running.sort()
	it.AtOnce = max(it.AtOnce, running.peak(a.window))
	if it.AtOnce > 1 {
		it.Mode = "concurrent"
	} else if len(it.loops)-before > 1 {
		it.Mode = "serial"
	}
}

func (it *Iterator) measureLoops() {
	if it.Loops = len(it.loops); it.Loops == 0 {
		return
	}
	slices.Sort(it.loops)
	var sum float64
	for _, time := range it.loops {
		sum += float64(time)
	}
	it.Median, it.Longest = (it.loops[(it.Loops-1)/2]+it.loops[it.Loops/2])/2, it.loops[it.Loops-1]
	it.Unevenness, it.loops = max(1, ratio(float64(it.Longest), sum/float64(it.Loops))), nil
}
