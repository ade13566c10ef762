package sink

import (
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"makespan/internal/record"
	"makespan/internal/table"
)

// csvFormat does its own quoting, as encoding/csv cannot tell NULL from empty text.
type csvFormat struct {
	fields []record.Field
	json   *record.JSONWriter
}

func (c csvFormat) appendRow(data []byte, row record.Row) ([]byte, error) {
	for i, v := range row {
		if i > 0 {
			data = append(data, ',')
		}
		if v.Kind == record.Null {
			continue
		}
		text, err := c.cell(i, v)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.fields[i].Name, err)
		}
		data = appendCell(data, text)
	}
	return append(data, '\n'), nil
}

func (c csvFormat) cell(field int, v record.Value) (string, error) {
	switch v.Kind {
	case record.Binary:
		// It may begin with a plus sign.
		return escape(base64.StdEncoding.EncodeToString([]byte(v.Text))), nil
	case record.List, record.JSON:
		text, err := c.json.AppendValue(nil, field, v)
		return string(text), err
	case record.Text:
		if !utf8.ValidString(v.Text) {
			return "", record.ErrNotUTF8
		}
		return escape(v.Text), nil
	}
	return v.Text, nil
}

func escape(text string) string {
	if text == "" {
		return ""
	}
	return table.Escape(text)
}

func appendCell(data []byte, text string) []byte {
	// Alone on a line, \. would end PostgreSQL's COPY.
	if text != "" && text != `\.` && !strings.ContainsAny(text, ",\"\r\n") {
		return append(data, text...)
	}
	return append(append(append(data, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

func (c csvFormat) write(ctx context.Context, to *os.File, parts partList) error {
	var header []byte
	for _, f := range c.fields {
		header = append(appendCell(header, escape(f.Name)), ',')
	}
	header[len(header)-1] = '\n'
	if _, err := to.Write(header); err != nil {
		return err
	}
	return parts.copyTo(ctx, to)
}
