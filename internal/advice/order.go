package advice

import (
	"cmp"
	"fmt"
	"slices"

	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// mayReorder needs recorded dependencies: inferred ones already hold the order that was seen.
func (s *subject) mayReorder() bool {
	return s.p.CriticalPath.LongestChain != nil && s.p.CriticalPath.Thread > 0
}

// betterOrder prices longest chain first, which a user can set as priorities, and which costs one replay where a search
// for the best costs hundreds.
func (s *subject) betterOrder() []candidate {
	path, delays := s.p.CriticalPath, s.model.Delays
	if !s.mayReorder() {
		return nil
	}
	packed := (s.p.Work + timeline.Millis(s.p.Leaves-s.p.NotRun)*delays.Handover) / timeline.Millis(s.limit)
	alone := simulate.Scenario{Alone: true}
	var reordered *simulate.Model
	return []candidate{{
		Advice: Advice{
			Rule: "task-order", Assumption: "if the longest chains of tasks went first, " + s.onThreads(),
			Evidence: fmt.Sprintf("The critical path spent %s waiting for threads that other tasks held.", s.ofRun(path.Thread)),
			Change:   s.words.BetterOrder,
			Caveat:   "The price is for ranking every task by the work that follows it, and holds while their times stay much as they were.",
		},
		bound: s.model.Replay - delays.Startup - delays.Finish - max(*path.LongestChain, packed),
		predict: func(prices pricer) simulate.Prediction {
			var err error
			if reordered, err = s.longestChainFirst(); err != nil {
				return simulate.Prediction{}
			}
			// The range is the present model's, since the other's would count the saving as an error of its replay.
			now := prices.predict(alone)
			saving := now.Elapsed - reordered.Predict(alone).Elapsed
			return simulate.Prediction{Elapsed: now.Elapsed - saving, Low: now.Low - saving, High: now.High - saving, Saving: saving}
		},
		refine: func(a *Advice, _ pricer) {
			if sooner := s.broughtForward(reordered.Simulated(alone)); len(sooner) > 0 {
				a.Evidence += fmt.Sprintf(" The better order starts %s sooner.", s.titlesOf(sooner))
			}
		},
	}}
}

// longestChainFirst models the run with each task's priority set by the longest chain of work that it heads.
func (s *subject) longestChainFirst() (*simulate.Model, error) {
	var order []int32
	s.run.WalkDependencies(func(task int32) { order = append(order, task) }, nil)
	chains := slices.Clone(s.work)
	for _, task := range slices.Backward(order) {
		for _, d := range s.run.DependenciesOf(task) {
			chains[d.On] = max(chains[d.On], s.work[d.On]+chains[task])
		}
	}
	run := *s.run
	run.Tasks, run.Scheduler.Order = slices.Clone(run.Tasks), timeline.ByPriority
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(chains[a], chains[b]) })
	for rank, task := range order {
		run.Tasks[task].Priority = int32(rank)
	}
	others := slices.DeleteFunc(slices.Clone(s.others), func(other *timeline.Run) bool { return other == s.run })
	return simulate.Calibrate(&run, others, simulate.Options{Threads: s.threads()})
}

// broughtForward returns the leaves that start sooner in a simulated run: first the long ones that move far.
func (s *subject) broughtForward(simulated *timeline.Run) []int32 {
	gain := func(leaf int32) float64 {
		return float64(s.run.Tasks[leaf].Start.Sub(simulated.Tasks[leaf].Start)) * float64(s.work[leaf])
	}
	sooner := s.tasks(func(task int32, _ *timeline.Task) bool {
		return s.tree.IsLeaf(task) && simulated.Tasks[task].Start.Known() && gain(task) > 0
	})
	slices.SortStableFunc(sooner, func(a, b int32) int { return cmp.Compare(gain(b), gain(a)) })
	return sooner
}
