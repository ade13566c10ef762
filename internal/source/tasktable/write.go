package tasktable

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"makespan/internal/table"
	"makespan/internal/timeline"
)

// Writer writes runs as a task table in CSV, from which they read back the same.
type Writer struct {
	csv   *csv.Writer
	row   [Duration]string
	begun bool
}

// NewWriter returns a writer that must be flushed.
func NewWriter(w io.Writer) *Writer { return &Writer{csv: csv.NewWriter(w)} }

// Flush writes what is buffered.
func (w *Writer) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}

// Write adds a run's rows. A run with no tasks has one row, with no task in it.
func (w *Writer) Write(run *timeline.Run) error {
	if !w.begun {
		for c := range Duration {
			w.row[c] = c.String()
		}
		if err := w.csv.Write(w.row[:]); err != nil {
			return err
		}
		w.begun = true
	}
	w.setRun(run)
	if len(run.Tasks) == 0 {
		return w.csv.Write(w.row[:])
	}
	reference, ids := referencesFor(run)
	for i := range int32(len(run.Tasks)) {
		w.setTask(run, i, reference)
		if ids {
			w.row[ID] = text(reference(i))
		}
		if err := w.csv.Write(w.row[:]); err != nil {
			return err
		}
	}
	return nil
}

func text(value string) string {
	if value == "" {
		return ""
	}
	return table.Escape(value)
}

func instant(at timeline.Instant) string {
	if !at.Known() {
		return ""
	}
	return at.Time().Format("2006-01-02T15:04:05.000Z")
}

func unless(n, unknown int64) string {
	if n == unknown {
		return ""
	}
	return strconv.FormatInt(n, 10)
}

func (w *Writer) setRun(run *timeline.Run) {
	w.row = [Duration]string{
		Run: text(run.ID), Job: text(run.Name), Source: text(run.Source), Scheduler: run.Scheduler.Name, Namespace: text(run.Namespace),
		Project: text(run.Project), Environment: text(run.Environment), JobID: text(run.Job.ID), Version: text(run.Version),
		Trigger: run.Trigger.String(), RunState: run.State.String(), RunDue: instant(run.Due), RunQueued: instant(run.Queued),
		RunStart: instant(run.Start), RunEnd: instant(run.End), RunSeen: instant(run.Seen), RunMessage: text(run.Message), Link: text(run.Link),
		Threads: unless(int64(run.Threads), 0), Resolution: unless(int64(run.Resolution), 0), Dependencies: "inferred", Caveat: text(run.Caveat),
	}
	if run.ThreadsInferred {
		w.row[ThreadsInferred] = "true"
	}
	if run.HasDependencies {
		w.row[Dependencies] = "recorded"
	}
}

func (w *Writer) setTask(run *timeline.Run, i int32, reference func(int32) string) {
	task, row := &run.Tasks[i], &w.row
	label := func(label timeline.Label) string {
		if label == timeline.NoLabel {
			return ""
		}
		return table.Escape(run.Labels.Text(label))
	}
	row[Task], row[TaskJob], row[Type] = table.Escape(run.Labels.Text(task.Name)), label(task.Job), label(task.Type)
	row[Revision], row[Server], row[Group], row[Lock] = label(task.Revision), label(task.Server), label(task.Group), label(task.Lock)
	row[Ready], row[Start], row[End] = instant(task.Ready), instant(task.Start), instant(task.End)
	row[State], row[Kind], row[Message] = task.State.String(), task.Kind.String(), text(run.Messages[i])
	row[Rows], row[Attempt] = unless(task.Rows, timeline.NoRows), unless(int64(task.Attempt), 0)
	row[Slots], row[Priority] = unless(int64(task.Slots), 0), unless(int64(task.Priority), 0)
	row[Parent], row[Needs] = "", ""
	if task.Parent != timeline.None {
		row[Parent] = text(reference(task.Parent))
	}
	if task.NeedsAny {
		row[Needs] = "any"
	}
	var needs []string
	for _, d := range run.DependenciesOf(i) {
		need := strings.ReplaceAll(reference(d.On), "|", `\|`)
		if d.Condition != timeline.OnSuccess {
			need += ":" + d.Condition.String()
		}
		needs = append(needs, need)
	}
	row[DependsOn] = text(strings.Join(needs, "|"))
}

// referencesFor chooses how rows refer to each other: by their ids, by their names when they have no ids, or by new
// numbers when those would not tell them apart. It reports whether the references are to be written as ids.
func referencesFor(run *timeline.Run) (reference func(int32) string, ids bool) {
	ids = slices.ContainsFunc(run.Tasks, func(t timeline.Task) bool { return t.ID != timeline.NoID })
	reference = func(i int32) string { return run.Labels.Text(run.Tasks[i].Name) }
	if ids {
		reference = func(i int32) string { return run.Labels.ID(run.Tasks[i].ID) }
	}
	if len(run.Dependencies) == 0 && !slices.ContainsFunc(run.Tasks, func(t timeline.Task) bool { return t.Parent != timeline.None }) {
		return reference, ids
	}
	seen := make(map[string]bool, len(run.Tasks))
	for i := range int32(len(run.Tasks)) {
		text := reference(i)
		if text == "" || seen[text] || text != wholeID(strings.TrimSpace(text)) || strings.HasSuffix(text, `\`) {
			return func(i int32) string { return strconv.Itoa(int(i) + 1) }, true
		}
		seen[text] = true
	}
	return reference, ids
}
