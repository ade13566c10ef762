// Package sink is where a flow's records go. They gather as parts in a work folder, which outlives a run that is
// killed, and are then published to a file or a table, all or nothing.
package sink

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync/atomic"

	"makespan/internal/record"
	"makespan/internal/sqldb"
)

// The modes of a table that has rows.
const (
	Append  = "append"
	Replace = "replace"
)

// Options name a file, or else a table.
type Options struct {
	// File's extension gives its format.
	File     string
	Database *sqldb.Database
	// Mode is Append, Replace or empty, which refuses a table with rows. A file is always replaced.
	Table, Mode string
	Fields      []record.Field
	// WorkFolder belongs to one flow.
	WorkFolder string
}

type rejecter = func(row record.Row, reason error) error

// A destination is a format of file, or a table.
type destination interface {
	// appendRow adds a row to a part's data, or says why it cannot be held.
	appendRow(data []byte, row record.Row) ([]byte, error)
	publish(ctx context.Context, parts partList, reject rejecter) error
}

// Sink is an open destination. It must be closed.
type Sink struct {
	destination destination
	work        *workFolder
	// layout changes with whatever would make earlier parts unreadable.
	layout  string
	earlier savedPlan
	notes   map[int][]byte
	token   string
	// rowSize is the latest mean, from which Encode sizes its buffer.
	rowSize atomic.Int64
}

// Open locks the work folder, and refuses a destination that could not be published to.
func Open(ctx context.Context, o Options) (_ *Sink, err error) {
	switch {
	case o.Mode != "" && o.Mode != Append && o.Mode != Replace:
		return nil, fmt.Errorf("the mode is %q; it must be append or replace", o.Mode)
	case (o.File == "") == (o.Table == "" || o.Database == nil):
		return nil, errors.New("a destination is either a file or a table in a database")
	case len(o.Fields) == 0:
		return nil, errors.New("there are no fields to write")
	case o.WorkFolder == "":
		return nil, errors.New("there is no work folder")
	}
	s := &Sink{layout: fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %s", extension(o.File), o.Table, describe(o.Fields))))}
	if s.work, err = lockFolder(o.WorkFolder); err != nil {
		return nil, err
	}
	if err = s.recall(); err == nil && o.File != "" {
		s.destination, err = openFile(o, s.work.path)
	} else if err == nil {
		s.destination, err = openTable(ctx, o, s.token)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func describe(fields []record.Field) (text string) {
	for _, f := range fields {
		text += fmt.Sprintf("%q %d %d %d %t (%s)", f.Name, f.Kind, f.Precision, f.Scale, f.Unsigned, describe(f.Fields))
	}
	return text
}

func (s *Sink) recall() error {
	saved, err := s.work.readPlan()
	if err != nil || saved.Layout != s.layout {
		return err
	}
	s.earlier, s.token = saved, saved.Token
	s.notes, err = s.work.readNotes()
	return err
}

// Earlier returns the plan of an unfinished run with the same fields and format or table, or nil, and the note of each part that
// it committed. To resume it, write the other parts without calling Begin.
func (s *Sink) Earlier() (plan []byte, notes map[int][]byte) { return s.earlier.Plan, s.notes }

// Discard removes the plan and its parts.
func (s *Sink) Discard() error {
	s.earlier, s.notes, s.token = savedPlan{}, nil, ""
	return s.work.clear()
}

// Begin discards anything earlier, and saves the plan.
func (s *Sink) Begin(plan []byte) error {
	saved := savedPlan{Layout: s.layout, Token: newToken(), Plan: append([]byte{}, plan...)}
	if err := s.Discard(); err != nil {
		return err
	}
	if err := s.work.writePlan(saved); err != nil {
		return err
	}
	s.token = saved.Token
	return nil
}

var errNotBegun = errors.New("the destination has no plan")

// Encode returns rows as a part holds them, less those that the format cannot hold. It is safe for concurrent use.
func (s *Sink) Encode(rows []record.Row, reject func(row record.Row, reason error)) []byte {
	const mostAhead = 16 << 20
	data := make([]byte, 0, min(int64(len(rows))*s.rowSize.Load()*9/8, mostAhead))
	for _, row := range rows {
		if longer, err := s.destination.appendRow(data, row); err != nil {
			reject(row, err)
		} else {
			data = longer
		}
	}
	s.rowSize.Store(int64(len(data) / cmp.Or(len(rows), 1)))
	return data
}

// Finish publishes the first parts in order, all or nothing, and then removes the work folder. It calls reject with each
// row that a table refuses, and publishes nothing if that fails.
func (s *Sink) Finish(ctx context.Context, parts int, reject func(row record.Row, reason error) error) error {
	if s.token == "" {
		return errNotBegun
	}
	list := partList{work: s.work, count: parts, token: s.token}
	if err := s.destination.publish(ctx, list, reject); err != nil {
		return err
	}
	if err := s.Discard(); err != nil {
		return fmt.Errorf("the records are published, but the work folder remains: %w", err)
	}
	s.Close()
	return nil
}

// Close unlocks the work folder, and removes it if it holds no plan and nothing of anyone else's.
func (s *Sink) Close() { s.work.release() }
