package sink

import (
	"context"
	"fmt"
	"strings"

	"makespan/internal/record"
	"makespan/internal/sqldb"
)

// ask returns the first column of a query about a table.
func (l *load) ask(ctx context.Context, query, table string) (answers []string, err error) {
	if query == "" {
		return nil, nil
	}
	args := []any{l.conn.Dialect.QuoteTable(table)}
	if l.conn.Dialect == sqldb.MySQL || l.conn.Dialect == sqldb.SQLite {
		name, schema := sqldb.NameAndSchema(table)
		args = []any{name, schema}
	}
	err = l.conn.Each(ctx, query, args, func(row record.Row) error {
		answers = append(answers, row[0].Text)
		return nil
	})
	return answers, err
}

// exists fails for a table that could not be rolled back.
func (l *load) exists(ctx context.Context, table string) (bool, error) {
	found, err := l.ask(ctx, l.sql().find, table)
	if len(found) > 0 && found[0] != "" {
		return false, fmt.Errorf("%s, so it could be left half loaded; use an InnoDB table", found[0])
	}
	return len(found) > 0, err
}

func (l *load) matchColumns(ctx context.Context) error {
	table, err := l.conn.Describe(ctx, l.name, "")
	if err != nil {
		return err
	}
	var missing, unfilled []string
	for _, f := range l.fields {
		i := record.IndexFold(table.Fields, f.Name)
		if i < 0 {
			missing = append(missing, f.Name)
			continue
		}
		if earlier := record.Index(l.columns, table.Fields[i].Name); earlier >= 0 {
			return fmt.Errorf("two fields would go into its column %s", table.Fields[i].Name)
		}
		l.columns = append(l.columns, table.Fields[i])
	}
	if len(missing) > 0 {
		return fmt.Errorf("it has no column for %s; alter the table, or drop such fields in a convert step", strings.Join(missing, ", "))
	}
	required, err := l.ask(ctx, l.sql().required, l.name)
	for _, name := range required {
		if record.Index(l.columns, name) < 0 {
			unfilled = append(unfilled, name)
		}
	}
	if len(unfilled) > 0 {
		return fmt.Errorf("the records have no field for %s, which cannot be NULL and has no default", strings.Join(unfilled, ", "))
	}
	return err
}

func (l *load) checkCascades(ctx context.Context) error {
	others, err := l.ask(ctx, l.sql().cascades, l.name)
	if len(others) > 0 {
		return fmt.Errorf("replacing its rows would delete or change those of %s, through a foreign key's ON DELETE", strings.Join(others, ", "))
	}
	return err
}
