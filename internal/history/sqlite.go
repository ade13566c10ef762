package history

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// busyTimeout is how long to wait for another process's write, which may be of a huge run.
const busyTimeout = 2 * time.Minute

type sqlite struct{}

func openSQLite(path string, create bool) (*sql.DB, error) {
	// The file is made here so that it is private from the start; SQLite gives its journals the same mode.
	// An existing one is never opened, since closing it would drop the locks that this process holds on it.
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && !create {
		return nil, ErrNoStore
	} else if errors.Is(err, fs.ErrNotExist) {
		file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			err = file.Close()
		}
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, fmt.Errorf("the store cannot be made: %w", errors.Unwrap(err))
		}
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"), RawQuery: url.Values{
		"_txlock": {"immediate"},
		// In WAL mode, "normal" can lose the last commits in a power cut, but then loses the cursor with its data.
		"_pragma": {fmt.Sprintf("busy_timeout(%d)", busyTimeout.Milliseconds()), "synchronous(normal)", "cache_size(-16000)"},
	}.Encode()}
	return sql.Open("sqlite", address.String())
}

func (sqlite) words() map[string]any {
	return map[string]any{
		"key":       func() string { return "INTEGER PRIMARY KEY" },
		"bytes":     func() string { return "BLOB" },
		"clustered": func() string { return "WITHOUT ROWID" },
		"now":       func() string { return "CAST(strftime('%s', 'now') AS INTEGER) * 1000" },
		"time": func(millis string) string {
			return "strftime('%Y-%m-%d %H:%M:%f', (" + millis + ") / 1000.0, 'unixepoch')"
		},
	}
}

func (sqlite) exists() string {
	return "SELECT count(*) FROM sqlite_master WHERE name = 'makespan_store'"
}

func (sqlite) clock() string                 { return "CAST(round(unixepoch('subsec') * 1000) AS INTEGER)" }
func (sqlite) brief() (before, first string) { return "PRAGMA synchronous = full", "" }

// Every writing transaction locks the whole file.
func (sqlite) lockSchema(context.Context, *sql.Tx) error { return nil }

func (sqlite) lock(ctx context.Context, s *Store, key int64) (func(), error) {
	// Every path to the store must lead to the same lock.
	path, err := filepath.EvalSymlinks(s.address)
	if err == nil {
		err = os.MkdirAll(path+"-locks", 0o700)
	}
	if err != nil {
		return nil, err
	}
	file := flock.New(filepath.Join(path+"-locks", fmt.Sprintf("%016x", uint64(key))))
	_, err = file.TryLockContext(ctx, 20*time.Millisecond)
	return func() { _ = file.Close() }, err
}

// prepareToWrite lets readers carry on during writes. SQLite does not wait for other processes when changing mode.
func (sqlite) prepareToWrite(ctx context.Context, db *sql.DB) error {
	for deadline := time.Now().Add(busyTimeout); ; time.Sleep(10 * time.Millisecond) {
		_, err := db.ExecContext(ctx, "PRAGMA journal_mode = wal")
		if failure, ok := errors.AsType[*driver.Error](err); !ok || failure.Code()&0xff != codes.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
	}
}

// insert uses statements of a few fixed lengths, so that each is prepared once.
func (sqlite) insert(ctx context.Context, tx *Tx, table string, columns []string, values []any) error {
	row := "(?" + strings.Repeat(",?", len(columns)-1) + ")"
	for _, rows := range []int{256, 16, 1} {
		if len(values) < rows*len(columns) {
			continue
		}
		// OR FAIL spares SQLite a journal for each statement. A failure rolls back the whole transaction anyway.
		query := fmt.Sprintf("INSERT OR FAIL INTO %s (%s) VALUES %s%s", table, strings.Join(columns, ","), row, strings.Repeat(","+row, rows-1))
		for ; len(values) >= rows*len(columns); values = values[rows*len(columns):] {
			if err := tx.Exec(ctx, query, values[:rows*len(columns)]...); err != nil {
				return err
			}
		}
	}
	return nil
}
