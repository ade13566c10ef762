package pega

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"regexp"
)

// maxEntry is the most bytes of one entry that are kept.
const maxEntry = 4 << 20

// opening is an entry's time, format version and alert id.
const opening = `\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d[^*\n]{0,40}\*\d{1,2}\*[A-Z]{3,8}\d{3,5}\*`

var (
	entryOpening = regexp.MustCompile(`^` + opening)
	// A line that begins with a time never continues an entry, though it may be of another log.
	stamped = regexp.MustCompile(`^\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d`)
)

func opensEntry(line []byte) bool { return entryOpening.Match(line[:min(len(line), 80)]) }

// scan passes each entry's text to use, with the number of its first line. The text is valid only during the call,
// and is cut when it is over maxEntry.
func scan(ctx context.Context, r io.Reader, wrapped bool, use func(text []byte, line int, cut bool)) error {
	var (
		reader = bufio.NewReaderSize(r, 64<<10)
		text   []byte
		cut    bool
		line   int
		first  = 1
	)
	flush := func() {
		if trimmed := bytes.TrimSpace(text); len(trimmed) > 0 {
			use(trimmed, first, cut)
		}
		text, cut, first = text[:0], false, line
	}
	for newLine := true; ctx.Err() == nil; {
		piece, err := reader.ReadSlice('\n')
		if newLine {
			line++
			// Files joined end to end keep their byte order marks.
			if piece = bytes.TrimPrefix(piece, []byte("\uFEFF")); wrapped || stamped.Match(piece[:min(len(piece), 24)]) {
				flush()
			}
		}
		room := maxEntry - len(text)
		text, cut = append(text, piece[:min(len(piece), room)]...), cut || len(piece) > room
		switch newLine = err == nil; {
		case errors.Is(err, io.EOF):
			flush()
			return nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
	return ctx.Err()
}
