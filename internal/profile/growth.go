package profile

import (
	"cmp"
	"slices"

	"makespan/internal/timeline"
)

// Growth is a component's median total time in earlier runs, and in the latest.
type Growth struct {
	Job    string          `json:"job"`
	Name   string          `json:"name"`
	Before timeline.Millis `json:"before_ms"`
	Now    timeline.Millis `json:"now_ms"`
}

// Growing returns the components that took longer in every latest run than in any earlier one, the most grown first.
// It leaves out those that are new, and growth of under a hundredth of a run.
func Growing(earlier, latest []*timeline.Run, top int) (growing []Growth) {
	if min(len(earlier), len(latest)) < 3 {
		return []Growth{}
	}
	totals := func(runs []*timeline.Run) map[[2]string][]timeline.Millis {
		totals := map[[2]string][]timeline.Millis{}
		for i, run := range runs {
			a := newAnalysis(run, Options{})
			for _, leaf := range a.leaves {
				if name := a.nameOf(leaf); totals[name] == nil {
					totals[name] = make([]timeline.Millis, len(runs))
				}
				totals[a.nameOf(leaf)][i] += spanOf(run, leaf).Length()
			}
		}
		return totals
	}
	before, least := totals(earlier), medianOf(latest, (*timeline.Run).Elapsed)/100
	for name, now := range totals(latest) {
		if was := before[name]; was != nil && slices.Min(now) > slices.Max(was) && median(now)-median(was) > least {
			growing = append(growing, Growth{name[0], name[1], median(was), median(now)})
		}
	}
	slices.SortFunc(growing, func(a, b Growth) int {
		return cmp.Or(cmp.Compare(b.Now-b.Before, a.Now-a.Before), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Job, b.Job))
	})
	return first(growing, top)
}
