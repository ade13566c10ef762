package sink

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"makespan/internal/record"
	"makespan/internal/sqldb"
)

// The ledger is a table beside the destination, with a token for each append that was committed.
const ledgerName = "makespan_flow_load"

func newToken() string { return rand.Text() }

func (l *load) ledger() (name string) {
	parts := sqldb.SplitTable(l.name)
	for _, part := range parts[:len(parts)-1] {
		name += `"` + part + `".`
	}
	return name + ledgerName
}

func (l *load) quotedLedger() string { return l.conn.Dialect.QuoteTable(l.ledger()) }

func (l *load) makeLedger(ctx context.Context) error {
	exists, err := l.exists(ctx, l.ledger())
	if err == nil && !exists {
		err = l.exec(ctx, fmt.Sprintf("CREATE TABLE %s (token varchar(64) NOT NULL PRIMARY KEY, loaded_at %s DEFAULT CURRENT_TIMESTAMP)%s", l.quotedLedger(), l.sql().clock, l.sql().tableOptions))
		if exists, _ = l.exists(ctx, l.ledger()); exists {
			return nil // Another flow may have been first.
		}
	}
	if err != nil {
		return fmt.Errorf("append needs the table %s, to load each run only once: %w", ledgerName, err)
	}
	return nil
}

func (l *load) hasToken(ctx context.Context, token string) (bool, error) {
	rows, err := l.conn.All(ctx, "SELECT 1 FROM "+l.quotedLedger()+" WHERE token = "+l.conn.Dialect.Placeholder(1), token)
	return len(rows) > 0, err
}

func (l *load) addToken(ctx context.Context, token string) error {
	_, err := l.conn.ExecContext(ctx, "INSERT INTO "+l.quotedLedger()+" (token) VALUES ("+l.conn.Dialect.Placeholder(1)+")", token)
	return err
}

// appendOnce keeps the refused rows in the work folder, so that a run which finds the load done still reports them.
func (l *load) appendOnce(ctx context.Context, parts partList, reject rejecter) error {
	loaded, err := l.hasToken(ctx, parts.token)
	if err != nil {
		return err
	} else if loaded {
		return rejectAgain(ctx, parts.work, reject)
	}
	if err := l.begin(ctx, parts); err != nil {
		return err
	}
	// The token goes first: its key makes this wait for a killed run's commit that is still on its way.
	if err := l.addToken(ctx, parts.token); err != nil {
		_ = l.exec(ctx, "ROLLBACK")
		if loaded, _ := l.hasToken(ctx, parts.token); loaded {
			return rejectAgain(ctx, parts.work, reject)
		}
		return err
	}
	refused, err := parts.work.newPart(refusedName)
	if err != nil {
		return err
	}
	defer refused.Abandon()
	if err := l.insertAll(ctx, parts, func(row record.Row, reason error) error {
		if err := refused.Write(appendFramed(nil, append(record.Row{{Kind: record.Text, Text: reason.Error()}}, row...))); err != nil {
			return err
		}
		return reject(row, reason)
	}); err != nil {
		return err
	}
	if err := refused.Commit(nil); err != nil {
		return err
	}
	return l.commit(ctx)
}

func rejectAgain(ctx context.Context, work *workFolder, reject rejecter) error {
	refused, err := openPart(work.file(refusedName))
	if err != nil {
		return nil // The rows are loaded, whatever became of this list.
	}
	defer refused.file.Close()
	return refused.eachRow(ctx, func(row record.Row, _ int) error { return reject(row[1:], errors.New(row[0].Text)) })
}
