package flow

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"makespan/internal/flow/sink"
	"makespan/internal/record"
	"makespan/internal/sqldb"
	"makespan/internal/timeline"
)

// Options are those of one run.
type Options struct {
	// Occasion tells one scheduled run from another. Only the same one is resumed.
	Occasion string
	// Threads, if set, stands for the flow's.
	Threads int
	// Share, if set, is the part of the source to do.
	Share *Share
	// Fresh discards what an unfinished run left.
	Fresh bool
	// Progress is called from several goroutines. The total is -1 when it is not known.
	Progress func(done, total int64)
}

// Result is what a run did, with what the run that it resumed had done.
type Result struct {
	Job      string          `json:"job"`
	ID       string          `json:"run"`
	Elapsed  timeline.Millis `json:"elapsed_ms"`
	Read     int64           `json:"records_read"`
	Written  int64           `json:"records_written"`
	Rejected int64           `json:"records_rejected"`
	Threads  int             `json:"threads"`
	// Resumed is how many of the partitions were done already.
	Partitions int            `json:"partitions"`
	Resumed    int            `json:"partitions_resumed"`
	Lookups    []LookupResult `json:"lookups"`
	// Warning is of something that did not stop the run.
	Warning string `json:"warning,omitempty"`
	// Resumable is set when running again would not start from nothing.
	Resumable bool `json:"-"`
	// Run is for the history, whether it succeeded or not.
	Run *timeline.Run `json:"-"`
}

// LookupResult is how a secondary was reached.
type LookupResult struct {
	Step   string `json:"step"`
	Lookup Lookup `json:"lookup"`
	Index  string `json:"index,omitempty"`
}

type runner struct {
	*Flow
	Options
	*pipeline
	Result
	source  *source
	sink    *sink.Sink
	share   Share
	cuts    record.Row
	tallies []*tally // nil for a partition that is not done
	rejects rejects
	diary   *diary

	// workers has the connections of the threads that are idle.
	workers   chan connections
	batchSize atomic.Int64
	done      atomic.Int64
}

// Run runs a flow, or goes on with one that was interrupted. The destination changes only if it succeeds.
func Run(ctx context.Context, f *Flow, options Options) (*Result, error) {
	whole := f.Destination.File
	if options.Share != nil {
		f = options.Share.within(*f)
	}
	r := &runner{Flow: f, Options: options, diary: newDiary(f.Name)}
	r.Result = Result{Job: f.Name, ID: r.diary.run.ID, Lookups: []LookupResult{}, Threads: cmp.Or(options.Threads, f.Threads, defaultThreads(f))}
	err := r.run(ctx)
	if err == nil && options.Share != nil && whole != "" {
		err = options.Share.removeOtherSpreads(whole)
	}
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	r.Run = r.diary.close(r.Result.Threads, err)
	r.Elapsed = r.Run.Elapsed()
	return &r.Result, err
}

// A server's threads also wait for the network, so more of them than cores pay; but each takes two connections.
func defaultThreads(f *Flow) int {
	if f.Source.Database.Dialect == sqldb.SQLite {
		return min(runtime.GOMAXPROCS(0), 8)
	}
	return 4
}

func (r *runner) run(ctx context.Context) error {
	c := connections{}
	defer c.close()
	defer func() {
		if r.sink != nil {
			r.sink.Close()
		}
	}()
	if err := r.diary.task("plan", func() (int64, error) { return timeline.NoRows, r.plan(ctx, c) }); err != nil {
		return err
	}
	err := r.work(ctx, c)
	c.close()
	for _, t := range r.tallies {
		if t != nil {
			r.Read, r.Written, r.Resumable = r.Read+t.Read, r.Written+t.Written, len(r.source.key) > 0
		}
	}
	spoilt := errors.Is(err, errTooManyRejects)
	if r.Rejected = r.rejects.count(); err == nil || spoilt {
		err = cmp.Or(r.rejects.save(), err)
	}
	if err == nil {
		err = r.diary.task("publish", func() (int64, error) {
			err := r.sink.Finish(ctx, r.Partitions, func(row record.Row, reason error) error {
				r.Written, r.Rejected = r.Written-1, r.Rejected+1
				_, err := r.rejects.add(writeStage, r.fields, row, reason)
				spoilt = err != nil
				return cmp.Or(r.rejects.save(), err)
			})
			return r.Written, err
		})
	}
	if spoilt {
		// The finished partitions hold the bad records, so a run that went on from them would not see them corrected.
		r.Resumable, err = false, errors.Join(err, r.sink.Discard())
	}
	return err
}

func (r *runner) plan(ctx context.Context, c connections) (err error) {
	d := r.Destination
	if d.File == "" && d.Table == "" {
		return errors.New("the flow needs a destination, such as {file: result.jsonl}")
	}
	if r.source, err = describeSource(ctx, c, r.Flow); err != nil {
		return fmt.Errorf("source: %w", err)
	}
	if r.pipeline, err = newPipeline(ctx, c, r.Flow, r.source.Fields); err != nil {
		return err
	}
	if err := r.checkOverlap(ctx, c); err != nil {
		return err
	}
	r.rejects.prepare(r.Flow, r.ID, pick(nil, r.source.Fields, r.source.key))
	if r.sink, err = sink.Open(ctx, sink.Options{File: d.File, Database: d.Database, Table: d.Table, Mode: d.Mode, Fields: r.fields, WorkFolder: r.WorkFolder}); err != nil {
		return fmt.Errorf("destination: %w", err)
	}
	described, _ := json.Marshal([]any{r.Flow, r.source.Fields, r.fields, r.Occasion, r.Share})
	saved := checkpoint{Identity: fmt.Sprintf("%x", sha256.Sum256(described)), At: time.Now()}
	if !r.resume(saved.Identity) {
		if r.Share != nil {
			saved.Division = r.Share.Division
		} else if saved.Division, err = r.source.divide(ctx, c, r.Result.Threads, mostPartitions); err != nil {
			return fmt.Errorf("source: %w", err)
		}
		r.adopt(saved.Division)
		plan, _ := json.Marshal(saved)
		err = r.sink.Begin(plan)
	}
	for _, s := range r.stages {
		if l := s.lookup; l != nil && err == nil {
			err = l.weighIndex(ctx, c, r.share.Division.Records)
			result := LookupResult{Step: s.name, Lookup: l.way}
			if l.way == Index {
				result.Index = l.index
			}
			r.Lookups = append(r.Lookups, result)
		}
	}
	return err
}

func (r *runner) work(ctx context.Context, c connections) error {
	var left []int
	for n, t := range r.tallies {
		if t == nil {
			left = append(left, n)
		}
	}
	for i, s := range r.stages {
		if s.lookup == nil || s.lookup.way != Scan || len(left) == 0 {
			continue
		}
		spool, err := newSpool(ctx, filepath.Join(r.WorkFolder, "scan"+strconv.Itoa(i)))
		if err != nil {
			return err
		}
		defer spool.close()
		if err := r.diary.task("scan for "+s.name, func() (int64, error) { return r.scan(ctx, c, spool, i, left) }); err != nil {
			return err
		}
	}
	c.close()
	return r.runPartitions(ctx, left)
}

// scan fills a stage's spool for the keys that will reach it.
func (r *runner) scan(ctx context.Context, c connections, s *spool, stage int, partitions []int) (int64, error) {
	l, reader := r.stages[stage].lookup, connections{}
	defer reader.close()
	before, fields := r.stages[:stage], l.fields
	if l.sourced != nil {
		before, fields = nil, l.sourced
	}
	cuts := r.cuts
	if len(partitions) == r.Partitions && r.Share == nil {
		cuts, partitions = nil, []int{0}
	}
	for _, n := range partitions {
		if err := r.inBatches(ctx, reader, cuts, n, func() int { return mostInBatch }, func(rows []record.Row) error {
			return pass(ctx, c, before, rows, make([]effort, stage), func(_ *batch, _ int, rows []record.Row) error {
				keys, _ := l.keysOf(rows, fields)
				return s.want(ctx, keys)
			})
		}); err != nil {
			return 0, err
		}
	}
	found, err := s.fill(ctx, c, l)
	l.spool = s
	return found, err
}

func (r *runner) runPartitions(ctx context.Context, partitions []int) error {
	threads := r.Result.Threads
	r.workers = make(chan connections, threads)
	for range threads {
		r.workers <- connections{}
	}
	r.batchSize.Store(firstBatch)
	// Threads that have no partition of their own share the batches of others, unless the flow names its partitions.
	lanes := 1
	if !r.source.byValue {
		lanes = max(1, threads/max(1, len(partitions)))
	}
	var next atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range min(threads, len(partitions)) {
		group.Go(func() error {
			reader := connections{}
			defer reader.close()
			for i := int(next.Add(1)) - 1; i < len(partitions); i = int(next.Add(1)) - 1 {
				if err := r.runPartition(ctx, reader, partitions[i], lanes); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := group.Wait()
	for range threads {
		(<-r.workers).close()
	}
	return err
}
