package airflow

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"makespan/internal/phrase"
	"makespan/internal/timeline"
)

// A rule is what a trigger rule needs of the tasks upstream.
type rule struct {
	condition timeline.Condition
	any, none bool
}

var triggerRules = map[string]rule{
	"": {}, "all_success": {}, "none_failed": {}, "none_failed_or_skipped": {}, "none_failed_min_one_success": {},
	"all_failed":               {condition: timeline.OnFailure},
	"all_done":                 {condition: timeline.OnEnd},
	"all_done_min_one_success": {condition: timeline.OnEnd},
	"all_done_setup_success":   {condition: timeline.OnEnd},
	"all_skipped":              {condition: timeline.OnEnd},
	"none_skipped":             {condition: timeline.OnEnd},
	"one_success":              {any: true},
	"one_failed":               {any: true, condition: timeline.OnFailure},
	"one_done":                 {any: true, condition: timeline.OnEnd},
	"always":                   {none: true},
	"dummy":                    {none: true},
}

// maxEdges is the most dependencies between two mapped tasks. Beyond it they go through a join.
const maxEdges = 64 * 64

// never is the end of a task that has not ended.
const never timeline.Instant = math.MaxInt64

// addDependencies records the DAG's edges, unless the run shows that they are not the ones it had.
func (b *builder) addDependencies() {
	if len(b.tasks) == 0 {
		return
	}
	if err := b.wire(); err != nil {
		b.run.Tasks, b.run.Dependencies = b.run.Tasks[:len(b.sources)], nil
		for i := range b.run.Tasks {
			b.run.Tasks[i].NeedsAny = false
		}
		b.run.Warn("the DAG's saved tasks do not fit this run, so dependencies are inferred: %v", err)
		return
	}
	b.run.HasDependencies = true
	if joins := len(b.run.Tasks) - len(b.sources); joins > 0 {
		b.run.Warn("the count of tasks includes %s of no length, added between large mapped tasks", phrase.Count(joins, "join"))
	}
	today := int32(b.details.Latest.Version)
	if ran := slices.MaxFunc(b.sources, func(x, y *instance) int { return cmp.Compare(x.version, y.version) }).version; ran > 0 && today > 0 && ran != today {
		b.caveat(fmt.Sprintf("It ran version %d of the DAG, but its dependencies are those of version %d.", ran, today))
		b.run.Warn("the DAG has changed since this run; its tasks and times fit today's dependencies, which may still differ")
	}
}

func (b *builder) wire() error {
	declared, err := b.declared()
	if err != nil {
		return err
	}
	for i := range b.tasks {
		up := &b.tasks[i]
		for _, c := range b.chains[up.ID] {
			b.chainAttempts(c)
		}
		for _, id := range up.Downstream {
			down := declared[id]
			if down == nil {
				return fmt.Errorf("%q leads to %q, which is not among them", up.ID, id)
			}
			if err := b.wireEdge(up, down); err != nil {
				return err
			}
		}
	}
	return nil
}

// declared indexes the DAG's tasks, provided that they are those of the run. Their reply does not name its DAG.
func (b *builder) declared() (map[string]*definition, error) {
	if b.details.DAG != "" && b.details.DAG != b.run.Name {
		return nil, fmt.Errorf("they were saved with the details of the DAG %q", b.details.DAG)
	}
	declared := make(map[string]*definition, len(b.tasks))
	for i := range b.tasks {
		declared[b.tasks[i].ID] = &b.tasks[i]
	}
	for _, t := range b.sources {
		if declared[t.task] == nil && len(b.chains[t.task]) > 0 {
			return nil, fmt.Errorf("%q is not among them", t.task)
		}
	}
	for _, task := range b.tasks {
		if len(b.chains[task.ID]) == 0 {
			return nil, fmt.Errorf("the run has no instance of %q", task.ID)
		}
		if _, known := triggerRules[task.TriggerRule]; !known {
			return nil, fmt.Errorf("the trigger rule %q of %q is not known", task.TriggerRule, task.ID)
		}
	}
	return declared, nil
}

func (b *builder) chainAttempts(c chain) {
	for on := c.first; on < c.last; on++ {
		condition := timeline.OnFailure
		if !b.run.Tasks[on].State.Faulty() {
			condition = timeline.OnEnd // it was cleared, not retried
		}
		b.depend(on+1, on, condition)
	}
}

func (b *builder) depend(task, on int32, condition timeline.Condition) {
	b.run.Dependencies = append(b.run.Dependencies, timeline.Dependency{Task: task, On: on, Condition: condition})
}

func (b *builder) wireEdge(up, down *definition) error {
	r, ups, downs := triggerRules[down.TriggerRule], b.chains[up.ID], b.chains[down.ID]
	switch {
	case r.none:
		return nil
	case b.inOneMappedGroup(up, down):
		for i := range downs {
			if err := b.wireAll(ups[i:i+1], downs[i:i+1], r, down); err != nil {
				return err
			}
		}
		return nil
	}
	return b.wireAll(ups, downs, r, down)
}

// wireAll makes each of the downstream instances wait for all the upstream ones, or any.
func (b *builder) wireAll(ups, downs []chain, r rule, down *definition) error {
	last, ended := b.lastToEnd(ups)
	if i := b.firstOvertaking(downs, ended); i != timeline.None && !r.any {
		return fmt.Errorf("%s started before %s ended, so the DAG has changed or tasks were cleared", b.sources[i].id(), b.sources[last].id())
	}
	join := int32(timeline.None)
	if len(ups) > 1 && len(downs) > 1 && len(ups)*len(downs) > maxEdges {
		join = b.addJoin(ups, r, down)
	}
	for _, c := range downs {
		// Attempts from before the tasks upstream were cleared did not wait for their present ones.
		waiter := c.first
		for !r.any && waiter < c.last && b.overtakes(waiter, ended) {
			waiter++
		}
		task := &b.run.Tasks[waiter]
		task.NeedsAny = r.any
		// Airflow skips a task as soon as its fate is clear. What follows it must not wait for the rest.
		cutOff := never
		if task.State == timeline.Skipped && task.Start.Known() && len(down.Downstream) > 0 {
			cutOff = task.Start.Add(Scheduler.Handover)
		}
		if join == timeline.None {
			b.dependOnEach(waiter, ups, r, cutOff)
		} else if b.run.Tasks[join].End.Or(never) <= cutOff {
			b.depend(waiter, join, timeline.OnEnd)
		}
	}
	return nil
}

func (b *builder) dependOnEach(waiter int32, ups []chain, r rule, cutOff timeline.Instant) {
	for _, up := range ups {
		if condition, counts := b.conditionOn(up.last, r); counts && b.endOf(up.last) <= cutOff {
			b.depend(waiter, up.last, condition)
		}
	}
}

// conditionOn allows for the two ways in which a task can be skipped: to Airflow upstream_failed is a failure,
// and neither is the success that a rule may need one of.
func (b *builder) conditionOn(up int32, r rule) (condition timeline.Condition, counts bool) {
	if r.condition == timeline.OnFailure && b.sources[up].state == "upstream_failed" {
		return timeline.OnEnd, true
	}
	return r.condition, !r.any || b.run.Tasks[up].State != timeline.Skipped
}

// addJoin adds a task that ends when the instances meet a rule. Being skipped, and of their own component,
// it adds no execution, time or component.
func (b *builder) addJoin(ups []chain, r rule, down *definition) int32 {
	join, index, from := timeline.NewTask(), int32(len(b.run.Tasks)), len(b.run.Dependencies)
	join.ID = b.labeller.ID(b.sources[ups[0].last].task + " >> " + down.ID)
	join.Name, join.Type = b.run.Tasks[ups[0].last].Name, b.labeller.Of("join")
	join.State, join.NeedsAny, join.Priority = timeline.Skipped, r.any, math.MaxInt32
	b.dependOnEach(index, ups, r, never)
	_, met := b.lastToEnd(ups)
	for _, d := range b.run.Dependencies[from:] {
		if end := b.endOf(d.On); r.any && end.Known() && d.Condition.MetBy(b.run.Tasks[d.On].State) {
			met = min(met, end)
		}
	}
	if met != never {
		join.Start, join.End = met, met
	}
	b.run.Tasks = append(b.run.Tasks, join)
	return index
}

// inOneMappedGroup reports whether each instance waits only for the one of its own index. The API does not list
// groups, but their tasks share a prefix, and have map indexes without being mapped themselves.
func (b *builder) inOneMappedGroup(up, down *definition) bool {
	ups, downs := b.chains[up.ID], b.chains[down.ID]
	if len(ups) < 2 || !slices.EqualFunc(ups, downs, func(x, y chain) bool { return b.sources[x.last].mapIndex == b.sources[y.last].mapIndex }) {
		return false
	}
	group := func(id string) string { return id[:strings.LastIndexByte(id, '.')+1] }
	sameGroup, unmapped := group(up.ID) != "" && group(up.ID) == group(down.ID), !up.IsMapped && !down.IsMapped
	if sameGroup == unmapped {
		return sameGroup
	}
	// With only one of the two signs, the times decide.
	_, ended := b.lastToEnd(ups)
	return b.firstOvertaking(downs, ended) != timeline.None
}

func (b *builder) endOf(task int32) timeline.Instant {
	if b.unfinished(task) {
		return never
	}
	return b.run.Tasks[task].End
}

func (b *builder) unfinished(task int32) bool {
	return b.run.Tasks[task].State.Unfinished() || b.sources[task].state == "up_for_retry"
}

func (b *builder) lastToEnd(chains []chain) (task int32, end timeline.Instant) {
	task = slices.MaxFunc(chains, func(x, y chain) int { return cmp.Compare(b.endOf(x.last), b.endOf(y.last)) }).last
	return task, b.endOf(task)
}

func (b *builder) overtakes(task int32, end timeline.Instant) bool {
	return worked(&b.run.Tasks[task]) && b.run.Tasks[task].Start.Add(skew) < end
}

// firstOvertaking returns an instance whose last attempt started before an end that it should have waited for, or None.
func (b *builder) firstOvertaking(chains []chain, end timeline.Instant) int32 {
	for _, c := range chains {
		if b.overtakes(c.last, end) {
			return c.last
		}
	}
	return timeline.None
}
