// Package tune finds the settings for a flow whose lookups are plain IN lists, as Pega's are. It only reads.
package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"makespan/internal/flow"
)

// Pega's default threads, and the longest list that is tried unless a flow already sends longer ones.
const (
	pegaThreads = 5
	longestList = 1000
)

// Options bound what tuning may do.
type Options struct {
	// Budget is the time for everything.
	Budget time.Duration
	// Load allows scans, and a connection for each thread.
	Load bool
	// Nodes defaults to 1. Threads is for each node, and defaults to a share of the flow's, or else to Pega's 5.
	Nodes, Threads int
}

type tuner struct {
	Options
	*Result
	flow        *flow.Flow
	link        *link
	source      *source
	secondaries []*secondary
	// before and after have a forecast for each secondary.
	before, after []forecast
	// largest is the share of the rows in the largest partition, once the advice is taken.
	largest float64
}

// Tune examines a flow. It fails if the budget ends before every plan is read, since a search cut short would pass for
// an index that is kept. Whatever else the budget leaves undone is unknown in the result.
func Tune(ctx context.Context, f *flow.Flow, options Options) (*Result, error) {
	nodes := max(1, options.Nodes)
	t := &tuner{Options: options, flow: f, Result: &Result{
		Flow: f.Name, Load: options.Load, Nodes: nodes, Threads: cmp.Or(nodes*options.Threads, f.Threads, nodes*pegaThreads), ThreadsBasis: Assumed,
		Lookups: []*Lookup{}, PartitionKeys: []Candidate{}, PartitionBasis: Unknown, ThreadTrials: []Trial{}, Warnings: []string{},
		Before: Prediction{BatchSize: cmp.Or(f.BatchSize, flow.PegaBatchSize), Threads: max(1, f.Threads), Basis: Unknown}, After: Prediction{Basis: Unknown},
	}}
	deadline := time.Now().Add(options.Budget)
	ctx, cancel := context.WithDeadline(ctx, deadline.Add(grace))
	defer cancel()
	t.link = newLink(deadline)
	defer t.link.close()

	if err := t.readPlans(ctx); errors.Is(err, errTime) {
		return nil, fmt.Errorf("the plans could not be read within a budget of %s; raise --budget (%w)", options.Budget, err)
	} else if err != nil {
		return nil, err
	}
	for i, s := range t.secondaries {
		// Half of what is left is kept for the stages below.
		until := time.Now().Add(t.link.left() / time.Duration(2*len(t.secondaries)-i))
		if err := t.optional("timing "+s.Table, s.timeSizes(ctx, until)); err != nil {
			return nil, err
		}
		s.diagnose()
		s.chooseSize()
		s.checkGenericPlan(ctx)
	}
	t.chooseDefaultSize()
	if err := t.optional("ranking partition keys", t.rankPartitionKeys(ctx)); err != nil {
		return nil, err
	}
	if err := t.optional("predicting", t.predict(ctx)); err != nil {
		return nil, err
	}
	// A server may refuse more connections, which takes nothing from the rest.
	if err := t.optional("trying threads", t.tryThreads(ctx)); errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err()
	} else if err != nil {
		t.warn("Stopped %v.", err)
	}
	t.After.Threads = t.Result.Threads
	for _, p := range []*Prediction{&t.Before, &t.After} {
		if p.Threads == 1 {
			p.Elapsed = p.Database
		}
	}
	return t.Result, nil
}

func (t *tuner) readPlans(ctx context.Context) error {
	if err := t.describe(ctx); err != nil {
		return err
	}
	if err := t.sample(ctx); err != nil {
		return err
	}
	for _, s := range t.secondaries {
		if err := s.findFlip(ctx); err != nil {
			return fmt.Errorf("%s: %w", s.Table, err)
		}
		s.readCatalogue(ctx)
	}
	return nil
}

// optional turns running out of time into a warning.
func (t *tuner) optional(activity string, err error) error {
	if errors.Is(err, errTime) {
		t.warn("Time ran out while %s; a larger --budget would tell more.", activity)
	} else if err != nil {
		return fmt.Errorf("%s: %w", activity, err)
	}
	return nil
}

func (t *tuner) warn(format string, args ...any) {
	t.Warnings = append(t.Warnings, fmt.Sprintf(format, args...))
}

// chooseDefaultSize takes the least of the lookups' sizes, each of which is below its own flip.
func (t *tuner) chooseDefaultSize() {
	t.DefaultBatchSize = t.Before.BatchSize
	for i, s := range t.secondaries {
		if i == 0 || s.BatchSize < t.DefaultBatchSize {
			t.DefaultBatchSize = s.BatchSize
		}
	}
	t.After.BatchSize = t.DefaultBatchSize
	for _, s := range t.secondaries {
		if s.flip > 0 && s.flip <= t.DefaultBatchSize && t.DefaultBatchSize < s.before && !s.small() {
			t.warn("%s is scanned at %d too, so the smaller batch means more scans of it. Cure that first.", s.Table, t.DefaultBatchSize)
		}
	}
}
