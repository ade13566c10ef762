// Package table reads rows from CSV and Excel files as people save them, and the times and numbers in their cells.
package table

import (
	"errors"
	"fmt"
	"iter"
	"strings"
)

// Limits on a table.
const (
	// MaxRow is the most bytes in one row of text.
	MaxRow = 4 << 20
	// MaxColumns is the most cells in one row of text. A row with more cannot fit the buffer of unquoted lines.
	MaxColumns = 100_000
	// MaxPreamble is the most rows that may come above the header.
	MaxPreamble = 50
)

// Row is one row of cells. Line counts from 1, as an editor or a spreadsheet would.
type Row struct {
	Line  int
	Cells []string
	// Spills is set for a row of text that takes several lines.
	Spills bool
}

// Table is a header and the rows below it.
type Table struct {
	Header Row
	// Rows can be ranged over once. A row's slice of cells is reused, but the text in it is not.
	Rows iter.Seq2[Row, error]
	// Delimiter is that of a text file, and 0 otherwise.
	Delimiter rune
	// BytesPerRow is an estimate for a text file, and 0 otherwise.
	BytesPerRow int
	// Workbook is set for an Excel file.
	Workbook *Workbook
}

// Score rates a row as a header. The first row with the highest score is taken.
type Score func(cells []string) int

// ErrNoRows is a table with nothing in it.
var ErrNoRows = errors.New("it has no rows")

// Ambiguity is a value that could be read in two ways, and is never guessed.
type Ambiguity struct {
	Value, Problem, Remedy string
	// Learnable is set when another value in the table could still settle it.
	Learnable bool
}

func (a *Ambiguity) Error() string { return fmt.Sprintf("%q %s; %s", a.Value, a.Problem, a.Remedy) }

// Contradiction is a value that puts those around it in doubt, so that skipping its row would not be enough.
type Contradiction struct{ Problem string }

func (c *Contradiction) Error() string { return c.Problem }

// Rounded is the error for a long number that was saved as one such as 1.74187E+12.
func Rounded(cell string) error {
	return &Contradiction{cell + " was rounded by a spreadsheet; export it again, or format the column as a number before saving"}
}

// Blank reports whether a row holds nothing, or only the dashes that SQL tools draw under a header.
func Blank(cells []string) bool {
	for _, cell := range cells {
		if cell != "" && (cell[0] >= '0' && cell[0] <= 'z' || strings.Trim(strings.TrimSpace(cell), "-+ ") != "") {
			return false
		}
	}
	return true
}

// candidate is the best header found so far.
type candidate struct {
	row   Row
	score int
}

// consider reports whether a row is better. Between rows that score nothing, the widest looks most like a header.
func (c *candidate) consider(row Row, score Score) bool {
	points := score(row.Cells)
	if Blank(row.Cells) || (c.row.Cells != nil && points <= c.score && (c.score > 0 || len(row.Cells) <= len(c.row.Cells))) {
		return false
	}
	c.row, c.score = row, points
	return true
}
