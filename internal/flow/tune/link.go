package tune

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"makespan/internal/record"
	"makespan/internal/sqldb"
)

var errTime = errors.New("a query was stopped")

// grace lets a server stop a query itself. If the client only hung up, the query might run on.
const grace = time.Second

// A link has at most one connection to each database, and lets no query outlast the deadline.
type link struct {
	deadline time.Time
	conns    map[*sqldb.Database]*sqldb.Conn
}

func newLink(deadline time.Time) *link {
	return &link{deadline: deadline, conns: map[*sqldb.Database]*sqldb.Conn{}}
}

func (l *link) left() time.Duration { return time.Until(l.deadline) }

func (l *link) close() {
	for _, c := range l.conns {
		c.Close()
	}
}

// use lends a connection for a time, and returns errTime if that was too short.
func (l *link) use(ctx context.Context, d *sqldb.Database, limit time.Duration, work func(context.Context, *sqldb.Conn) error) (err error) {
	if min(limit, l.left()) < time.Millisecond {
		return errTime
	}
	c := l.conns[d]
	if c == nil {
		if c, err = d.Connect(ctx); err != nil {
			return err
		}
		l.conns[d] = c
	}
	limit = max(time.Millisecond, min(limit, l.left()).Truncate(time.Millisecond))
	start, patience := time.Now(), limit
	if d.Dialect == sqldb.Postgres || d.Dialect == sqldb.MySQL {
		patience += grace
	}
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err = limitOnServer(limited, c, limit); err == nil {
		err = work(limited, c)
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err()
	case time.Since(start) >= limit:
		c.Close()
		delete(l.conns, d)
		return errTime
	}
	return d.Explain(err)
}

// limitOnServer has nothing to do for SQL Server and SQLite, whose drivers stop a query when its context ends.
func limitOnServer(ctx context.Context, c *sqldb.Conn, limit time.Duration) (err error) {
	switch c.Dialect {
	case sqldb.Postgres:
		_, err = c.All(ctx, fmt.Sprint("SET LOCAL statement_timeout = ", limit.Milliseconds()))
	case sqldb.MySQL:
		// MariaDB's name, and then MySQL's.
		if _, err = c.ExecContext(ctx, fmt.Sprintf("SET max_statement_time = %.3f", limit.Seconds())); err != nil {
			_, err = c.ExecContext(ctx, fmt.Sprint("SET max_execution_time = ", limit.Milliseconds()))
		}
	}
	return err
}

func (l *link) each(ctx context.Context, d *sqldb.Database, limit time.Duration, query string, use func(record.Row)) error {
	return l.use(ctx, d, limit, func(ctx context.Context, c *sqldb.Conn) error {
		return c.Each(ctx, query, nil, func(row record.Row) error { use(row); return nil })
	})
}

func (l *link) plan(ctx context.Context, d *sqldb.Database, query string, args []any) (p sqldb.Plan, err error) {
	err = l.use(ctx, d, l.left(), func(ctx context.Context, c *sqldb.Conn) (err error) {
		p, err = c.PlanOf(ctx, query, args, alias)
		return err
	})
	return p, err
}

// ask returns the rows of a query that tuning can do without, or none if it fails, as it may for want of a privilege.
func (l *link) ask(ctx context.Context, d *sqldb.Database, query string, args ...any) (rows []record.Row, answered bool) {
	err := l.use(ctx, d, l.left()/8, func(ctx context.Context, c *sqldb.Conn) (err error) {
		rows, err = c.All(ctx, query, args...)
		return err
	})
	if err != nil {
		return nil, false
	}
	return rows, true
}

// number is ask for one number, and returns 0 for none.
func (l *link) number(ctx context.Context, d *sqldb.Database, query string, args ...any) float64 {
	if rows, _ := l.ask(ctx, d, query, args...); len(rows) > 0 {
		return numberOf(rows[0][0].Text)
	}
	return 0
}

func numberOf(text string) float64 {
	n, _ := strconv.ParseFloat(text, 64)
	return n
}
