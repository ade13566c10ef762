package advice

import (
	"fmt"

	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// A cut divides a parent's steps into those before one step, and the rest.
type cut struct {
	// last is the last step before the cut, and step the first after it.
	last, step int32
	// overlap is the time of the shorter side.
	overlap timeline.Millis
}

// serialSteps prices the smallest claim that history can frame: that one sequence of steps is really two.
// Recorded dependencies are taken as meant, so a run that has them is left alone.
func (s *subject) serialSteps() []candidate {
	if s.run.HasDependencies {
		return nil
	}
	// A sub-job that is called many times has the same cut in each call, and one edit changes them all.
	cuts, overlaps := map[timeline.Component][]cut{}, map[timeline.Component]timeline.Millis{}
	var best timeline.Component
	var steps []int32
	for parent := int32(timeline.None); int(parent) < len(s.run.Tasks); parent++ {
		if len(s.tree.Children(parent)) < 2 || !s.holdsSteps(parent) {
			continue
		}
		steps = s.stepsOf(parent, steps[:0])
		if c := s.evenestCut(steps); c.overlap > 0 {
			key := s.run.Tasks[c.step].Component()
			if cuts[key], overlaps[key] = append(cuts[key], c), overlaps[key]+c.overlap; overlaps[key] > overlaps[best] {
				best = key
			}
		}
	}
	if overlaps[best] == 0 {
		return nil
	}
	var freed, all []int32
	for _, c := range cuts[best] {
		freed, all = append(freed, c.step), s.stepsOf(s.run.Tasks[c.step].Parent, all)
	}
	example := cuts[best][0]
	return []candidate{{
		Advice: Advice{
			Rule: "overlap-steps", Assumption: "if the two groups of steps are independent, " + s.onThreads(),
			Evidence: fmt.Sprintf("The steps up to %s and those from %s on ran one group after the other; the shorter took %s.",
				s.titleOf(example.last), s.titleOf(example.step), s.ofRun(overlaps[best])),
			Change: s.words.OverlapSteps,
			Caveat: "History does not record data dependencies: if a later step reads what an earlier one writes, this is unsafe and saves nothing.",
		},
		// Steps are usually in order for a reason, so the prize must justify looking into it.
		least: 0.1, bound: overlaps[best], scenario: simulate.Scenario{Independent: s.among(freed)},
		refine: s.ifSmall(bestCase(simulate.Scenario{Independent: s.among(all)}, "If no step there needed any other")),
	}}
}

// ifSmall drops a refinement that is not worth a second simulation of a large run.
func (s *subject) ifSmall(refine func(*Advice, pricer)) func(*Advice, pricer) {
	if len(s.run.Tasks) > largeRun {
		return nil
	}
	return refine
}

// holdsSteps is false for an iterator, which has its own rule, and inside a lock, where the order is the flow of data.
func (s *subject) holdsSteps(parent int32) bool {
	return parent == timeline.None || (s.run.Tasks[parent].Kind != timeline.Iterator && s.run.Tasks[parent].Lock == timeline.NoLabel)
}

// stepsOf appends the children that started, in order. Validation is no step that a user can move.
func (s *subject) stepsOf(parent int32, steps []int32) []int32 {
	from := len(steps)
	for _, child := range s.tree.Children(parent) {
		if t := &s.run.Tasks[child]; t.Start.Known() && t.Kind != timeline.Validation {
			steps = append(steps, child)
		}
	}
	timeline.SortTasks(steps[from:], s.run.StartOf, s.byStart)
	return steps
}

// evenestCut finds none among steps that fork anywhere: whoever drew those branches chose what must wait.
func (s *subject) evenestCut(steps []int32) (best cut) {
	if len(steps) < 2 {
		return best
	}
	slack := s.run.Scheduler.Slack()
	begin, end := s.run.Tasks[steps[0]].Start, s.run.EndOf(steps[len(steps)-1])
	for i, step := range steps[1:] {
		t, lastEnd := &s.run.Tasks[step], s.run.EndOf(steps[i])
		if lastEnd > t.Start.Add(slack) {
			return cut{}
		}
		// A second attempt follows the first by its nature.
		if overlap := min(lastEnd.Sub(begin), end.Sub(t.Start)); overlap > best.overlap && t.Attempt <= 1 {
			best = cut{steps[i], step, overlap}
		}
	}
	return best
}
