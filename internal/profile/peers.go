package profile

import (
	"cmp"
	"hash/maphash"
	"slices"

	"makespan/internal/timeline"
)

// MaxPeers is how many other runs of a job are compared. More rule out little more.
const MaxPeers = 8

// MaxPeerTasks stops comparing once the runs so far are this large.
const MaxPeerTasks = 1_000_000

// peers are other runs of a job, in any environment, since environments share the job's structure.
type peers []peer

type peer struct {
	run   *timeline.Run
	twins []int32 // for each task of the run being profiled, the same task here, or None
}

// SharesStructure reports whether two different runs are of one definition of a job.
func SharesStructure(run, other *timeline.Header) bool {
	job := other.Job
	job.Environment = run.Environment
	return job == run.Job && other.Version == run.Version && other.Key() != run.Key()
}

// Nearest returns up to count of the runs, those that began closest in time to one first. It reorders them.
func Nearest[R interface{ Began() timeline.Instant }](run *timeline.Header, runs []R, count int) []R {
	distance := func(other R) timeline.Millis {
		return max(other.Began().Sub(run.Began()), run.Began().Sub(other.Began()))
	}
	slices.SortStableFunc(runs, func(x, y R) int { return cmp.Compare(distance(x), distance(y)) })
	return runs[:min(len(runs), count)]
}

// newPeers leaves out the tasks of an edited job, which may be wired differently, unless any revision will do.
func newPeers(run *timeline.Run, tree timeline.Tree, others []*timeline.Run, anyRevision bool) (list peers) {
	alike := slices.DeleteFunc(slices.Clone(others), func(other *timeline.Run) bool {
		return len(other.Tasks) == 0 || !SharesStructure(&run.Header, &other.Header)
	})
	if len(alike) == 0 {
		return nil
	}
	seed := maphash.MakeSeed()
	index := make(map[uint64]int32, len(run.Tasks))
	for i, place := range places(run, tree, seed) {
		index[place] = int32(i)
	}
	tasks := 0
	for _, other := range Nearest(&run.Header, alike, MaxPeers) {
		twins := slices.Repeat([]int32{timeline.None}, len(run.Tasks))
		for i, place := range places(other, other.Tree(), seed) {
			if task, ok := index[place]; ok && (anyRevision || run.Labels.Text(run.Tasks[task].Revision) == other.Labels.Text(other.Tasks[i].Revision)) {
				twins[task] = int32(i)
			}
		}
		if slices.ContainsFunc(twins, func(twin int32) bool { return twin != timeline.None }) {
			list = append(list, peer{other, twins})
		}
		if tasks += len(other.Tasks); tasks >= MaxPeerTasks {
			break
		}
	}
	return list
}

// places gives each task a hash of its path of components and occurrences, which is the same in every run.
func places(run *timeline.Run, tree timeline.Tree, seed maphash.Seed) []uint64 {
	texts := make([]uint64, len(run.Labels)+1)
	for i, text := range run.Labels {
		texts[i+1] = maphash.String(seed, text)
	}
	paths := make([]uint64, len(run.Tasks))
	occurrences := make(map[uint64]uint64, len(run.Tasks))
	for _, i := range tree.TopDown() {
		task := &run.Tasks[i]
		var parent uint64
		if task.Parent != timeline.None {
			parent = paths[task.Parent]
		}
		path := maphash.Comparable(seed, [...]uint64{parent, texts[task.Job], texts[task.Name], texts[task.Type]})
		occurrences[path]++
		paths[i] = path + occurrences[path]
	}
	return paths
}

// refute reports whether, in some other run, the later task started before the earlier one had ended.
func (list peers) refute(earlier, later int32) bool {
	return slices.ContainsFunc(list, func(p peer) bool {
		if p.twins[earlier] == timeline.None || p.twins[later] == timeline.None {
			return false
		}
		start := p.run.Tasks[p.twins[later]].Start
		return start.Known() && spanOf(p.run, p.twins[earlier]).To > start
	})
}
