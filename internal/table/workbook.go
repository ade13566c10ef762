package table

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"

	"github.com/xuri/excelize/v2"
)

// Workbook is the Excel file that a table is in.
type Workbook struct {
	file           *excelize.File
	removeUnzipped func()
	Sheet          string
	// Rivals are the other sheets with as good a header.
	Rivals []string
	// From1904 is set when the file counts days from 1904, as old Macs did.
	From1904 bool
}

// IsWorkbook reports whether a file begins like an .xlsx file, which is a zip archive.
func IsWorkbook(head []byte) bool { return bytes.HasPrefix(head, []byte("PK\x03\x04")) }

// Excel returns the table on the named sheet or, for "", on the visible sheet with the best header.
// The caller closes its Workbook.
func Excel(ctx context.Context, r io.Reader, sheet string, score Score) (*Table, error) {
	book, err := openWorkbook(ctx, r)
	if err != nil {
		return nil, err
	}
	header, err := book.findHeader(sheet, score)
	if err != nil {
		book.Close()
		return nil, err
	}
	if properties, err := book.file.GetWorkbookProps(); err == nil && properties.Date1904 != nil {
		book.From1904 = *properties.Date1904
	}
	return &Table{Header: header, Workbook: book, Rows: book.rows(book.Sheet, header.Line+1, true)}, nil
}

func openWorkbook(ctx context.Context, r io.Reader) (*Workbook, error) {
	zipped, err := io.ReadAll(io.LimitReader(r, MaxWorkbook+1))
	if err != nil {
		return nil, err
	}
	if err := checkArchive(ctx, zipped); err != nil {
		return nil, err
	}
	// Large sheets are unzipped to files, which the library leaves behind when it fails or the program is interrupted.
	// Without a temporary folder it keeps them in memory.
	folder, _ := os.MkdirTemp("", "makespan-workbook")
	remove := func() { _ = os.RemoveAll(folder) }
	stop := context.AfterFunc(ctx, remove)
	book := &Workbook{removeUnzipped: func() { stop(); remove() }}
	if book.file, err = excelize.OpenReader(bytes.NewReader(zipped), excelize.Options{UnzipSizeLimit: MaxWorkbookUnzipped, TmpDir: folder}); err != nil {
		book.removeUnzipped()
		return nil, unopenable(err)
	}
	return book, nil
}

// Close removes the temporary files of a large workbook. It may be called again.
func (b *Workbook) Close() {
	_ = b.file.Close()
	b.removeUnzipped()
}

func (b *Workbook) findHeader(wanted string, score Score) (Row, error) {
	var best candidate
	var fault error
	scores := map[string]int{}
	for _, sheet := range b.file.GetSheetList() {
		if visible, _ := b.file.GetSheetVisible(sheet); !strings.EqualFold(sheet, wanted) && (wanted != "" || !visible) {
			continue
		}
		scores[sheet] = 0
		for row, err := range b.rows(sheet, 1, true) {
			if fault = cmp.Or(fault, err); err != nil || row.Line > MaxPreamble {
				break // a chart sheet has no rows
			}
			if scores[sheet] = max(scores[sheet], score(row.Cells)); best.consider(row, score) {
				b.Sheet = sheet
			}
		}
	}
	if wanted != "" && len(scores) == 0 {
		return Row{}, fmt.Errorf("it has no sheet %q, only %q", wanted, b.file.GetSheetList())
	}
	if best.row.Cells == nil && fault != nil {
		return Row{}, unopenable(fault)
	} else if best.row.Cells == nil {
		return Row{}, ErrNoRows
	}
	for _, sheet := range b.file.GetSheetList() {
		if sheet != b.Sheet && best.score > 0 && scores[sheet] == best.score {
			b.Rivals = append(b.Rivals, sheet)
		}
	}
	return best.row, nil
}

// rows yields a sheet's rows from a line on: raw, where a date is its number of days, or as they are shown.
func (b *Workbook) rows(sheet string, from int, raw bool) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		rows, err := b.file.Rows(sheet)
		if err != nil {
			yield(Row{}, err)
			return
		}
		defer rows.Close()
		for line := 1; rows.Next(); line++ {
			cells, err := rows.Columns(excelize.Options{RawCellValue: raw})
			if (line >= from || err != nil) && !yield(Row{Line: line, Cells: cells}, err) {
				return
			}
		}
		if err := rows.Error(); err != nil {
			yield(Row{}, err)
		}
	}
}

// ShowsTime reports whether a cell is formatted as a time, which makes its number one of days.
func (b *Workbook) ShowsTime(line, column int) bool {
	for row, err := range b.rows(b.Sheet, line, false) {
		return err == nil && column < len(row.Cells) && strings.Contains(row.Cells[column], ":")
	}
	return false
}
