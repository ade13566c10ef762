package flow

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"makespan/internal/flow/sink"
	"makespan/internal/record"
)

// Batches start small, and grow for as long as their rows stay near usualBatchBytes.
const (
	firstBatch  = 250
	mostInBatch = 10_000
)

// The stages that every flow has.
const (
	readStage  = "read"
	writeStage = "write"
)

func (r *runner) inBatches(ctx context.Context, reader connections, cuts record.Row, partition int, size func() int, use func([]record.Row) error) error {
	var room slab
	var rows []record.Row
	bytes := 0
	err := r.source.read(ctx, reader, cuts, r.share.Index+partition*r.share.Count, func(row record.Row) error {
		if rows, bytes = append(rows, room.joined(row, nil)), bytes+row.Size(); len(rows) < size() && bytes < usualBatchBytes {
			return nil
		}
		full := rows
		rows, bytes = nil, 0
		return use(full)
	})
	if err != nil || len(rows) == 0 {
		return err
	}
	return use(rows)
}

// A partitionRun writes its batches in order, though they may be worked on in several lanes at once.
type partitionRun struct {
	*runner
	tally tally
	part  *sink.Part
	// lanes each have an effort for every stage, and then one for writing.
	lanes [][]effort
}

func (r *runner) runPartition(ctx context.Context, reader connections, n, lanes int) (err error) {
	p := &partitionRun{runner: r, lanes: make([][]effort, lanes)}
	for i := range p.lanes {
		p.lanes[i] = make([]effort, len(r.stages)+1)
	}
	var reading effort
	began := time.Now()
	defer func() { r.diary.partition(n, began, reading, r.stages, p.lanes, cmp.Or(ctx.Err(), err)) }()
	if p.part, err = r.sink.Part(n); err != nil {
		return err
	}
	defer p.part.Abandon()

	// Each batch's outcome includes that of the one before.
	type outcome struct {
		known chan struct{}
		err   error
	}
	wait := func(o *outcome) error {
		if o == nil {
			return nil
		}
		<-o.known
		return o.err
	}
	latest, started, resumed := make([]*outcome, lanes), 0, began
	size := func() int { return cmp.Or(r.fixedBatchSize(), int(r.batchSize.Load())) }
	err = r.inBatches(ctx, reader, r.cuts, n, size, func(rows []record.Row) error {
		reading = effort{reading.time + time.Since(resumed), reading.rows + int64(len(rows))}
		lane, previous, own := started%lanes, latest[(started+lanes-1)%lanes], &outcome{known: make(chan struct{})}
		latest[lane], started = own, started+1
		go func() {
			defer close(own.known)
			own.err = p.runBatch(ctx, rows, p.lanes[lane], func() error { return wait(previous) })
			own.err = cmp.Or(wait(previous), own.err)
		}()
		defer func() { resumed = time.Now() }()
		return wait(latest[started%lanes])
	})
	reading.time += time.Since(resumed)
	if err = cmp.Or(wait(latest[(started+lanes-1)%lanes]), err); err != nil {
		return err
	}
	committing := time.Now()
	p.tally.At = committing
	note, _ := json.Marshal(p.tally)
	if err = p.part.Commit(note); err == nil {
		r.tallies[n] = &p.tally
	}
	p.lanes[0][len(r.stages)].time += time.Since(committing)
	return err
}

// fixedBatchSize is the flow's own, or Pega's where the flow asks for Pega's lookups; else 0.
func (r *runner) fixedBatchSize() int {
	size := r.BatchSize
	for _, s := range r.stages {
		if s.lookup != nil && s.lookup.way == InList {
			size = max(size, cmp.Or(s.lookup.mostKeys, PegaBatchSize))
		}
	}
	return size
}

// runBatch writes once turn returns.
func (p *partitionRun) runBatch(ctx context.Context, rows []record.Row, efforts []effort, turn func() error) error {
	c := <-p.workers
	defer func() { p.workers <- c }()
	return pass(ctx, c, p.stages, rows, efforts, func(b *batch, taken int, rows []record.Row) error {
		fitting := int64(taken) * usualBatchBytes / int64(b.bytes+1)
		p.batchSize.Store(max(1, min(fitting, 8*p.batchSize.Load(), mostInBatch)))

		began, written := time.Now(), int64(len(rows))
		data := p.sink.Encode(rows, func(row record.Row, reason error) {
			b.rejects, written = append(b.rejects, reject{len(p.stages), row, reason}), written-1
		})
		encoding := time.Since(began)
		if err := turn(); err != nil {
			return err
		}
		began = time.Now()
		for _, bad := range b.rejects {
			name, fields := writeStage, p.fields
			if bad.stage < len(p.stages) {
				name, fields = p.stages[bad.stage].name, p.stages[bad.stage].in
			}
			line, err := p.rejects.add(name, fields, bad.row, bad.reason)
			if p.tally.Rejects = append(p.tally.Rejects, line); err != nil {
				return err
			}
		}
		if err := p.part.Write(data); err != nil {
			return stageError{writeStage, fmt.Errorf("writing to %s: %w", p.WorkFolder, err)}
		}
		writing := &efforts[len(p.stages)]
		writing.time, writing.rows = writing.time+encoding+time.Since(began), writing.rows+written
		p.tally.Read, p.tally.Written = p.tally.Read+int64(taken), p.tally.Written+written
		if done := p.done.Add(int64(taken)); p.Progress != nil {
			p.Progress(done, p.share.Division.Records/int64(p.share.Count))
		}
		return nil
	})
}
