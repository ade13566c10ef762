package sink

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"makespan/internal/record"
	"makespan/internal/sqldb"
)

type tableDestination struct{ Options }

var errHasRows = errors.New("it has rows; set the mode to append or replace")

// openTable rehearses a load of no rows, which finds missing columns and privileges before the flow is run. There is
// nothing to rehearse if the load with the token has been committed.
func openTable(ctx context.Context, o Options, token string) (*tableDestination, error) {
	t := &tableDestination{o}
	err := t.connected(ctx, func(l *load) error {
		if o.Mode == Append {
			if loaded, err := l.hasToken(ctx, token); err != nil || loaded {
				return err
			}
		}
		return l.rehearse(ctx)
	})
	if errors.Is(err, errHasRows) && token != "" {
		err = fmt.Errorf("%w (the last run was cut short, perhaps just after it loaded them)", err)
	}
	return t, err
}

func (t *tableDestination) appendRow(data []byte, row record.Row) ([]byte, error) {
	if err := checkRow(t.Fields, row, checkText); err != nil {
		return nil, err
	}
	return appendFramed(data, row), nil
}

func (t *tableDestination) publish(ctx context.Context, parts partList, reject rejecter) error {
	var stopped error
	err := t.connected(ctx, func(l *load) error {
		return l.run(ctx, parts, func(row record.Row, reason error) error {
			stopped = reject(row, reason)
			return stopped
		})
	})
	if stopped != nil {
		return stopped
	}
	return err
}

// connected has a connection of its own each time, since one would not outlast a long flow.
func (t *tableDestination) connected(ctx context.Context, use func(*load) error) error {
	conn, err := t.Database.ConnectToWrite(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	l := &load{conn: conn, name: t.Table, quoted: conn.Dialect.QuoteTable(t.Table), mode: t.Mode, fields: t.Fields}
	defer l.undo(ctx)
	if t.Mode == Append {
		err = l.makeLedger(ctx)
	}
	if err == nil {
		err = use(l)
	}
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return t.Database.Explain(fmt.Errorf("table %s: %w", t.Table, err))
	}
	return nil
}

// A load is one transaction on a table.
type load struct {
	conn               *sqldb.Conn
	name, quoted, mode string
	fields             []record.Field
	// columns has the table's column for each field.
	columns []record.Field
	// stray is set while there is a new table that a rollback would leave, as it does on MySQL.
	stray bool
}

func (l *load) exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if statement == "" {
			continue
		}
		if _, err := l.conn.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func (l *load) sql() *dialectSQL { return &dialects[l.conn.Dialect] }

func (l *load) columnList() string {
	names := make([]string, len(l.columns))
	for i, c := range l.columns {
		names[i] = l.conn.Dialect.Quote(c.Name)
	}
	return strings.Join(names, ", ")
}

// begin starts the transaction, with the table made if it was missing, and its columns matched.
func (l *load) begin(ctx context.Context, parts partList) error {
	exists, err := l.exists(ctx, l.name)
	if err != nil {
		return err
	}
	var create string
	if !exists {
		shapes, err := survey(ctx, l.fields, parts)
		if err != nil {
			return err
		}
		create = createTable(l.conn.Database, l.quoted, shapes)
	}
	if !exists && l.conn.Dialect == sqldb.MySQL {
		if err := l.exec(ctx, create); err != nil {
			return err
		}
		create, l.stray = "", true
	}
	if err := l.exec(ctx, l.sql().begin, create); err != nil {
		return err
	}
	if err := l.matchColumns(ctx); err != nil {
		return err
	}
	if l.mode == Replace {
		return l.checkCascades(ctx)
	}
	return nil
}

// undo does nothing after a commit. Should it fail, closing the connection rolls back.
func (l *load) undo(ctx context.Context) {
	if _ = l.exec(ctx, "ROLLBACK"); l.stray && l.checkEmpty(ctx) == nil {
		_ = l.exec(ctx, "DROP TABLE "+l.quoted)
	}
}

func (l *load) checkEmpty(ctx context.Context) error {
	rows, err := l.conn.All(ctx, fmt.Sprintf(l.sql().anyRow, l.quoted))
	if len(rows) > 0 {
		return errHasRows
	}
	return err
}

func (l *load) rehearse(ctx context.Context) error {
	exists, err := l.exists(ctx, l.name)
	if err != nil {
		return err
	}
	if !exists && l.conn.Dialect == sqldb.MySQL {
		// A table made now, before its values are known, could not be rolled back. Preparing checks the privilege.
		statement, err := l.conn.PrepareContext(ctx, createTable(l.conn.Database, l.quoted, shapesOf(l.fields)))
		if err != nil {
			return err
		}
		return statement.Close()
	}
	if err := l.begin(ctx, partList{}); err != nil {
		return err
	}
	switch l.mode {
	case Append:
		err = l.addToken(ctx, "rehearsal of "+newToken())
	case Replace:
		err = l.exec(ctx, "DELETE FROM "+l.quoted+" WHERE 1 = 0")
	default:
		err = l.checkEmpty(ctx)
	}
	if err != nil {
		return err
	}
	if l.conn.Dialect == sqldb.Postgres {
		return l.copyIn(ctx, "")
	}
	return l.exec(ctx, fmt.Sprintf("INSERT INTO %[1]s (%[2]s) SELECT %[2]s FROM %[1]s WHERE 1 = 0", l.quoted, l.columnList()))
}

func (l *load) run(ctx context.Context, parts partList, reject rejecter) error {
	if l.mode == Append {
		return l.appendOnce(ctx, parts, reject)
	}
	err := l.begin(ctx, parts)
	if err == nil && l.sql().takeTurn != "" {
		_, err = l.conn.All(ctx, l.sql().takeTurn, l.quoted)
	}
	if err == nil && l.mode == Replace {
		err = l.exec(ctx, "DELETE FROM "+l.quoted)
	} else if err == nil {
		err = l.checkEmpty(ctx)
	}
	if err == nil {
		err = l.insertAll(ctx, parts, reject)
	}
	if err != nil {
		return err
	}
	return l.commit(ctx)
}

func (l *load) commit(ctx context.Context) error {
	l.stray = false // Even a commit that seems to fail may have happened.
	return l.exec(ctx, "COMMIT")
}
