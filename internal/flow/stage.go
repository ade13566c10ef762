package flow

import (
	"context"
	"errors"
	"time"

	"makespan/internal/record"
)

// A batch's rows should take about usualBatchBytes. One that passes mostBatchBytes is done again in halves.
const (
	usualBatchBytes = 6 << 20
	mostBatchBytes  = 24 << 20
)

var errTooBig = errors.New("the batch is too big")

// A batch is some records on their way through the stages.
type batch struct {
	connections
	ctx     context.Context
	bytes   int
	whole   bool // it is one record, which cannot be halved
	rejects []reject
}

type reject struct {
	stage  int
	row    record.Row
	reason error
}

func (b *batch) hold(row record.Row) error {
	if b.bytes += row.Size(); b.bytes > mostBatchBytes && !b.whole {
		return errTooBig
	}
	return nil
}

// A stage is a step made ready to run.
type stage struct {
	name string
	// in are the fields of the rows that it takes.
	in    []record.Field
	apply applier
	// lookup is set for a Compose or Merge.
	lookup *lookup
}

type applier = func(b *batch, rows []record.Row, reject func(record.Row, error)) ([]record.Row, error)

// An effort is the time that a stage has taken, and the rows that it has passed on.
type effort struct {
	time time.Duration
	rows int64
}

// A stageError says which stage failed.
type stageError struct {
	stage string
	error
}

func (e stageError) Error() string { return e.stage + ": " + e.error.Error() }
func (e stageError) Unwrap() error { return e.error }

// pass takes rows through stages, and gives what comes out to emit, in one piece or several.
func pass(ctx context.Context, c connections, stages []stage, in []record.Row, efforts []effort, emit func(b *batch, taken int, rows []record.Row) error) error {
	b, rows := &batch{connections: c, ctx: ctx, whole: len(in) == 1}, in
	for _, row := range in {
		b.bytes += row.Size()
	}
	passed := make([]int64, len(stages))
	for i, s := range stages {
		var err error
		began := time.Now()
		rows, err = s.apply(b, rows, func(row record.Row, reason error) { b.rejects = append(b.rejects, reject{i, row, reason}) })
		efforts[i].time += time.Since(began)
		if errors.Is(err, errTooBig) {
			if err := pass(ctx, c, stages, in[:len(in)/2], efforts, emit); err != nil {
				return err
			}
			return pass(ctx, c, stages, in[len(in)/2:], efforts, emit)
		} else if err != nil {
			return stageError{s.name, err}
		}
		passed[i] = int64(len(rows))
	}
	for i := range stages {
		efforts[i].rows += passed[i]
	}
	return emit(b, len(in), rows)
}

// A slab hands out rows from large allocations.
type slab []record.Value

func (s *slab) row(width int) record.Row {
	if len(*s) < width {
		*s = make(slab, max(width, 1024))
	}
	row := (*s)[:width:width]
	*s = (*s)[width:]
	return record.Row(row)
}

func (s *slab) joined(a, b record.Row) record.Row {
	row := s.row(len(a) + len(b))
	copy(row[copy(row, a):], b)
	return row
}
