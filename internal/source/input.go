package source

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"makespan/internal/table"
)

// MaxInput is the most bytes that one file may hold, after decompression.
const MaxInput = 20 << 30

// headSize is how much of an input is seen to recognise its format.
const headSize = 64 << 10

var errTooLarge = fmt.Errorf("it is larger than the limit of %d GB; split it into several files", MaxInput>>30)

// Input is a file, stream or reply, decompressed and decoded to UTF-8.
type Input struct {
	io.Reader
	Options
	// Name is what messages call it.
	Name string
	// Path is where it is on disk; empty for a stream.
	Path string
	// Size is its length on disk; 0 for a stream.
	Size int64
	// Gzipped is set when Size says little about the length of the text.
	Gzipped bool
	// Formats are all that it could have been in.
	Formats []Format
	// Head is how the text begins: all of it, when it is short.
	Head []byte
}

// NewInput prepares r for recognising and reading.
func NewInput(name string, r io.Reader, options Options) (*Input, error) {
	raw := bufio.NewReaderSize(r, headSize)
	magic, _ := raw.Peek(2)
	gzipped := string(magic) == "\x1f\x8b"
	if gzipped {
		unzipped, err := gzip.NewReader(raw)
		if err != nil {
			return nil, fmt.Errorf("decompressing: %w", err)
		}
		raw = bufio.NewReaderSize(unzipped, headSize)
	}
	var unmarked transform.Transformer = transform.Nop
	if magic, _ := raw.Peek(4); options.Encoding != nil && !table.IsWorkbook(magic) {
		unmarked = options.Encoding.NewDecoder()
	}
	text := bufio.NewReaderSize(transform.NewReader(Limited(raw, MaxInput, errTooLarge), unicode.BOMOverride(unmarked)), headSize)
	head, err := text.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return &Input{Reader: text, Options: options, Name: name, Gzipped: gzipped, Head: bytes.Clone(head)}, nil
}

// IsJSON reports whether the input begins like a JSON object or array.
func (in *Input) IsJSON() bool {
	text := bytes.TrimSpace(in.Head)
	return len(text) > 0 && (text[0] == '{' || (text[0] == '[' && !startsBracketedName(text)))
}

// IsHTML reports whether the input begins like a web page.
func (in *Input) IsHTML() bool {
	return strings.HasPrefix(http.DetectContentType(in.Head), "text/html") ||
		(bytes.HasPrefix(bytes.TrimSpace(in.Head), []byte("<")) && bytes.Contains(bytes.ToLower(in.Head), []byte("<html")))
}

// startsBracketedName tells a table whose first header is "[name]" from a JSON array.
func startsBracketedName(text []byte) bool {
	return len(text) > 1 && text[1]|0x20 >= 'a' && text[1]|0x20 <= 'z'
}

// HasKeys reports whether the input is JSON with all of these keys near its start.
func (in *Input) HasKeys(keys ...string) bool {
	for _, key := range keys {
		if !bytes.Contains(in.Head, []byte(`"`+key+`"`)) {
			return false
		}
	}
	return in.IsJSON()
}

// Limited fails with tooLarge once too much is read, where io.LimitReader would pass for the end of the file.
func Limited(r io.Reader, most int64, tooLarge error) io.Reader { return &limited{r, most, tooLarge} }

type limited struct {
	r        io.Reader
	left     int64
	tooLarge error
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	if l.left -= int64(n); l.left < 0 {
		return n, l.tooLarge
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return n, ErrCutShort
	}
	return n, err
}

// Cancellable fails once the context is done.
func Cancellable(ctx context.Context, r io.Reader) io.Reader { return cancellable{ctx, r} }

type cancellable struct {
	ctx context.Context
	r   io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}
