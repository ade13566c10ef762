// Package matillion reads Matillion ETL's task history, from saved replies or its REST API.
package matillion

import (
	"bytes"
	"context"
	"errors"
	"runtime"

	"golang.org/x/sync/errgroup"

	"makespan/internal/source"
	"makespan/internal/timeline"
)

// Scheduler describes Matillion ETL.
var Scheduler = timeline.Scheduler{
	Name: "matillion", Handover: 100, ThreadsPerCPU: 2, NumbersOnQueueing: true, LockNoun: "transformation",
	Order: timeline.FirstReady, RunsAtOnce: 16, Remedies: &remedies,
}

// Format reads task history JSON: one run, an array of them, or several of either in a row.
var Format = source.Format{Scheduler: Scheduler, Title: "Matillion ETL task history", Recognises: recognises, Read: read}

func recognises(in *source.Input) bool {
	return in.HasKeys("enqueuedTime") || in.HasKeys("taskID") || in.HasKeys("jobName", "tasks") || in.HasKeys("success", "msg") ||
		(len(in.Head) < 16 && string(bytes.Join(bytes.Fields(in.Head), nil)) == "[]")
}

// Beyond this many decoders, reading the file is the limit.
const maxDecoders = 8

// read decodes the chunks of the input on several cores, and emits their runs in the order of the file.
func read(ctx context.Context, in *source.Input, emit source.Emit) error {
	decoders := min(runtime.GOMAXPROCS(0), maxDecoders)
	toDecode, inOrder := make(chan *chunk, decoders), make(chan *chunk, 2*decoders)
	chunks := newSplitter(in, 3*decoders+2)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(toDecode)
		defer close(inOrder)
		return chunks.each(func(c *chunk) error {
			toDecode <- c
			select {
			case inOrder <- c:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	})
	for range decoders {
		group.Go(func() error {
			decoder := decoder{options: in.Options}
			for c := range toDecode {
				c.parts, c.err = decoder.chunk(c)
				chunks.release(c)
				close(c.decoded)
			}
			return nil
		})
	}
	group.Go(func() error { return emitInOrder(inOrder, emit) })
	return group.Wait()
}

func emitInOrder(chunks <-chan *chunk, emit source.Emit) error {
	var open []*part // of the run that the previous chunk ended in
	tasks := 0
	for c := range chunks {
		if <-c.decoded; c.err != nil {
			return c.err
		}
		for i, p := range c.parts {
			open = append(open, p)
			if tasks += len(p.tasks); tasks > timeline.MaxTasks {
				return timeline.ErrTooManyTasks
			}
			if c.endsInRun && i == len(c.parts)-1 {
				break
			}
			run, err := assemble(open)
			if err != nil {
				return err
			}
			open, tasks = nil, 0
			if err := emit(run); err != nil {
				return err
			}
		}
	}
	return nil
}

var errNotARun = errors.New("it holds an object that is not a run, having no id or no jobName; expected Matillion ETL task history")
