// Package record is the data that flows carry: values kept as exact text, so that none changes on its way.
package record

import (
	"slices"
	"strings"
)

// Kind is what a value is, whichever database it came from.
type Kind uint8

// The kinds, and the text that each has.
const (
	Null      Kind = iota // as a field's kind, it is not known: SQLite's values each have their own
	Bool                  // true or false
	Integer               // digits, up to an unsigned 64 bits
	Decimal               // digits with an optional point, or NaN or [-]Infinity
	Float                 // as strconv.ParseFloat reads it, or NaN or [-]Infinity
	Text                  // also any type that has no kind of its own, as its database writes it
	Binary                // the bytes themselves
	Date                  // 2025-03-01
	Timestamp             // 2025-03-01T02:00:00.25, in no zone
	Instant               // 2025-03-01T02:00:00.25Z
	JSON                  // a document
	List                  // none: see Value.Rows
)

func (k Kind) String() string {
	return [...]string{"null", "boolean", "integer", "decimal", "float", "text", "binary", "date", "timestamp", "instant", "JSON", "list"}[k]
}

// IsNumber reports whether the kind is Integer, Decimal or Float.
func (k Kind) IsNumber() bool { return k >= Integer && k <= Float }

// IsTime reports whether the kind is Date, Timestamp or Instant.
func (k Kind) IsTime() bool { return k >= Date && k <= Instant }

// Value is one field of one row. Its zero value is NULL. A date or time that has no such text, as infinity or
// 0000-00-00 has not, is of the kind Text, whatever its field's.
type Value struct {
	Kind Kind
	Text string
	rows *[]Row
}

// ListOf returns a list, which keeps the slice.
func ListOf(rows *[]Row) Value { return Value{Kind: List, rows: rows} }

// Rows returns the items of a list.
func (v Value) Rows() []Row {
	if v.rows == nil {
		return nil
	}
	return *v.rows
}

// AsInteger returns a boolean as 1 or 0.
func (v Value) AsInteger() Value {
	if v.Text == "true" {
		return Value{Kind: Integer, Text: "1"}
	}
	return Value{Kind: Integer, Text: "0"}
}

// Row has a value for each field. Rows are shared, so none is changed once made.
type Row []Value

// Field describes a column, or a list that a flow has nested.
type Field struct {
	Name string
	Kind Kind
	// Precision and Scale are a decimal's; 0 when it has no limit, or that is not known.
	Precision, Scale int
	// Unsigned is set for an integer that may not fit a signed 64 bits.
	Unsigned bool
	// Fields are those of a list's rows.
	Fields []Field
	// Origin is set for a column that is as its database has it.
	Origin *Origin
}

// Origin is a column's type in its database.
type Origin struct {
	// Database is the URL, without its password.
	Database string
	// Type is as a cast writes it on PostgreSQL, with no length, and elsewhere as the driver names it.
	Type string
	// Collation is the bare name on MySQL and SQL Server. On PostgreSQL it is quoted, and empty for the default one.
	Collation string
}

// Index returns the position of the field with a name, or -1.
func Index(fields []Field, name string) int {
	return slices.IndexFunc(fields, func(f Field) bool { return f.Name == name })
}

// IndexFold is Index, but the case need not match, unless that leaves a choice.
func IndexFold(fields []Field, name string) int {
	if i := Index(fields, name); i >= 0 {
		return i
	}
	alike := func(f Field) bool { return strings.EqualFold(f.Name, name) }
	i := slices.IndexFunc(fields, alike)
	if slices.ContainsFunc(fields[i+1:], alike) {
		return -1
	}
	return i
}
