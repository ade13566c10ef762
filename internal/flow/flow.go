// Package flow runs data flows: it reads a source in partitions, joins each batch with its secondaries, and writes the result.
package flow

import (
	"cmp"
	"fmt"
	"strings"

	"makespan/internal/record"
	"makespan/internal/sqldb"
)

// Flow is a flow file, with its values resolved.
type Flow struct {
	// Name is the job's name in the history.
	Name string
	// Digest changes with the file's text.
	Digest      string
	Source      Source
	Steps       []Step
	Destination Destination
	// Threads and BatchSize are chosen by the flow when 0.
	Threads, BatchSize int
	// MostRejects is how many bad records are set aside before the run fails.
	MostRejects int
	// Rejects is the file that keeps them.
	Rejects string
	// WorkFolder holds what is done so far, until the run succeeds.
	WorkFolder string
}

// Table is a table or a query in a database.
type Table struct {
	Database    *sqldb.Database
	Name, Query string
}

// Source is where the records come from.
type Source struct {
	Table
	// Key is unique, and defaults to the primary key.
	Key          []string
	PartitionKey string
}

// Step has one of its parts set.
type Step struct {
	Join    *Join
	Filter  string
	Convert *Convert
}

// Join is a Compose step if As is set, and otherwise a Merge.
type Join struct {
	Table
	Match []Match
	// Columns are those taken from the secondary; all of them if there are none.
	Columns []string
	// As names the list of matches.
	As string
	// Outer keeps a record with no match, and Prefix goes before the names of merged columns.
	Outer  bool
	Prefix string
	Lookup Lookup
	// BatchSize, if set, is the most keys in one query.
	BatchSize int
}

// Match is a secondary's column that must equal a field of the record.
type Match struct{ Column, Field string }

// Find returns the positions of its column and its field.
func (m Match) Find(columns, fields []record.Field) (column, field int, err error) {
	column, columnErr := FieldNamed(columns, m.Column)
	field, fieldErr := FieldNamed(fields, m.Field)
	if err := cmp.Or(columnErr, fieldErr); err != nil {
		return 0, 0, fmt.Errorf("match pairs a column of the secondary with a field of the record, and %w", err)
	}
	return column, field, nil
}

// Lookup is how a secondary is asked for a batch's matches.
type Lookup string

// The ways to look up.
const (
	Auto   Lookup = "auto"
	Index  Lookup = "index"
	Scan   Lookup = "scan"
	InList Lookup = "in-list"
)

// Convert reshapes each record: it unpacks, then sets, then keeps or drops.
type Convert struct {
	// Unpack names a list. Each of its rows becomes a record, with the other fields beside it.
	Unpack     string
	Prefix     string
	Set        []Assignment
	Keep, Drop []string
}

// Assignment gives a field the value of a formula.
type Assignment struct{ Field, Formula string }

// Destination is a file, or else a table.
type Destination struct {
	File     string
	Database *sqldb.Database
	Table    string
	// Mode is append, replace or empty.
	Mode string
}

// FieldNamed is record.IndexFold, with an error that lists the fields.
func FieldNamed(fields []record.Field, name string) (int, error) {
	if i := record.IndexFold(fields, name); i >= 0 {
		return i, nil
	}
	var names []string
	for _, f := range fields {
		names = append(names, f.Name)
	}
	return 0, fmt.Errorf("there is no %q among %s", name, strings.Join(names, ", "))
}
