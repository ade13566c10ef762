package sqldb

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"makespan/internal/record"
)

// Conn is one lasting connection, with one query open at a time.
type Conn struct {
	*sql.Conn
	*Database
	pool    *sql.DB
	hangUp  context.CancelFunc
	restart string // begins PostgreSQL's transaction, and again after an error
	access  Access
}

// connect returns a connection that lasts no longer than the context.
func (d *Database) connect(ctx context.Context, open func() (*sql.DB, error)) (c *Conn, err error) {
	c = &Conn{Database: d}
	if c.pool, err = open(); err != nil {
		return nil, err
	}
	// Not a deadline, since SQL Server's connection lasts only as long as this context.
	ctx, c.hangUp = context.WithCancel(ctx)
	slow := time.AfterFunc(ConnectTimeout, c.hangUp)
	if c.Conn, err = c.pool.Conn(ctx); !slow.Stop() && err != nil {
		err = fmt.Errorf("no answer within %s", ConnectTimeout)
	}
	if err != nil {
		c.Close()
		return nil, fmt.Errorf("connecting: %w", err)
	}
	return c, nil
}

// Close closes the connection.
func (c *Conn) Close() {
	if c.Conn != nil {
		_ = c.Conn.Close()
	}
	_ = c.pool.Close()
	c.hangUp()
}

// PostgreSQL's settings belong to a transaction, or a connection pooler would pass them on to other clients.
const postgresReading = "BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY; SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres; SET LOCAL bytea_output = hex; " +
	"SET LOCAL extra_float_digits = 3; SET LOCAL jit = off; SET LOCAL idle_in_transaction_session_timeout = 0"

// Connect connects for reading only, except to SQL Server, which has no such thing. Each query sees the data as it is
// when that query starts. The connection lasts no longer than the context.
func (d *Database) Connect(ctx context.Context) (*Conn, error) {
	return d.prepared(ctx, d.open, map[Dialect][]string{
		Postgres: {postgresReading},
		// A result is read only as fast as it is used.
		MySQL:  {"SET SESSION TRANSACTION READ ONLY", "SET time_zone = '+00:00', net_write_timeout = 86400"},
		SQLite: {"PRAGMA cache_size = -4000"},
	})
}

// ConnectToWrite is Connect without the guard. A SQLite file is made if there is none.
func (d *Database) ConnectToWrite(ctx context.Context) (*Conn, error) {
	return d.prepared(ctx, d.openToWrite, map[Dialect][]string{MySQL: {"SET time_zone = '+00:00', sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES')"}})
}

func (d *Database) prepared(ctx context.Context, open func() (*sql.DB, error), settings map[Dialect][]string) (*Conn, error) {
	c, err := d.connect(ctx, open)
	if err != nil {
		return nil, d.Explain(err)
	}
	for _, setting := range settings[d.Dialect] {
		if _, err := c.ExecContext(ctx, setting); err != nil {
			c.Close()
			return nil, d.Explain(err)
		}
		if d.Dialect == Postgres {
			c.restart = "ROLLBACK; " + setting
		}
	}
	return c, nil
}

// Each calls use with every row of a query. The row is reused, but its texts may be kept. Arguments are as Bind returns.
func (c *Conn) Each(ctx context.Context, query string, args []any, use func(record.Row) error) error {
	if c.Dialect == Postgres {
		return c.eachOfPostgres(ctx, query, args, use)
	}
	rows, err := c.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	row, targets := make(record.Row, len(types)), make([]any, len(types))
	for i, t := range types {
		targets[i] = &cell{value: &row[i], kind: c.Dialect.kindOf(t.DatabaseTypeName()), typeName: t.DatabaseTypeName()}
	}
	for rows.Next() {
		if err = rows.Scan(targets...); err == nil {
			err = use(row)
		}
		if err != nil {
			return err
		}
	}
	return rows.Err()
}

// All returns every row of a query.
func (c *Conn) All(ctx context.Context, query string, args ...any) (rows []record.Row, err error) {
	err = c.Each(ctx, query, args, func(row record.Row) error {
		rows = append(rows, append(record.Row(nil), row...))
		return nil
	})
	return rows, err
}
