package timeline

import (
	"math"
	"strconv"
)

// None is the index of a task that does not exist, such as the parent of a top-level one.
const None = -1

// NoRows is a row count that is not known.
const NoRows = -1

// Task is one execution of a component. Start from NewTask, since zero is a real time and a real parent.
type Task struct {
	ID                TaskID
	Ready, Start, End Instant
	Rows              int64
	Parent            int32 // index in Run.Tasks, or None
	Job, Name         Label // the component
	Type              Label // the scheduler's own word for what the task is
	Revision          Label // of the job that holds the component
	Server, Group     Label
	Lock              Label // held from the first child's start, or a leaf's own, to the task's end
	Priority          int32
	Attempt           int16 // from 1; 0 when unknown
	Slots             int16 // threads taken; 0 when unknown, which counts as 1
	Kind              Kind
	State             State
	NeedsAny          bool // one of its dependencies is enough
}

// NewTask returns a top-level task of which nothing is known.
func NewTask() Task {
	return Task{ID: NoID, Ready: NoTime, Start: NoTime, End: NoTime, Rows: NoRows, Parent: None}
}

// Component identifies what a task executes, within one run.
type Component struct{ Job, Name Label }

// Component returns the task's component.
func (t *Task) Component() Component { return Component{t.Job, t.Name} }

// Relabel replaces each label of the task with mapping[label].
func (t *Task) Relabel(mapping []Label) {
	t.ID = t.ID.Relabel(mapping)
	t.Job, t.Name, t.Type, t.Revision = mapping[t.Job], mapping[t.Name], mapping[t.Type], mapping[t.Revision]
	t.Server, t.Group, t.Lock = mapping[t.Server], mapping[t.Group], mapping[t.Lock]
}

// TaskID is the scheduler's id for a task: a whole number, or the negated label of any other text.
type TaskID int64

// NoID is the id of a task that has none.
const NoID TaskID = math.MinInt64

// TextID returns the id that is the label's text.
func TextID(label Label) TaskID { return -TaskID(label) }

// ID returns the task id written as text, which is NoID for empty text.
func (l *Labeller) ID(text string) TaskID { return parseID(text, l.OfKnown) }

// KnownID is ID, except that text never seen before is NoID.
func (l *Labeller) KnownID(text string) TaskID { return parseID(text, l.Known) }

func parseID(text string, labelOf func(string) Label) TaskID {
	if text == "0" || (text != "" && text[0] >= '1' && text[0] <= '9') {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return TaskID(n)
		}
	}
	if label := labelOf(text); label != NoLabel {
		return TextID(label)
	}
	return NoID
}

func (id TaskID) label() Label {
	if id >= 0 || id == NoID {
		return NoLabel
	}
	return Label(-id)
}

// Relabel returns the id with its label, if it has one, replaced by mapping[label].
func (id TaskID) Relabel(mapping []Label) TaskID {
	if label := id.label(); label != NoLabel {
		return TextID(mapping[label])
	}
	return id
}

// ID returns a task id as text, which is empty for NoID.
func (l Labels) ID(id TaskID) string {
	switch {
	case id == NoID:
		return ""
	case id < 0:
		return l.Text(Label(-id))
	}
	return strconv.FormatInt(int64(id), 10)
}

// Dependency records that Task could not start until On had met the condition. Both are indexes in Run.Tasks.
type Dependency struct {
	Task, On  int32
	Condition Condition
}
