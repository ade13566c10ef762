package advice

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

const (
	// A saving is worth having from this share of the run, and from leastSaving.
	worthwhile  = 0.03
	leastSaving = timeline.Second
	// taskBudget bounds the tasks simulated over all candidates, though a run always gets fewestPriced of them.
	taskBudget   = 1_000_000
	fewestPriced = 2
	// largeRun is the number of tasks past which a simulation must earn its time.
	largeRun = taskBudget / 10
)

// A candidate is advice that has evidence, and awaits its price.
type candidate struct {
	Advice
	// bound is about the most that it could save, known without simulating.
	bound    timeline.Millis
	scenario simulate.Scenario
	// predict, if set, prices a change that no scenario expresses.
	predict func(prices pricer) simulate.Prediction
	// least is the share of the run that it must save, if more than usual.
	least float64
	// refine, if set, adds what is only worth working out for advice that will be given.
	refine func(a *Advice, prices pricer)
}

// pricer prices scenarios against the run by itself.
type pricer struct {
	model    *simulate.Model
	baseline timeline.Millis
	// alone is what leaving out the colliding runs saves, which no other change may claim.
	alone simulate.Prediction
}

func newPricer(model *simulate.Model) pricer {
	if len(model.Colliding) == 0 {
		return pricer{model: model, baseline: model.Observed}
	}
	alone := model.Predict(simulate.Scenario{Alone: true})
	return pricer{model, alone.Elapsed, alone}
}

func (p pricer) predict(scenario simulate.Scenario) simulate.Prediction {
	scenario.Alone = true
	prediction := p.model.Predict(scenario)
	prediction.Saving -= p.alone.Saving
	return prediction
}

// floor is the least saving that is worth having, and that the model can tell from its own error.
func (p pricer) floor(least float64) timeline.Millis {
	share := max(worthwhile, least)
	if len(p.model.Colliding) == 0 {
		share = max(share, math.Abs(p.model.ReplayError))
	}
	return max(timeline.Millis(share*float64(p.baseline)), leastSaving, p.model.Run.Resolution)
}

// price reports whether a candidate saves enough, and if so fills in its figures.
func (p pricer) price(c *candidate) bool {
	var prediction simulate.Prediction
	if c.predict != nil {
		prediction = c.predict(p)
	} else {
		prediction = p.predict(c.scenario)
	}
	if prediction.Saving < p.floor(c.least) {
		return false
	}
	c.Baseline = prediction.Elapsed + prediction.Saving
	low := c.Baseline - prediction.High
	if prediction.Assumed {
		c.Caveat += " No run shows how tasks slow down at that load, so the low end assumes some slowing."
	} else {
		low = max(0, low)
	}
	c.Saving, c.Low, c.High = &prediction.Saving, &low, new(c.Baseline-prediction.Low)
	if c.refine != nil {
		c.refine(&c.Advice, p)
	}
	return true
}

// bestCase returns a refinement that adds a bolder scenario's saving to the caveat, when it is clearly larger.
func bestCase(scenario simulate.Scenario, condition string) func(*Advice, pricer) {
	return func(a *Advice, prices pricer) {
		if saving := prices.predict(scenario).Saving; saving > *a.Saving+a.Baseline/100 {
			a.BestCase = saving
			a.Caveat += fmt.Sprintf(" %s, it would save %s.", condition, percent(saving, a.Baseline))
		}
	}
}

// candidates returns those that can be found without a model.
func (s *subject) candidates() []candidate {
	if s.p.Work == 0 {
		return nil
	}
	return slices.Concat(s.concurrentIterators(), s.unevenLoops(), s.serialSteps(), s.moreThreads(),
		s.smallExecutions(), s.heavyValidation(), s.biggerWarehouse(), s.dominantComponents())
}

// needsModel is false for a large run with nothing to price, whose replay would be most of the time of its report.
func (s *subject) needsModel(candidates []candidate) bool {
	return len(s.run.Tasks) <= largeRun || s.mayReorder() || s.waitedForLocks() > 0 ||
		slices.ContainsFunc(candidates, func(c candidate) bool { return float64(c.bound) >= max(worthwhile, c.least)*float64(s.p.Elapsed) })
}

// priced returns the changes worth making, the best first, and a note on what their prices leave out.
func (s *subject) priced(candidates []candidate) (list []Advice, note string) {
	prices := newPricer(s.model)
	candidates = slices.DeleteFunc(append(candidates, s.betterOrder()...), func(c candidate) bool { return c.Change == "" || c.bound < prices.floor(c.least) })
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.bound, a.bound) })
	if most := max(fewestPriced, taskBudget/len(s.run.Tasks)); len(candidates) > most {
		var rules []string
		for _, c := range candidates[most:] {
			rules = append(rules, c.Rule)
		}
		candidates, note = candidates[:most], fmt.Sprintf("The run is large, so only the %d most promising changes were simulated, and not %s.", most, few(rules))
	}

	kept := make([]bool, len(candidates))
	var workers sync.WaitGroup
	turns := make(chan struct{}, 2) // each simulation holds a graph of the whole run
	for i := range candidates {
		turns <- struct{}{}
		workers.Go(func() { kept[i] = prices.price(&candidates[i]); <-turns })
	}
	workers.Wait()

	list = s.collision(prices)
	for i, c := range candidates {
		if kept[i] {
			if len(s.model.Colliding) > 0 {
				c.Assumption += ", once it runs alone"
			}
			list = append(list, c.Advice)
		}
	}
	slices.SortStableFunc(list, func(a, b Advice) int { return cmp.Compare(*b.Saving, *a.Saving) })
	return list, note
}
