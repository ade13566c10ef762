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

// Delimited finds the header and the delimiter in head, which is how text begins, and returns the table in text.
func Delimited(text io.Reader, head []byte, score Score) (*Table, error) {
	if !bytes.ContainsRune(head, '\n') {
		head, text = bytes.ReplaceAll(head, []byte("\r"), []byte("\n")), returnsAsNewlines{text}
	}
	var best candidate
	t := &Table{BytesPerRow: len(head) / (1 + bytes.Count(head, []byte("\n")))}
	offset, line := 0, 0
	var headerAt int
	for current := range bytes.Lines(head) {
		if line++; line > MaxPreamble {
			break
		}
		for _, delimiter := range ",;\t|" {
			cells, err := newReader(bytes.NewReader(head[offset:]), delimiter).Read()
			if err == nil && len(bytes.TrimSpace(current)) > 0 && best.consider(Row{Line: line, Cells: cells}, score) {
				t.Delimiter, headerAt = delimiter, offset
			}
		}
		offset += len(current)
	}
	if t.Header = best.row; t.Header.Cells == nil {
		return nil, ErrNoRows
	}
	t.Rows = func(yield func(Row, error) bool) {
		// What is above the header is skipped as bytes, since a title need not be valid CSV.
		if _, err := io.CopyN(io.Discard, text, int64(headerAt)); err != nil {
			yield(Row{}, err)
			return
		}
		readAhead(t.records(text), yield)
	}
	return t, nil
}

func newReader(text io.Reader, delimiter rune) *csv.Reader {
	reader := csv.NewReader(text)
	// SQL tools write quotes within cells as they are. A space after a comma or semicolon may come before a quote.
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = delimiter, -1, true, delimiter != '\t'
	return reader
}

// records returns a function that reads the next row below the header.
func (t *Table) records(text io.Reader) func() (Row, error) {
	guard := &rowGuard{text: text}
	reader := newReader(bufio.NewReaderSize(guard, 64<<10), t.Delimiter)
	reader.ReuseRecord = true
	_, err := reader.Read()
	return func() (row Row, _ error) {
		if guard.unused = 0; err == nil {
			row.Cells, err = reader.Read()
		}
		if len(row.Cells) > 0 {
			line, _ := reader.FieldPos(0)
			lastLine, _ := reader.FieldPos(len(row.Cells) - 1)
			row.Line, row.Spills = t.Header.Line-1+line, lastLine > line || strings.Contains(row.Cells[len(row.Cells)-1], "\n")
		}
		if errors.Is(err, errLongRow) {
			return row, fmt.Errorf("line %d: %w", row.Line, err)
		}
		return row, err
	}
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

// returnsAsNewlines reads the line ends of Excel's "CSV (Macintosh)".
type returnsAsNewlines struct{ text io.Reader }

func (r returnsAsNewlines) Read(p []byte) (int, error) {
	n, err := r.text.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	return n, err
}

type batch struct {
	rows  []Row
	cells []string
	err   error
}

// readAhead splits rows on one core while the caller converts them on another.
func readAhead(next func() (Row, error), yield func(Row, error) bool) {
	const batches, cellsPerBatch = 4, 8192
	full, empty := make(chan *batch, batches), make(chan *batch, batches)
	for range batches {
		empty <- &batch{}
	}
	var reading sync.WaitGroup
	defer reading.Wait()
	defer close(empty)
	reading.Go(func() {
		for b := range empty {
			b.rows, b.cells = b.rows[:0], b.cells[:0]
			for b.err == nil && len(b.cells) < cellsPerBatch {
				var row Row
				if row, b.err = next(); b.err == nil {
					b.cells = append(b.cells, row.Cells...)
					b.rows = append(b.rows, Row{row.Line, b.cells[len(b.cells)-len(row.Cells):], row.Spills})
				}
			}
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
