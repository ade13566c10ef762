package capacity

import (
	"iter"
	"maps"
	"slices"

	"makespan/internal/profile"
	"makespan/internal/timeline"
)

// levelChanges is by how much a level rises at each instant.
type levelChanges map[timeline.Instant]float64

func (c levelChanges) add(from, to timeline.Instant, level float64) {
	c[from] += level
	c[to] -= level
}

// levelCurve is a level over time, whose area over any interval is found by a search.
type levelCurve struct {
	times         []timeline.Instant
	levels, areas []float64 // from each time, and up to it
}

func curveOf(parts ...levelChanges) levelCurve {
	all := levelChanges{}
	for _, changes := range parts {
		for at, change := range changes {
			all[at] += change
		}
	}
	c := levelCurve{times: slices.Sorted(maps.Keys(all))}
	level, area := 0.0, 0.0
	for i, at := range c.times {
		if i > 0 {
			area += level * float64(at.Sub(c.times[i-1]))
		}
		level += all[at]
		c.levels, c.areas = append(c.levels, level), append(c.areas, area)
	}
	return c
}

func (c levelCurve) areaUpTo(at timeline.Instant) float64 {
	next, _ := slices.BinarySearch(c.times, at)
	if next == 0 {
		return 0
	}
	return c.areas[next-1] + c.levels[next-1]*float64(at.Sub(c.times[next-1]))
}

func (c levelCurve) area(from, to timeline.Instant) float64 { return c.areaUpTo(to) - c.areaUpTo(from) }

// threadUse is a leaf's time on a server.
type threadUse struct {
	server   string
	from, to timeline.Instant
	threads  float64
}

func (u threadUse) work() float64 { return u.threads * float64(u.to.Sub(u.from)) }

func threadUses(run *timeline.Run) iter.Seq[threadUse] {
	return func(yield func(threadUse) bool) {
		tree := run.Tree()
		for i := range int32(len(run.Tasks)) {
			task := &run.Tasks[i]
			if !tree.IsLeaf(i) || !task.Start.Known() || task.State == timeline.Skipped {
				continue
			}
			work := profile.WorkOf(run, tree, i)
			if work > 0 && !yield(threadUse{run.Labels.Text(task.Server), task.Start, task.Start.Add(work), float64(max(task.Slots, 1))}) {
				return
			}
		}
	}
}

// batchLoad is the threads in use on each server. Outside its period they are not known, rather than none.
type batchLoad struct {
	byServer map[string]levelChanges
	from, to timeline.Instant
}

func batchLoadOf(runs []*timeline.Run) batchLoad {
	b := batchLoad{map[string]levelChanges{}, timeline.NoTime, timeline.NoTime}
	for _, run := range runs {
		for use := range threadUses(run) {
			if b.byServer[use.server] == nil {
				b.byServer[use.server] = levelChanges{}
			}
			b.byServer[use.server].add(use.from, use.to, use.threads)
			b.from, b.to = timeline.Earlier(b.from, use.from), max(b.to, use.to)
		}
	}
	return b
}

// on returns the threads that load a host: those of its servers, or for a database, all.
func (b batchLoad) on(host *HostProfile) levelCurve {
	var parts []levelChanges
	for server, changes := range b.byServer {
		if host.Database || slices.Contains(host.Servers, server) {
			parts = append(parts, changes)
		}
	}
	return curveOf(parts...)
}
