package table

import (
	"archive/zip"
	"bytes"
	"os"
	"strings"
	"testing"
)

func expectRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestTooManyColumnsAreRefused(t *testing.T) {
	found, err := Delimited(strings.NewReader("a,b\n"+strings.Repeat(",", MaxColumns)+"\n"), []byte("a,b\n"), anyHeader)
	if err != nil {
		t.Fatal(err)
	}
	for _, fault := range found.Rows {
		err = fault
	}
	expectRefusal(t, err, "line 2: the row has more than the limit of 100000 columns")
}

func TestAWorkbookIsRefusedByTheSizesItDeclares(t *testing.T) {
	for want, part := range map[string]zip.FileHeader{
		"unzipped, is larger than the limit of 2 GB": {Name: sheetPart, UncompressedSize64: MaxWorkbookUnzipped + 1},
		"apart from its sheets":                      {Name: "xl/media/image1.png", UncompressedSize64: maxHeldParts + 1},
		`"xl/styles.xml" is larger`:                  {Name: "xl/styles.xml", UncompressedSize64: maxSettingsPart + 1},
	} {
		var zipped bytes.Buffer
		archive := zip.NewWriter(&zipped)
		if _, err := archive.CreateRaw(&part); err != nil || archive.Close() != nil {
			t.Fatal(err)
		}
		_, err := Excel(t.Context(), &zipped, "", anyHeader)
		expectRefusal(t, err, want)
	}
}

func TestAWorkbookMayHaveManyRowsButNoHugeOne(t *testing.T) {
	fill := func(unit string) string { return strings.Repeat(unit, MaxRow/len(unit)+1) }
	for _, row := range []string{"<c><v>" + fill("1") + "</v></c>", fill("<c/>"), fill("<a>")} {
		_, err := Excel(t.Context(), workbookOf(t, map[string]string{sheetPart: sheetOf("<row>" + row + "</row>")}), "", anyHeader)
		expectRefusal(t, err, "a row of the workbook is larger than the limit of 4 MB")
	}
	many := `<?xml version="1.0"?>` + "\n" + sheetOf(fill(`<row><c s="0"/><c><v>1</v></c></row><!-- --><row/>`))
	found, err := Excel(t.Context(), workbookOf(t, map[string]string{sheetPart: many}), "", anyHeader)
	if err != nil {
		t.Fatal(err)
	}
	found.Workbook.Close()
}

func TestADamagedWorkbookLeavesNoTemporaryFile(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	_, err := Excel(t.Context(), workbookOf(t, map[string]string{sheetPart: sheetOf(strings.Repeat("<row/>", 3<<20)), "xl/styles.xml": "<"}), "", anyHeader)
	expectRefusal(t, err, "cannot be opened")
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func TestADamagedWorkbookIsNotCalledEmpty(t *testing.T) {
	_, err := Excel(t.Context(), workbookOf(t, map[string]string{sheetPart: sheetOf("<row><c><v>1</v></c></row>"), "[Content_Types].xml": "<x/>"}), "", anyHeader)
	expectRefusal(t, err, "cannot be opened")
}

func TestLongRowsAreNotReadFarAhead(t *testing.T) {
	text := strings.NewReader(strings.Repeat(strings.Repeat("x", MaxRow/4)+"\n", 12))
	var b batch
	if newRecords(text, ',', 1).fill(&b); b.err != nil || len(b.rows) > 5 {
		t.Errorf("%d rows: %v", len(b.rows), b.err)
	}
}
