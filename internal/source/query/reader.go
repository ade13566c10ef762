package query

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"makespan/internal/source"
	"makespan/internal/source/tasktable"
	"makespan/internal/sqldb"
	"makespan/internal/table"
	"makespan/internal/timeline"
)

// Reader turns a query's result into runs.
type Reader struct {
	source.Options
	Origin   string
	Dialects []tasktable.Dialect
}

// errNoRows stops the table's reader once it has accepted the header, since it would refuse a table with no rows.
var errNoRows = errors.New("no rows")

// Runs returns the checked runs in a result. The columns are verified even if there are no rows.
func (r Reader) Runs(ctx context.Context, columns []string, rows sqldb.Rows) (runs []*timeline.Run, err error) {
	in := &source.Input{Options: r.Options, Name: r.Origin, Formats: []source.Format{tasktable.Format(r.Dialects...)}}
	result := &table.Table{Header: table.Row{Cells: columns}, Rows: func(yield func(table.Row, error) bool) {
		row, groups := table.Row{Cells: make([]string, len(columns))}, r.groupColumns(columns)
		for values, err := range rows {
			for i, value := range values {
				// Only a group can be empty yet known. Elsewhere a blank cell stands for both.
				switch row.Cells[i] = Cell(value); {
				case groups[i] && value == nil:
					row.Cells[i] = "NULL"
				case groups[i] && row.Cells[i] == "":
					row.Cells[i] = table.Escape("")
				}
			}
			if row.Line++; !yield(row, err) {
				return
			}
		}
		if row.Line == 0 {
			yield(row, errNoRows)
		}
	}}
	err = tasktable.Read(ctx, in, result, r.Dialects, r.Checked(r.Origin, func(run *timeline.Run) error {
		runs = append(runs, run)
		return nil
	}))
	if errors.Is(err, errNoRows) {
		return nil, nil
	}
	return runs, err
}

func (r Reader) groupColumns(columns []string) []bool {
	names := []string{"group", "groupname", "pool", "queue", "partition"}
	for _, dialect := range r.Dialects {
		names = append(names, strings.Fields(dialect.Headers[tasktable.Group])...)
	}
	if chosen, ok := r.Table.Columns[tasktable.Group.String()]; ok {
		names = []string{chosen}
	}
	groups := make([]bool, len(columns))
	for i, column := range columns {
		header := (tasktable.Header{Cells: []string{column}})
		groups[i] = header.Has(names...) || slices.Contains(names, strconv.Itoa(i+1))
	}
	return groups
}

// Cell writes one of a row's values so that a table's reader cannot mistake it.
func Cell(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case time.Time:
		return v.UTC().Format(time.RFC3339Nano)
	case sqldb.WallTime:
		return v.Format(time.DateTime + ".000")
	case time.Duration:
		return strconv.FormatInt(v.Milliseconds(), 10) + "ms"
	case float64:
		return number(strconv.FormatFloat(v, 'f', -1, 64))
	case sqldb.Decimal:
		return number(string(v))
	case []byte:
		if !utf8.Valid(v) || slices.ContainsFunc(v, func(b byte) bool { return b < ' ' && !unicode.IsSpace(rune(b)) }) {
			return "0x" + hex.EncodeToString(v)
		}
		return text(string(v))
	case string:
		return text(v)
	}
	return fmt.Sprint(value)
}

// number avoids exactly three decimals, which could pass for a group of thousands.
func number(written string) string {
	whole, fraction, _ := strings.Cut(written, ".")
	switch fraction = strings.TrimRight(fraction, "0"); len(fraction) {
	case 0:
		return whole
	case 3:
		fraction += "0"
	}
	return whole + "." + fraction
}

// text drops the padding of CHAR columns, and escapes only what would be misread, since it may be a time or a number.
func text(value string) string {
	value = strings.TrimSpace(strings.ToValidUTF8(value, "\uFFFD"))
	if read, _ := table.Text(value); read != value {
		return table.Escape(value)
	}
	return value
}
