package tasktable

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"makespan/internal/source"
	"makespan/internal/table"
	"makespan/internal/timeline"
)

// grouper sorts rows into runs.
type grouper struct {
	keyColumns []Column
	runs       []*group
	index      map[string]int32
	runKey     []byte
	lastCells  []string
	last       int32
	scattered  bool // some run's rows are not all together
}

// A group is a run in the making.
type group struct {
	timeline.Run
	tasks        int
	dependencies string
}

func newGrouper(l *layout, dialect *Dialect) grouper {
	columns := []Column{Run, JobID, Job, Source, Namespace, Project, Environment}
	if dialect.KeyedByID && l.has(JobID) {
		columns = columns[:2]
	}
	g := grouper{index: map[string]int32{}, last: timeline.None}
	// Without an id, a run is its job and the time that it was due or began.
	switch {
	case (!l.has(Run) || dialect.KeyedByID) && l.has(RunDue):
		columns = append(columns, RunDue)
	case !l.has(Run) && dialect.KeyedByID && l.at[Task] == l.at[Job]:
		columns = append(columns, Start) // each row is a run of a job
	case !l.has(Run):
		columns = append(columns, RunStart)
	}
	for _, c := range columns {
		if l.has(c) {
			g.keyColumns = append(g.keyColumns, c)
		}
	}
	g.lastCells = make([]string, len(g.keyColumns))
	return g
}

// runFor returns the index of a row's run. The run's own fields come from its first row.
func (b *builder) runFor(row table.Row) (int32, *cellError) {
	same := b.last != timeline.None
	for i, c := range b.keyColumns {
		cell := b.raw(row, c)
		same, b.lastCells[i] = same && cell == b.lastCells[i], cell
	}
	if same {
		return b.last, nil
	}
	b.last = timeline.None
	if err := b.setKey(row); err != nil {
		return timeline.None, err
	}
	at, seen := b.index[string(b.runKey)]
	if !seen {
		run, err := b.newRun(row)
		if err != nil {
			return timeline.None, err
		}
		at, b.runs = int32(len(b.runs)), append(b.runs, run)
		b.index[string(b.runKey)] = at
	}
	b.last, b.scattered = at, b.scattered || (len(b.runOf) > 0 && at < b.runOf[len(b.runOf)-1])
	return at, nil
}

func (b *builder) setKey(row table.Row) *cellError {
	b.runKey = b.runKey[:0]
	for _, c := range b.keyColumns {
		id := b.key(row, c)
		if err := checkID(c, id); err != nil {
			return err
		}
		b.runKey = append(append(b.runKey, id...), 0)
	}
	return nil
}

func (b *builder) newRun(row table.Row) (*group, *cellError) {
	// Text goes through the labeller to be shared between runs, rather than hold on to the whole row.
	shared := func(text string) string { label := b.labeller.OfKnown(text); return b.labeller.Labels().Text(label) }
	text := func(c Column) string { return shared(b.text(row, c)) }
	scheduler, known := source.SchedulerNamed(b.in.Formats, text(Scheduler))
	if !known {
		scheduler = b.dialect.Scheduler
	}
	g := &group{Run: *timeline.NewRun(scheduler), dependencies: text(Dependencies)}
	g.ID, g.Job.ID = strings.Clone(b.key(row, Run)), shared(b.key(row, JobID))
	g.Source, g.Namespace, g.Project, g.Environment = cmp.Or(text(Source), g.Source), text(Namespace), text(Project), text(Environment)
	g.Name, g.Version, g.Link, g.Caveat, g.Message = text(Job), text(Version), text(Link), text(Caveat), text(RunMessage)
	g.State, g.ThreadsInferred = b.state(row, RunState), strings.EqualFold(text(ThreadsInferred), "true")
	g.Trigger = b.trigger(text(Trigger))
	g.Threads, g.Resolution = int(b.count(row, Threads)), timeline.Millis(b.count(row, Resolution))
	for _, field := range []struct {
		column Column
		at     *timeline.Instant
	}{{RunDue, &g.Due}, {RunQueued, &g.Queued}, {RunStart, &g.Start}, {RunEnd, &g.End}, {RunSeen, &g.Seen}} {
		var err *cellError
		if *field.at, err = b.optionalInstant(row, field.column, g.Start); err != nil {
			return nil, err
		}
	}
	return g, nil
}

func (b *builder) trigger(text string) timeline.Trigger {
	if b.dialect.Trigger != nil {
		return b.dialect.Trigger(text)
	}
	trigger, _ := timeline.ParseTrigger(strings.ToLower(text))
	return trigger
}

func (b *builder) count(row table.Row, c Column) int64 {
	cell := b.cell(row, c)
	if table.IsMissing(cell) {
		return 0
	}
	n, err := table.Whole(cell)
	b.ignore(row, c, err)
	return min(max(n, 0), 1<<30)
}

// fileJob is the job of a table that names none: the file's name, without its extensions or date.
func (b *builder) fileJob() string {
	if b.in.Path == "" {
		return "tasks"
	}
	name := strings.TrimSuffix(filepath.Base(b.in.Path), ".gz")
	name = strings.TrimSuffix(name, filepath.Ext(name))
	return cmp.Or(dateSuffix.ReplaceAllString(name, ""), "tasks")
}

// Each night's export is of the same job, whatever date is in its name.
var dateSuffix = regexp.MustCompile(`(?:^|[-_. ])\d\d(?:[-_.T ]?\d\d)+Z?$`)
