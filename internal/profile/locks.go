package profile

import (
	"makespan/internal/timeline"
)

// lockWaits is when a run's tasks waited where a lock is taken, and who held it then.
type lockWaits struct {
	waiting spans                    // for any lock, whether or not a holder is known
	held    map[timeline.Label]spans // by lock: the part of its waits that a holder explains
	holders map[*timeline.Run]spans  // the same by holder
}

// lockWait returns the time from a task's start until it took its lock, which is when its first child started.
func lockWait(run *timeline.Run, tree timeline.Tree, task int32) span {
	whole := spanOf(run, task)
	if tree.IsLeaf(task) {
		return span{whole.from, whole.from}
	}
	for _, child := range tree.Children(task) {
		whole.to = timeline.Earlier(whole.to, run.Tasks[child].Start)
	}
	return whole
}

// lockUse returns when a run waited for each lock and when it held it.
func lockUse(run *timeline.Run, tree timeline.Tree) (waits, holds map[timeline.Label][]span) {
	waits, holds = map[timeline.Label][]span{}, map[timeline.Label][]span{}
	for i := range int32(len(run.Tasks)) {
		if task := &run.Tasks[i]; task.Lock != timeline.NoLabel && task.Start.Known() {
			wait := lockWait(run, tree, i)
			waits[task.Lock] = append(waits[task.Lock], wait)
			holds[task.Lock] = append(holds[task.Lock], span{wait.to, run.EndOf(i)})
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
	result := lockWaits{held: map[timeline.Label]spans{}, holders: map[*timeline.Run]spans{}}
	waitLists, holdLists := lockUse(a.run, a.tree)
	waits, ours, locks := map[timeline.Label]spans{}, map[timeline.Label]spans{}, map[string]timeline.Label{}
	// Two tasks inside a lock at once show that it does not exclude them, so neither explains the other's wait.
	blame := func(holder *timeline.Run, lock timeline.Label, holds spans, together timeline.Millis) {
		if explained := waits[lock].intersect(holds); len(explained) > 0 && together <= a.handover() {
			result.held[lock] = append(result.held[lock], explained...)
			result.holders[holder] = append(result.holders[holder], explained...)
		}
	}
	for lock, list := range holdLists {
		summed := spans(list).total()
		waits[lock], ours[lock], locks[a.run.Labels.Text(lock)] = union(waitLists[lock]), union(list), lock
		result.waiting = append(result.waiting, waits[lock]...)
		blame(a.run, lock, ours[lock], summed-ours[lock].total())
	}
	for _, other := range others {
		if len(locks) == 0 || !SharesLocks(&a.run.Header, &other.Header) {
			continue
		}
		_, theirs := lockUse(other, other.Tree())
		for label, list := range theirs {
			if lock, ok := locks[other.Labels.Text(label)]; ok {
				holds := union(list)
				blame(other, lock, holds, holds.intersect(ours[lock]).total())
			}
		}
	}
	result.waiting = union(result.waiting)
	for lock, list := range result.held {
		result.held[lock] = union(list)
	}
	for holder, list := range result.holders {
		result.holders[holder] = union(list)
	}
	return result
}
