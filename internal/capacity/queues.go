package capacity

import (
	"cmp"
	"maps"
	"slices"

	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// A queue is the late runs of one group in a simulated night.
type queue struct {
	group string
	late  timeline.Millis
	// waiting is how long they waited in each slot, and hours are those in which they waited or ran.
	waiting map[int]timeline.Millis
	hours   [24]bool
	// waits is each job's lateness.
	waits map[string]timeline.Millis
}

// strandedFor is how long a run that never starts is taken to need a server.
const strandedFor = timeline.Hour

// queues returns the groups with late runs, the worst first.
func (s *search) queues() []*queue {
	byGroup := map[string]*queue{}
	add := func(group string, run simulate.RunOutcome, late timeline.Millis, start, end timeline.Instant) {
		q := cmp.Or(byGroup[group], &queue{group: group, waiting: map[int]timeline.Millis{}, waits: map[string]timeline.Millis{}})
		byGroup[group], q.late, q.waits[run.Job] = q, q.late+late, q.waits[run.Job]+late
		for slot := s.slotOf(run.Due); slot <= s.slotOf(end); slot++ {
			from := s.now.Zero.Add(timeline.Millis(slot) * simulate.LoadSlot)
			q.waiting[slot] += max(0, min(start, from.Add(simulate.LoadSlot)).Sub(max(run.Due, from)))
			q.hours[s.timeOf(slot)/60] = true
		}
	}
	for _, run := range s.now.Runs {
		if run.Late > 0 {
			add(run.Group, run, run.Late, run.Start, run.End)
		} else if !run.End.Known() {
			for _, group := range s.now.Unserved {
				if group == run.Group || !slices.Contains(s.now.Unserved, run.Group) {
					add(group, run, strandedCost, run.Due.Add(strandedFor), run.Due.Add(strandedFor))
				}
			}
		}
	}
	for _, q := range byGroup {
		q.bridgeHours()
	}
	return slices.SortedFunc(maps.Values(byGroup), func(a, b *queue) int { return cmp.Or(cmp.Compare(b.late, a.late), cmp.Compare(a.group, b.group)) })
}

// bridgeHours fills the gaps of an hour or two, since one window is a smaller change than several.
func (q *queue) bridgeHours() {
	was := q.hours
	for hour := range 24 {
		for gap := 2; gap <= 3; gap++ {
			for between := 1; between < gap && was[hour] && was[(hour+gap)%24]; between++ {
				q.hours[(hour+between)%24] = true
			}
		}
	}
}

// spare returns how much of a queue's waiting the idle threads of some servers could have taken.
func (s *search) spare(q *queue, servers ...string) (total timeline.Millis) {
	for slot, waiting := range q.waiting {
		for _, name := range servers {
			idle := timeline.Millis(s.plan.Servers[name].ThreadsAt(s.timeOf(slot))) * simulate.LoadSlot
			if load := s.now.Load[name]; slot < len(load) {
				idle -= load[slot]
			}
			total += max(0, idle) * waiting / simulate.LoadSlot
		}
	}
	return total
}

// holders returns the thread time that each job took on a queue's servers, weighted by the waiting meanwhile.
func (s *search) holders(q *queue) map[string]timeline.Millis {
	held, competes, servers := map[string]timeline.Millis{}, map[string]bool{}, s.plan.ServersOf(q.group)
	for _, run := range s.now.Runs {
		if _, known := competes[run.Group]; !known {
			competes[run.Group] = slices.ContainsFunc(servers, func(name string) bool { return s.plan.Serves(name, run.Group) })
		}
		if !competes[run.Group] || !run.End.Known() || !run.Start.Known() {
			continue
		}
		from, to := s.slotOf(run.Start), s.slotOf(run.End)
		for slot := from; slot <= to; slot++ {
			held[run.Job] += run.Work / timeline.Millis(to-from+1) * (q.waiting[slot] / timeline.Second)
		}
	}
	return held
}

// leading returns the few names with the highest scores above zero.
func leading(scores map[string]timeline.Millis, count int) []string {
	names := slices.SortedFunc(maps.Keys(scores), func(a, b string) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b)) })
	names = slices.DeleteFunc(names, func(name string) bool { return scores[name] <= 0 })
	return names[:min(count, len(names))]
}
