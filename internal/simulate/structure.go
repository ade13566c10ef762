package simulate

import (
	"cmp"
	"slices"
	"sort"

	"makespan/internal/timeline"
)

// A need says that a task cannot start until another has ended.
type need struct{ task, on int32 }

// structures are the two ends of what inferred dependencies could be. Recorded ones are both.
type structures struct {
	// tight has every order that no run contradicts. Loose leaves out those that could be only a wait for a thread.
	tight, loose []need
	// sparse has only the tasks that were seen, in some run, to let another start while threads were free.
	sparse []need
	// borrowed is the work whose place had to be taken from the modelled run, as no other run has it.
	borrowed timeline.Millis
	same     bool
}

func recordedStructure(v *view) structures {
	var needs []need
	slack := v.run.UsualPause()
	for _, d := range v.run.Dependencies {
		task, on := &v.run.Tasks[d.Task], &v.run.Tasks[d.On]
		switch {
		case task.NeedsAny && !d.Condition.MetBy(on.State):
		case !task.NeedsAny && task.Start.Known() && ran(on) && v.run.EndOf(d.On) > task.Start.Add(slack):
			// The run shows that it did not wait, as when one failed parent is enough to skip it.
		default:
			needs = append(needs, need{d.Task, d.On})
		}
	}
	return structures{tight: needs, loose: needs, sparse: needs, same: true}
}

// inference finds the order among each parent's children that holds in all of some views.
type inference struct {
	structures
	own             *view
	views           []*view
	seen            [][]sighting // by view, then by sibling; the last is own's
	byEnd           []int32
	chosen          []int32
	slack, handover timeline.Millis
}

// infer uses the views given, and own for the tasks that none of them has.
func infer(own *view, views []*view) structures {
	n := &inference{own: own, views: views, seen: make([][]sighting, len(views)+1), slack: own.run.Scheduler.Slack()}
	n.handover = own.run.UsualPause()
	n.same, n.tight = true, make([]need, 0, len(own.run.Tasks))
	n.loose = make([]need, 0, len(own.run.Tasks))
	for parent := int32(none); int(parent) < len(own.run.Tasks); parent++ {
		if siblings := own.tree.Children(parent); len(siblings) > 1 {
			n.among(siblings)
		}
	}
	return n.structures
}

func (n *inference) among(siblings []int32) {
	for i, v := range n.views {
		n.seen[i] = v.sightings(siblings, n.seen[i])
	}
	last := len(n.views)
	if n.views[0] == n.own {
		n.seen[last] = append(n.seen[last][:0], n.seen[0]...)
	} else {
		n.seen[last] = n.own.sightings(siblings, n.seen[last])
	}
	// Only a view with all the siblings that ran can order them. Which loop hands its place to which differs by run.
	var whole [][]sighting
	// An edited job may be wired differently, so its runs serve only when there are no others, as in a blind replay.
	for _, edited := range []bool{false, true} {
		for i, list := range n.seen[:last] {
			if covers(list, n.seen[last]) && n.isEdited(n.views[i], siblings[0]) == edited && (len(whole) == 0 || n.own.run.Tasks[siblings[0]].Kind != timeline.Loop) {
				whole = append(whole, list)
			}
		}
		if len(whole) > 0 {
			break
		}
	}
	if len(whole) == 0 {
		whole = n.seen[last:]
		for _, s := range n.seen[last] {
			if s.start.Known() {
				n.borrowed += s.end.Sub(s.start)
			}
		}
	}
	n.order(whole, n.seen[last])
}

func (n *inference) isEdited(v *view, task int32) bool {
	twin := v.twin(task)
	return twin != none && v.run.Labels.Text(v.run.Tasks[twin].Revision) != n.own.run.Labels.Text(n.own.run.Tasks[task].Revision)
}

func covers(list, own []sighting) bool {
	for i := range own {
		if own[i].start.Known() && !list[i].start.Known() {
			return false
		}
	}
	return true
}

func (n *inference) order(views [][]sighting, own []sighting) {
	first := views[0]
	n.byEnd = n.byEnd[:0]
	for i := range own {
		if own[i].start.Known() {
			n.byEnd = append(n.byEnd, int32(i))
		}
	}
	timeline.SortTasks(n.byEnd, func(task int32) timeline.Instant { return first[task].end }, func(a, b int32) int {
		return cmp.Or(cmp.Compare(first[a].end, first[b].end), cmp.Compare(first[a].start, first[b].start), cmp.Compare(a, b))
	})
	// Looking back a bounded way keeps wide runs linear. What is further back has nearly always ended anyway.
	reach := max(8, 2_000_000/max(len(n.byEnd), 1)/len(views))
	for position, task := range n.byEnd {
		from := sort.Search(position, func(i int) bool { return first[n.byEnd[i]].end > first[task].latest.Add(n.slack) })
		candidates := n.byEnd[max(0, from-reach):from]
		tight, doubtful := n.choose(views, candidates, task, false)
		n.tight = n.add(n.tight, first, task, tight)
		if doubtful {
			n.same = false
			tight, _ = n.choose(views, n.byEnd[:from], task, true)
		}
		n.loose = n.add(n.loose, first, task, tight)
		n.addSparse(views, task, tight)
	}
}

func (n *inference) add(needs []need, sightings []sighting, task int32, on []int32) []need {
	for _, each := range on {
		needs = append(needs, need{sightings[task].task, sightings[each].task})
	}
	return needs
}

func (n *inference) addSparse(views [][]sighting, task int32, loose []int32) {
	before := len(n.sparse)
	for _, v := range views {
		last := int32(none)
		for _, candidate := range loose {
			if last == none || v[candidate].end > v[last].end {
				last = candidate
			}
		}
		if last == none || v[last].end.Add(n.handover) < v[task].earliest || v[task].earliest.Add(n.handover) < v[task].latest {
			continue
		}
		if edge := (need{v[task].task, v[last].task}); !slices.Contains(n.sparse[before:], edge) {
			n.sparse = append(n.sparse, edge)
		}
	}
	// A task that was always kept waiting for a thread may need nothing, but one that waited for no known reason does.
	if v := views[0]; len(n.sparse) == before && len(loose) > 0 && (v[task].earliest == v[task].latest || n.own.run.Scheduler.NumbersOnQueueing) {
		n.sparse = append(n.sparse, need{v[task].task, v[loose[0]].task})
	}
}

// maxNeeds bounds the dependencies inferred for one task.
const maxNeeds = 32

// choose returns the candidates that ended before a task was ready in every view, less those implied by the others.
// With surely, it takes only those that in some view ended while a thread was still free for the task.
func (n *inference) choose(views [][]sighting, candidates []int32, task int32, surely bool) (chosen []int32, doubtful bool) {
	precedes := func(a, b int32, bound func(*sighting) timeline.Instant, inAll bool) bool {
		for _, v := range views {
			if (v[a].end <= bound(&v[b]).Add(n.slack)) != inAll {
				return !inAll
			}
		}
		return inAll
	}
	latest, earliest := func(s *sighting) timeline.Instant { return s.latest }, func(s *sighting) timeline.Instant { return s.earliest }
	if surely && len(views) == 1 {
		candidates = candidates[:sort.Search(len(candidates), func(i int) bool { return !precedes(candidates[i], task, earliest, false) })]
	}
	chosen = n.chosen[:0]
	for _, candidate := range slices.Backward(candidates[max(0, len(candidates)-2000):]) {
		sure := precedes(candidate, task, earliest, false)
		if !precedes(candidate, task, latest, true) || (surely && !sure) {
			continue
		}
		implied := slices.ContainsFunc(chosen, func(later int32) bool {
			return precedes(candidate, later, latest, true) && (!surely || precedes(candidate, later, earliest, false))
		})
		if implied && len(views) == 1 {
			doubtful = doubtful || !slices.ContainsFunc(chosen, func(later int32) bool { return precedes(candidate, later, earliest, false) })
			break // and so are all that ended earlier
		}
		if !implied {
			if chosen, doubtful = append(chosen, candidate), doubtful || !sure; len(chosen) == maxNeeds {
				break
			}
		}
	}
	n.chosen = chosen
	return chosen, doubtful || len(views) > 1
}
