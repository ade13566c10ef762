package app

import (
	"context"
	"fmt"
	"hash/maphash"
	"io"
	"slices"

	"makespan/internal/batch"
	"makespan/internal/flow"
	"makespan/internal/history"
	"makespan/internal/source"
	"makespan/internal/source/pega"
	"makespan/internal/timeline"
)

// Runs emits validated runs, possibly one run more than once.
type Runs func(ctx context.Context, emit source.Emit) error

// Input is where an analysis gets its runs: from files or a live system, or else from a store.
type Input struct {
	Runs  Runs
	Store *history.Store
	// files, for an input of files, reads them with a format for Pega alert logs.
	files func(alerts source.Format) Runs
}

// Files returns the runs in files and folders, where "-" is stdin.
func Files(paths []string, stdin io.Reader, options source.Options) Input {
	files := func(alerts source.Format) Runs {
		reader := source.Reader{Options: options, Formats: formatsWith(alerts), Stdin: stdin}
		return func(ctx context.Context, emit source.Emit) error {
			for _, path := range paths {
				if err := reader.Read(ctx, path, emit); err != nil {
					return err
				}
			}
			return nil
		}
	}
	return Input{Runs: files(pega.Refused), files: files}
}

// OpenStore opens the store at a path or URL.
func OpenStore(ctx context.Context, address string, create bool) (*history.Store, error) {
	return history.Open(ctx, address, history.Options{Create: create, Scheduler: func(name string) timeline.Scheduler {
		for _, own := range []timeline.Scheduler{flow.Scheduler, batch.Scheduler} {
			if name == own.Name {
				return own
			}
		}
		scheduler, _ := source.SchedulerNamed(Formats, name)
		scheduler.Name = name
		return scheduler
	}})
}

// each emits the runs that a query matches. If there are none, the error describes the latest others.
func (in Input) each(ctx context.Context, selection Selection, query history.Query, emit source.Emit) error {
	if in.Store != nil {
		records, err := in.Store.Find(ctx, query)
		if err == nil && len(records) == 0 {
			return selection.nothingIn(ctx, stored{in.Store})
		} else if err != nil {
			return err
		}
		return in.Store.Load(ctx, records, func(_ *history.Record, run *timeline.Run) error { return emit(run) })
	}
	var passedOver held
	found := false
	err := in.Runs(ctx, func(run *timeline.Run) error {
		if query.Matches(&run.Header) {
			found = true
			return emit(run)
		}
		if !found {
			passedOver = append(passedOver, &timeline.Run{Header: run.Header})
		}
		return nil
	})
	if err == nil && !found {
		return selection.nothingIn(ctx, passedOver)
	}
	return err
}

// MaxHeldTasks is the most tasks, over all runs, that are held in memory at once.
const MaxHeldTasks = 25_000_000

// all returns each run that a query matches once, in its latest state, oldest first.
func (in Input) all(ctx context.Context, selection Selection, query history.Query) ([]*timeline.Run, error) {
	var all latest[*timeline.Run]
	tasks := 0
	err := in.each(ctx, selection, query, func(run *timeline.Run) error {
		if tasks += len(run.Tasks); tasks > MaxHeldTasks {
			return fmt.Errorf("the runs have more than the limit of %d million tasks; choose fewer, or use --all", MaxHeldTasks/1_000_000)
		}
		all.add(&run.Header, len(run.Tasks), run)
		return nil
	})
	return all.sorted(), err
}

// latest keeps one value for each run: that of its latest and fullest state, since exports overlap.
type latest[T any] struct {
	seed    maphash.Seed
	index   map[uint64]int // of the last entry with each hash of a key
	entries []entry[T]
}

type entry[T any] struct {
	header   *timeline.Header
	tasks    int
	value    T
	namesake int // the index+1 of an earlier entry with the same hash
}

func (l *latest[T]) add(header *timeline.Header, tasks int, value T) {
	if l.index == nil {
		l.index, l.seed = map[uint64]int{}, maphash.MakeSeed()
	}
	hash := maphash.Comparable(l.seed, header.Key()) // Keys are large, and growing a map would hash each again and again.
	last := l.index[hash]
	for at := last; at > 0; at = l.entries[at-1].namesake {
		if old := &l.entries[at-1]; old.header.Key() == header.Key() && old.header.IsSameRun(header) {
			if header.Supersedes(old.header) || (tasks > old.tasks && !old.header.Supersedes(header)) {
				old.header, old.tasks, old.value = header, tasks, value
			}
			return
		}
	}
	l.entries = append(l.entries, entry[T]{header, tasks, value, last})
	l.index[hash] = len(l.entries)
}

func (l *latest[T]) sorted() []T {
	slices.SortFunc(l.entries, func(a, b entry[T]) int { return a.header.Compare(b.header) })
	values := make([]T, len(l.entries))
	for i, e := range l.entries {
		values[i] = e.value
	}
	return values
}
