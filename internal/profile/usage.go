package profile

import (
	"cmp"

	"makespan/internal/timeline"
)

// Usage is how a run used its threads and locks, for those who model it.
type Usage struct {
	// Limit is its number of threads: as given or recorded, or else inferred from its peak.
	Limit    int
	Inferred bool
	Peak     int
	// Busy holds the stretches in which every thread was in use, or passing to its next task.
	Busy timeline.Spans
	// LocksExclude is false when two of its tasks were inside one lock at once.
	LocksExclude bool

	analysis *analysis
}

// Step is the number of leaves running from an instant until the next step.
type Step struct {
	At      timeline.Instant
	Running int
}

// UsageOf measures a run. Threads is its limit where the user knows it, or 0.
func UsageOf(run *timeline.Run, threads int) Usage {
	a := newAnalysis(run, Options{})
	a.threads = cmp.Or(threads, a.threads)
	u := Usage{Peak: a.levels().peak(a.window), LocksExclude: true, analysis: a}
	u.Limit, u.Inferred = threadLimit(run, threads, a.saturation().peak)
	u.Busy = a.saturation().handing.Set
	_, holds := lockUse(run, a.tree)
	for _, list := range holds {
		summed := timeline.Spans(list).Total()
		u.LocksExclude = u.LocksExclude && summed-timeline.Union(list).Total() <= a.handover()
	}
	return u
}

// ThreadLimit is the Limit and Inferred of the Usage of a run that was profiled in full, without measuring it again.
func (p *Profile) ThreadLimit(threads int) (limit int, inferred bool) {
	return threadLimit(p.Run, threads, p.peakSlots)
}

func threadLimit(run *timeline.Run, given, peakSlots int) (limit int, inferred bool) {
	known := cmp.Or(given, run.Threads)
	if peakSlots <= known {
		return max(known, 1), given == 0 && run.ThreadsInferred
	}
	perCPU := max(run.Scheduler.ThreadsPerCPU, 1)
	return (peakSlots + perCPU - 1) / perCPU * perCPU, true
}

// Steps returns the number of leaves running over time. The last step has none.
func (u Usage) Steps() (steps []Step) {
	for s, level := range u.analysis.levels().steps(u.analysis.window) {
		steps = append(steps, Step{s.From, level})
	}
	return append(steps, Step{u.analysis.window.To, 0})
}

// Peer is another run of a job. Twins gives, for each task of the first run, the same task in it, or None.
type Peer struct {
	Run   *timeline.Run
	Twins []int32
}

// PeersOf returns the nearest of the other runs that share a run's structure, whatever their revisions.
func PeersOf(run *timeline.Run, others []*timeline.Run) (list []Peer) {
	for _, p := range newPeers(run, run.Tree(), others, true) {
		list = append(list, Peer{p.run, p.twins})
	}
	return list
}
