package table

import (
	"bytes"
	"encoding/csv"
	"io"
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
		newRecords(text, t.Delimiter, t.Header.Line).each(func(row Row, err error) bool {
			return row.Line == t.Header.Line || yield(row, err)
		})
	}
	return t, nil
}

func newReader(text io.Reader, delimiter rune) *csv.Reader {
	reader := csv.NewReader(text)
	// SQL tools write quotes within cells as they are. A space after a comma or semicolon may come before a quote.
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = delimiter, -1, true, delimiter != '\t'
	return reader
}

// returnsAsNewlines reads the line ends of Excel's "CSV (Macintosh)".
type returnsAsNewlines struct{ text io.Reader }

func (r returnsAsNewlines) Read(p []byte) (int, error) {
	n, err := r.text.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte("\r"), []byte("\n")))
	return n, err
}
