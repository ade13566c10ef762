package sqldb

import (
	"context"
	"strings"

	"makespan/internal/record"
)

// TableID is the same for a table however it and its database's URL are spelt.
type TableID string

const (
	postgresTableID = "SELECT concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()), current_database(), oid) FROM pg_class WHERE "
	sqliteTableID   = "SELECT (SELECT file FROM pragma_database_list WHERE name = 'main') || ' ' || tbl_name FROM sqlite_master WHERE "
)

// Identify returns a table's id. For one that does not exist, it returns nothing or an id that no other has.
func (c *Conn) Identify(ctx context.Context, table string) ([]TableID, error) {
	name, schema := NameAndSchema(table)
	switch c.Dialect {
	case Postgres:
		return c.tableIDs(ctx, postgresTableID+"oid = to_regclass($1)", c.Dialect.QuoteTable(table))
	case MySQL:
		return c.tableIDs(ctx, `SELECT IF(@@lower_case_table_names, LOWER(id), id)
			FROM (SELECT CONCAT_WS(' ', @@hostname, @@port, COALESCE(?, DATABASE()), ?) AS id) AS t`, schema, name)
	case SQLServer:
		return c.tableIDs(ctx, "SELECT CONCAT(@@SERVERNAME, ' ', COALESCE(PARSENAME(@p1, 3), DB_NAME()), ' ', OBJECT_ID(@p1))", c.Dialect.QuoteTable(table))
	}
	return c.tableIDs(ctx, sqliteTableID+"name = ? COLLATE NOCASE", name)
}

// TablesRead returns the ids of the tables that a relation reads. Only PostgreSQL and SQLite tell of those behind a
// view or a query, and PostgreSQL adds those that the connection has read before.
func (c *Conn) TablesRead(ctx context.Context, r *Relation) ([]TableID, error) {
	query := "SELECT * FROM " + r.From + " AS r"
	switch {
	case c.Dialect == Postgres:
		// Planning locks each table until the transaction ends.
		if _, err := c.All(ctx, "EXPLAIN "+query); err != nil {
			return nil, err
		}
		return c.tableIDs(ctx, postgresTableID+"oid IN (SELECT relation FROM pg_locks WHERE pid = pg_backend_pid())")
	case c.Dialect == SQLite:
		var rootPages []string
		if err := c.Each(ctx, "EXPLAIN "+query, nil, func(step record.Row) error {
			if opcode := step[1].Text; opcode == "OpenRead" || opcode == "ReopenIdx" {
				rootPages = append(rootPages, step[3].Text)
			}
			return nil
		}); err != nil {
			return nil, err
		}
		return c.tableIDs(ctx, sqliteTableID+"rootpage IN ("+strings.Join(rootPages, ",")+")")
	case r.Table == "":
		return nil, nil
	}
	return c.Identify(ctx, r.Table)
}

func (c *Conn) tableIDs(ctx context.Context, query string, args ...any) (ids []TableID, err error) {
	err = c.Each(ctx, query, args, func(row record.Row) error {
		ids = append(ids, TableID(row[0].Text))
		return nil
	})
	return ids, err
}
