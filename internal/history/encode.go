package history

import (
	"cmp"
	"encoding/json"

	"makespan/internal/profile"
	"makespan/internal/timeline"
)

// A hash is part of the store's format: were it to change, every run stored again would seem to have changed.
type hash uint64

func (h hash) number(n int64) hash {
	h = (h ^ hash(n)) * 0x9E3779B97F4A7C15
	h = (h ^ h>>32) * 0xD6E8FEB86659FD93
	return h ^ h>>32 + 1
}

func (h hash) text(text string) hash {
	h = h.number(int64(len(text)))
	for ; len(text) >= 7; text = text[7:] {
		h = h.number(int64(text[0]) | int64(text[1])<<8 | int64(text[2])<<16 | int64(text[3])<<24 | int64(text[4])<<32 | int64(text[5])<<40 | int64(text[6])<<48)
	}
	for i := range len(text) {
		h = h.number(int64(text[i]))
	}
	return h
}

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// An encoded run has all that can be worked out before the store's lock is taken.
type encoded struct {
	Record
	run      *timeline.Run
	tree     timeline.Tree
	steps    []int64 // by task
	failures []profile.Failure
	// plain is set when no task has a ready time, a message or an id that is text.
	plain bool
}

func encode(run *timeline.Run) *encoded {
	e := &encoded{run: run, tree: run.Tree(), steps: make([]int64, len(run.Tasks)), plain: len(run.Messages) == 0, failures: failuresOf(run)}
	e.Record = Record{Header: run.Header, Tasks: len(run.Tasks), Rows: timeline.NoRows, hasDependencies: run.HasDependencies}
	if len(run.Warnings) > 0 {
		warnings, _ := json.Marshal(run.Warnings) // strings always can be
		e.warnings = string(warnings)
	}
	labels := make([]int64, len(run.Labels)+1)
	for i, text := range run.Labels {
		labels[i+1] = int64(hash(0).text(text))
	}
	// Sources list a run's tasks in no fixed order, so the digest is a sum, and refers to tasks by their content.
	contents := make([]int64, len(run.Tasks))
	for i := range int32(len(run.Tasks)) {
		contents[i] = e.addTask(i, labels)
	}
	var sum hash
	for i, content := range contents {
		if parent := run.Tasks[i].Parent; parent != timeline.None {
			sum += hash(content).number(contents[parent])
		} else {
			sum += hash(content)
		}
	}
	for _, d := range run.Dependencies {
		sum += hash(contents[d.Task]).number(contents[d.On]).number(int64(d.Condition) + 1)
	}
	// When and from where a run was read, and with what warnings, are no change to it.
	for _, text := range []string{run.Trigger.String(), run.State.String(), run.Version, run.Message, run.Caveat} {
		sum = sum.text(text)
	}
	e.digest = int64(sum.number(int64(run.Due)).number(int64(run.Queued)).number(int64(run.Start)).number(int64(run.End)).number(bit(run.HasDependencies)))
	return e
}

// addTask finds a task's step, adds it to the totals, and returns a hash of all that it holds.
func (e *encoded) addTask(i int32, labels []int64) int64 {
	t, leaf := &e.run.Tasks[i], e.tree.IsLeaf(i)
	step := hash(labels[t.Job]).number(1).number(labels[t.Name]).number(labels[t.Type]).number(labels[t.Revision]).
		number(labels[t.Server]).number(labels[t.Group]).number(labels[t.Lock]).number(int64(t.Priority)<<32 | int64(uint16(t.Attempt))<<16 | int64(uint16(t.Slots))).
		number(int64(t.Kind)<<16 | int64(t.State)<<8 | bit(t.NeedsAny)<<1 | bit(leaf))
	e.steps[i] = int64(step)
	if leaf {
		e.Leaves++
		e.Work += profile.WorkOf(e.run, e.tree, i)
		if t.Rows != timeline.NoRows {
			e.Rows = max(e.Rows, 0) + min(t.Rows, 1<<39)
		}
	}
	id := int64(t.ID)
	if t.ID < 0 && t.ID != timeline.NoID {
		id, e.plain = labels[-t.ID], false
	}
	e.plain = e.plain && !t.Ready.Known()
	content := step.number(id).number(int64(t.Ready)).number(int64(t.Start)).number(int64(t.End)).number(t.Rows)
	if len(e.run.Messages) > 0 {
		if message := e.run.Messages[i]; message != "" {
			content = content.text(message)
		}
	}
	return int64(content)
}

// failuresOf adds, for a run that failed with no failed task to explain it, a failure with no component.
func failuresOf(run *timeline.Run) []profile.Failure {
	failures := profile.Failures(run)
	if run.State.Faulty() && (len(failures) == 0 || failures[0].Handled) {
		failures = append([]profile.Failure{{Job: run.Name, At: timeline.NoTime, Times: 1, Message: run.Message}}, failures...)
	}
	for i := range failures {
		failures[i].At = failures[i].At.Or(run.Horizon()).Or(0)
		failures[i].Job = cmp.Or(failures[i].Job, run.Name)
	}
	return failures
}
