package simulate

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"makespan/internal/timeline"
)

// Crowding is how tasks slow down when many run at once: a share of each one's time goes on something,
// such as a processor or a database, that serves only so many at full speed.
type Crowding struct {
	Capacity float64 `json:"capacity"`
	Share    float64 `json:"share"`
}

// slowdown is how many times longer everything takes with a number of tasks running.
func (c Crowding) slowdown(running int) float64 {
	if c.Share == 0 || float64(running) <= c.Capacity {
		return 1
	}
	return 1 - c.Share + c.Share*float64(running)/c.Capacity
}

// workOf returns a function for the time that a stretch of a run would have taken without crowding.
func (c Crowding) workOf(v *view) func(from, to timeline.Instant) float64 {
	if c.slowdown(v.load.Peak) == 1 {
		return func(from, to timeline.Instant) float64 { return float64(to.Sub(from)) }
	}
	steps := v.load.Steps()
	done := make([]float64, len(steps))
	for i := 1; i < len(steps); i++ {
		done[i] = done[i-1] + float64(steps[i].At.Sub(steps[i-1].At))/c.slowdown(steps[i-1].Running)
	}
	by := func(at timeline.Instant) float64 {
		i := max(0, sort.Search(len(steps), func(i int) bool { return steps[i].At > at })-1)
		return done[i] + float64(at.Sub(steps[i].At))/c.slowdown(steps[i].Running)
	}
	return func(from, to timeline.Instant) float64 { return by(to) - by(from) }
}

// crowdingFits are the ways of crowding that a job's history allows: the likeliest, then the mildest and the harshest.
type crowdingFits struct {
	likeliest Crowding
	others    []Crowding
	// learned is set when the runs were at loads different enough to tell.
	learned bool
	// seen is the highest load in any of the runs.
	seen int
	// scatter is how much a task's work differs between the runs, beyond what crowding explains.
	scatter float64
}

// maxFitted is the most tasks that crowding is fitted to.
const maxFitted = 20_000

// fitCrowding finds the crowding under which the same tasks did the same work in every run.
func fitCrowding(own *view, peers []*view) crowdingFits {
	fits := crowdingFits{seen: max(1, own.load.Peak)}
	var differing []*view
	for _, peer := range peers {
		fits.seen = max(fits.seen, peer.load.Peak)
		// Runs at the same limit differ for other reasons: a slow night has more overlap because it is slow.
		if 3*max(peer.load.Peak, own.load.Peak) >= 4*min(peer.load.Peak, own.load.Peak) {
			differing = append(differing, peer)
		}
	}
	if fits.learned = len(differing) > 0 && len(own.run.Tasks) <= maxFitted; !fits.learned {
		return fits
	}
	type trial struct {
		Crowding
		misfit float64
	}
	trials := []trial{{Crowding{}, misfit(Crowding{}, own, differing)}}
	for capacity := 1.0; capacity < float64(fits.seen); capacity = max(capacity+0.5, math.Round(capacity*1.2)) {
		for tenths := 1; tenths <= 10; tenths++ {
			c := Crowding{capacity, float64(tenths) / 10}
			trials = append(trials, trial{c, misfit(c, own, differing)})
		}
	}
	best := slices.MinFunc(trials, func(a, b trial) int { return cmp.Compare(a.misfit, b.misfit) })
	fits.scatter = best.misfit
	// No crowding is preferred unless some explains clearly more.
	crowded := trials[0].misfit >= 1.25*best.misfit+0.02
	trials = slices.DeleteFunc(trials, func(t trial) bool { return t.misfit > 1.25*best.misfit+0.01 })
	if crowded {
		// Two loads fit many curves equally. The hardest bottleneck among them promises least from more threads.
		hardest := slices.MaxFunc(trials, func(a, b trial) int { return cmp.Compare(a.Share, b.Share) }).Share
		alike := slices.DeleteFunc(slices.Clone(trials), func(t trial) bool { return t.Share < hardest })
		fits.likeliest = alike[len(alike)/2].Crowding
	}
	for _, at := range []int{2, 4 * fits.seen} {
		harsher := func(a, b trial) int { return cmp.Compare(a.slowdown(at), b.slowdown(at)) }
		for _, t := range []trial{slices.MinFunc(trials, harsher), slices.MaxFunc(trials, harsher)} {
			if t.Crowding != fits.likeliest && !slices.Contains(fits.others, t.Crowding) {
				fits.others = append(fits.others, t.Crowding)
			}
		}
	}
	return fits
}

// saturateAt takes it that a full host does no more work in all, unless the runs show otherwise. The number of tasks
// that fill it comes from a line carried beyond the loads seen, so the range allows it to be a third out.
func (f *crowdingFits) saturateAt(tasks float64) (used bool) {
	if used = tasks > 0 && (!f.learned || (f.likeliest.Share == 0 && tasks >= float64(f.seen))); used {
		at := func(tasks float64) Crowding { return Crowding{max(1, tasks), 1} }
		f.likeliest, f.others, f.learned = at(tasks), []Crowding{at(tasks * 3 / 4), at(tasks * 4 / 3)}, true
	}
	return used
}

// misfit is the mean difference, weighted by work, between the logarithms of a task's work in two runs.
func misfit(c Crowding, own *view, peers []*view) float64 {
	var sum, weights float64
	ownWork := c.workOf(own)
	for _, peer := range peers {
		peerWork := c.workOf(peer)
		for i := range int32(len(own.run.Tasks)) {
			if twin := peer.twin(i); twin != none && own.twin(i) != none && own.tree.IsLeaf(i) {
				start, end := own.run.Tasks[i].Start, own.run.EndOf(i)
				here, there := ownWork(start, end)+1, peerWork(peer.run.Tasks[twin].Start, peer.run.EndOf(twin))+1
				sum, weights = sum+float64(end.Sub(start))*math.Abs(math.Log(here/there)), weights+float64(end.Sub(start))
			}
		}
	}
	return sum / max(weights, 1)
}
