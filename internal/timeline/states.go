package timeline

import (
	"slices"
)

// IsSameRun reports whether two headers with one key are states of one run. They are not if one had ended before the
// other started: ids start again after a reinstall, and tables often number every export's run 1.
func (h *Header) IsSameRun(other *Header) bool {
	over := func(a, b *Header) bool {
		return a.Start.Known() && a.End.Known() && !a.forgotten() && a.End < b.Began()
	}
	return h.Scheduler.RerunsKeepID || other.Scheduler.RerunsKeepID || (!over(h, other) && !over(other, h))
}

// forgottenMessage marks a run that Forget closed.
const forgottenMessage = "It had not ended when last seen, and its source no longer knows it."

// Forget ends an unfinished run where it was last seen. It is lost, unless its scheduler often keeps no history.
func (r *Run) Forget() {
	r.State, r.End, r.Seen, r.Caveat = Lost, r.Horizon().Or(0), NoTime, forgottenMessage
	if r.Scheduler.KeepsPartOfHistory {
		r.State = Unknown
	} else {
		r.Message = forgottenMessage
	}
}

func (h *Header) forgotten() bool { return h.Caveat == forgottenMessage }

// Supersedes reports whether this is a later state of the same run than other.
func (h *Header) Supersedes(other *Header) bool {
	switch {
	case h.forgotten() != other.forgotten():
		// Having been forgotten is later than all that was seen before, and yields to any real end or later sighting.
		known, forgotten := h, other
		if h.forgotten() {
			known, forgotten = other, h
		}
		return (known.End.Known() || known.Horizon() > forgotten.End) == (known == h)
	case h.End.Known() != other.End.Known():
		// An unfinished state is the later one only if the run was started again after it ended.
		finished, unfinished := h, other
		if other.End.Known() {
			finished, unfinished = other, h
		}
		again := max(unfinished.Began(), unfinished.Queued) > finished.End || (unfinished.Scheduler.RerunsKeepID && unfinished.Seen > finished.End)
		return again == (unfinished == h)
	}
	return h.Horizon() > other.Horizon()
}

// MayContinue reports whether the run could be the later part of another, cut off by the start of an export.
func (r *Run) MayContinue(other *Header) bool {
	return !r.Scheduler.RerunsKeepID && other.Start.Known() && r.Start > other.Start && r.Start <= other.Horizon()
}

// After returns the run with, before its own, the tasks of an earlier part that started before it did.
// One that the run has too, by its id or as the only one of its name, was done again and is left out.
func (r *Run) After(earlier *Run) *Run {
	whole := &Run{Header: r.Header, HasDependencies: r.HasDependencies, Warnings: r.Warnings}
	whole.Start, whole.Queued, whole.Due = earlier.Start, earlier.Queued, earlier.Due.Or(r.Due)
	var labeller Labeller
	before, now := earlier.identities(), r.identities()
	whole.append(earlier, &labeller, func(t *Task) bool {
		identity := earlier.identity(t)
		return t.Start.Known() && t.Start < r.Start && (before[identity] != 1 || now[identity] != 1)
	})
	if len(whole.Tasks) == 0 {
		return r
	}
	kept := slices.Clone(whole.Tasks)
	whole.append(r, &labeller, func(*Task) bool { return true })
	whole.Labels = labeller.Labels()
	if whole.State == Succeeded && (&Run{Tasks: kept}).StateOfTasks().Faulty() && earlier.State.Faulty() {
		whole.State = earlier.State
	}
	return whole
}

func (r *Run) identity(t *Task) [3]string {
	return [3]string{r.Labels.ID(t.ID), r.Labels.Text(t.Job), r.Labels.Text(t.Name)}
}

func (r *Run) identities() map[[3]string]int {
	counts := map[[3]string]int{}
	for i := range r.Tasks {
		counts[r.identity(&r.Tasks[i])]++
	}
	return counts
}

func (r *Run) append(part *Run, labeller *Labeller, keep func(*Task) bool) {
	mapping, first := labeller.Merge(part.Labels), len(r.Tasks)
	moved := slices.Repeat([]int32{None}, len(part.Tasks)+1) // by old index, from None
	for i, task := range part.Tasks {
		if keep(&task) {
			task.Relabel(mapping)
			moved[i+1], r.Tasks = int32(len(r.Tasks)), append(r.Tasks, task)
		}
	}
	for i := first; i < len(r.Tasks); i++ {
		r.Tasks[i].Parent = moved[r.Tasks[i].Parent+1]
	}
	for i, message := range part.Messages {
		if moved[i+1] != None {
			r.SetMessage(int(moved[i+1]), message)
		}
	}
	for _, d := range part.Dependencies {
		if d.Task, d.On = moved[d.Task+1], moved[d.On+1]; d.Task != None && d.On != None {
			r.Dependencies = append(r.Dependencies, d)
		}
	}
}
