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
	address string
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
	// lock takes a lock that is apart from the store's own, and lasts no longer than the process.
	lock(ctx context.Context, s *Store, key int64) (release func(), err error)
	// clock is the present in milliseconds, on the database's clock.
	clock() string
	// brief returns WriteBriefly's settings, for before the transaction and for its start.
	brief() (before, first string)
	// prepareToWrite runs once the store is known to be of our version.
	prepareToWrite(ctx context.Context, db *sql.DB) error
	// insert adds rows in bulk. Values holds them one after the other.
	insert(ctx context.Context, tx *Tx, table string, columns []string, values []any) error
}

// IsURL reports whether a store's address is meant for a server. A mistyped one must not become a file's name.
func IsURL(address string) bool {
	return strings.Contains(address, "://") || strings.HasPrefix(address, "postgres:") || strings.HasPrefix(address, "postgresql:") || strings.Contains(address, "password=")
}

// Open opens the store in a SQLite file, or at a postgres:// URL, and brings its schema up to date.
func Open(ctx context.Context, address string, options Options) (*Store, error) {
	s := &Store{Options: options, address: address, jobs: map[timeline.Job]int64{}, steps: map[int64]struct{}{}}
	var err error
	name := address
	if IsURL(address) {
		s.dialect = postgres{}
		s.db, name, err = openPostgres(address)
	} else {
		s.dialect, s.address = sqlite{}, strings.TrimPrefix(address, "sqlite:")
		s.db, err = openSQLite(s.address, options.Create)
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

// DB returns the store's connections, for the queue that shares them. URL is empty on SQLite.
func (s *Store) DB() (db *sql.DB, url string) {
	if IsURL(s.address) {
		return s.db, s.address
	}
	return s.db, ""
}

// Exclusively runs use while no other process or goroutine is doing so under the same name, waiting for its turn.
// A process that dies lets go at once.
func (s *Store) Exclusively(ctx context.Context, name string, use func() error) error {
	release, err := s.dialect.lock(ctx, s, int64(hash(0).text(name)))
	if err != nil {
		return err
	}
	defer release()
	return use()
}

// Address returns the store's path or URL, which may hold a password.
func (s *Store) Address() string { return s.address }

// Stamp runs one statement without the store's lock, with the store's clock for its %s. It reports whether a row changed.
func (s *Store) Stamp(ctx context.Context, statement string, args ...any) (bool, error) {
	result, err := s.db.ExecContext(ctx, fmt.Sprintf(statement, s.dialect.clock()), args...)
	if err != nil {
		return false, err
	}
	changed, err := result.RowsAffected()
	return changed > 0, err
}
