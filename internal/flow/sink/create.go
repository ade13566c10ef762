package sink

import (
	"fmt"
	"slices"
	"strings"

	"makespan/internal/record"
	"makespan/internal/sqldb"
)

// usualTypes has a type for each kind but Decimal. JSON is text where the database's own type would rewrite numbers.
var usualTypes = map[record.Kind][4]string{
	// PostgreSQL, MySQL, SQL Server, SQLite
	record.Bool:      {"boolean", "BOOLEAN", "bit", "BOOLEAN"},
	record.Integer:   {"bigint", "BIGINT", "bigint", "INTEGER"},
	record.Float:     {"double precision", "DOUBLE", "float", "REAL"},
	record.Text:      {"text", "LONGTEXT", "nvarchar(max)", "TEXT"},
	record.Binary:    {"bytea", "LONGBLOB", "varbinary(max)", "BLOB"},
	record.Date:      {"date", "DATE", "date", "TEXT"},
	record.Timestamp: {"timestamp", "DATETIME(6)", "datetime2", "TEXT"},
	record.Instant:   {"timestamptz", "DATETIME(6)", "datetimeoffset", "TEXT"},
	record.JSON:      {"json", "LONGTEXT", "nvarchar(max)", "TEXT"},
	record.List:      {"json", "LONGTEXT", "nvarchar(max)", "TEXT"},
}

// portableTypes need no length, and mean the same in any database of a dialect.
var portableTypes = [4][]string{
	sqldb.Postgres:  {"smallint", "integer", "real", "uuid", "jsonb", "interval", "inet", "time without time zone"},
	sqldb.MySQL:     {"TINYINT", "SMALLINT", "MEDIUMINT", "INT"},
	sqldb.SQLServer: {"TINYINT", "SMALLINT", "INT", "REAL", "MONEY", "UNIQUEIDENTIFIER", "TIME"},
}

var schemes = [4][]string{sqldb.Postgres: {"postgres", "postgresql"}, sqldb.MySQL: {"mysql", "mariadb"}, sqldb.SQLServer: {"sqlserver"}}

func createTable(db *sqldb.Database, quoted string, shapes []shape) string {
	columns := make([]string, len(shapes))
	for i := range shapes {
		columns[i] = db.Dialect.Quote(shapes[i].Name) + " " + columnType(db, &shapes[i]) + " NULL"
	}
	return "CREATE TABLE " + quoted + " (" + strings.Join(columns, ", ") + ")" + dialects[db.Dialect].tableOptions
}

func columnType(db *sqldb.Database, s *shape) string {
	d, kind := db.Dialect, s.kind()
	if s.Origin != nil && kind == s.Kind {
		scheme, _, _ := strings.Cut(s.Origin.Database, ":")
		samePostgres := d == sqldb.Postgres && s.Origin.Database == db.String() && kind != record.Decimal && !strings.HasPrefix(s.Origin.Type, "record")
		if samePostgres || (slices.Contains(schemes[d], scheme) && slices.Contains(portableTypes[d], s.Origin.Type)) {
			return s.Origin.Type
		}
	}
	switch {
	case d == sqldb.SQLite && s.Kind == record.Null && (s.mixed() || s.kinds == 0):
		return "" // With no type, each value keeps its own.
	case kind == record.Integer && s.beyondInt64:
		return [...]string{"numeric(20)", "BIGINT UNSIGNED", "decimal(20)", "TEXT"}[d]
	case kind == record.Decimal:
		return decimalType(d, s)
	case kind.IsTime() && s.fraction > [...]int{6, 6, 7, 9}[d]:
		kind = record.Text
	}
	return usualTypes[kind][d]
}

func decimalType(d sqldb.Dialect, s *shape) string {
	// SQLite would make any decimal a float.
	digits, places := [...]int{1000, 65, 38, 0}[d], [...]int{1000, 30, 38, 0}[d]
	fits := s.precision() <= digits && s.fraction <= places
	switch {
	case fits && s.Precision > 0:
		return fmt.Sprintf("DECIMAL(%d, %d)", s.precision(), s.fraction)
	case d == sqldb.Postgres:
		return "numeric"
	case fits && !s.notPlain:
		return fmt.Sprintf("DECIMAL(%d, %d)", digits, s.fraction)
	}
	return usualTypes[record.Text][d]
}
