package sqldb

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"iter"
	"regexp"
	"strings"
	"time"

	mssql "github.com/microsoft/go-mssqldb"
)

// Session is one transaction, with one query open at a time.
type Session struct {
	dialect Dialect
	tx      *sql.Tx
	zone    *time.Location
	offset  *time.Location // the zone's present offset, for servers that may not know its name
}

// Arguments are the values of a statement's parameters. A time is sent as the session's zone shows it, to the second.
type Arguments map[string]any

// Rows yields each row in a slice that is reused. A value is nil, bool, int64, uint64, float64, Decimal, string,
// []byte, time.Duration, time.Time for an exact instant, or WallTime. SQLite has no type for times.
type Rows = iter.Seq2[[]any, error]

func begin(ctx context.Context, conn *sql.Conn, dialect Dialect, zone *time.Location) (s *Session, err error) {
	s = &Session{dialect: dialect, zone: cmp.Or(zone, time.UTC), offset: time.UTC}
	const widest = 13 * 60 * 60 // that MariaDB accepts
	if _, seconds := time.Now().In(s.zone).Zone(); seconds > -widest && seconds <= widest {
		s.offset = time.FixedZone("", seconds)
	}
	offset := time.Now().In(s.offset).Format("-07:00")
	if dialect == MySQL {
		// DDL would end a transaction that was alone in being read-only.
		for _, setting := range []string{"SET SESSION TRANSACTION READ ONLY", "SET time_zone = '" + offset + "'"} {
			if _, err := conn.ExecContext(ctx, setting); err != nil {
				return nil, err
			}
		}
	}
	if s.tx, err = conn.BeginTx(ctx, &sql.TxOptions{ReadOnly: dialect != SQLServer}); err != nil || dialect != Postgres {
		return s, err
	}
	name := s.zone.String()
	if _, err := time.LoadLocation(name); err != nil || name == "Local" || name == "" {
		name = "UTC" + strings.NewReplacer("+", "-", "-", "+").Replace(offset) // POSIX counts westwards.
	}
	if _, err = s.tx.ExecContext(ctx, "SELECT set_config('TimeZone', $1, true), set_config('IntervalStyle', 'postgres', true)", name); err != nil {
		_ = s.tx.Rollback()
	}
	return s, err
}

// bind errs early where one value cannot suit both zoned and zone-less columns.
func (s *Session) bind(value any) any {
	at, isTime := value.(time.Time)
	if !isTime {
		return value
	}
	at = at.Truncate(time.Second).In(s.zone)
	switch _, offset := at.Zone(); {
	case s.dialect == MySQL:
		return min(at.Format(time.DateTime), at.In(s.offset).Format(time.DateTime))
	case s.dialect == SQLServer:
		// It compares a datetime with a datetimeoffset as if it were in UTC.
		return mssql.DateTime1(at.UTC().Add(time.Duration(min(offset, 0)) * time.Second))
	case s.dialect == SQLite && offset == 0:
		return at.Format(time.DateTime)
	}
	// PostgreSQL ignores the offset exactly when the other side has no zone.
	return at.Format(time.DateTime + "-07:00")
}

func (s *Session) run(ctx context.Context, text string, parameters []string, arguments Arguments, use func([]string, Rows) error) error {
	values := make([]any, len(parameters))
	for i, name := range parameters {
		values[i] = s.bind(arguments[name])
	}
	rows, err := s.tx.QueryContext(ctx, text, values...)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	return cmp.Or(use(columns, s.values(rows)), rows.Err())
}

// Columns names a query's columns, at as little cost as the database allows.
func (s *Session) Columns(ctx context.Context, statement Statement, arguments Arguments) (names []string, err error) {
	text, before, after := statement.Text, "", ""
	switch s.dialect {
	case MySQL:
		before, after = "SET sql_select_limit = 0", "SET sql_select_limit = DEFAULT"
	case SQLServer:
		before, after = "SET ROWCOUNT 1", "SET ROWCOUNT 0"
	default:
		text = "SELECT * FROM (" + text + ") AS q LIMIT 0"
	}
	if err := s.set(ctx, before); err != nil {
		return nil, err
	}
	err = s.run(ctx, text, statement.Parameters, arguments, func(columns []string, _ Rows) error { names = columns; return nil })
	return names, cmp.Or(err, s.set(ctx, after))
}

func (s *Session) set(ctx context.Context, setting string) (err error) {
	if setting != "" {
		_, err = s.tx.ExecContext(ctx, setting)
	}
	return err
}

// SQLite numbers the repeats of a name in a subquery.
var repeatNumber = regexp.MustCompile(`:\d+$`)

// Query passes use a query's columns and rows.
func (s *Session) Query(ctx context.Context, statement Statement, arguments Arguments, use func(columns []string, rows Rows) error) error {
	text := statement.Text
	if s.dialect == SQLite {
		// The driver parses a column declared as a time, and loses whether it had a zone. A plus hides the declaration.
		columns, err := s.Columns(ctx, statement, arguments)
		if err != nil {
			return err
		}
		for i, name := range columns {
			name = strings.ReplaceAll(name, `"`, `""`)
			columns[i] = fmt.Sprintf(`+"%s" AS "%s"`, name, repeatNumber.ReplaceAllString(name, ""))
		}
		text = "SELECT " + strings.Join(columns, ", ") + " FROM (" + text + ")"
	}
	return s.run(ctx, text, statement.Parameters, arguments, use)
}

// Now reads the database's clock, to the second.
func (s *Session) Now(ctx context.Context) (time.Time, error) {
	var seconds int64
	err := s.tx.QueryRowContext(ctx, map[Dialect]string{
		Postgres:  "SELECT CAST(floor(extract(epoch FROM clock_timestamp())) AS bigint)",
		MySQL:     "SELECT UNIX_TIMESTAMP()",
		SQLServer: "SELECT CAST(DATEDIFF(second, '20200101', GETUTCDATE()) AS bigint) + 1577836800",
		SQLite:    "SELECT unixepoch()",
	}[s.dialect]).Scan(&seconds)
	return time.Unix(seconds, 0).UTC(), err
}
