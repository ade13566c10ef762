package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"makespan/internal/history"
	"makespan/internal/timeline"
)

// Outcome is what an import, or the sync of one source, did.
type Outcome struct {
	Source string `json:"source,omitempty"`
	history.Counts
	// Expired counts the runs that were left out for being older than the retention.
	Expired int `json:"expired"`
	// Err is why it stopped early. What was stored before that stays.
	Err error `json:"-"`
	// Off is set when the source did not answer at a time when it is expected not to. Err is then nil.
	Off bool `json:"off,omitempty"`
}

// Intake says how runs enter a store.
type Intake struct {
	Store *history.Store
	// KeepFrom leaves out runs that ended earlier; NoTime keeps all.
	KeepFrom timeline.Instant
	// Zone is the configured one, if any. Where it is not UTC, times with no zone could be in either, and are refused.
	Zone *time.Location
	// Warn receives the warnings of each run.
	Warn func(run string, warnings []string)

	rehearsing bool
}

// feed is runs on their way into the store under one source's name.
type feed struct {
	Intake
	Outcome
	writer *history.Writer
	// held, in a rehearsal, has the runs instead of the store.
	held []*timeline.Run
}

func (i Intake) feed(source string) *feed {
	return &feed{Intake: i, Outcome: Outcome{Source: source}, writer: i.Store.NewWriter()}
}

func (f *feed) add(ctx context.Context, run *timeline.Run) error {
	if run.AssumedUTC && f.Zone != nil && f.Zone != time.UTC {
		return fmt.Errorf("its times have no zone, and could be in %s or UTC; say which with --timezone, or the source's timezone", f.Zone)
	}
	if run.End.Known() && run.End < f.KeepFrom {
		f.Expired++
		return nil
	}
	if run.Source = cmp.Or(f.Source, run.Source); len(run.Warnings) > 0 {
		f.Warn(run.ID, run.Warnings)
	}
	if f.rehearsing {
		f.held = append(f.held, run)
		return nil
	}
	return f.writer.Add(ctx, run)
}

// finish stores what is left, even after a failure: the runs read before it are whole.
func (f *feed) finish(ctx context.Context, failure error) Outcome {
	var err error
	f.Counts, err = f.writer.Flush(ctx, nil)
	f.Err = cmp.Or(err, failure)
	return f.Outcome
}

// Import stores the runs of each input under a source's name, or for "" under their scheduler's.
// An input that cannot be read does not stop the others.
func (i Intake) Import(ctx context.Context, source string, inputs []Input) Outcome {
	f := i.feed(source)
	var failures []error
	for _, in := range inputs {
		var storing error
		err := in.Runs(ctx, func(run *timeline.Run) error {
			storing = f.add(ctx, run)
			return storing
		})
		if failures = append(failures, err); storing != nil {
			break
		}
	}
	return f.finish(ctx, errors.Join(failures...))
}
