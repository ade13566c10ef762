package profile

import (
	"cmp"
	"hash/maphash"
	"maps"
	"math"
	"slices"

	"makespan/internal/timeline"
)

// comparison is a run set against each run of its baseline in turn.
type comparison struct {
	catalogue
	ours  *side
	pairs []pair
	edits map[string]Edit // by job
	// baselineComplete is false when the baseline stopped short.
	baselineComplete bool
}

// pair is what is kept of one baseline run.
type pair struct {
	book      ledger
	usages    usages
	revisions map[string]string
}

func newComparison(run *timeline.Run, baseline, everything []*timeline.Run, options Options) *comparison {
	c := &comparison{catalogue: catalogue{seed: maphash.MakeSeed(), numbers: map[componentName]int32{}}, baselineComplete: true}
	c.ours = c.newSide(run, everything, everything, options)
	byPlace := make(map[uint64]int32, len(run.Tasks))
	for i, place := range c.ours.places {
		byPlace[place] = int32(i)
	}
	// Among many runs the median absorbs a coincidence in one path, at far less cost than ruling it out.
	peers := everything
	if len(baseline) > 2 {
		peers = []*timeline.Run{run}
	}
	for _, other := range baseline {
		base := c.newSide(other, peers, everything, options)
		if other.Name != run.Name {
			delete(base.revisions, "")
		}
		c.pairs = append(c.pairs, pair{split(c.ours, base, byPlace), base.usages, base.revisions})
		c.baselineComplete = c.baselineComplete && other.FinishedWell()
	}
	c.findEdits()
	return c
}

func (c *comparison) findEdits() {
	c.edits = map[string]Edit{}
	for job, revision := range c.ours.revisions {
		seen, commonest := map[string]int{}, revision
		for _, p := range c.pairs {
			if other, ok := p.revisions[job]; ok {
				if seen[other]++; seen[other] >= seen[commonest] {
					commonest = other
				}
			}
		}
		if seen[commonest] > seen[revision] {
			c.edits[job] = Edit{cmp.Or(job, c.ours.run.Name), revision, commonest}
		}
	}
}

func (c *comparison) editedJobs() []Edit {
	return first(slices.SortedFunc(maps.Values(c.edits), func(x, y Edit) int { return cmp.Compare(x.Job, y.Job) }), 0)
}

// changes takes the median of the ledgers.
func (c *comparison) changes() (changes []Change) {
	var sums [accounts]map[int32]timeline.Millis
	var totals [accounts][]timeline.Millis
	for a := range accounts {
		sums[a], totals[a] = map[int32]timeline.Millis{}, make([]timeline.Millis, len(c.pairs))
	}
	worked := make([]bool, len(c.names))
	for i, p := range c.pairs {
		for e, time := range p.book {
			if e.account <= forCount {
				worked[e.component] = true
			} else {
				sums[e.account][e.component] += time
				totals[e.account][i] += time
			}
		}
	}
	for component := range int32(len(c.names)) {
		if worked[component] {
			changes = c.appendWork(changes, component)
		}
	}
	for a := forOrder; a < accounts; a++ {
		changes = append(changes, c.spread(a, median(totals[a]), sums[a])...)
	}
	return slices.DeleteFunc(changes, func(change Change) bool { return change.Extra == 0 })
}

// spread shares out the median of a whole account. Waits fall on different tasks in each run, so the median for each
// task would miss them.
func (c *comparison) spread(a account, total timeline.Millis, sums map[int32]timeline.Millis) (changes []Change) {
	var weights []timeline.Millis
	for _, component := range slices.Sorted(maps.Keys(sums)) {
		if sum := sums[component]; sum != 0 && (sum < 0) == (total < 0) {
			changes, weights = append(changes, c.blank(component)), append(weights, magnitude(sum))
		}
	}
	if len(changes) == 0 {
		changes, weights = []Change{c.blank(timeline.None)}, []timeline.Millis{1}
	}
	for i, share := range apportion(total, weights) {
		change := &changes[i]
		switch change.Extra = share; {
		case c.stoppedShort(share) && (a == forOrder || c.neverReached(change.component)):
			change.Cause = CauseUnfinished
		case a == forOrder:
			change.Cause = CauseOrder
		default:
			change.Cause, change.WaitedFor = CauseWaiting, waitOfAccount[a]
		}
	}
	return changes
}

// stoppedShort reports whether a change is in favour of a run that did not finish well.
func (c *comparison) stoppedShort(extra timeline.Millis) bool {
	return (extra < 0 && !c.ours.run.FinishedWell()) || (extra > 0 && !c.baselineComplete)
}

func (c *comparison) neverReached(component int32) bool {
	return component != timeline.None && (c.ours.usages.of(component).executions == 0 || c.pairs[0].usages.of(component).executions == 0)
}

func (c *comparison) blank(component int32) Change {
	if component == timeline.None {
		return Change{Job: c.ours.run.Name, component: component}
	}
	name := c.names[component]
	edit := c.edits[name.job]
	return Change{
		Job: cmp.Or(name.job, c.ours.run.Name), Name: name.name, component: component,
		Revision: edit.Revision, BaselineRevision: edit.BaselineRevision,
	}
}

// appendWork tells apart the causes of the extra time that a component's work added.
func (c *comparison) appendWork(changes []Change, component int32) []Change {
	extra := medianOf(c.pairs, func(p pair) timeline.Millis {
		return p.book[entry{component, forWork}] + p.book[entry{component, forCount}]
	})
	change := c.blank(component)
	change.Effort = c.effort(component)
	add := func(cause Cause, time timeline.Millis) {
		change.Cause, change.Extra, extra = cause, time, extra-time
		changes = append(changes, change)
	}
	more := change.Executions - change.BaselineExecutions
	cutShort := c.ours.usages.of(component).cutShort || (!c.baselineComplete && c.pairs[0].usages.of(component).cutShort)
	switch {
	case c.stoppedShort(extra) && (cutShort || (more != 0 && (more < 0) == (extra < 0))):
		add(CauseUnfinished, extra)
	case change.Executions == 0:
		add(CauseRemoved, extra)
	case change.BaselineExecutions == 0:
		add(CauseNew, extra)
	default:
		if counted := medianOf(c.pairs, func(p pair) timeline.Millis { return p.book[entry{component, forCount}] }); more != 0 && (more < 0) == (counted < 0) {
			add(CauseExecutions, counted)
		}
		add(CauseRows, timeline.Millis(math.Round(float64(extra)*change.shareOfRows())))
		add(change.pace(extra), extra)
	}
	return changes
}

// pace is the cause of a change in time that neither executions nor rows explain.
func (c *Change) pace(extra timeline.Millis) Cause {
	switch {
	case c.Revision != "":
		return CauseEdited
	case extra < 0:
		return CauseFaster
	}
	return CauseSlower
}

// causeOfGrowth is what explains most of a component's growth.
func (c *Change) causeOfGrowth() Cause {
	switch {
	case c.BaselineExecutions == 0:
		return CauseNew
	case 2*c.BaselineTotal*timeline.Millis(c.Executions-c.BaselineExecutions) >= c.Growth()*timeline.Millis(c.BaselineExecutions):
		return CauseExecutions
	case c.shareOfRows() >= 0.5:
		return CauseRows
	}
	return c.pace(c.Growth())
}

// shareOfRows is how much of the change in an execution's time its rows explain, at the usual time for a row.
func (e *Effort) shareOfRows() float64 {
	if e.Rows == nil || e.BaselineRows == nil || *e.BaselineRows == 0 || e.BaselineTotal == 0 {
		return 0
	}
	perExecution := float64(e.BaselineExecutions) / float64(e.Executions)
	rows := perExecution*float64(*e.Rows)/float64(*e.BaselineRows) - 1
	time := perExecution*float64(e.Total)/float64(e.BaselineTotal) - 1
	// A handful of rows explains no time, however many times the usual number it is.
	const ordinaryDrift, handful = 0.05, 100
	if math.Abs(rows) < ordinaryDrift || math.Abs(float64(*e.Rows-*e.BaselineRows)) < handful || rows*time <= 0 {
		return 0
	}
	return min(1, rows/time)
}

// effort takes a component to be no part of the baseline unless it executed in most of its runs.
func (c *comparison) effort(component int32) *Effort {
	ours := c.ours.usages.of(component)
	e := &Effort{Total: ours.time, Executions: int(ours.executions)}
	if ours.counted > 0 && ours.counted == ours.executions {
		e.Rows = new(ours.rows)
	}
	theirs, rows := make([]usage, 0, UsualRuns), make([]int64, 0, UsualRuns)
	for _, p := range c.pairs {
		if u := p.usages.of(component); u.executions > 0 {
			if theirs = append(theirs, u); u.counted == u.executions {
				rows = append(rows, u.rows)
			}
		}
	}
	if e.BaselineRunsWith = len(theirs); 2*len(theirs) <= len(c.pairs) && e.Executions > 0 {
		return e
	}
	e.BaselineTotal = medianOf(theirs, func(u usage) timeline.Millis { return u.time })
	e.BaselineExecutions = medianOf(theirs, func(u usage) int { return int(u.executions) })
	if 2*len(rows) > len(theirs) {
		e.BaselineRows = new(median(rows))
	}
	return e
}

// offPath returns the components that grew by a quarter, and by enough to notice, without delaying the end.
func (c *comparison) offPath(changes []Change, baseline timeline.Millis) (list []Change) {
	held := c.heldUpPath(changes)
	delayed := make([]bool, len(c.names))
	for i := range changes {
		if change := &changes[i]; change.Effort != nil && change.Extra > 0 {
			delayed[change.component] = true
		}
	}
	// Growth on the path that the ledgers do not show was offset by something else, which is not the same as harmless.
	onPath := make([]timeline.Millis, len(c.names))
	for _, l := range c.ours.legs {
		if !l.pause {
			onPath[c.ours.components[l.task]] += l.Length()
		}
	}
	noticeable := max(baseline/100, 2*c.ours.handover(), 1)
	for component := range int32(len(c.ours.usages)) {
		if delayed[component] || c.ours.usages[component].time < noticeable {
			continue
		}
		change := c.blank(component)
		change.Effort = c.effort(component)
		if growth := change.Growth(); growth >= max(noticeable, change.BaselineTotal/4) && held[component] <= growth/10 && growth <= change.Total-onPath[component] {
			change.Cause = change.causeOfGrowth()
			list = append(list, change)
		}
	}
	rankChanges(list, 0, func(c *Change) timeline.Millis { return c.Growth() })
	return list
}
