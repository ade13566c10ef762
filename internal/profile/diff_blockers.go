package profile

import (
	"cmp"
	"slices"

	"makespan/internal/timeline"
)

// Wait is what the critical path waited for. The values answer to the fields of Causes.
type Wait string

// What can be waited for.
const (
	WaitLock         Wait = "lock"
	WaitPossibleLock Wait = "possible_lock"
	WaitThread       Wait = "thread"
	WaitQueue        Wait = "queue"
	WaitHandover     Wait = "handover"
	WaitOutside      Wait = "outside_tasks"
	WaitUnexplained  Wait = "unexplained"
)

var waitOfAccount = [accounts]Wait{
	forLock: WaitLock, forThread: WaitThread, forQueue: WaitQueue,
	forHandover: WaitHandover, forOutside: WaitOutside, forNoCause: WaitUnexplained,
}

// Blocker held what the critical path waited for. It is another run or, when it has a name, a component of this one.
type Blocker struct {
	Run         string          `json:"run"`
	Job         string          `json:"job"`
	Environment string          `json:"environment"`
	Name        string          `json:"name,omitempty"`
	Held        timeline.Millis `json:"held_ms"`
	// Growth is how much longer a component worked than in the baseline.
	Growth timeline.Millis `json:"growth_ms,omitempty"`
}

const (
	maxBlockers = 3
	// maxSearches bounds the waits whose holders are sought among the run's own tasks, as each is a pass over them all.
	maxSearches = 20
)

// blockagesByWaiter returns when each component of the path waited for a thread or a lock, and for how long
// it waited at a lock with no known holder.
func (s *side) blockagesByWaiter() (map[int32]*blockages, map[int32]timeline.Millis) {
	blocked, unheld := map[int32]*blockages{}, map[int32]timeline.Millis{}
	for i := range s.legs {
		if l := &s.legs[i]; l.pause && l.waits.Thread+l.waits.Lock+l.waits.PossibleLock > 0 {
			waiter := s.waiter(l)
			blocked[waiter] = cmp.Or(blocked[waiter], &blockages{})
			unheld[waiter] += s.causesOf(l.step, blocked[waiter]).PossibleLock
		}
	}
	return blocked, unheld
}

// nameBlockers adds the holders to ranked changes that waited longer for a thread or a lock.
func (c *comparison) nameBlockers(changes []Change) {
	blocked, unheld := c.ours.blockagesByWaiter()
	searches := 0
	for i := range changes {
		change := &changes[i]
		b := blocked[change.component]
		if change.Extra < 0 || b == nil || (change.WaitedFor != WaitLock && change.WaitedFor != WaitThread) {
			continue
		}
		own := blockages{forThread: b.forThread}
		if change.WaitedFor == WaitLock {
			own = blockages{forLock: b.forLock}
			if c.nameLock(change, b.forLock) < unheld[change.component] {
				change.WaitedFor = WaitPossibleLock
			}
		}
		if searches++; searches <= maxSearches {
			change.HeldBy = append(change.HeldBy, c.ownBlockers(own)...)
		}
		// Of those that held threads, one that ran longer than usual is the news.
		slices.SortFunc(change.HeldBy, func(x, y Blocker) int {
			return cmp.Or(cmp.Compare(y.news(), x.news()), cmp.Compare(y.Held, x.Held),
				cmp.Compare(x.Run, y.Run), cmp.Compare(x.Job, y.Job), cmp.Compare(x.Name, y.Name))
		})
		change.HeldBy = slices.Clone(change.HeldBy[:min(len(change.HeldBy), maxBlockers)])
	}
}

func (b Blocker) news() timeline.Millis {
	if b.Name == "" {
		return b.Held
	}
	return min(b.Held, max(0, b.Growth))
}

// nameLock adds the lock that was waited for longest and the other runs that held any, and returns the time so explained.
func (c *comparison) nameLock(change *Change, byLock map[timeline.Label]timeline.Spans) timeline.Millis {
	var all []timeline.Span
	var longest timeline.Millis
	for lock, set := range byLock {
		all = append(all, set...)
		if name, time := c.ours.locks.names[lock], set.Total(); time > longest || (time == longest && name < change.Lock) {
			change.Lock, longest = name, time
		}
	}
	waited := timeline.Union(all)
	for holder, set := range c.ours.locks.holders {
		if held := waited.Intersect(set).Total(); held > 0 && holder != c.ours.run {
			change.HeldBy = append(change.HeldBy, Blocker{Run: holder.ID, Job: holder.Name, Environment: holder.Environment, Held: held})
		}
	}
	return waited.Total()
}

func (c *comparison) ownBlockers(blocked blockages) (blockers []Blocker) {
	run := c.ours.run
	for component, held := range c.ours.heldDuring(blocked) {
		named := c.blank(component)
		blockers = append(blockers, Blocker{run.ID, named.Job, run.Environment, named.Name, held, c.effort(component).Growth()})
	}
	return blockers
}

// heldDuring returns how long each component held a thread or a lock while it was waited for.
func (s *side) heldDuring(blocked blockages) map[int32]timeline.Millis {
	heldBy, held := blocked.measure(s.run), map[int32]timeline.Millis{}
	for _, leaf := range s.leaves {
		if thread, lock := heldBy(leaf); thread+lock > 0 {
			held[s.components[leaf]] += thread + lock
		}
	}
	return held
}

// heldUpPath returns how long each component held what the path waited for, in the waits that grew.
func (c *comparison) heldUpPath(changes []Change) map[int32]timeline.Millis {
	blocked, _ := c.ours.blockagesByWaiter()
	grown := blockages{forLock: map[timeline.Label]timeline.Spans{}}
	for i := range changes {
		switch b := blocked[changes[i].component]; {
		case b == nil || changes[i].Extra < 0:
		case changes[i].WaitedFor == WaitThread:
			grown.forThread = append(grown.forThread, b.forThread...)
		case changes[i].WaitedFor == WaitLock:
			for lock, set := range b.forLock {
				grown.forLock[lock] = append(grown.forLock[lock], set...)
			}
		}
	}
	return c.ours.heldDuring(grown)
}
