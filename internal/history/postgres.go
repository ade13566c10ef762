package history

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

type postgres struct{}

// openPostgres also returns a name for the store that has no password in it.
func openPostgres(address string) (db *sql.DB, name string, err error) {
	if !strings.HasPrefix(address, "postgres://") && !strings.HasPrefix(address, "postgresql://") {
		return nil, "the store", errors.New("it must be the path of a SQLite file, or a postgres:// URL")
	}
	config, err := pgx.ParseConfig(address)
	// The driver's error can quote the URL, and a slash in a password turns it into a host or database.
	if err != nil || strings.Contains(config.Database, "@") {
		return nil, "the store", errors.New("its URL cannot be used; write postgres://USER:PASSWORD@HOST/DATABASE, with special characters percent-encoded")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 15*time.Second)
	// A connection whose server has vanished is noticed in half a minute, and not in many.
	config.DialFunc = (&net.Dialer{Timeout: config.ConnectTimeout, KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 10 * time.Second, Interval: 5 * time.Second, Count: 4}}).DialContext
	// A process that freezes while it holds the store's lock must not stop the others for ever.
	for setting, value := range map[string]string{"idle_in_transaction_session_timeout": "5min", "statement_timeout": "30min", "application_name": "makespan"} {
		config.RuntimeParams[setting] = cmp.Or(config.RuntimeParams[setting], value)
	}
	name = fmt.Sprintf("postgres://%s:%d/%s", config.Host, config.Port, config.Database)
	return stdlib.OpenDB(*config, stdlib.OptionAfterConnect(checkEncoding)), name, nil
}

// checkEncoding refuses a database that would reject some text, since one message could then fail every later write.
// An encoding of single bytes takes any text, so long as none is converted to it.
func checkEncoding(ctx context.Context, conn *pgx.Conn) error {
	server, client := conn.PgConn().ParameterStatus("server_encoding"), conn.PgConn().ParameterStatus("client_encoding")
	multibyte := strings.HasPrefix(server, "EUC_") || server == "MULE_INTERNAL"
	if server == "" || server == "UTF8" || server == "SQL_ASCII" || (client == server && !multibyte) {
		return nil
	}
	_ = conn.Close(ctx)
	return fmt.Errorf("its encoding, %s, cannot hold all text; use a database made with ENCODING 'UTF8'", server)
}

func (postgres) words() map[string]any {
	return map[string]any{
		"key":       func() string { return "BIGINT PRIMARY KEY" },
		"bytes":     func() string { return "BYTEA" },
		"clustered": func() string { return "" },
		"now":       func() string { return "CAST(extract(epoch FROM now()) * 1000 AS BIGINT)" },
		"time":      func(millis string) string { return "to_timestamp((" + millis + ") / 1000.0)" },
	}
}

// The catalogue is queried as a table, which unlike to_regclass sees what another process has just committed.
func (postgres) exists() string {
	return "SELECT count(*) FROM pg_tables WHERE tablename = 'makespan_store' AND schemaname = ANY (current_schemas(false))"
}

func (postgres) clock() string {
	return "CAST(floor(extract(epoch FROM clock_timestamp()) * 1000) AS BIGINT)"
}

// A queue's tables grow and shrink faster than their statistics follow, so plans are held to their indexes.
func (postgres) brief() (before, first string) {
	return "", "SET LOCAL idle_in_transaction_session_timeout = '5s'; SET LOCAL statement_timeout = '5min'; SET LOCAL jit = off; SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off"
}

func (postgres) lockSchema(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, "SELECT pg_advisory_xact_lock(hashtext('makespan schema'))")
	return err
}

// A transaction's lock, unlike a session's, works through a connection pooler and is taken from a frozen process.
func (postgres) lock(ctx context.Context, s *Store, key int64) (func(), error) {
	tx, err := s.db.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return nil, err
	}
	release := func() { _ = tx.Rollback() }
	if _, err = tx.ExecContext(ctx, "SELECT pg_advisory_xact_lock($1)", key); err != nil {
		release()
	}
	return release, err
}

func (postgres) prepareToWrite(context.Context, *sql.DB) error { return nil }

func (postgres) insert(ctx context.Context, tx *Tx, table string, columns []string, values []any) error {
	return tx.conn.Raw(func(conn any) error {
		_, err := conn.(*stdlib.Conn).Conn().CopyFrom(ctx, pgx.Identifier{table}, columns,
			pgx.CopyFromSlice(len(values)/len(columns), func(row int) ([]any, error) { return values[row*len(columns):][:len(columns)], nil }))
		return err
	})
}
