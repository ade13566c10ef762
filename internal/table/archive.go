package table

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// Limits on an Excel file, which is held in memory.
const (
	MaxWorkbook         = 200 << 20
	MaxWorkbookUnzipped = 2 << 30
	// maxHeldParts is for all but the sheets and their text, which are streamed.
	maxHeldParts = 256 << 20
	// maxSettingsPart is for each part that is decoded whole, at dozens of times its size.
	maxSettingsPart = 16 << 20
)

var (
	streamedPart = regexp.MustCompile(`^xl/(worksheets/sheet[^/]*|sharedstrings)\.xml$`)
	settingsPart = regexp.MustCompile(`^xl/(styles|workbook|theme/)|\.rels$|^\[content_types\]`)
)

func overLimit(what string, limit int64) error {
	size := fmt.Sprint(limit>>20, " MB")
	if limit >= 1<<30 {
		size = fmt.Sprint(limit>>30, " GB")
	}
	return fmt.Errorf("%s is larger than the limit of %s; save the table as CSV", what, size)
}

func unopenable(err error) error {
	return fmt.Errorf("it cannot be opened as an Excel workbook (%w); save it again as .xlsx or CSV", err)
}

// checkArchive refuses a workbook that would fill memory or the disk. Reading a part fails beyond its declared size.
func checkArchive(ctx context.Context, zipped []byte) error {
	if len(zipped) > MaxWorkbook {
		return overLimit("the workbook", MaxWorkbook)
	}
	archive, err := zip.NewReader(bytes.NewReader(zipped), int64(len(zipped)))
	if err != nil {
		return unopenable(err)
	}
	var unzipped, held uint64
	var sheets []*zip.File
	for _, part := range archive.File {
		name, size := strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/")), min(part.UncompressedSize64, MaxWorkbookUnzipped+1)
		if unzipped += size; !streamedPart.MatchString(name) {
			held += size
		}
		switch {
		case unzipped > MaxWorkbookUnzipped:
			return overLimit("the workbook, unzipped,", MaxWorkbookUnzipped)
		case held > maxHeldParts:
			return overLimit("what the workbook holds apart from its sheets", maxHeldParts)
		case size > maxSettingsPart && settingsPart.MatchString(name):
			return overLimit(fmt.Sprintf("the workbook's part %.60q", part.Name), maxSettingsPart)
		case size > MaxRow && (streamedPart.MatchString(name) || strings.HasPrefix(name, "xl/worksheets/")):
			sheets = append(sheets, part)
		}
	}
	for _, sheet := range sheets {
		if err := checkRows(ctx, sheet); err != nil {
			return err
		}
	}
	return nil
}

// checkRows bounds the XML of each row, and with it the row's cells, their text and their nesting. It only looks for
// tags, since decoding them would double the time that reading takes.
func checkRows(ctx context.Context, sheet *zip.File) error {
	const aboveRows = 2 // worksheet and sheetData
	text, err := sheet.Open()
	if err != nil {
		return unopenable(err)
	}
	defer text.Close()
	tags := bufio.NewReaderSize(text, MaxRow)
	for depth, size := -1, 0; ; {
		tag, err := tags.ReadSlice('<')
		if size += len(tag); size > MaxRow || errors.Is(err, bufio.ErrBufferFull) {
			return overLimit("a row of the workbook", MaxRow)
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return unopenable(err)
		}
		switch end := bytes.LastIndexByte(tag, '>'); {
		case tag[0] == '/':
			depth--
		case tag[0] != '?' && tag[0] != '!' && (end < 1 || tag[end-1] != '/'):
			depth++
		}
		if depth <= aboveRows {
			if size = 0; ctx.Err() != nil {
				return ctx.Err()
			}
		}
	}
}
