package record

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"
)

// ErrNotUTF8 is text that could be written only by altering it.
var ErrNotUTF8 = errors.New("the text is not valid UTF-8")

// JSONWriter writes rows as JSON objects, each on one line. It is safe for concurrent use.
type JSONWriter struct{ members []member }

type member struct {
	name, prefix string
	items        JSONWriter
}

// NewJSONWriter returns a writer of rows that have these fields.
func NewJSONWriter(fields []Field) *JSONWriter {
	w := &JSONWriter{make([]member, len(fields))}
	for i, f := range fields {
		prefix, _ := appendText([]byte(","[:min(i, 1)]), strings.ToValidUTF8(f.Name, "\ufffd"))
		w.members[i] = member{f.Name, string(prefix) + ":", *NewJSONWriter(f.Fields)}
	}
	return w
}

// Append adds a row. The result is JSON even with an error: a value that JSON cannot hold is then written as
// {"base64": its bytes}, so that a rejected row can be kept.
func (w *JSONWriter) Append(data []byte, row Row) (_ []byte, first error) {
	data = append(data, '{')
	for i := range row {
		var err error
		m := &w.members[i]
		if data, err = m.appendValue(append(data, m.prefix...), &row[i]); err != nil && first == nil {
			first = fmt.Errorf("%s: %w", m.name, err)
		}
	}
	return append(data, '}'), first
}

// AppendValue is Append for the value of one field.
func (w *JSONWriter) AppendValue(data []byte, field int, v Value) ([]byte, error) {
	return w.members[field].appendValue(data, &v)
}

func (m *member) appendValue(data []byte, v *Value) (_ []byte, first error) {
	switch v.Kind {
	case Null:
		return append(data, "null"...), nil
	case Bool:
		return append(data, v.Text...), nil
	case Integer, Decimal, Float:
		return appendNumber(data, v.Text)
	case Binary:
		return appendBase64(data, v.Text), nil
	case JSON:
		return appendDocument(data, v.Text)
	case List:
		data = append(data, '[')
		for i, item := range v.Rows() {
			if i > 0 {
				data = append(data, ',')
			}
			var err error
			if data, err = m.items.Append(data, item); first == nil {
				first = err
			}
		}
		return append(data, ']'), first
	}
	return appendText(data, v.Text)
}

var numberParts = regexp.MustCompile(`^(?:\+|(-))?(?:0*(\d+)(?:(\.\d+)|\.)?|(\.\d+))([eE][-+]?\d+)?$`)

func appendNumber(data []byte, text string) ([]byte, error) {
	if isPlainNumber(text) {
		return append(data, text...), nil
	}
	parts := numberParts.FindStringSubmatch(text)
	if parts == nil {
		return appendText(data, text) // NaN or an infinity
	}
	if parts[2] == "" {
		parts[2] = "0"
	}
	return append(data, strings.Join(parts[1:], "")...), nil
}

// isPlainNumber is true of most numbers that JSON takes as they are, and of nothing else.
func isPlainNumber(text string) bool {
	text = strings.TrimPrefix(text, "-")
	point := false
	for i := range len(text) {
		if text[i]-'0' > 9 {
			if text[i] != '.' || point || i == 0 || i == len(text)-1 {
				return false
			}
			point = true
		}
	}
	return len(text) == 1 || (text != "" && (text[0] != '0' || text[1] == '.'))
}

func appendText(data []byte, text string) ([]byte, error) {
	for i := range len(text) {
		if c := text[i]; c-' ' >= utf8.RuneSelf-' ' || c == '"' || c == '\\' {
			if !utf8.ValidString(text[i:]) {
				return appendUnfit(data, text), ErrNotUTF8
			}
			w := jx.Writer{Buf: data}
			w.Str(text)
			return w.Buf, nil
		}
	}
	return append(append(append(data, '"'), text...), '"'), nil
}

func appendDocument(data []byte, text string) ([]byte, error) {
	if !utf8.ValidString(text) {
		return appendUnfit(data, text), ErrNotUTF8
	}
	buffer := bytes.NewBuffer(data)
	if err := json.Compact(buffer, []byte(text)); err != nil {
		return appendUnfit(data, text), fmt.Errorf("it is not valid JSON: %w", err)
	}
	return buffer.Bytes(), nil
}

func appendBase64(data []byte, text string) []byte {
	return append(base64.StdEncoding.AppendEncode(append(data, '"'), []byte(text)), '"')
}

func appendUnfit(data []byte, text string) []byte {
	return append(appendBase64(append(data, `{"base64":`...), text), '}')
}
