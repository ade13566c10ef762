package airflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// instanceKey is what all tries of a task instance share.
type instanceKey struct {
	run      runKey
	task     string
	mapIndex int32
}

func (t *instance) key() instanceKey { return instanceKey{t.run, t.task, t.mapIndex} }

// continues reports whether two pages can be of one reply. Nothing in a page says so, but they have the same
// total, and either share a run or are of a reply that spans a DAG's runs.
func (p *page) continues(other *page) bool {
	if p.total != other.total || !other.short() {
		return false
	}
	ours, theirs := p.runs(), other.runs()
	for a := range ours {
		for b := range theirs {
			if a == b || (a.dag == b.dag && len(ours)+len(theirs) > 2) {
				return true
			}
		}
	}
	return false
}

func (p *page) runs() map[runKey]bool {
	runs := map[runKey]bool{}
	for _, t := range p.instances {
		runs[t.run] = true
	}
	return runs
}

// A listing is pages put together.
type listing struct {
	runs       []*listedRun
	shortfalls map[runKey]shortfall
	unusable   int
	firstFault string
}

type listedRun struct {
	key runKey
	// instances are in order of task and map index, whatever the order of the pages.
	instances []*instance
	repeats   int
	// promised is the largest total of the pages that it is on, and whole is set when one of them is all of its reply.
	promised int
	whole    bool
}

// A shortfall is a reply of which pages are missing.
type shortfall struct {
	saved, total int
	// shared is set when the reply holds other runs too, so that any of them may be the one that lacks tasks.
	shared bool
}

func gather(pages []*page) *listing {
	l := &listing{}
	byKey := map[runKey]*listedRun{}
	for _, p := range pages {
		var run *listedRun
		for _, t := range p.instances {
			if run == nil || run.key != t.run {
				if run = byKey[t.run]; run == nil {
					run = &listedRun{key: t.run}
					byKey[t.run], l.runs = run, append(l.runs, run)
				}
				run.promised, run.whole = max(run.promised, p.total), run.whole || !p.short()
			}
			run.instances = append(run.instances, t)
		}
		if l.unusable == 0 {
			l.firstFault = p.firstFault
		}
		l.unusable += p.unusable
	}
	for _, run := range l.runs {
		run.dropRepeats()
	}
	l.findShortfalls()
	return l
}

// dropRepeats keeps the latest state of each instance, as the pages of a live run can overlap.
func (r *listedRun) dropRepeats() {
	slices.SortStableFunc(r.instances, func(a, b *instance) int {
		if a.task != b.task {
			return strings.Compare(a.task, b.task)
		}
		return cmp.Or(cmp.Compare(a.mapIndex, b.mapIndex), cmp.Compare(b.try, a.try), cmp.Compare(b.lastSeen(), a.lastSeen()))
	})
	listed := len(r.instances)
	r.instances = slices.CompactFunc(r.instances, func(a, b *instance) bool { return a.mapIndex == b.mapIndex && a.task == b.task })
	r.repeats = listed - len(r.instances)
}

func (l *listing) findShortfalls() {
	paged := slices.DeleteFunc(slices.Clone(l.runs), func(r *listedRun) bool { return r.whole })
	saved, total := l.unusable, 0
	for _, run := range paged {
		saved, total = saved+len(run.instances), max(total, run.promised)
	}
	l.shortfalls = map[runKey]shortfall{}
	for _, run := range paged {
		switch {
		case saved < total:
			l.shortfalls[run.key] = shortfall{saved, total, len(paged) > 1}
		// More than one reply's worth, so each run was asked for on its own.
		case saved > total && len(run.instances) < run.promised:
			l.shortfalls[run.key] = shortfall{len(run.instances), run.promised, false}
		}
	}
}

func (s shortfall) caveat() string {
	if s.shared {
		return fmt.Sprintf("Only %d of the reply's %d task instances were saved, so this run may lack some.", s.saved, s.total)
	}
	return fmt.Sprintf("Only %d of %d task instances were saved, so these figures are incomplete.", s.saved, s.total)
}
