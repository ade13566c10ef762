package table

import (
	"archive/zip"
	"bytes"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
)

const sheetPart = "xl/worksheets/sheet1.xml"

// workbookOf zips the least that a workbook needs, and the given parts.
func workbookOf(t testing.TB, given map[string]string) *bytes.Buffer {
	const relationships = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	parts := map[string]string{
		"[Content_Types].xml": `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>`,
		"xl/styles.xml":       `<styleSheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"/>`,
		"_rels/.rels":         `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="r" Type="` + relationships + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/workbook.xml": `<workbook xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="` + relationships + `">` +
			`<sheets><sheet name="S" sheetId="1" r:id="r"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="r" Target="worksheets/sheet1.xml"/></Relationships>`,
	}
	maps.Copy(parts, given)
	var zipped bytes.Buffer
	archive := zip.NewWriter(&zipped)
	for name, text := range parts {
		part, err := archive.CreateHeader(&zip.FileHeader{Name: name})
		if err == nil {
			_, err = io.WriteString(part, text)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return &zipped
}

func sheetOf(rows string) string { return "<worksheet><sheetData>" + rows + "</sheetData></worksheet>" }

func anyHeader([]string) int { return 1 }

func FuzzWorkbookRowsFollowTheHeader(f *testing.F) {
	f.Add(`<row r="2"><c t="s"><v>0</v></c><c r="C2" t="inlineStr"><is><t>b</t></is></c></row><row><c s="1"><v>0.5</v></c><c t="s"><v>-1</v></c></row>`,
		`<si><t>a</t></si>`, `<numFmts><numFmt numFmtId="164" formatCode="[h]:mm"/></numFmts><cellXfs><xf/><xf numFmtId="164"/></cellXfs>`)
	f.Fuzz(func(t *testing.T, rows, texts, styles string) {
		const space = ` xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">`
		found, err := Excel(t.Context(), workbookOf(t, map[string]string{
			sheetPart: sheetOf(rows), "xl/sharedStrings.xml": "<sst" + space + texts + "</sst>", "xl/styles.xml": "<styleSheet" + space + styles + "</styleSheet>",
		}), "", anyHeader)
		if err != nil {
			return
		}
		defer found.Workbook.Close()
		last := found.Header.Line
		found.Workbook.ShowsTime(last+1, 0)
		for row, err := range found.Rows {
			if err != nil || row.Line > 100 {
				break
			}
			if last++; row.Line != last {
				t.Fatalf("line %d came where %d was due", row.Line, last)
			}
		}
	})
}

// Whoever reads a cell trims it.
func sameButForSpaces(a, b []string) bool {
	return slices.EqualFunc(a, b, func(x, y string) bool { return strings.TrimSpace(x) == strings.TrimSpace(y) })
}

// Lines with no quote are split by hand, and the others by the library.
func FuzzRowsAreSplitAsTheLibraryDoes(f *testing.F) {
	f.Add("a,b\r\n\n1,\"x\ny\"\n2,3\n\"4\",5\r")
	f.Fuzz(func(t *testing.T, text string) {
		var got [][]string
		for row, err := range newRecords(strings.NewReader(text), ',', 1).each {
			if err != nil {
				return
			}
			got = append(got, slices.Clone(row.Cells))
		}
		want, err := newReader(strings.NewReader(text), ',').ReadAll()
		if got, want = slices.DeleteFunc(got, Blank), slices.DeleteFunc(want, Blank); err != nil || !slices.EqualFunc(got, want, sameButForSpaces) {
			t.Errorf("got %q, want %q (%v)", got, want, err)
		}
	})
}
