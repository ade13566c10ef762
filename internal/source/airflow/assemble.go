package airflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"makespan/internal/phrase"
	"makespan/internal/source"
	"makespan/internal/timeline"
)

// background is what other replies add to task instances. Any of it can be missing, or be of another DAG.
type background struct {
	dagRuns map[runKey]dagRun
	tries   map[instanceKey][]*instance
	tasks   []definition
	pools   map[string]int
	details details
	// confirmed is set when the DAG runs were the same before and after their task instances were read.
	confirmed bool
	// faults are warnings for every run.
	faults []string
}

// addDagRuns keeps the latest state of each run.
func (b *background) addDagRuns(runs []dagRun) {
	if b.dagRuns == nil {
		b.dagRuns = map[runKey]dagRun{}
	}
	for _, run := range runs {
		// Old task instances name their run by its date.
		for _, key := range []runKey{run.key, {run.key.dag, run.executionDate}} {
			if known, ok := b.dagRuns[key]; !ok || max(run.start, run.end) > max(known.start, known.end) {
				b.dagRuns[key] = run
			}
		}
	}
}

func (b *background) addTries(pages []*page) {
	if b.tries == nil {
		b.tries = map[instanceKey][]*instance{}
	}
	for _, p := range pages {
		for _, t := range p.instances {
			b.tries[t.key()] = append(b.tries[t.key()], t)
		}
		if p.unusable > 0 {
			b.faults = append(b.faults, unusableWarning(p.unusable, p.firstFault))
		}
	}
}

func unusableWarning(count int, firstFault string) string {
	return fmt.Sprintf("left out %s that could not be used; the first is %s", phrase.Count(count, "task instance"), firstFault)
}

// assemble emits the runs on the pages.
func assemble(ctx context.Context, pages []*page, b *background, emit source.Emit) error {
	l := gather(pages)
	switch {
	case len(l.runs) == 0 && l.unusable > 0:
		return fmt.Errorf("none of its task instances can be used; the first is %s", l.firstFault)
	case len(l.runs) == 0:
		return errNoInstances
	}
	for _, listed := range l.runs {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := emit(l.build(listed, b)); err != nil {
			return err
		}
	}
	return nil
}

var errNoInstances = errors.New("its list of task instances is empty; check the DAG id, the run id and the offset")

// A builder makes one run.
type builder struct {
	*background
	run      *timeline.Run
	labeller timeline.Labeller
	// sources are what the run's tasks were made from, in the same order. Joins come after them, and have none.
	sources []*instance
	// chains holds, by task id, each of its instances in order of map index.
	chains map[string][]chain
	// partial is set when instances may be missing.
	partial bool
}

// A chain is the attempts of one instance: the run's tasks from first to last.
type chain struct{ first, last int32 }

func (l *listing) build(listed *listedRun, background *background) *timeline.Run {
	b := &builder{background: background, run: timeline.NewRun(Scheduler), chains: map[string][]chain{}}
	b.run.Name, b.run.ID = listed.key.dag, listed.key.id
	if short, ok := l.shortfalls[listed.key]; ok {
		b.partial = true
		b.caveat(short.caveat())
		b.run.Warn("only %d of %d task instances are present; save the other pages (order_by=id, offset=N) in the same folder", short.saved, short.total)
	}
	if l.unusable > 0 {
		b.partial = true
		b.caveat(fmt.Sprintf("The figures may be incomplete: %s could not be read.", phrase.Count(l.unusable, "task instance")))
		b.run.Warn("%s", unusableWarning(l.unusable, l.firstFault))
	}
	if listed.repeats > 0 {
		b.run.Warn("left out %s of task instances listed more than once; the latest state of each was kept", phrase.Count(listed.repeats, "repeat"))
	}
	b.run.Warnings = append(b.run.Warnings, b.faults...)
	b.addTasks(listed.instances)
	b.addDependencies()
	b.setOutcome(listed.key)
	b.setThreads()
	b.run.Labels = b.labeller.Labels()
	return b.run
}

// caveat keeps the first, as the verdict has room for one.
func (b *builder) caveat(sentence string) { b.run.Caveat = cmp.Or(b.run.Caveat, sentence) }

// A tally counts the instances that a warning is about.
type tally struct {
	count int
	first *instance
}

func (t *tally) add(at *instance) {
	t.count, t.first = t.count+1, cmp.Or(t.first, at)
}

func (b *builder) warnOf(t tally, fact string) {
	switch {
	case t.count == 1:
		b.run.Warn("%s %s", t.first.id(), fact)
	case t.count > 1:
		b.run.Warn("%s (and %d more like it) %s", t.first.id(), t.count-1, fact)
	}
}
