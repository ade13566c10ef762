package profile

import (
	"cmp"
	"slices"

	"makespan/internal/timeline"
)

// CriticalPath is the chain of tasks that decided when the run ended. Work and Wait add up to the elapsed time.
type CriticalPath struct {
	// Inferred is set when dependencies were not recorded, but deduced from nesting and timing.
	Inferred     bool            `json:"inferred"`
	RunsCompared int             `json:"runs_compared"`
	Work         timeline.Millis `json:"work_ms"`
	Wait         timeline.Millis `json:"wait_ms"`
	Causes
	// Contested is work on an inferred path that ended with every thread busy, so that what came next may have needed
	// only its thread.
	Contested timeline.Millis `json:"contested_ms,omitempty"`
	// ThreadLimit is what the waits for a thread were for; 0 when there were none.
	ThreadLimit         int  `json:"thread_limit,omitempty"`
	ThreadLimitInferred bool `json:"thread_limit_inferred,omitempty"`
	// LongestChain is the work along the longest chain of recorded dependencies, which no number of threads can beat.
	LongestChain   *timeline.Millis `json:"longest_chain_ms,omitempty"`
	ComponentCount int              `json:"component_count"`
	Components     []Component      `json:"components"`
	// Tasks are the ids of the path's leaves in order, or their names where they have none.
	Tasks []string `json:"tasks"`
}

// Causes splits a time spent waiting.
type Causes struct {
	Thread timeline.Millis `json:"thread_ms,omitempty"` // every thread was busy
	Lock   timeline.Millis `json:"lock_ms"`             // a run in the input held the lock
	// PossibleLock is a wait where a lock is taken, with no holder in the input.
	PossibleLock timeline.Millis `json:"possible_lock_ms"`
	Queue        timeline.Millis `json:"queue_ms,omitempty"` // recorded as ready, with no cause in the data
	Handover     timeline.Millis `json:"handover_ms"`        // the scheduler's usual short pauses
	Outside      timeline.Millis `json:"outside_tasks_ms"`   // before the first task or after the last
	Unexplained  timeline.Millis `json:"unexplained_ms"`
}

// criticalPath sums a path, and sets the bearing of the longest components.
func (a *analysis) criticalPath(walked path, locks lockWaits, threads saturation, longest []Component) *CriticalPath {
	c := &CriticalPath{Inferred: !a.run.HasDependencies, RunsCompared: walked.compared, Tasks: make([]string, 0, len(walked.steps)/2)}
	work, onPath := a.newTally(len(walked.steps)/2), make([]bool, len(a.run.Tasks))
	blocked := blockages{forLock: map[timeline.Label]timeline.Spans{}}
	var previous step
	for _, s := range walked.steps {
		if s.pause {
			c.Wait += s.Length()
			a.explainPause(s, locks, threads, &c.Causes, &blocked)
			continue
		}
		task := &a.run.Tasks[s.task]
		if c.Inferred && threads.limit > 1 && previous.Length() > 0 && s.From.Sub(previous.To) <= a.handover() &&
			task.Parent == a.run.Tasks[previous.task].Parent && threads.explains(timeline.Span{From: previous.To.Add(-a.slack() - 1), To: s.From}) {
			c.Contested += previous.Length()
		}
		previous = s
		c.Work, onPath[s.task] = c.Work+s.Length(), true
		c.Tasks = append(c.Tasks, cmp.Or(a.run.Labels.ID(task.ID), a.run.Labels.Text(task.Name)))
		work.add(task.Component(), executions(task), s.Length())
	}
	if c.Thread > 0 || c.Contested > 0 {
		c.ThreadLimit, c.ThreadLimitInferred = threads.limit, threads.inferred
	}
	if a.run.HasDependencies {
		c.LongestChain = new(a.longestChain())
	}
	c.ComponentCount, c.Components = len(work.totals), a.ranking(work, a.window.Length())
	a.setBearings(longest, work, onPath, blocked)
	return c
}

// blockages are when the critical path waited for a thread, and for each lock.
type blockages struct {
	forThread timeline.Spans
	forLock   map[timeline.Label]timeline.Spans
}

// measure returns a function that gives how long a leaf held a thread, and its lock, while that was waited for.
func (b blockages) measure(run *timeline.Run) func(leaf int32) (thread, lock timeline.Millis) {
	ruler := func(list timeline.Spans) timeline.Ruler { return timeline.NewRuler(timeline.Union(slices.Clone(list))) }
	forThread, forLock := ruler(b.forThread), map[timeline.Label]timeline.Ruler{}
	for lock, list := range b.forLock {
		forLock[lock] = ruler(list)
	}
	return func(leaf int32) (timeline.Millis, timeline.Millis) {
		task, ran := &run.Tasks[leaf], spanOf(run, leaf)
		lock := task.Lock
		if lock == timeline.NoLabel && task.Parent != timeline.None {
			lock = run.Tasks[task.Parent].Lock
		}
		return forThread.Measure(ran), forLock[lock].Measure(ran)
	}
}

func (a *analysis) explainPause(s step, locks lockWaits, threads saturation, causes *Causes, blocked *blockages) {
	if s.Length() <= a.handover() && 2*threads.full.Measure(s.Span) <= s.Length() {
		causes.Handover += s.Length()
		return
	}
	rest := timeline.Spans{s.Span}
	take := func(cause *timeline.Millis, set timeline.Spans) timeline.Spans {
		taken := rest.Intersect(set)
		*cause += taken.Total()
		rest = rest.Without(taken)
		return taken
	}
	var atLock timeline.Spans
	if s.inside != timeline.None && lockOf(a.run, a.tree, s.inside) != timeline.NoLabel {
		lock := lockOf(a.run, a.tree, s.inside)
		atLock = atLock.Extend(lockWait(a.run, a.tree, s.inside))
		blocked.forLock[lock] = append(blocked.forLock[lock], take(&causes.Lock, atLock.Intersect(locks.held[lock]))...)
	}
	if s.task != timeline.None && a.tree.IsLeaf(s.task) {
		// A recorded ready time rules out a wait for a thread before it.
		ready := a.run.Tasks[s.task].Ready
		wait := timeline.Span{From: max(s.From, ready), To: s.To}
		// Except that some schedulers call a task ready only once it has a thread, long after its dependencies ended.
		if before := (timeline.Span{From: s.From, To: ready}); a.run.HasDependencies && a.run.Tasks[s.task].Attempt <= 1 && before.Length() > a.handover() && threads.explains(before) {
			wait.From = s.From
		}
		if threads.explains(wait) || wait.From < ready {
			blocked.forThread = append(blocked.forThread, take(&causes.Thread, timeline.Spans{wait}.Intersect(threads.handing.Set))...)
		}
		take(&causes.Queue, timeline.Spans{}.Extend(timeline.Span{From: ready.Or(s.To), To: s.To}))
	}
	a.takeHandovers(&rest, causes)
	take(&causes.PossibleLock, atLock)
	if len(rest) > 0 && (s.From == a.window.From || s.To == a.window.To) {
		take(&causes.Outside, a.outsideTasks())
	}
	causes.Unexplained += rest.Total()
}

// takeHandovers removes from a set the stretches that are too short to need a cause.
func (a *analysis) takeHandovers(set *timeline.Spans, causes *Causes) {
	var long timeline.Spans
	for _, s := range *set {
		if s.Length() <= a.handover() {
			causes.Handover += s.Length()
		} else {
			long = append(long, s)
		}
	}
	*set = long
}

func (a *analysis) setBearings(longest []Component, work *tally, onPath []bool, blocked blockages) {
	bearings := make(map[timeline.Component]*Bearing, len(longest))
	for i := range longest {
		longest[i].Bearing = &Bearing{}
		bearings[longest[i].key] = longest[i].Bearing
		if at := work.find(longest[i].key); at != timeline.None {
			longest[i].OnPath = work.totals[at].time
		}
	}
	if len(blocked.forThread)+len(blocked.forLock) == 0 {
		return
	}
	heldBy := blocked.measure(a.run)
	for _, leaf := range a.leaves {
		bearing := bearings[a.run.Tasks[leaf].Component()]
		if bearing == nil || onPath[leaf] {
			continue
		}
		thread, lock := heldBy(leaf)
		bearing.HeldThread += thread
		bearing.HeldLock += lock
	}
}
