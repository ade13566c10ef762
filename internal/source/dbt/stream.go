package dbt

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/go-faster/jx"

	"makespan/internal/source"
	"makespan/internal/timeline"
)

const (
	bufferSize = 256 << 10
	// maxValue is the most bytes of one text or number, which the decoder holds whole.
	maxValue = 32 << 20
)

// watched remembers a failure to read, which the decoder would pass off as bad JSON, and stops at an endless value.
type watched struct {
	reader     io.Reader
	sinceQuote int
	err        error
}

func (w *watched) Read(p []byte) (n int, err error) {
	if w.sinceQuote > maxValue {
		w.err = fmt.Errorf("a value is larger than the limit of %d MB", maxValue>>20)
		return 0, w.err
	}
	if n, err = w.reader.Read(p); !errors.Is(err, io.EOF) {
		w.err = err
	}
	quote := bytes.LastIndexByte(p[:n], '"')
	for quote > 0 && p[quote-1] == '\\' {
		quote = bytes.LastIndexByte(p[:quote], '"')
	}
	// A quote that comes first may have had its backslash in the last read.
	if w.sinceQuote += n; quote > 0 {
		w.sinceQuote = n - quote
	}
	return n, err
}

// eachDocument streams the JSON values of an input, and words what is wrong with its syntax.
func eachDocument(ctx context.Context, in *source.Input, decode func(*jx.Decoder) error) error {
	stream := &watched{reader: source.Cancellable(ctx, in)}
	d := jx.Decode(stream, bufferSize)
	var err error
	for err == nil && d.Next() != jx.Invalid {
		err = decode(d)
	}
	if err == nil {
		if err = d.Skip(); errors.Is(err, io.EOF) {
			return stream.err
		}
	}
	switch {
	case stream.err != nil:
		return stream.err
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return source.ErrCutShort
	}
	// The decoder wraps the cause once for each level of nesting.
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	if strings.Contains(err.Error(), "depth") {
		return source.ErrTooDeep
	}
	return fmt.Errorf("it is not valid JSON (%w); copy it from dbt's target folder again", err)
}

// fields visits the fields of an object. Any other value has none.
func fields(d *jx.Decoder, visit func(d *jx.Decoder, key []byte) error) error {
	if d.Next() != jx.Object {
		return d.Skip()
	}
	return d.ObjBytes(visit)
}

// field visits one field of an object.
func field(d *jx.Decoder, name string, visit func(*jx.Decoder) error) error {
	return fields(d, func(d *jx.Decoder, key []byte) error {
		if string(key) != name {
			return d.Skip()
		}
		return visit(d)
	})
}

// items visits the items of an array, or a lone value as if it were in one.
func items(d *jx.Decoder, visit func(*jx.Decoder) error) error {
	switch d.Next() {
	case jx.Array:
		return d.Arr(visit)
	case jx.Null:
		return d.Null()
	default:
		return visit(d)
	}
}

// text reads a string, number or truth value as it is written. Any other value is empty.
func text(d *jx.Decoder, into *string) (err error) {
	switch d.Next() {
	case jx.String:
		*into, err = d.Str()
	case jx.Number, jx.Bool:
		var written jx.Raw
		written, err = d.Raw()
		*into = written.String()
	default:
		*into, err = "", d.Skip()
	}
	return err
}

// texts reads the fields of an object that have a place to go.
func texts(d *jx.Decoder, places map[string]*string) error {
	return fields(d, func(d *jx.Decoder, key []byte) error {
		if place, ok := places[string(key)]; ok {
			return text(d, place)
		}
		return d.Skip()
	})
}

// quantity reads a number from 0 to a limit.
func quantity(written string, limit float64) (n float64, ok bool) {
	if n, err := strconv.ParseFloat(written, 64); err == nil && n >= 0 && n <= limit {
		return n, true
	}
	return 0, false
}

func seconds(written string) (length timeline.Millis, ok bool) {
	const year = 366 * 24 * 60 * 60
	n, ok := quantity(written, year)
	return timeline.Millis(math.Round(n * 1000)), ok
}

// instant reads one of dbt's times, which are in UTC whether or not they say so.
func instant(written string) timeline.Instant {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07:00", time.DateTime} {
		if at, err := time.Parse(layout, written); err == nil && timeline.At(at).Plausible() {
			return timeline.At(at.Round(time.Millisecond))
		}
	}
	return timeline.NoTime
}
