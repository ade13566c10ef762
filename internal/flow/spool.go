package flow

import (
	"cmp"
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"makespan/internal/record"
	"makespan/internal/sqldb"
)

// keysInScan is how many keys one scan looks for. They take about a hundred bytes each.
const keysInScan = 250_000

// A spool keeps on disk what scans have found, so that a table with no index is not read again for each batch.
type spool struct {
	mutex  sync.Mutex
	conn   *sqldb.Conn
	folder string
}

func newSpool(ctx context.Context, parent string) (s *spool, err error) {
	s = &spool{folder: parent}
	if err := cmp.Or(os.RemoveAll(s.folder), os.Mkdir(s.folder, 0o700)); err != nil {
		return nil, err
	}
	database, err := sqldb.Parse("sqlite:" + filepath.Join(s.folder, "matches"))
	if err == nil {
		s.conn, err = database.ConnectToWrite(ctx)
	}
	if err != nil {
		return nil, err
	}
	_, err = s.conn.ExecContext(ctx, `PRAGMA journal_mode = off; PRAGMA synchronous = off;
		CREATE TABLE wanted (id INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE); CREATE TABLE found (wanted INTEGER NOT NULL, row BLOB NOT NULL); BEGIN`)
	return s, err
}

func (s *spool) close() {
	s.conn.Close()
	_ = os.RemoveAll(s.folder)
}

// inBulk runs a statement for values a hundred rows at a time.
func (s *spool) inBulk(ctx context.Context, before, each, after string, values []any, use func(*sql.Rows) error) error {
	width := strings.Count(each, "?")
	for ; len(values) > 0; values = values[min(len(values), 100*width):] {
		some := values[:min(len(values), 100*width)]
		rows, err := s.conn.QueryContext(context.WithoutCancel(ctx), before+each+strings.Repeat(","+each, len(some)/width-1)+after, some...)
		if err != nil {
			return err
		}
		for err == nil && rows.Next() {
			err = use(rows)
		}
		if err = cmp.Or(err, rows.Err(), rows.Close(), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func encoded(keys []record.Row) []any {
	values := make([]any, len(keys))
	for i, key := range keys {
		values[i] = record.AppendBinary(nil, key)
	}
	return values
}

func (s *spool) want(ctx context.Context, keys []record.Row) error {
	return s.inBulk(ctx, "INSERT OR IGNORE INTO wanted (key) VALUES ", "(?)", "", encoded(keys), nil)
}

// fill scans for all that is wanted, and returns how many rows it found.
func (s *spool) fill(ctx context.Context, c connections, l *lookup) (found int64, err error) {
	// No row is ever deleted, so the ids have no gap.
	for first := 1; err == nil; first += keysInScan {
		var keys []record.Row
		if err = s.conn.Each(ctx, "SELECT key FROM wanted WHERE id >= ? ORDER BY id LIMIT ?", []any{first, keysInScan}, func(row record.Row) error {
			key, _, err := record.ReadBinary(row[0].Text)
			keys = append(keys, key)
			return err
		}); err != nil || len(keys) == 0 {
			break
		}
		var values []any
		store := func() error {
			defer func() { values = values[:0] }()
			return s.inBulk(ctx, "INSERT INTO found VALUES ", "(?,?)", "", values, nil)
		}
		err = l.fetch(ctx, c, keys, func(key int, match record.Row) error {
			found++
			if values = append(values, first+key, record.AppendBinary(nil, match)); len(values) < 200 {
				return nil
			}
			return store()
		})
		err = cmp.Or(err, store())
	}
	if err == nil {
		_, err = s.conn.ExecContext(ctx, "CREATE INDEX by_key ON found (wanted); COMMIT")
	}
	return found, err
}

// find is lookup.fetch from the spool. It asks the database only for keys that the source has gained meanwhile.
func (s *spool) find(b *batch, l *lookup, keys []record.Row, use func(key int, match record.Row) error) error {
	known, values := make([]bool, len(keys)), make([]any, 0, 2*len(keys))
	for i, key := range encoded(keys) {
		values = append(values, i, key)
	}
	var key int
	var data sql.NullString
	s.mutex.Lock()
	err := s.inBulk(b.ctx, "SELECT k.column1, f.row FROM (VALUES ", "(?,?)", ") k CROSS JOIN wanted w ON w.key = k.column2 LEFT JOIN found f ON f.wanted = w.id", values, func(rows *sql.Rows) error {
		if err := rows.Scan(&key, &data); err != nil {
			return err
		}
		if known[key] = true; !data.Valid {
			return nil
		}
		match, _, err := record.ReadBinary(data.String)
		if err != nil {
			return err
		}
		return use(key, match)
	})
	s.mutex.Unlock()
	var gained []int
	for i := range keys {
		if !known[i] {
			gained = append(gained, i)
		}
	}
	if err != nil {
		return err
	}
	return l.fetch(b.ctx, b.connections, pick(nil, keys, gained), func(key int, match record.Row) error { return use(gained[key], match) })
}
