package batch

import (
	"cmp"
	"slices"
	"strings"

	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

const (
	learnedRuns = 5
	// unknownLength is taken for every task of a job with no history, so that the longest chain goes first.
	unknownLength = timeline.Second
	// mostSearched is the most tasks for which a better order is sought, and worthwhile the gain for which it is taken.
	mostSearched = 2_000
	worthwhile   = 0.01
)

// estimates are what history says of a job's tasks, by their indexes.
type estimates struct {
	// usual is 0 where it is not known.
	usual, remaining []timeline.Millis
	// items has, for each task with items, their usual lengths by label.
	items map[string]map[string]timeline.Millis
}

func (b *books) estimate(job *Job, threads int) estimates {
	runs := b.Usual(&timeline.Header{Job: historyJob(job.Name), Start: b.now + 1}, learnedRuns)
	lengths, e := map[string][]timeline.Millis{}, estimates{items: map[string]map[string]timeline.Millis{}}
	var all []timeline.Millis
	for _, run := range runs {
		for _, t := range run.Tasks {
			if name := run.Labels.Text(t.Name); t.State == timeline.Succeeded && t.Start.Known() {
				lengths[name], all = append(lengths[name], t.End.Sub(t.Start)), append(all, t.End.Sub(t.Start))
			}
		}
	}
	for label, each := range lengths {
		if name, _, isItem := strings.Cut(label, "["); isItem {
			if e.items[name] == nil {
				e.items[name] = map[string]timeline.Millis{}
			}
			e.items[name][label] = median(each)
		}
	}
	e.usual, e.remaining = make([]timeline.Millis, len(job.Tasks)), make([]timeline.Millis, len(job.Tasks))
	typical := cmp.Or(median(all), unknownLength)
	for _, i := range slices.Backward(job.order) {
		t := job.Tasks[i]
		e.usual[i] = median(lengths[t.Name])
		e.remaining[i] += cmp.Or(e.usual[i], typical)
		for _, d := range t.After {
			on := job.byName[d.On]
			e.remaining[on] = max(e.remaining[on], e.remaining[i])
		}
	}
	if threads = min(threads, cmp.Or(job.Concurrency, threads)); threads > 1 && len(runs) > 0 && len(job.Tasks) <= mostSearched {
		e.improve(job, threads, typical)
	}
	return e
}

// median is at least a millisecond, or 0 for no lengths.
func median(lengths []timeline.Millis) timeline.Millis {
	if slices.Sort(lengths); len(lengths) == 0 {
		return 0
	}
	return max(1, lengths[len(lengths)/2])
}

// improve hands the same path lengths out in another order, where the simulator finds that the run would end sooner so.
// They stay comparable with those of other jobs.
func (e estimates) improve(job *Job, threads int, typical timeline.Millis) {
	lengths, after := make([]timeline.Millis, len(job.Tasks)), make([][]int, len(job.Tasks))
	for i, t := range job.Tasks {
		if t.iterates() || t.NeedsAny || t.Group != job.Group {
			return
		}
		lengths[i] = cmp.Or(e.usual[i], typical)
		for _, d := range t.After {
			after[i] = append(after[i], job.byName[d.On])
		}
	}
	order, gain := simulate.BetterOrder(lengths, after, e.remaining, threads)
	if gain < worthwhile {
		return
	}
	// Each is made less than the one before, since ties would go by the order in the file.
	paths := slices.Sorted(slices.Values(e.remaining))
	for rank, i := range order {
		e.remaining[i] = paths[len(paths)-1-rank] + timeline.Millis(len(paths)-rank)
	}
}
