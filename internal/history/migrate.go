package history

import (
	"context"
	"crypto/rand"
	_ "embed" // for the migrations
	"fmt"
	"strings"
	"text/template"
)

var (
	//go:embed migrations/0001.sql
	runTables string
	//go:embed migrations/0002.sql
	alertTables string
	//go:embed migrations/0003.sql
	batchTables string
)

// migrations are applied in order, and a store's version is the number that it has had. A released one never changes.
var migrations = []string{runTables, alertTables, batchTables}

// migrate checks the version and applies what is missing in one transaction, under a lock, so that processes
// which start together, or are killed part-way, leave a store of one version or the other.
func (s *Store) migrate(ctx context.Context, migrations []string) error {
	var version int
	readVersion := func(tx *Tx) error {
		if err := tx.QueryRowContext(ctx, s.dialect.exists()).Scan(&version); err != nil || version == 0 {
			return err
		}
		if err := tx.QueryRowContext(ctx, "SELECT version FROM makespan_store").Scan(&version); err != nil || version <= len(migrations) {
			return err
		}
		return fmt.Errorf("the store has format %d, and this makespan knows only up to %d; upgrade makespan", version, len(migrations))
	}
	switch err := s.transact(ctx, true, readVersion); {
	case err != nil || version == len(migrations):
		return err
	case version == 0 && !s.Create:
		return ErrNoStore
	}
	if err := s.dialect.prepareToWrite(ctx, s.db); err != nil {
		return err
	}
	return s.transact(ctx, false, func(tx *Tx) error {
		if err := s.dialect.lockSchema(ctx, tx.Tx); err != nil {
			return err
		}
		if err := readVersion(tx); err != nil {
			return err
		}
		for i := version; i < len(migrations); i++ {
			if err := s.apply(ctx, tx, migrations[i]); err != nil {
				return fmt.Errorf("bringing the store to format %d: %w", i+1, err)
			}
		}
		if version == 0 {
			return tx.Exec(ctx, "INSERT INTO makespan_store (version, id, change, longest_ms) VALUES ($1, $2, 0, 0)", len(migrations), rand.Text())
		}
		return tx.Exec(ctx, "UPDATE makespan_store SET version = $1", len(migrations))
	})
}

func (s *Store) apply(ctx context.Context, tx *Tx, migration string) error {
	var text strings.Builder
	parsed, err := template.New("").Funcs(s.dialect.words()).Parse(migration)
	if err == nil {
		err = parsed.Execute(&text, nil)
	}
	if err == nil {
		_, err = tx.ExecContext(ctx, text.String())
	}
	return err
}
