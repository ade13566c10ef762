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
	slots := a.slotsInUse().peak(a.window)
	if u.Limit, u.Inferred = max(a.threads, slots, 1), slots > a.threads || (threads == 0 && run.ThreadsInferred); slots > a.threads && run.Scheduler.ThreadsPerCPU > 0 {
		u.Limit += (run.Scheduler.ThreadsPerCPU - slots%run.Scheduler.ThreadsPerCPU) % run.Scheduler.ThreadsPerCPU
	}
	u.Busy = a.saturation().handing.Set
	_, holds := lockUse(run, a.tree)
	for _, list := range holds {
		summed := timeline.Spans(list).Total()
		u.LocksExclude = u.LocksExclude && summed-timeline.Union(list).Total() <= a.handover()
	}
	return u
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
