package profile

import (
	"cmp"
	"slices"

	"makespan/internal/timeline"
)

// Waits is the time that a run spent queued or with nothing running, and why.
type Waits struct {
	// Late is the time from when the run was due until it started.
	Late timeline.Millis `json:"late_ms"`
	// QueuedBehind is an earlier run of the job whose end let this one leave the queue.
	QueuedBehind string `json:"queued_behind,omitempty"`
	// TasksQueued sums, over the leaves, the recorded time from ready to start.
	TasksQueued timeline.Millis `json:"tasks_queued_ms"`
	// Idle splits the profile's idle time.
	Idle        Causes   `json:"idle"`
	HolderCount int      `json:"holder_count"`
	Holders     []Holder `json:"holders"`
	LockCount   int      `json:"lock_count"`
	Locks       []Lock   `json:"locks"`
	// Gaps are the longest stretches of idle time that have no known cause.
	GapCount int   `json:"gap_count"`
	Gaps     []Gap `json:"gaps"`
}

// Blocked is time spent waiting for a lock, and the part of it in which nothing else ran.
// Several locks can be waited for at once, so these can add up to more than the whole.
type Blocked struct {
	Waited timeline.Millis `json:"waited_ms"`
	Idle   timeline.Millis `json:"idle_ms"`
}

// Holder is a run that held locks that this one waited for. It can be the run itself.
type Holder struct {
	Run         string `json:"run"`
	Job         string `json:"job"`
	Environment string `json:"environment"`
	Blocked
}

// Lock is one lock that the run waited for.
type Lock struct {
	Name string `json:"name"`
	Blocked
}

// Gap is a stretch with nothing running.
type Gap struct {
	At     timeline.Instant `json:"at"`
	Length timeline.Millis  `json:"idle_ms"`
	// The component that ended the gap; empty at the end of the run.
	NextJob  string `json:"next_job"`
	NextName string `json:"next_name"`
}

const (
	maxGaps = 3
	// dequeueing is how soon after one run's end the next must start, to have been queued behind it.
	dequeueing = 5 * timeline.Second
)

func queueOf(run *timeline.Run) timeline.Span {
	if !run.Queued.Known() {
		return timeline.Span{}
	}
	return timeline.Span{From: run.Queued, To: run.Start.Or(run.Horizon())}
}

func (a *analysis) waits(locks lockWaits, others []*timeline.Run) *Waits {
	w := &Waits{QueuedBehind: a.queuedBehind(others)}
	if a.run.Due.Known() {
		w.Late = timeline.Span{From: a.run.Due, To: a.run.Start}.Length()
	}
	var queued []timeline.Span
	for _, leaf := range a.leaves {
		if task := &a.run.Tasks[leaf]; task.Ready.Known() && task.Start.Known() {
			queued = append(queued, timeline.Span{From: task.Ready, To: task.Start})
		}
	}
	w.TasksQueued = timeline.Spans(queued).Total()

	idle := a.levels().where(a.window, func(level int) bool { return level == 0 })
	explained := a.blameLocks(w, locks, idle)
	rest := idle.Without(explained)
	w.Idle.Lock = idle.Total() - rest.Total()
	a.takeHandovers(&rest, &w.Idle)
	inQueue := timeline.Union(queued)
	w.Idle.Queue, rest = rest.Intersect(inQueue).Total(), rest.Without(inQueue)
	w.Idle.PossibleLock, rest = rest.Intersect(locks.waiting).Total(), rest.Without(locks.waiting)
	a.takeHandovers(&rest, &w.Idle)
	if len(rest) > 0 {
		w.Idle.Outside, rest = rest.Intersect(a.outsideTasks()).Total(), rest.Without(a.outsideTasks())
	}
	w.Idle.Unexplained, w.GapCount, w.Gaps = rest.Total(), len(rest), a.gaps(rest)
	return w
}

// findOutsideTasks returns the time before the run's first task and after its last.
func (a *analysis) findOutsideTasks() timeline.Spans {
	first, last := timeline.NoTime, timeline.NoTime
	for _, task := range a.tree.Children(timeline.None) {
		if !a.neverRan(task) {
			first, last = timeline.Earlier(first, a.run.Tasks[task].Start), max(last, a.run.EndOf(task))
		}
	}
	return timeline.Spans{}.Extend(a.window).Without(timeline.Spans{}.Extend(timeline.Span{From: first, To: last}))
}

// blameLocks ranks the holders and the locks, and returns all the waiting that they explain.
func (a *analysis) blameLocks(w *Waits, locks lockWaits, idle timeline.Spans) timeline.Spans {
	blocked := func(set timeline.Spans) Blocked { return Blocked{set.Total(), set.Intersect(idle).Total()} }
	longer := func(x, y Blocked) int { return cmp.Or(cmp.Compare(y.Idle, x.Idle), cmp.Compare(y.Waited, x.Waited)) }
	var explained []timeline.Span
	for lock, set := range locks.held {
		explained = append(explained, set...)
		w.Locks = append(w.Locks, Lock{locks.names[lock], blocked(set)})
	}
	for run, set := range locks.holders {
		w.Holders = append(w.Holders, Holder{run.ID, run.Name, run.Environment, blocked(set)})
	}
	slices.SortFunc(w.Locks, func(x, y Lock) int { return cmp.Or(longer(x.Blocked, y.Blocked), cmp.Compare(x.Name, y.Name)) })
	slices.SortFunc(w.Holders, func(x, y Holder) int { return cmp.Or(longer(x.Blocked, y.Blocked), cmp.Compare(x.Run, y.Run)) })
	w.LockCount, w.Locks, w.HolderCount, w.Holders = len(w.Locks), first(w.Locks, a.Top), len(w.Holders), first(w.Holders, a.Top)
	return timeline.Union(explained)
}

func (a *analysis) gaps(unexplained timeline.Spans) []Gap {
	gaps := []Gap{}
	for _, s := range best(unexplained, maxGaps, func(x, y timeline.Span) int { return cmp.Compare(y.Length(), x.Length()) }) {
		gap, nextStart := Gap{At: s.From, Length: s.Length()}, timeline.NoTime
		for _, leaf := range a.leaves {
			if task := &a.run.Tasks[leaf]; task.Start >= s.To && !a.neverRan(leaf) && (!nextStart.Known() || task.Start < nextStart) {
				nextStart = task.Start
				gap.NextJob, gap.NextName = a.names(task.Component())
			}
		}
		gaps = append(gaps, gap)
	}
	return gaps
}

func (a *analysis) queuedBehind(others []*timeline.Run) string {
	queue := queueOf(a.run)
	if queue.Length() <= a.handover() {
		return ""
	}
	for _, other := range others {
		if SharesStructure(&a.run.Header, &other.Header) && other.End > queue.From && other.End <= queue.To && queue.To.Sub(other.End) <= dequeueing {
			return other.ID
		}
	}
	return ""
}
