package profile

import (
	"cmp"
	"fmt"
	"slices"

	"makespan/internal/timeline"
)

// Difference is why a run took longer, or less long, than its baseline. Its causes add up to Extra.
type Difference struct {
	timeline.Header
	Elapsed  timeline.Millis `json:"elapsed_ms"`
	Baseline timeline.Millis `json:"baseline_ms"`
	Extra    timeline.Millis `json:"extra_ms"`
	// Slowdown is Extra as a fraction of Baseline.
	Slowdown     float64  `json:"slowdown"`
	BaselineRuns int      `json:"baseline_runs"`
	BaselineIDs  []string `json:"baseline_run_ids"`
	// Against is the baseline when that is a single run.
	Against *timeline.Header `json:"against,omitempty"`
	// These two are false for a run that failed, was cancelled or has not ended, and so may have done less.
	Complete         bool `json:"complete"`
	BaselineComplete bool `json:"baseline_complete"`

	// WithinNormal is nil when there is no telling.
	WithinNormal  *bool            `json:"within_normal_variation"`
	UsualLow      *timeline.Millis `json:"usual_low_ms"`
	UsualHigh     *timeline.Millis `json:"usual_high_ms"`
	VariationRuns int              `json:"variation_runs"`
	RunsNeeded    int              `json:"more_runs_needed"`

	// Inferred is set when the dependencies of any of the runs were not recorded.
	Inferred       bool         `json:"inferred"`
	Causes         ExtraByCause `json:"causes"`
	ComponentCount int          `json:"component_count"`
	Components     []Change     `json:"components"`
	// OffPath is what grew without delaying the end.
	OffPathCount int      `json:"off_path_count"`
	OffPath      []Change `json:"off_path"`
	EditedJobs   []Edit   `json:"edited_jobs"`

	// Time in the queue is no part of the elapsed time. It is nil when not recorded.
	QueuedFor      *timeline.Millis `json:"queued_ms"`
	BaselineQueued *timeline.Millis `json:"baseline_queued_ms"`

	Warnings []string `json:"warnings"`

	// BaselineRun is the one whose length is nearest to the baseline's.
	Run, BaselineRun *timeline.Run `json:"-"`
}

// Cause is why a part of the extra time was spent, or saved.
type Cause string

// The causes of a change.
const (
	CauseSlower     Cause = "slower"
	CauseFaster     Cause = "faster"
	CauseNew        Cause = "new"
	CauseRemoved    Cause = "removed"
	CauseExecutions Cause = "executions" // more or fewer of them, as with loops
	CauseRows       Cause = "rows"
	CauseEdited     Cause = "edited" // slower or faster in a job whose revision differs
	CauseWaiting    Cause = "waiting"
	CauseOrder      Cause = "order"      // the same work, with more or less of it one after another
	CauseUnfinished Cause = "unfinished" // work that one of the runs did not get through
)

// ExtraByCause totals the changes, listed or not.
type ExtraByCause struct {
	Slower     timeline.Millis `json:"slower_ms"`
	Faster     timeline.Millis `json:"faster_ms"`
	New        timeline.Millis `json:"new_ms"`
	Removed    timeline.Millis `json:"removed_ms"`
	Executions timeline.Millis `json:"executions_ms"`
	Rows       timeline.Millis `json:"rows_ms"`
	Edited     timeline.Millis `json:"edited_ms"`
	Waiting    timeline.Millis `json:"waiting_ms"`
	Order      timeline.Millis `json:"order_ms"`
	Unfinished timeline.Millis `json:"unfinished_ms"`
	// Remainder is what no change accounts for, since the medians of parts need not add up to that of the whole.
	Remainder timeline.Millis `json:"remainder_ms"`
}

func totalByCause(changes []Change, extra timeline.Millis) ExtraByCause {
	sums := map[Cause]timeline.Millis{}
	for i := range changes {
		sums[changes[i].Cause] += changes[i].Extra
		extra -= changes[i].Extra
	}
	return ExtraByCause{
		Slower: sums[CauseSlower], Faster: sums[CauseFaster], New: sums[CauseNew], Removed: sums[CauseRemoved],
		Executions: sums[CauseExecutions], Rows: sums[CauseRows], Edited: sums[CauseEdited], Waiting: sums[CauseWaiting],
		Order: sums[CauseOrder], Unfinished: sums[CauseUnfinished], Remainder: extra,
	}
}

// Change is what one component added to the end time for one cause. Waiting that is no component's has no name.
type Change struct {
	Job   string          `json:"job"`
	Name  string          `json:"name"`
	Cause Cause           `json:"cause"`
	Extra timeline.Millis `json:"extra_ms"`
	// Waiting has these three, and a change in work has Effort.
	WaitedFor Wait      `json:"waited_for,omitempty"`
	Lock      string    `json:"lock,omitempty"`
	HeldBy    []Blocker `json:"held_by,omitempty"`
	*Effort
	// These two are set when the component's job was edited.
	Revision         string `json:"revision,omitempty"`
	BaselineRevision string `json:"baseline_revision,omitempty"`

	component int32
}

// Words names the change's cause.
func (c Change) Words() string {
	switch {
	case (c.Cause == CauseExecutions || c.Cause == CauseRows) && c.Extra < 0:
		return "fewer " + string(c.Cause)
	case c.Cause == CauseExecutions || c.Cause == CauseRows:
		return "more " + string(c.Cause)
	case c.Cause == CauseEdited:
		return "edited job"
	case c.Cause == CauseRemoved:
		return "removed or skipped"
	case c.Cause == CauseUnfinished:
		return "not reached or not finished"
	case c.Cause == CauseOrder && c.Extra < 0:
		return "overlaps work that it used to run in turn with"
	case c.Cause == CauseOrder:
		return "runs in turn with work that it used to overlap"
	}
	return string(c.Cause)
}

// Effort is all the work of a component, on the critical path or off it, beside the median of the baseline.
type Effort struct {
	Total              timeline.Millis `json:"total_ms"`
	BaselineTotal      timeline.Millis `json:"baseline_total_ms"`
	Executions         int             `json:"executions"`
	BaselineExecutions int             `json:"baseline_executions"`
	Rows               *int64          `json:"rows,omitempty"`
	BaselineRows       *int64          `json:"baseline_rows,omitempty"`
	// BaselineRunsWith is how many runs of the baseline it executed in.
	BaselineRunsWith int `json:"baseline_runs_with"`
}

// Growth is how much longer the component worked, whether or not that reached the end time.
func (e *Effort) Growth() timeline.Millis { return e.Total - e.BaselineTotal }

// Edit is a job whose revision is not the commonest one in the baseline.
type Edit struct {
	Job              string `json:"job"`
	Revision         string `json:"revision"`
	BaselineRevision string `json:"baseline_revision"`
}

// Compare splits the time by which a run exceeded its baseline, which is the usual runs or one named run. Others are
// any further runs: they name the holders of locks, sharpen inferred dependencies and, beside a single baseline run,
// show the job's normal variation.
func Compare(run *timeline.Run, baseline, others []*timeline.Run, options Options) *Difference {
	d := &Difference{
		Header: run.Header, Elapsed: run.Elapsed(), BaselineRuns: len(baseline), BaselineIDs: []string{},
		Complete: run.FinishedWell(), BaselineComplete: true, Inferred: !run.HasDependencies,
		Components: []Change{}, OffPath: []Change{}, EditedJobs: []Edit{}, Warnings: append([]string{}, run.Warnings...),
	}
	if len(baseline) == 0 {
		d.judgeVariation(nil)
		d.warn("there is no run to compare it with")
		return d
	}
	everything := distinctRuns(slices.Concat([]*timeline.Run{run}, baseline, others))
	d.measure(run, baseline)
	d.Run, d.BaselineRun = run, slices.MinFunc(baseline, func(a, b *timeline.Run) int {
		return cmp.Compare(magnitude(a.Elapsed()-d.Baseline), magnitude(b.Elapsed()-d.Baseline))
	})
	history := headers(baseline)
	if len(baseline) == 1 {
		d.Against, history = history[0], Usual(&run.Header, headers(everything))
	}
	d.judgeVariation(history)
	d.warnOfBaseline(baseline)

	detailed := slices.DeleteFunc(slices.Clone(baseline), func(other *timeline.Run) bool { return len(other.Tasks) == 0 })
	if len(run.Tasks) == 0 || len(detailed) == 0 {
		d.Causes.Remainder = d.Extra
		d.warn("the run or its baseline has no tasks on record, so the difference cannot be split")
		return d
	}
	c := newComparison(run, detailed, everything, options)
	changes := c.changes()
	rankChanges(changes, d.Extra, func(c *Change) timeline.Millis { return c.Extra })
	c.nameBlockers(changes)
	offPath := c.offPath(changes, d.Baseline)
	d.Causes, d.EditedJobs = totalByCause(changes, d.Extra), c.editedJobs()
	d.ComponentCount, d.Components = len(changes), first(changes, options.Top)
	d.OffPathCount, d.OffPath = len(offPath), first(offPath, options.Top)
	return d
}

func (d *Difference) measure(run *timeline.Run, baseline []*timeline.Run) {
	var queues []timeline.Millis
	for _, other := range baseline {
		d.BaselineIDs = append(d.BaselineIDs, other.ID)
		d.BaselineComplete = d.BaselineComplete && other.FinishedWell()
		d.Inferred = d.Inferred || (!other.HasDependencies && len(other.Tasks) > 0)
		if other.Queued.Known() {
			queues = append(queues, queueOf(other).Length())
		}
	}
	d.Baseline = medianOf(baseline, (*timeline.Run).Elapsed)
	d.Extra = d.Elapsed - d.Baseline
	// A baseline of no length took less than one tick of its clock.
	d.Slowdown = float64(d.Extra) / float64(cmp.Or(d.Baseline, d.Resolution, 1))
	if run.Queued.Known() {
		d.QueuedFor = new(queueOf(run).Length())
	}
	if len(queues) > 0 {
		d.BaselineQueued = new(median(queues))
	}
}

func (d *Difference) warnOfBaseline(baseline []*timeline.Run) {
	if !d.Complete {
		d.warn("the run's state is %s, so it may have done less than its baseline and its slowdown may be understated", d.State)
	}
	if other := d.Against; other != nil {
		switch job := other.Job; {
		case job.Environment != d.Environment && job.Name == d.Name:
			d.warn("run %s is of another environment (%q, not %q), whose data and servers may differ", other.ID, job.Environment, d.Environment)
		case job != d.Job:
			d.warn("run %s is of another job (%q in project %q of %s); components are matched by name", other.ID, job.Name, job.Project, job.Source)
		}
		if !d.BaselineComplete {
			d.warn("the state of run %s is %s, so it may have done less and the slowdown may be overstated", other.ID, other.State)
		}
		for _, warning := range baseline[0].Warnings {
			d.warn("run %s: %s", other.ID, warning)
		}
	} else if !slices.ContainsFunc(baseline, func(other *timeline.Run) bool { return other.Compare(&d.Header) < 0 }) {
		d.warn("no earlier run of the job finished well, so the baseline is of later runs")
	}
}

func (d *Difference) warn(format string, args ...any) {
	d.Warnings = append(d.Warnings, fmt.Sprintf(format, args...))
}

// rankChanges puts the largest first, and of two as large the one that goes the way of the whole.
func rankChanges(changes []Change, whole timeline.Millis, size func(*Change) timeline.Millis) {
	slices.SortFunc(changes, func(x, y Change) int {
		a, b := size(&x), size(&y)
		if whole < 0 {
			a, b = -a, -b
		}
		if order := cmp.Or(cmp.Compare(magnitude(b), magnitude(a)), cmp.Compare(b, a)); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(x.Job, y.Job), cmp.Compare(x.Name, y.Name), cmp.Compare(x.Cause, y.Cause), cmp.Compare(x.WaitedFor, y.WaitedFor))
	})
}

func distinctRuns(runs []*timeline.Run) []*timeline.Run {
	seen := make(map[timeline.Key]bool, len(runs))
	return slices.DeleteFunc(runs, func(run *timeline.Run) bool {
		repeated := seen[run.Key()]
		seen[run.Key()] = true
		return repeated
	})
}

func headers(runs []*timeline.Run) []*timeline.Header {
	list := make([]*timeline.Header, len(runs))
	for i, run := range runs {
		list[i] = &run.Header
	}
	return list
}
