package sqldb

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"makespan/internal/record"
)

// Relation is a table, a view or a query.
type Relation struct {
	Dialect Dialect
	// Table is the name as it was given; empty for a query.
	Table string
	// From is what follows FROM, before an alias.
	From   string
	Fields []record.Field
	// Key has the indexes of the primary key's fields, if there is one.
	Key []int
}

// Describe finds out about a table or, if that is empty, a query.
func (c *Conn) Describe(ctx context.Context, table, query string) (r *Relation, err error) {
	r = &Relation{Dialect: c.Dialect, Table: table, From: c.Dialect.QuoteTable(table)}
	if table == "" {
		r.From = "(" + c.Dialect.Statement(query).Text + ")"
	}
	if c.Dialect == Postgres {
		err = c.describeOnPostgres(ctx, r)
	} else {
		err = c.describe(ctx, r)
	}
	for i, f := range r.Fields {
		bare := repeatNumber.ReplaceAllString(f.Name, "")
		renumbered := c.Dialect == SQLite && table == "" && bare != f.Name && record.Index(r.Fields, bare) < i
		if renumbered || record.Index(r.Fields, f.Name) != i {
			return nil, fmt.Errorf("two columns are called %s; give one another name with AS", bare)
		}
	}
	if err == nil && table != "" {
		err = c.findKey(ctx, r)
	}
	return r, err
}

func (c *Conn) describeOnPostgres(ctx context.Context, r *Relation) error {
	var statement *pgconn.StatementDescription
	if err := c.Postgres(ctx, func(conn *pgconn.PgConn) (err error) {
		statement, err = conn.Prepare(ctx, "", "SELECT * FROM "+r.From+" AS r", nil)
		return err
	}); err != nil {
		return err
	}
	var types, collations []string
	for _, column := range statement.Fields {
		f := record.Field{Name: column.Name, Kind: cmp.Or(kindsByOID[column.DataTypeOID], record.Text), Origin: &record.Origin{Database: c.shown}}
		if modifier := int(column.TypeModifier) - 4; f.Kind == record.Decimal && modifier > 0 && modifier&0x7ff <= modifier>>16 {
			f.Precision, f.Scale = modifier>>16, modifier&0x7ff
		}
		r.Fields, types = append(r.Fields, f), append(types, fmt.Sprintf("format_type(%d, -1)", column.DataTypeOID))
		if f.Kind == record.Text {
			collations = append(collations, "NULLIF(pg_collation_for(CAST(r."+Postgres.Quote(f.Name)+" AS text)), '\"default\"')")
		} else {
			collations = append(collations, "NULL")
		}
	}
	if len(r.Fields) == 0 {
		return nil
	}
	rows, err := c.All(ctx, "SELECT unnest(ARRAY["+strings.Join(types, ",")+"]), unnest(ARRAY["+strings.Join(collations, ",")+"]) "+r.noRows())
	for i, row := range rows {
		r.Fields[i].Origin.Type, r.Fields[i].Origin.Collation = row[0].Text, row[1].Text
	}
	return err
}

// noRows is a FROM clause with one row, in which each of the relation's columns is NULL.
func (r *Relation) noRows() string {
	return "FROM (SELECT 1 AS one) AS one LEFT JOIN (SELECT * FROM " + r.From + " AS r LIMIT 0) AS r ON 1 = 0"
}

func (c *Conn) describe(ctx context.Context, r *Relation) error {
	query := c.Dialect.Limit("SELECT * FROM "+r.From+" AS r", 0)
	rows, err := c.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	columns, err := rows.ColumnTypes()
	if err = cmp.Or(err, rows.Err(), rows.Close()); err != nil {
		return err
	}
	var collations []string
	for _, column := range columns {
		name := column.DatabaseTypeName()
		f := record.Field{Name: column.Name(), Kind: c.Dialect.kindOf(name), Origin: &record.Origin{Database: c.shown, Type: name}}
		f.Unsigned = c.Dialect == MySQL && (name == "UNSIGNED BIGINT" || name == "BIT")
		if precision, scale, ok := column.DecimalSize(); ok && f.Kind == record.Decimal {
			f.Precision, f.Scale = int(precision), int(scale)
		}
		r.Fields, collations = append(r.Fields, f), append(collations, "COLLATION(r."+MySQL.Quote(f.Name)+")")
	}
	var found []record.Row
	switch c.Dialect {
	case MySQL:
		if found, err = c.All(ctx, "SELECT "+strings.Join(collations, ",")+" "+r.noRows()); err == nil {
			for i, collation := range found[0] {
				r.Fields[i].Origin.Collation = collation.Text
			}
		}
	case SQLServer:
		found, err = c.All(ctx, "SELECT collation_name FROM sys.dm_exec_describe_first_result_set(@p1, NULL, 0) ORDER BY column_ordinal", query)
		for i, row := range found[:min(len(found), len(r.Fields))] {
			r.Fields[i].Origin.Collation = row[0].Text
		}
	}
	return err
}

func (c *Conn) findKey(ctx context.Context, r *Relation) error {
	name, schema := NameAndSchema(r.Table)
	query, args := "", []any{name, schema}
	switch c.Dialect {
	case Postgres:
		query, args = `SELECT a.attname FROM pg_index i, unnest(CAST(i.indkey AS int[])) WITH ORDINALITY k (number, n), pg_attribute a
			WHERE i.indrelid = CAST($1 AS regclass) AND i.indisprimary AND a.attrelid = i.indrelid AND a.attnum = k.number AND k.n <= i.indnkeyatts ORDER BY k.n`, []any{r.From}
	case MySQL:
		query = "SELECT column_name FROM information_schema.statistics WHERE table_name = ? AND table_schema = COALESCE(?, DATABASE()) AND index_name = 'PRIMARY' ORDER BY seq_in_index"
	case SQLServer:
		query, args = `SELECT COL_NAME(c.object_id, c.column_id) FROM sys.indexes i JOIN sys.index_columns c ON c.object_id = i.object_id AND c.index_id = i.index_id
			WHERE i.object_id = OBJECT_ID(@p1) AND i.is_primary_key = 1 AND c.key_ordinal > 0 ORDER BY c.key_ordinal`, []any{r.From}
	case SQLite:
		query = "SELECT name FROM pragma_table_info(?, COALESCE(?, 'main')) WHERE pk > 0 ORDER BY pk"
	}
	rows, err := c.All(ctx, query, args...)
	for _, row := range rows {
		r.Key = append(r.Key, record.Index(r.Fields, row[0].Text))
	}
	if slices.Contains(r.Key, -1) {
		r.Key = nil // It has a hidden column.
	}
	return err
}

// Column returns a field as SQL, for the relation under an alias.
func (r *Relation) Column(alias string, field int) string {
	return alias + "." + r.Dialect.Quote(r.Fields[field].Name)
}

// Selected returns the list that selects fields, or all of them for none, with their values unchanged.
func (r *Relation) Selected(alias string, fields ...int) string {
	if len(fields) == 0 {
		for i := range r.Fields {
			fields = append(fields, i)
		}
	}
	var list []string
	for _, i := range fields {
		column := r.Column(alias, i)
		if r.Dialect == SQLite {
			column = "+" + column // Or the driver would parse a column that is declared as a time.
		}
		list = append(list, column)
	}
	return strings.Join(list, ", ")
}
