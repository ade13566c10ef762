package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
)

// records splits delimited text into rows.
type records struct {
	guard     *rowGuard
	text      *bufio.Reader
	quoted    *csv.Reader // shares text
	delimiter byte
	// line is the last one read, and unseen the number that quoted has not counted.
	line, unseen int
}

func newRecords(text io.Reader, delimiter rune, firstLine int) *records {
	r := &records{guard: &rowGuard{text: text}, delimiter: byte(delimiter), line: firstLine - 1, unseen: firstLine - 1}
	r.text = bufio.NewReaderSize(r.guard, 64<<10)
	r.quoted = newReader(r.text, delimiter)
	r.quoted.ReuseRecord = true
	return r
}

type batch struct {
	rows  []Row
	cells []string
	err   error
}

// fill adds a few thousand cells to a batch, or fewer if they are long.
func (r *records) fill(b *batch) {
	b.rows, b.cells = b.rows[:0], b.cells[:0]
	for size := 0; b.err == nil && len(b.cells) < 8192 && size < MaxRow; size += r.guard.unused {
		r.guard.unused = 0
		if !r.addUnquoted(b) {
			b.err = r.addQuoted(b)
		}
	}
}

// addUnquoted adds the buffered lines up to the first with a quote. With no quotes CSV is only a split,
// and doing that for many lines at once saves an allocation for each.
func (r *records) addUnquoted(b *batch) bool {
	buffered, _ := r.text.Peek(r.text.Buffered())
	buffered, _, _ = bytes.Cut(buffered, []byte(`"`))
	lines := string(buffered[:bytes.LastIndexByte(buffered, '\n')+1])
	for line := range strings.Lines(lines) {
		first := len(b.cells)
		line = strings.TrimSuffix(line[:len(line)-1], "\r")
		for at := strings.IndexByte(line, r.delimiter); at >= 0; at = strings.IndexByte(line, r.delimiter) {
			b.cells, line = append(b.cells, line[:at]), line[at+1:]
		}
		b.cells, r.line, r.unseen = append(b.cells, line), r.line+1, r.unseen+1
		b.rows = append(b.rows, Row{Line: r.line, Cells: b.cells[first:]})
	}
	n, _ := r.text.Discard(len(lines))
	return n > 0
}

func (r *records) addQuoted(b *batch) error {
	cells, err := r.quoted.Read()
	switch {
	case errors.Is(err, errLongRow):
		return fmt.Errorf("line %d: %w", r.line+1, err)
	case err != nil:
		return err
	case len(cells) > MaxColumns:
		return fmt.Errorf("line %d: the row has more than the limit of %d columns", r.line+1, MaxColumns)
	}
	first, _ := r.quoted.FieldPos(0)
	last, _ := r.quoted.FieldPos(len(cells) - 1)
	last += strings.Count(cells[len(cells)-1], "\n")
	b.cells, r.line = append(b.cells, cells...), r.unseen+last
	b.rows = append(b.rows, Row{r.unseen + first, b.cells[len(b.cells)-len(cells):], last > first})
	return nil
}

var errLongRow = fmt.Errorf("the row is longer than the limit of %d MB; look for a quote that is never closed", MaxRow>>20)

// rowGuard stops one endless row from filling memory.
type rowGuard struct {
	text   io.Reader
	unused int
}

func (g *rowGuard) Read(p []byte) (int, error) {
	if g.unused > MaxRow {
		return 0, errLongRow
	}
	n, err := g.text.Read(p)
	g.unused += n
	return n, err
}

// each splits rows on one core while the caller converts them on another.
func (r *records) each(yield func(Row, error) bool) {
	const batches = 4
	full, empty := make(chan *batch, batches), make(chan *batch, batches)
	for range batches {
		empty <- &batch{}
	}
	var reading sync.WaitGroup
	defer reading.Wait()
	defer close(empty)
	reading.Go(func() {
		for b := range empty {
			r.fill(b)
			failed := b.err != nil
			if full <- b; failed {
				return
			}
		}
	})
	for b := range full {
		for _, row := range b.rows {
			if !yield(row, nil) {
				return
			}
		}
		if b.err != nil {
			if !errors.Is(b.err, io.EOF) {
				yield(Row{}, b.err)
			}
			return
		}
		empty <- b
	}
}
