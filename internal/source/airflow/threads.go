package airflow

import (
	"cmp"
	"fmt"
	"slices"

	"makespan/internal/timeline"
)

// setThreads takes today's limit for the run's, where a single limit covers all its tasks and the run bears it out.
func (b *builder) setThreads() {
	if b.pools == nil && b.details.DAG == "" {
		return
	}
	var working []int32
	for i := range int32(len(b.sources)) {
		if worked(&b.run.Tasks[i]) {
			working = append(working, i)
		}
	}
	limit, name, alone := b.tightestLimit(working)
	if limit == 0 {
		return
	}
	peak := b.peakSlots(working, func(t *instance) timeline.Instant { return t.start })
	// A slot is taken from when a task is queued.
	taken := b.peakSlots(working, func(t *instance) timeline.Instant { return timeline.Earlier(t.queued, t.start) })
	reached, heldBack := taken >= limit, false
	for _, i := range working {
		t := b.sources[i]
		if t.scheduled.Known() && t.queued > t.scheduled.Add(2*Scheduler.Handover) {
			heldBack, reached = true, reached || taken+int(t.slots) > limit
		}
	}
	switch {
	case peak > limit:
		b.run.Warn("%s is %d today, but this run used %d at once; it was not taken as the limit", name, limit, peak)
	case heldBack && !reached:
		b.run.Warn("%s is %d today, but tasks waited while this run used at most %d; it was smaller or shared, or another limit applied", name, limit, taken)
	case reached || !alone:
		b.run.Threads, b.run.ThreadsInferred = limit, true
	}
}

// tightestLimit returns the one limit that binds all the tasks, or 0. It is alone when the other kind of limit,
// which could be lower, is not known.
func (b *builder) tightestLimit(working []int32) (limit int, name string, alone bool) {
	perDAG := 0
	if b.details.DAG == b.run.Name {
		perDAG = max(int(b.details.MaxActiveTasks), 0)
	}
	demand, oneSlotEach := map[string]int{}, true
	for _, i := range working {
		t := b.sources[i]
		demand[t.pool] += int(max(t.slots, 1))
		oneSlotEach = oneSlotEach && t.slots <= 1
	}
	for pool, wanted := range demand {
		slots, known := b.pools[pool]
		alone = alone || !known
		switch {
		case slots <= 0 || (perDAG > 0 && slots > perDAG):
		case len(demand) == 1:
			return slots, fmt.Sprintf("the size of the pool %q", pool), perDAG == 0
		case wanted > slots:
			return 0, "", false
		}
	}
	// The DAG's limit counts tasks, and threads count slots.
	if !oneSlotEach || len(working) == 0 {
		return 0, "", false
	}
	return perDAG, "the DAG's max_active_tasks", alone
}

func (b *builder) peakSlots(working []int32, from func(*instance) timeline.Instant) (peak int) {
	type change struct {
		at    timeline.Instant
		slots int
	}
	changes := make([]change, 0, 2*len(working))
	for _, i := range working {
		slots := int(max(b.sources[i].slots, 1))
		changes = append(changes, change{from(b.sources[i]), slots}, change{b.run.Tasks[i].End.Or(never), -slots})
	}
	slices.SortFunc(changes, func(x, y change) int { return cmp.Or(cmp.Compare(x.at, y.at), cmp.Compare(x.slots, y.slots)) })
	level := 0
	for _, c := range changes {
		level += c.slots
		peak = max(peak, level)
	}
	return peak
}
