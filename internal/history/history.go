// Package history stores runs in SQLite or PostgreSQL: one schema and one set of queries serve both.
//
// Every write takes the store's one lock and gives each new or changed run the next change number, so whoever has
// read up to a number has missed nothing before it.
package history

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"sync"

	"makespan/internal/timeline"
)

// Options say how to open a store.
type Options struct {
	// Create makes the store if there is none. Without it, that is ErrNoStore.
	Create bool
	// Scheduler returns the traits of the scheduler with a name, which are not stored.
	Scheduler func(name string) timeline.Scheduler
}

// ErrNoStore is a store that has not been made yet.
var ErrNoStore = errors.New("there is no store yet")

// Store is the history of runs. It is safe for concurrent use, by several processes too.
type Store struct {
	Options
	db      *sql.DB
	dialect dialect

	writing sync.Mutex
	// These are known to be stored. Neither jobs nor steps are ever deleted.
	jobs  map[timeline.Job]int64
	steps map[int64]struct{}
}

// A dialect is all that differs between the databases.
type dialect interface {
	// words fills in a migration's text.
	words() map[string]any
	// exists is a query for the number of tables called makespan_store.
	exists() string
	// lockSchema, in a transaction, keeps other processes from migrating at the same time.
	lockSchema(ctx context.Context, tx *sql.Tx) error
	// prepareToWrite runs once the store is known to be of our version.
	prepareToWrite(ctx context.Context, db *sql.DB) error
	// insert adds rows in bulk. Values holds them one after the other.
	insert(ctx context.Context, tx *transaction, table string, columns []string, values []any) error
}

// IsURL reports whether a store's address is meant for a server. A mistyped one must not become a file's name.
func IsURL(address string) bool {
	return strings.Contains(address, "://") || strings.HasPrefix(address, "postgres:") || strings.HasPrefix(address, "postgresql:") || strings.Contains(address, "password=")
}

// Open opens the store in a SQLite file, or at a postgres:// URL, and brings its schema up to date.
func Open(ctx context.Context, address string, options Options) (*Store, error) {
	s := &Store{Options: options, jobs: map[timeline.Job]int64{}, steps: map[int64]struct{}{}}
	var err error
	name := address
	if IsURL(address) {
		s.dialect = postgres{}
		s.db, name, err = openPostgres(address)
	} else {
		s.dialect = sqlite{}
		s.db, err = openSQLite(strings.TrimPrefix(address, "sqlite:"), options.Create)
	}
	if err == nil {
		if err = s.migrate(ctx, migrations); err != nil {
			_ = s.db.Close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return s, nil
}

// Close closes the store.
func (s *Store) Close() error { return s.db.Close() }

// transaction keeps its connection at hand, for bulk loading, and the statements that it has prepared.
type transaction struct {
	*sql.Tx
	conn     *sql.Conn
	prepared map[string]*sql.Stmt
}

// transact runs use in a transaction. One that only reads sees the store as it was at one moment.
func (s *Store) transact(ctx context.Context, readOnly bool, use func(*transaction) error) error {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	options := &sql.TxOptions{}
	if readOnly {
		options = &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead}
	}
	tx, err := conn.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // After a commit there is nothing to roll back.
	if err := use(&transaction{tx, conn, map[string]*sql.Stmt{}}); err != nil {
		return err
	}
	return tx.Commit()
}

func (t *transaction) statement(ctx context.Context, query string) (statement *sql.Stmt, err error) {
	if statement = t.prepared[query]; statement == nil {
		statement, err = t.PrepareContext(ctx, query)
		t.prepared[query] = statement
	}
	return statement, err
}

// Statements within a transaction take no cancellation of their own: the transaction has it, and
// watching for it would cost a goroutine for each.
func (t *transaction) exec(ctx context.Context, query string, args ...any) error {
	statement, err := t.statement(ctx, query)
	if err == nil {
		_, err = statement.ExecContext(context.WithoutCancel(ctx), args...)
	}
	return err
}

// each scans every row of a query into the targets, and then calls use.
func (t *transaction) each(ctx context.Context, query string, args, targets []any, use func()) error {
	statement, err := t.statement(ctx, query)
	if err != nil {
		return err
	}
	rows, err := statement.QueryContext(context.WithoutCancel(ctx), args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		use()
	}
	return rows.Err()
}
