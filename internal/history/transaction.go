package history

import (
	"context"
	"database/sql"
	"fmt"
	"maps"

	"makespan/internal/timeline"
)

// Tx is a transaction, which the store lends to packages whose own tables must change together with the runs.
// Queries number their arguments as $1, on either database.
type Tx struct {
	*sql.Tx
	store    *Store
	conn     *sql.Conn // for bulk loading
	prepared map[string]*sql.Stmt
	// These two are kept once read, until runs are stored.
	allJobs      map[int64]timeline.Job
	failedInside map[int64]bool

	// change is the last change number given out, in a transaction that writes.
	change int64
	// These are new in this transaction, and known to the store only once it commits.
	jobs  map[timeline.Job]int64
	steps map[int64]struct{}
}

// View runs use in a transaction that sees the store as it was at one moment.
func (s *Store) View(ctx context.Context, use func(*Tx) error) error {
	return s.transact(ctx, true, use)
}

// Update runs use in a transaction that holds the store's lock, and commits unless it fails.
func (s *Store) Update(ctx context.Context, use func(*Tx) error) error {
	return s.update(ctx, "", "", use)
}

// update runs one statement before the transaction and another first in it, unless they are empty.
func (s *Store) update(ctx context.Context, before, first string, use func(*Tx) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	jobs, steps := map[timeline.Job]int64{}, map[int64]struct{}{}
	err := s.transactAfter(ctx, before, false, func(tx *Tx) error {
		if first != "" {
			if _, err := tx.ExecContext(ctx, first); err != nil {
				return err
			}
		}
		var version int
		if err := tx.QueryRowContext(ctx, "UPDATE makespan_store SET change = change RETURNING change, version").Scan(&tx.change, &version); err != nil {
			return err
		}
		if version != len(migrations) {
			return fmt.Errorf("another makespan has moved the store to format %d; upgrade this one", version)
		}
		tx.jobs, tx.steps = jobs, steps
		return use(tx)
	})
	if err == nil {
		maps.Copy(s.jobs, jobs)
		if len(s.steps) > 1<<20 {
			clear(s.steps)
		}
		maps.Copy(s.steps, steps)
	}
	return err
}

func (s *Store) transact(ctx context.Context, readOnly bool, use func(*Tx) error) error {
	return s.transactAfter(ctx, "", readOnly, use)
}

func (s *Store) transactAfter(ctx context.Context, before string, readOnly bool, use func(*Tx) error) error {
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if before != "" {
		if _, err := conn.ExecContext(ctx, before); err != nil {
			return err
		}
	}
	options := &sql.TxOptions{}
	if readOnly {
		options = &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead}
	}
	tx, err := conn.BeginTx(ctx, options)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // After a commit there is nothing to roll back.
	if err := use(&Tx{Tx: tx, store: s, conn: conn, prepared: map[string]*sql.Stmt{}}); err != nil {
		return err
	}
	return tx.Commit()
}

// viewed returns what read finds in a transaction of its own.
func viewed[T any](ctx context.Context, s *Store, read func(*Tx) (T, error)) (found T, err error) {
	err = s.View(ctx, func(tx *Tx) error {
		found, err = read(tx)
		return err
	})
	return found, err
}

// LastChange returns the last change number given out. The transaction must be one that writes.
func (t *Tx) LastChange() int64 { return t.change }

// A statement is a query that is ready for its arguments.
type statement interface {
	ExecContext(ctx context.Context, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, args ...any) (*sql.Rows, error)
}

// cachedStatement leaves preparing to PostgreSQL's driver, which does it once for each connection.
type cachedStatement struct {
	tx    *sql.Tx
	query string
}

func (c cachedStatement) ExecContext(ctx context.Context, args ...any) (sql.Result, error) {
	return c.tx.ExecContext(ctx, c.query, args...)
}

func (c cachedStatement) QueryContext(ctx context.Context, args ...any) (*sql.Rows, error) {
	return c.tx.QueryContext(ctx, c.query, args...)
}

func (t *Tx) statement(ctx context.Context, query string) (_ statement, err error) {
	if t.store.dialect == (postgres{}) {
		return cachedStatement{t.Tx, query}, nil
	}
	if t.prepared[query] == nil {
		t.prepared[query], err = t.PrepareContext(ctx, query)
	}
	return t.prepared[query], err
}

// Exec runs a statement, which is prepared once. It takes no cancellation of its own: the transaction has it, and
// watching for it would cost a goroutine for each.
func (t *Tx) Exec(ctx context.Context, query string, args ...any) error {
	statement, err := t.statement(ctx, query)
	if err == nil {
		_, err = statement.ExecContext(context.WithoutCancel(ctx), args...)
	}
	return err
}

// Each scans every row of a query into the targets, and then calls use, if there is one.
func (t *Tx) Each(ctx context.Context, query string, args, targets []any, use func()) error {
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
		if use != nil {
			use()
		}
	}
	return rows.Err()
}

// Insert adds rows in bulk. Values holds them one after the other.
func (t *Tx) Insert(ctx context.Context, table string, columns []string, values []any) error {
	if len(values) == 0 {
		return nil
	}
	return t.store.dialect.insert(ctx, t, table, columns, values)
}
