package sink

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
	mssql "github.com/microsoft/go-mssqldb"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"makespan/internal/record"
)

// blamesRow reports whether an error is known to come from a row's values. Any other ends the load.
func blamesRow(err error) bool {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		// The others are a trigger's RAISE, and a value too large for an index.
		return isDataState(e.Code) || e.Code == "P0001" || (e.Code == "54000" && (e.ConstraintName != "" || strings.HasPrefix(e.Routine, "index_form_tuple")))
	}
	if e, ok := errors.AsType[*mysql.MySQLError](err); ok {
		// Truncated, wrong for its type, in no partition, a trigger's SIGNAL, and MySQL's CHECK.
		return isDataState(string(e.SQLState[:])) || slices.Contains([]uint16{1265, 1366, 1526, 1644, 3819}, e.Number)
	}
	if e, ok := errors.AsType[mssql.Error](err); ok {
		if len(e.All) > 0 {
			e = e.All[0] // The last may say only that the statement was ended.
		}
		constraints, conversions := []int32{515, 547, 550, 2601, 2627}, []int32{220, 232, 235, 241, 242, 244, 245, 248, 295, 2628, 8114, 8115, 8152, 8169}
		return slices.Contains(constraints, e.Number) || slices.Contains(conversions, e.Number)
	}
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && slices.Contains([]int{sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_MISMATCH, sqlite3.SQLITE_TOOBIG}, e.Code()&0xff)
}

// isDataState is true of the SQLSTATE classes for data, constraints and a view's check.
func isDataState(state string) bool {
	return slices.Contains([]string{"22", "23", "44"}, state[:min(len(state), 2)])
}

// checkRounding refuses a decimal that its column would round, which databases do without an error.
func (l *load) checkRounding(row record.Row) error {
	for i, v := range row {
		c := &l.columns[i]
		if v.Kind != record.Decimal || (c.Kind != record.Integer && c.Precision == 0) {
			continue
		}
		if _, fraction, _ := digitsOf(v.Text); len(strings.TrimRight(fraction, "0")) > c.Scale {
			return fmt.Errorf("%s: %s would be rounded, as the column keeps %d digits after the point", c.Name, v.Text, c.Scale)
		}
	}
	return nil
}
