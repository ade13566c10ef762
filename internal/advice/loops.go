package advice

import (
	"cmp"
	"fmt"
	"slices"

	"makespan/internal/phrase"
	"makespan/internal/profile"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// uneven is the ratio of the largest loop's work to the mean from which loops count as uneven.
const uneven = 1.5

// loopsOf returns the loops that started, for each execution of an iterator.
func (s *subject) loopsOf(it profile.Iterator) (executions [][]int32) {
	for _, task := range s.tasks(func(_ int32, t *timeline.Task) bool {
		return t.Kind == timeline.Iterator && s.isNamed(t, it.Job, it.Name)
	}) {
		loops := slices.DeleteFunc(slices.Clone(s.tree.Children(task)), func(loop int32) bool { return !s.run.Tasks[loop].Start.Known() })
		if len(loops) > 1 {
			executions = append(executions, loops)
		}
	}
	return executions
}

// concurrentIterators prices the serial iterators together, since each can hide what another would save.
func (s *subject) concurrentIterators() []candidate {
	var freed []int32
	var serial []serialIterator
	var total timeline.Millis
	for _, it := range s.iterators {
		if it.Mode != "serial" || it.Total < s.p.Elapsed/100 {
			continue
		}
		loops := slices.Concat(s.loopsOf(it)...)
		if !s.hasDependencies(loops) {
			freed, total = append(freed, loops...), total+it.Total
			serial = append(serial, serialIterator{Iterator: it, loops: loops})
		}
	}
	if len(freed) == 0 {
		return nil
	}
	c := candidate{
		Advice: Advice{
			Rule: "concurrent-iterator", Assumption: "if the loops are independent, " + s.onThreads(),
			Change: s.words.ConcurrentLoops,
			Caveat: "History does not show whether one loop reads or overwrites what another writes: check that first.",
		},
		bound: total, scenario: simulate.Scenario{Independent: s.among(freed)},
	}
	locked := s.shareALock(freed)
	if locked {
		c.Caveat += fmt.Sprintf(" The price has loops take turns in a %s that they share.", s.lockNoun())
	}
	c.refine = func(a *Advice, prices pricer) {
		if a.Evidence = s.describeSerial(serial, prices); locked {
			bestCase(simulate.Scenario{Independent: c.scenario.Independent, NoLocks: true}, "Without that lock")(a, prices)
		}
	}
	return []candidate{c}
}

type serialIterator struct {
	profile.Iterator
	loops  []int32
	saving timeline.Millis
}

// describeSerial puts first the iterator that saves most by itself, which need not be the longest.
func (s *subject) describeSerial(serial []serialIterator, prices pricer) string {
	priced := len(serial) > 1 && len(s.run.Tasks) <= largeRun
	for i := 0; priced && i < len(serial); i++ {
		serial[i].saving = max(0, prices.predict(simulate.Scenario{Independent: s.among(serial[i].loops)}).Saving)
	}
	slices.SortStableFunc(serial, func(a, b serialIterator) int { return cmp.Compare(b.saving, a.saving) })
	var titles []string
	for _, it := range serial {
		worth := percent(s.workOf(it.loops), s.p.Work) + " of the work"
		if priced {
			worth = "by itself it saves " + phrase.Duration(it.saving)
		}
		titles = append(titles, fmt.Sprintf("%s (%d loops, %s)", s.title(it.Job, it.Name), it.Loops, worth))
	}
	return fmt.Sprintf("Loops ran one at a time in %s.", few(titles))
}

// hasDependencies reports whether recorded dependencies order any of some loops, or anything inside one against another.
func (s *subject) hasDependencies(loops []int32) bool {
	if len(s.run.Dependencies) == 0 {
		return false
	}
	in := s.enclosing(loops)
	return slices.ContainsFunc(s.run.Dependencies, func(d timeline.Dependency) bool {
		return in[d.Task] == d.Task || (in[d.Task] != timeline.None && in[d.On] != timeline.None && in[d.Task] != in[d.On])
	})
}

func (s *subject) shareALock(loops []int32) bool {
	firstTaker := map[timeline.Label]int32{}
	for task, loop := range s.enclosing(loops) {
		if lock := s.run.Tasks[task].Lock; lock != timeline.NoLabel && loop != timeline.None {
			if taker, taken := firstTaker[lock]; taken && taker != loop {
				return true
			}
			firstTaker[lock] = loop
		}
	}
	return false
}

// enclosing gives, for every task, the nearest of some loops that it is or is inside, or None.
func (s *subject) enclosing(loops []int32) []int32 {
	in := slices.Repeat([]int32{timeline.None}, len(s.run.Tasks))
	for _, loop := range loops {
		in[loop] = loop
	}
	for _, task := range s.tree.TopDown() {
		if parent := s.run.Tasks[task].Parent; in[task] == timeline.None && parent != timeline.None {
			in[task] = in[parent]
		}
	}
	return in
}

// unevenLoops judges by work, since a loop's time includes its waits for threads and locks.
func (s *subject) unevenLoops() (list []candidate) {
	for _, it := range s.iterators {
		if it.Mode != "concurrent" {
			continue
		}
		var scaled []int32
		var excess timeline.Millis
		factors, worst := map[int32]float64{}, 0.0
		for _, loops := range s.loopsOf(it) {
			var largest timeline.Millis
			for _, loop := range loops {
				largest = max(largest, s.work[loop])
			}
			// A loop with no work has nothing to scale up, so the others share all of it.
			working := slices.DeleteFunc(loops, func(loop int32) bool { return s.work[loop] == 0 })
			mean := float64(s.workOf(working)) / float64(max(1, len(working)))
			if largest == 0 || float64(largest) < uneven*mean {
				continue
			}
			scaled, excess, worst = append(scaled, working...), excess+largest-timeline.Millis(mean), max(worst, float64(largest)/mean)
			for _, loop := range working {
				factors[loop] = mean / float64(s.work[loop])
			}
		}
		if len(scaled) == 0 {
			continue
		}
		in := s.enclosing(scaled)
		list = append(list, candidate{
			Advice: Advice{
				Rule: "uneven-loops", Assumption: "if every loop had an equal share of the work",
				Evidence: fmt.Sprintf("The largest of the %d loops of %s did %.1f times the mean work.", it.Loops, s.title(it.Job, it.Name), worst),
				Change:   s.words.EvenLoops, Caveat: "It needs work that can be moved between loops without adding to it.",
			},
			bound: excess,
			scenario: simulate.Scenario{Work: func(run *timeline.Run, leaf int32, took timeline.Millis) timeline.Millis {
				if run != s.run || in[leaf] == timeline.None {
					return took
				}
				return timeline.Millis(float64(took)*factors[in[leaf]] + 0.5)
			}},
		})
	}
	return list
}
