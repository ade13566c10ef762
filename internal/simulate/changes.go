package simulate

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"makespan/internal/timeline"
)

// Changes are a scenario as a user states it. A name is a component's, or "JOB / NAME", in any case.
type Changes struct {
	// SpeedUps divide the time of components, or of all that is inside them.
	SpeedUps map[string]float64 `json:"speed_up,omitempty"`
	// Concurrent names iterators whose loops all start at once.
	Concurrent []string `json:"concurrent,omitempty"`
	// Grow multiplies the time of everything that handles data; 0 leaves it.
	Grow      float64 `json:"grow,omitempty"`
	BestOrder bool    `json:"best_order,omitempty"`
	Alone     bool    `json:"alone,omitempty"`
}

// Scenario returns the changes for a run, or says which name it does not have.
func (c Changes) Scenario(run *timeline.Run) (Scenario, error) {
	s := Scenario{BestOrder: c.BestOrder, Alone: c.Alone}
	anyTask, isIterator := func(*timeline.Task) bool { return true }, func(t *timeline.Task) bool { return t.Kind == timeline.Iterator }
	for _, name := range slices.Sorted(maps.Keys(c.SpeedUps)) {
		if err := findOne(run, name, "component", anyTask); err != nil {
			return s, err
		}
	}
	for _, name := range c.Concurrent {
		if err := findOne(run, name, "iterator", isIterator); err != nil {
			return s, err
		}
	}
	if len(c.SpeedUps) > 0 || c.Grow != 0 {
		var factors sync.Map // by run, as those that collided are changed too
		s.Work = func(run *timeline.Run, leaf int32, took timeline.Millis) timeline.Millis {
			byTask, ok := factors.Load(run)
			if !ok {
				byTask, _ = factors.LoadOrStore(run, c.factors(run))
			}
			return timeline.Millis(math.Round(float64(took) * byTask.([]float64)[leaf]))
		}
	}
	if len(c.Concurrent) > 0 {
		s.Independent = func(run *timeline.Run, task int32) bool {
			parent := run.Tasks[task].Parent
			return parent != none && isIterator(&run.Tasks[parent]) && slices.ContainsFunc(c.Concurrent, func(name string) bool { return isNamed(run, &run.Tasks[parent], name) })
		}
	}
	return s, nil
}

func (c Changes) factors(run *timeline.Run) []float64 {
	factors, order := slices.Repeat([]float64{1}, len(run.Tasks)), run.Tree().TopDown()
	for _, name := range slices.Sorted(maps.Keys(c.SpeedUps)) {
		// A loop has its child's name, and the speed-up applies once.
		within := make([]bool, len(run.Tasks))
		for _, i := range order {
			t := &run.Tasks[i]
			if within[i] = (t.Parent != none && within[t.Parent]) || isNamed(run, t, name); within[i] {
				factors[i] /= c.SpeedUps[name]
			}
		}
	}
	for i, t := range run.Tasks {
		// Preparing a view touches no rows.
		if c.Grow != 0 && (t.Kind != timeline.Validation || t.Rows != 0) {
			factors[i] *= c.Grow
		}
	}
	return factors
}

func fullName(run *timeline.Run, t *timeline.Task) string {
	return cmp.Or(run.Labels.Text(t.Job), run.Name) + " / " + run.Labels.Text(t.Name)
}

func isNamed(run *timeline.Run, t *timeline.Task, name string) bool {
	if strings.EqualFold(run.Labels.Text(t.Name), name) {
		return true
	}
	return strings.Contains(name, "/") && strings.EqualFold(strings.ReplaceAll(fullName(run, t), " / ", "/"), strings.ReplaceAll(name, " / ", "/"))
}

// findOne checks that a name is that of exactly one component of a sort.
func findOne(run *timeline.Run, name, sort string, fits func(*timeline.Task) bool) error {
	named, all := map[string]bool{}, map[string]timeline.Millis{}
	for i := range run.Tasks {
		if t := &run.Tasks[i]; fits(t) && isNamed(run, t, name) {
			named[fullName(run, t)] = true
		}
	}
	if len(named) == 1 {
		return nil
	}
	for i := range int32(len(run.Tasks)) {
		if t := &run.Tasks[i]; fits(t) && ran(t) && (len(named) == 0 || named[fullName(run, t)]) {
			all[fullName(run, t)] += run.EndOf(i).Sub(t.Start)
		}
	}
	longest := slices.SortedFunc(maps.Keys(all), func(a, b string) int { return cmp.Or(cmp.Compare(all[b], all[a]), cmp.Compare(a, b)) })
	switch longest = longest[:min(len(longest), 4)]; {
	case len(named) > 1:
		return fmt.Errorf("%q is the name of %d %ss; choose one, such as %q", name, len(named), sort, longest)
	case len(longest) == 0:
		return fmt.Errorf("the run has no %s", sort)
	}
	return fmt.Errorf("the run has no %s called %q; its longest are %q", sort, name, longest)
}
