package table

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"makespan/internal/timeline/timelinetest"
)

func TestRowsAndLinesMatchTheCSVLibrary(t *testing.T) {
	trimmed := func(row Row) Row {
		row.Cells, row.Spills = slices.Clone(row.Cells), false
		for i, cell := range row.Cells {
			row.Cells[i] = strings.TrimSpace(cell)
		}
		return row
	}
	timelinetest.Check(t, func(t *rapid.T) {
		text := "a,b\n" + rapid.StringMatching(`(x|,|"| |\n|\r\n){0,40}`).Draw(t, "text")
		var want, got []Row
		for reader := newReader(strings.NewReader(text), ','); ; {
			cells, err := reader.Read()
			if errors.Is(err, io.EOF) {
				break
			}
			if line, _ := reader.FieldPos(0); !Blank(cells) {
				want = append(want, trimmed(Row{Line: line, Cells: cells}))
			}
		}
		for row, err := range newRecords(iotest.HalfReader(strings.NewReader(text)), ',', 1).each {
			if err != nil {
				t.Fatal(err)
			}
			if !Blank(row.Cells) {
				got = append(got, trimmed(row))
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatal(diff)
		}
	})
}
