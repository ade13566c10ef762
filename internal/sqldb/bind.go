package sqldb

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/golang-sql/civil"
	mssql "github.com/microsoft/go-mssqldb"

	"makespan/internal/record"
)

// Bind returns a value as the argument of a query.
func (d Dialect) Bind(v record.Value) any {
	switch {
	case v.Kind == record.Null:
		return nil
	case d == Postgres && v.Kind == record.Binary:
		return `\x` + hex.EncodeToString([]byte(v.Text))
	case d == Postgres:
		return v.Text
	}
	switch v.Kind {
	case record.Bool:
		return v.Text == "true"
	case record.Integer:
		if n, err := strconv.ParseInt(v.Text, 10, 64); err == nil {
			return n
		} else if n, err := strconv.ParseUint(v.Text, 10, 64); err == nil && d == MySQL {
			return n
		}
	case record.Float:
		f, _ := strconv.ParseFloat(v.Text, 64)
		return f
	case record.Binary:
		return append([]byte{}, v.Text...)
	case record.Timestamp, record.Instant:
		return d.bindTime(v)
	}
	return v.Text
}

func (d Dialect) bindTime(v record.Value) any {
	wall := strings.TrimSuffix(v.Text, "Z")
	at, err := time.Parse(TimestampLayout, wall)
	switch {
	case d != SQLServer || err != nil:
		return strings.Replace(wall, "T", " ", 1)
	case v.Kind == record.Timestamp:
		return civil.DateTimeOf(at)
	}
	return at
}

// BindFor is Bind for a value that is compared with a column. SQL Server would convert a varchar column, and lose its
// index, to compare it with text sent as Unicode; only text that a varchar might not hold is sent so.
func (d Dialect) BindFor(column record.Field, v record.Value) any {
	if d == SQLServer && v.Kind == record.Text && IsNarrowText(column) && isASCII(v.Text) {
		return mssql.VarChar(v.Text)
	}
	return d.Bind(v)
}

// IsNarrowText reports whether a column of SQL Server is text that is not Unicode.
func IsNarrowText(column record.Field) bool {
	return column.Origin != nil && (column.Origin.Type == "VARCHAR" || column.Origin.Type == "CHAR")
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > 127 })
}

// MostParameters is how many a statement may have, with a few to spare.
func (d Dialect) MostParameters() int {
	return [...]int{Postgres: 65_000, MySQL: 65_000, SQLServer: 2_000, SQLite: 32_000}[d]
}

// Parameter adds a value to a query's arguments, to be compared with a column, and returns its placeholder.
func (d Dialect) Parameter(args *[]any, column record.Field, v record.Value) string {
	*args = append(*args, d.BindFor(column, v))
	placeholder := d.Placeholder(len(*args))
	if _, fraction, _ := strings.Cut(v.Text, "."); v.Kind == record.Decimal && column.Kind.IsNumber() && (d == MySQL || d == SQLServer) {
		// As text it would be compared as a float, or rounded.
		return fmt.Sprintf("CAST(%s AS DECIMAL(%d, %d))", placeholder, map[Dialect]int{MySQL: 65, SQLServer: 38}[d], min(len(fraction), 30))
	}
	return placeholder
}

// InList returns the plain condition that expressions hold one of some keys, with a placeholder for each value.
func (d Dialect) InList(expressions []string, keys []record.Row, placeholder func(column int, v record.Value) string) string {
	items, separator := make([]string, len(keys)), ", "
	if d == SQLServer {
		separator = " AND "
	}
	for i, key := range keys {
		values := make([]string, len(key))
		for j, expression := range expressions {
			if values[j] = placeholder(j, key[j]); len(key) > 1 && d == SQLServer {
				values[j] = expression + " = " + values[j]
			}
		}
		if items[i] = values[0]; len(key) > 1 {
			items[i] = "(" + strings.Join(values, separator) + ")"
		}
	}
	switch list := strings.Join(items, ", "); {
	case len(expressions) == 1:
		return expressions[0] + " IN (" + list + ")"
	case d == SQLServer: // It has no list of tuples.
		return "(" + strings.Join(items, " OR ") + ")"
	case d == SQLite: // A bare list of tuples uses no index.
		return "(" + strings.Join(expressions, ", ") + ") IN (SELECT * FROM (VALUES " + list + "))"
	default:
		return "(" + strings.Join(expressions, ", ") + ") IN (" + list + ")"
	}
}
