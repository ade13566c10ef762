package history

import (
	"context"
	"database/sql"
	"errors"
)

// Cursor is how far a source has been read.
type Cursor struct {
	Source string
	// Settings stands for whatever decides which runs the source yields. A cursor is no good for other settings.
	Settings string
	Position string
}

// Cursor returns a source's cursor, whose position is empty if none was saved with these settings.
func (s *Store) Cursor(ctx context.Context, source, settings string) (Cursor, error) {
	c := Cursor{Source: source, Settings: settings}
	err := s.db.QueryRowContext(ctx, "SELECT position FROM makespan_source WHERE name = $1 AND settings = $2", source, settings).Scan(&c.Position)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return c, err
}

func (c *Cursor) save(ctx context.Context, tx *Tx) error {
	return tx.Exec(ctx, `INSERT INTO makespan_source (name, settings, position) VALUES ($1, $2, $3)
		ON CONFLICT (name) DO UPDATE SET settings = excluded.settings, position = excluded.position`, c.Source, c.Settings, c.Position)
}
