// Package sqldb connects to PostgreSQL, MySQL, SQL Server and SQLite, and hides how their dialects differ.
package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"makespan/internal/secret"
)

// Dialect is a kind of database.
type Dialect int

// The dialects. MySQL includes MariaDB.
const (
	Postgres Dialect = iota
	MySQL
	SQLServer
	SQLite
)

func (d Dialect) String() string {
	return [...]string{"PostgreSQL", "MySQL", "SQL Server", "SQLite"}[d]
}

// ConnectTimeout bounds reaching a server and logging in.
const ConnectTimeout = 20 * time.Second

// Database is an address that has been checked. It holds no connection.
type Database struct {
	Dialect           Dialect
	shown             string
	secrets           []string
	open, openToWrite func() (*sql.DB, error)
}

// Parse checks a database's URL without connecting.
func Parse(address string) (*Database, error) {
	d := &Database{shown: Redact(address)}
	var err error
	switch scheme, rest, _ := strings.Cut(address, ":"); scheme {
	case "postgres", "postgresql":
		err = d.configure(Postgres, address, postgresConnector)
	case "mysql", "mariadb":
		err = d.configure(MySQL, address, mysqlConnector)
	case "sqlserver":
		err = d.configure(SQLServer, address, sqlServerConnector)
	case "sqlite":
		d.Dialect = SQLite
		d.open, d.openToWrite, err = sqliteOpeners(rest)
	default:
		return nil, errors.New("a database's URL begins with postgres://, mysql:// or sqlserver://, or is sqlite:PATH")
	}
	if err != nil {
		return nil, d.Explain(err)
	}
	return d, nil
}

// String is the URL without its password.
func (d *Database) String() string { return d.shown }

// Explain says which database an error is from, and keeps its password out of it.
func (d *Database) Explain(err error) error {
	return fmt.Errorf("%s: %w", d.shown, secret.Hide(err, d.secrets...))
}

// Read connects, and passes use a transaction that is never committed, and is read-only except on SQL Server, which
// has no such thing. Zone is that of the database's zone-less times; nil is UTC. The timeout covers everything.
func (d *Database) Read(ctx context.Context, zone *time.Location, timeout time.Duration, use func(context.Context, *Session) error) error {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := d.read(limited, zone, use)
	if err == nil {
		return nil
	}
	// A driver's own deadline can pass a moment before the context notices.
	if deadline, _ := limited.Deadline(); ctx.Err() != nil {
		err = ctx.Err()
	} else if !time.Now().Before(deadline) {
		err = fmt.Errorf("no full answer within the timeout of %s: %w", timeout, context.DeadlineExceeded)
	}
	return d.Explain(err)
}

func (d *Database) read(ctx context.Context, zone *time.Location, use func(context.Context, *Session) error) error {
	conn, err := d.connect(ctx, d.open)
	if err != nil {
		return err
	}
	defer conn.Close()
	session, err := begin(ctx, conn.Conn, d.Dialect, zone)
	if err != nil {
		return err
	}
	defer session.tx.Rollback() //nolint:errcheck // Closing the connection rolls back too.
	return use(ctx, session)
}

// MarshalText writes the URL without its password.
func (d *Database) MarshalText() ([]byte, error) { return []byte(d.shown), nil }
