package sqldb

import (
	"strings"
)

// Quote makes a name stand for itself.
func (d Dialect) Quote(name string) string {
	switch d {
	case SQLServer:
		return "[" + strings.ReplaceAll(name, "]", "]]") + "]"
	case Postgres:
		return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	// SQLite would take a name in double quotes for text, if no column had it.
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}

// QuoteTable quotes a table's name, which may follow its schema's and a dot. A dot within double quotes is part of a name.
func (d Dialect) QuoteTable(name string) string {
	var parts []string
	for _, part := range SplitTable(name) {
		parts = append(parts, d.Quote(part))
	}
	return strings.Join(parts, ".")
}

// SplitTable returns a table's name, after its schema's if it has that.
func SplitTable(name string) (parts []string) {
	for more := true; more; {
		var part string
		if inner, rest, closed := strings.Cut(strings.TrimPrefix(name, `"`), `"`); strings.HasPrefix(name, `"`) && closed && (rest == "" || rest[0] == '.') {
			part = inner
			name, more = strings.CutPrefix(rest, ".")
		} else {
			part, name, more = strings.Cut(name, ".")
		}
		parts = append(parts, part)
	}
	return parts
}

// NameAndSchema returns a table's own name and its schema's, which may be nil, as arguments for a catalogue's query.
func NameAndSchema(table string) (name string, schema any) {
	parts := SplitTable(table)
	if len(parts) > 1 {
		schema = parts[len(parts)-2]
	}
	return parts[len(parts)-1], schema
}
