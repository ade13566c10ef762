package app

import (
	"context"
	"fmt"
	"io"
	"slices"

	"makespan/internal/profile"
	"makespan/internal/source"
	"makespan/internal/source/matillion"
	"makespan/internal/source/rest"
	"makespan/internal/timeline"
)

// Runs emits validated runs, possibly one run more than once.
type Runs func(ctx context.Context, emit source.Emit) error

// Files returns the runs in files and folders, where "-" is stdin.
func Files(paths []string, stdin io.Reader, options source.Options) Runs {
	reader := source.Reader{Options: options, Formats: Formats, Stdin: stdin}
	return func(ctx context.Context, emit source.Emit) error {
		for _, path := range paths {
			if err := reader.Read(ctx, path, emit); err != nil {
				return err
			}
		}
		return nil
	}
}

// LiveMatillion returns one run from a Matillion instance, and the runs around it that help to explain it.
func LiveMatillion(connection rest.Connection, id string, options source.Options) Runs {
	return func(ctx context.Context, emit source.Emit) error {
		client, err := matillion.NewClient(connection, options)
		if err != nil {
			return err
		}
		run, err := client.Run(ctx, id)
		if err != nil {
			return err
		}
		related, err := neighbours(ctx, client, run)
		if err != nil {
			run.Warn("the runs around it could not be read, so none can be named as the cause of a wait: %v", err)
		}
		for _, each := range append(related, run) {
			if err := emit(each); err != nil {
				return err
			}
		}
		return nil
	}
}

func neighbours(ctx context.Context, client *matillion.Client, run *timeline.Run) ([]*timeline.Run, error) {
	if !run.Start.Known() {
		return nil, nil
	}
	var overlapping, alike []*timeline.Run
	keep := func(other *timeline.Run) error {
		if profile.SharesLocks(&run.Header, &other.Header) {
			overlapping = append(overlapping, other)
		} else if profile.SharesStructure(&run.Header, &other.Header) {
			alike = profile.Nearest(&run.Header, append(alike, other), profile.MaxPeers)
		}
		return nil
	}
	// Going back half a day more than the client's margin finds the previous run of a nightly job.
	err := client.Ended(ctx, run.Namespace, run.Project, run.Start.Add(-12*timeline.Hour), run.Horizon(), keep)
	if err == nil {
		err = client.Running(ctx, run.Namespace, run.Project, keep)
	}
	return slices.Concat(overlapping, alike), err
}

// MaxHeldTasks is the most tasks, over all runs, that are held in memory to explain one run.
const MaxHeldTasks = 25_000_000

// load returns each run that it is told to keep once, in its latest state, oldest first.
func (runs Runs) load(ctx context.Context, selection Selection, keep func(*timeline.Header) bool) ([]*timeline.Run, error) {
	var all latest[*timeline.Run]
	tasks := 0
	err := runs.each(ctx, selection, keep, func(run *timeline.Run) error {
		if tasks += len(run.Tasks); tasks > MaxHeldTasks {
			return fmt.Errorf("the input has more than the limit of %d million tasks; give fewer files, or use --all", MaxHeldTasks/1_000_000)
		}
		all.add(&run.Header, run)
		return nil
	})
	return all.sorted(), err
}

// each emits the runs that it is told to keep. If that is none, the error describes the others.
func (runs Runs) each(ctx context.Context, selection Selection, keep func(*timeline.Header) bool, emit source.Emit) error {
	var passedOver latest[*timeline.Header]
	kept := false
	err := runs(ctx, func(run *timeline.Run) error {
		if keep(&run.Header) {
			kept = true
			return emit(run)
		}
		if !kept {
			header := run.Header
			passedOver.add(&header, &header)
		}
		return nil
	})
	if err == nil && !kept {
		return selection.nothingIn(passedOver.sorted())
	}
	return err
}

// latest keeps one value for each run: that of its latest state, since exports overlap.
type latest[T any] struct {
	index   map[timeline.Key]int
	entries []entry[T]
}

type entry[T any] struct {
	header *timeline.Header
	value  T
}

func (l *latest[T]) add(header *timeline.Header, value T) {
	if l.index == nil {
		l.index = map[timeline.Key]int{}
	}
	at, seen := l.index[header.Key()]
	if !seen {
		l.index[header.Key()], l.entries = len(l.entries), append(l.entries, entry[T]{header, value})
	} else if header.Supersedes(l.entries[at].header) {
		l.entries[at] = entry[T]{header, value}
	}
}

func (l *latest[T]) sorted() []T {
	slices.SortStableFunc(l.entries, func(a, b entry[T]) int { return a.header.Compare(b.header) })
	values := make([]T, len(l.entries))
	for i, e := range l.entries {
		values[i] = e.value
	}
	return values
}
