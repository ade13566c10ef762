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

// FinishedWell reports whether the run is known to have gone from start to end, and not to have failed.
func (h *Header) FinishedWell() bool {
	return h.Start.Known() && h.End.Known() && (h.State == Succeeded || (h.State == Unknown && !h.forgotten()))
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

// Joined returns the run with those finished tasks of another state of it that it lacks, as when each of two exports
// holds a part. A task that it has too, or has done again, is not added. With nothing to add it returns the run itself.
func (r *Run) Joined(other *Run) *Run {
	type execution struct {
		name  string
		start Instant
	}
	own, ids, names, otherNames := map[execution]int{}, map[[2]string]bool{}, map[string]int{}, map[string]int{}
	for i := range r.Tasks {
		name := r.Labels.Text(r.Tasks[i].Name)
		own[execution{name, r.Tasks[i].Start}]++
		names[name]++
		ids[[2]string{r.Labels.ID(r.Tasks[i].ID), name}] = r.Tasks[i].ID != NoID
	}
	for i := range other.Tasks {
		otherNames[other.Labels.Text(other.Tasks[i].Name)]++
	}
	whole := &Run{Header: r.Header, HasDependencies: r.HasDependencies, Warnings: r.Warnings}
	var labeller Labeller
	whole.append(other, &labeller, func(t *Task) bool {
		name := other.Labels.Text(t.Name)
		own[execution{name, t.Start}]--
		redone := ids[[2]string{other.Labels.ID(t.ID), name}] || (names[name] == 1 && otherNames[name] == 1)
		return t.Start.Known() && t.End.Known() && own[execution{name, t.Start}] < 0 && !redone
	})
	if len(whole.Tasks) == 0 || r.Scheduler.RerunsKeepID {
		return r
	}
	if r.State == Succeeded && other.State.Faulty() && whole.StateOfTasks().Faulty() {
		whole.State = other.State
	}
	whole.append(r, &labeller, func(*Task) bool { return true })
	whole.Labels, whole.Start, whole.Queued, whole.Due = labeller.Labels(), Earlier(r.Start, other.Start), Earlier(r.Queued, other.Queued), r.Due.Or(other.Due)
	return whole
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
