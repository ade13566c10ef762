package profile

import (
	"makespan/internal/timeline"
)

// lockWaits is when a run's tasks waited where a lock is taken, and who held it then.
type lockWaits struct {
	waiting timeline.Spans                    // for any lock, whether or not a holder is known
	held    map[timeline.Label]timeline.Spans // by lock: the part of its waits that a holder explains
	holders map[*timeline.Run]timeline.Spans  // the same by holder
	names   map[timeline.Label]string
}

// The lock of a stalled call is known only from other runs that made the same call. It has a label of its own,
// counting down from unknownLock.
const unknownLock timeline.Label = -1

// lockOf returns the lock that a task takes, if any.
func lockOf(run *timeline.Run, tree timeline.Tree, task int32) timeline.Label {
	if stalled(run, tree, task) && run.Scheduler.LockNoun != "" {
		return unknownLock - timeline.Label(task)
	}
	return run.Tasks[task].Lock
}

// lockWait returns the time from a task's start until it took its lock, which is when its first child started.
// A leaf has its lock when it starts, so it can only be seen waiting as the first task of a run.
func lockWait(run *timeline.Run, tree timeline.Tree, task int32) timeline.Span {
	whole := spanOf(run, task)
	if tree.IsLeaf(task) && !stalled(run, tree, task) {
		if task == 0 {
			return timeline.Span{From: min(run.Start, whole.From), To: whole.From}
		}
		return timeline.Span{From: whole.From, To: whole.From}
	}
	for _, child := range tree.Children(task) {
		whole.To = timeline.Earlier(whole.To, run.Tasks[child].Start)
	}
	return whole
}

// lockUse returns when a run waited for each lock and when it held it.
func lockUse(run *timeline.Run, tree timeline.Tree) (waits, holds map[timeline.Label][]timeline.Span) {
	waits, holds = map[timeline.Label][]timeline.Span{}, map[timeline.Label][]timeline.Span{}
	for i := range int32(len(run.Tasks)) {
		if lock := lockOf(run, tree, i); lock != timeline.NoLabel && run.Tasks[i].Start.Known() {
			wait := lockWait(run, tree, i)
			waits[lock] = append(waits[lock], wait)
			holds[lock] = append(holds[lock], timeline.Span{From: wait.To, To: run.EndOf(i)})
		}
	}
	return waits, holds
}

// SharesLocks reports whether another run was under way at the same time as one, where their locks have the same names.
func SharesLocks(run, other *timeline.Header) bool {
	return other.Source == run.Source && other.Namespace == run.Namespace && other.Project == run.Project &&
		other.Version == run.Version && other.Key() != run.Key() && other.Overlaps(run.Began(), run.Horizon())
}

func (a *analysis) lockWaits(others []*timeline.Run) lockWaits {
	result := lockWaits{held: map[timeline.Label]timeline.Spans{}, holders: map[*timeline.Run]timeline.Spans{}, names: map[timeline.Label]string{}}
	waitLists, holdLists := lockUse(a.run, a.tree)
	waits, ours, locks := map[timeline.Label]timeline.Spans{}, map[timeline.Label]timeline.Spans{}, map[string]timeline.Label{}
	// Two tasks inside a lock at once show that it does not exclude them, so neither explains the other's wait.
	blame := func(holder *timeline.Run, lock timeline.Label, holds timeline.Spans, together timeline.Millis) {
		if explained := waits[lock].Intersect(holds); len(explained) > 0 && together <= a.handover() {
			result.held[lock] = append(result.held[lock], explained...)
			result.holders[holder] = append(result.holders[holder], explained...)
		}
	}
	for lock, list := range holdLists {
		summed := timeline.Spans(list).Total()
		waits[lock], ours[lock] = timeline.Union(waitLists[lock]), timeline.Union(list)
		if lock > unknownLock {
			result.names[lock] = a.run.Labels.Text(lock)
			locks[result.names[lock]] = lock
		}
		result.waiting = append(result.waiting, waits[lock]...)
		blame(a.run, lock, ours[lock], summed-ours[lock].Total())
	}
	for _, other := range others {
		if len(waits) == 0 || !SharesLocks(&a.run.Header, &other.Header) {
			continue
		}
		_, theirs := lockUse(other, other.Tree())
		holds := map[timeline.Label]timeline.Spans{}
		for label, list := range theirs {
			if holds[label] = timeline.Union(list); label <= unknownLock {
				continue
			}
			if lock, ok := locks[other.Labels.Text(label)]; ok {
				blame(other, lock, holds[label], holds[label].Intersect(ours[lock]).Total())
			}
		}
		for _, call := range first(a.stalled, maxStalled) {
			if label := a.lockOfSameCall(call, other); label != timeline.NoLabel {
				lock := lockOf(a.run, a.tree, call)
				result.names[lock] = other.Labels.Text(label)
				blame(other, lock, holds[label], 0)
			}
		}
	}
	result.waiting = timeline.Union(result.waiting)
	for lock, list := range result.held {
		result.held[lock] = timeline.Union(list)
	}
	for holder, list := range result.holders {
		result.holders[holder] = timeline.Union(list)
	}
	return result
}

// maxStalled bounds the search for the locks of stalled calls, of which a real run has a few.
const maxStalled = 64

func (a *analysis) lockOfSameCall(call int32, other *timeline.Run) timeline.Label {
	job, name := a.run.Labels.Text(a.run.Tasks[call].Job), a.run.Labels.Text(a.run.Tasks[call].Name)
	for i := range other.Tasks {
		if task := &other.Tasks[i]; task.Lock != timeline.NoLabel && other.Labels.Text(task.Name) == name && other.Labels.Text(task.Job) == job {
			return task.Lock
		}
	}
	return timeline.NoLabel
}
