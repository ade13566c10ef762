package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-faster/jx"
)

// ErrCutShort is input that ends in the middle of a value.
var ErrCutShort = errors.New("it is cut short; download or export it again")

// ErrTooDeep is JSON beyond the limit that both decoders have.
var ErrTooDeep = errors.New("its JSON is nested deeper than the limit of 10,000 levels")

// unrecognisedError is an input that is no scheduler's history, which in a folder is passed over.
type unrecognisedError struct{ error }

func (e unrecognisedError) Unwrap() error { return e.error }

// NotHistory marks an error as being about such an input.
func NotHistory(err error) error { return unrecognisedError{err} }

// Unrecognised says what an input is, when it is none of the formats.
func Unrecognised(in *Input, formats ...Format) error {
	var titles []string
	for _, format := range formats {
		if format.Title != "" {
			titles = append(titles, format.Title)
		}
	}
	expected := "expected " + strings.Join(titles, ", or ")
	head := bytes.TrimSpace(in.Head)
	switch {
	case len(head) == 0 && len(in.Head) < headSize:
		return unrecognisedError{errors.New("it is empty; check that the download or export succeeded")}
	case in.IsHTML():
		return unrecognisedError{errors.New("it is an HTML page, probably a login or error page; check the address and credentials, and download it again")}
	case bytes.HasPrefix(in.Head, []byte("\xd0\xcf\x11\xe0")):
		return errors.New("it is an old or password-protected Excel workbook; save it as .xlsx with no password, or as CSV")
	case bytes.IndexByte(in.Head[:min(len(in.Head), 2)], 0) >= 0:
		return unrecognisedError{errors.New("it is not UTF-8 text; if it is UTF-16 with no byte order mark, add --encoding utf-16le or utf-16be")}
	case !in.IsJSON():
		return unrecognisedError{errors.New("it is not JSON or a table; " + expected)}
	}
	if err := JSONFault(in.Head, 0); err != nil && (len(in.Head) < headSize || !errors.Is(err, ErrCutShort)) {
		return err
	}
	return unrecognisedError{errors.New("it is JSON of another kind; " + expected)}
}

// JSONFault says where text, found at an offset in its file, stops being a series of JSON values. It is nil for valid text.
// The fast decoder does not tell where it failed, so this is asked only after that.
func JSONFault(text []byte, offset int64) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	for {
		var syntax *json.SyntaxError
		switch err := decoder.Decode(new(json.RawMessage)); {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			return ErrCutShort
		case errors.As(err, &syntax) && strings.Contains(err.Error(), "max depth"):
			return ErrTooDeep
		case errors.As(err, &syntax):
			return fmt.Errorf("it is not valid JSON at byte %d (%w); download or export it again", offset+syntax.Offset, err)
		case err != nil:
			return err
		}
	}
}

// AtEnd reports whether a decoder has only white space left.
func AtEnd(d *jx.Decoder) bool { return errors.Is(d.Skip(), io.EOF) }
