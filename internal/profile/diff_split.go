package profile

import (
	"slices"

	"makespan/internal/timeline"
)

// An account is a sort of extra time.
type account int32

const (
	forWork  account = iota // executions took longer
	forCount                // there were more of them, each at its usual length
	forOrder
	forLock
	forThread
	forQueue
	forHandover
	forOutside
	forNoCause
	accounts
)

type entry struct {
	component int32 // or None
	account   account
}

// A ledger adds up exactly to the difference between two runs' elapsed times.
type ledger map[entry]timeline.Millis

type posting struct {
	entry
	time timeline.Millis
}

// view is one of two runs as it relates to the other.
type view struct {
	*side
	other *view
	twins []int32         // for each task, the same one in the other run, or None
	sign  timeline.Millis // 1 for the run, and -1 for its baseline
}

// split compares the critical paths of two runs. What lies on both is compared directly. Each stretch where they part
// is settled on its own, so that a change is set against the slack of its own branch only.
func split(run, base *side, byPlace map[uint64]int32) ledger {
	ours := &view{side: run, twins: slices.Repeat([]int32{timeline.None}, len(run.places)), sign: 1}
	theirs := &view{side: base, other: ours, twins: slices.Repeat([]int32{timeline.None}, len(base.places)), sign: -1}
	ours.other = theirs
	for i := range int32(len(base.places)) {
		if twin, ok := byPlace[base.places[i]]; ok && base.tookPart(i) && run.tookPart(twin) && base.works(i) == run.works(twin) {
			ours.twins[twin], theirs.twins[i] = i, twin
		}
	}
	book := ledger{}
	var waits cushion
	ourLegs, theirLegs := run.legs, base.legs
	for len(ourLegs)+len(theirLegs) > 0 {
		ourCount, theirCount := ours.untilMeeting(ourLegs, theirLegs)
		stretch, last := ledger{}, int32(timeline.None)
		stretch.settle(ours, stretch.postShared(ours, ourLegs[:ourCount]), stretch.postShared(theirs, theirLegs[:theirCount]))
		if ourCount > 0 && !ourLegs[ourCount-1].pause {
			last = run.components[ourLegs[ourCount-1].task]
		}
		for e, time := range stretch {
			book[e] += time
		}
		waits.pass(stretch, last)
		ourLegs, theirLegs = ourLegs[ourCount:], theirLegs[theirCount:]
	}
	waits.absorb(book)
	return book
}

// tookPart is true of a skipped task too, when a recorded dependency led the path through it.
func (s *side) tookPart(task int32) bool { return !s.neverRan(task) || s.onPath[task] }

func (s *side) works(task int32) bool { return s.tree.IsLeaf(task) && !stalled(s.run, s.tree, task) }

// shared reports whether a leg's task is on both paths.
func (v *view) shared(l *leg) bool {
	return l.owner == timeline.None || (v.twins[l.owner] != timeline.None && v.other.onPath[v.twins[l.owner]])
}

// untilMeeting counts the legs of each path up to where both have passed the same shared leaves, or else to the end.
func (v *view) untilMeeting(ours, theirs []leg) (ourCount, theirCount int) {
	next := func(v *view, legs []leg, at *int) int32 {
		for *at < len(legs) {
			l := &legs[*at]
			if *at++; !l.pause && v.shared(l) {
				return l.task
			}
		}
		return timeline.None
	}
	unpaired := map[int32]bool{}
	for {
		our, their := next(v, ours, &ourCount), next(v.other, theirs, &theirCount)
		if our == timeline.None || their == timeline.None {
			return len(ours), len(theirs)
		}
		for _, task := range [...]int32{our, v.other.twins[their]} {
			if unpaired[task] {
				delete(unpaired, task)
			} else {
				unpaired[task] = true
			}
		}
		if len(unpaired) == 0 {
			return ourCount, theirCount
		}
	}
}

// postShared enters the legs that are on both paths, and returns the rest.
func (book ledger) postShared(v *view, legs []leg) (own []*leg) {
	var room [accounts]posting
	for i := range legs {
		switch l := &legs[i]; {
		case !v.shared(l):
			own = append(own, l)
		case l.pause:
			book.post(v.sign, appendWaits(room[:0], v.waiter(l), l.waits, &Causes{})...)
		default:
			book.post(v.sign, posting{entry{v.components[l.task], forWork}, l.Length()})
		}
	}
	return own
}

func (book ledger) post(sign timeline.Millis, postings ...posting) {
	for _, p := range postings {
		if p.time != 0 {
			book[p.entry] += sign * p.time
		}
	}
}

// settle explains a stretch where the paths part by what grew on the longer one, less the slack that this used up.
// Seen from the baseline, the same reasoning credits what shrank.
func (book ledger) settle(v *view, own, rival []*leg) {
	delay := lengthOf(own) - lengthOf(rival)
	// The path of a run that stopped short is shorter for that reason, and may still hold what grew.
	ended, otherEnded := v.run.FinishedWell(), v.other.run.FinishedWell()
	if (ended == otherEnded && delay < 0) || (ended && !otherEnded) {
		v, own, rival, delay = v.other, rival, own, -delay
	}
	grown, slack := v.growth(own), -delay
	for _, p := range grown {
		slack += p.time
	}
	var gone []posting
	for _, l := range rival {
		if !l.pause && v.other.twins[l.task] == timeline.None {
			gone = append(gone, posting{entry{v.other.components[l.task], forCount}, l.Length()})
		}
	}
	// Work that is gone made room first. Then further executions cost nothing if they fitted beside the others.
	book.post(-v.sign, take(&slack, gone, func(posting) bool { return true })...)
	book.post(v.sign, grown...)
	repeated := func(p posting) bool { return p.account == forCount && v.other.usages.of(p.component).executions > 0 }
	book.post(-v.sign, take(&slack, grown, repeated)...)
	book.post(-v.sign, take(&slack, grown, func(p posting) bool { return !repeated(p) })...)
	// No change of length explains what is left: tasks followed one another in one run and not in the other.
	if slack < 0 {
		book.post(v.sign, posting{entry{v.longest(own), forOrder}, -slack})
	} else {
		book.post(-v.sign, posting{entry{v.other.longest(rival), forOrder}, slack})
	}
}

// take uses up as much slack as the chosen gains can bear, and returns the share of each.
func take(slack *timeline.Millis, postings []posting, chosen func(posting) bool) (taken []posting) {
	if *slack <= 0 {
		return nil
	}
	var gains []timeline.Millis
	var whole timeline.Millis
	for _, p := range postings {
		if p.time > 0 && chosen(p) {
			taken, gains, whole = append(taken, p), append(gains, p.time), whole+p.time
		}
	}
	used := min(*slack, whole)
	for i, share := range apportion(used, gains) {
		taken[i].time = share
	}
	*slack -= used
	return taken
}

// growth returns how much longer each leg was than the same task, or pause, in the other run.
func (v *view) growth(legs []*leg) (grown []posting) {
	for _, l := range legs {
		twin, component := v.twins[l.owner], v.components[l.owner]
		switch {
		case l.pause && twin != timeline.None:
			grown = appendWaits(grown, v.waiter(l), l.waits, v.other.causesOf(v.other.pauseLike(l.step, twin), &blockages{}))
		case l.pause:
			grown = appendWaits(grown, v.waiter(l), l.waits, &Causes{})
		case twin != timeline.None:
			grown = append(grown, posting{entry{component, forWork}, l.Length() - spanOf(v.other.run, twin).Length()})
		default:
			usual := l.Length()
			if u := v.other.usages.of(component); u.executions > 0 {
				usual = min(usual, u.time/timeline.Millis(u.executions))
			}
			grown = append(grown, posting{entry{component, forCount}, usual}, posting{entry{component, forWork}, l.Length() - usual})
		}
	}
	return grown
}

// appendWaits treats locks alike whether or not a holder is known, since that depends only on which runs were loaded.
func appendWaits(postings []posting, waiter int32, waits, less *Causes) []posting {
	for _, p := range [...]posting{
		{entry{waiter, forLock}, waits.Lock + waits.PossibleLock - less.Lock - less.PossibleLock},
		{entry{waiter, forThread}, waits.Thread - less.Thread},
		{entry{waiter, forQueue}, waits.Queue - less.Queue},
		{entry{waiter, forNoCause}, waits.Unexplained - less.Unexplained},
		{entry{timeline.None, forHandover}, waits.Handover - less.Handover},
		{entry{timeline.None, forOutside}, waits.Outside - less.Outside},
	} {
		if p.time != 0 {
			postings = append(postings, p)
		}
	}
	return postings
}

func lengthOf(legs []*leg) (length timeline.Millis) {
	for _, l := range legs {
		length += l.Length()
	}
	return length
}

// longest returns the component of the longest work among some legs, or None.
func (v *view) longest(legs []*leg) int32 {
	component, length := int32(timeline.None), timeline.Millis(0)
	for _, l := range legs {
		if !l.pause && l.Length() > length {
			component, length = v.components[l.task], l.Length()
		}
	}
	return component
}
