package sqldb

import (
	"fmt"
	"strings"

	"makespan/internal/record"
)

// Access is how a database is told to reach the rows that match some keys.
type Access int

// The ways of access. Any leaves it to the database. ByScan only rules out joining row by row.
const (
	Any Access = iota
	ByIndex
	ByScan
)

// A Matcher finds the rows of a relation that match keys. The database does the matching, and numbers each row with
// its key, so that its own types and collations decide what is equal.
type Matcher struct {
	relation *Relation
	selected string
	columns  []keyColumn
	// keyed selects the columns that are matched, and hint names the index to use.
	keyed, hint string
}

// A keyColumn is how one field is compared with one column.
type keyColumn struct {
	field, column record.Field
	// native is set for a field of the column's own database, which is compared as a join there would compare it.
	native bool
	// kind is what the field is sent as.
	kind record.Kind
	// left is the column's side of the comparison, and right turns the %s that was sent into the other.
	left, right string
	// sentAs is the type that it is sent as, and guard, if set, a condition without which it matches nothing.
	sentAs, guard string
}

// Matcher returns one that compares fields with columns of the relation, and selects others.
func (r *Relation) Matcher(fields []record.Field, columns, selected []int) *Matcher {
	m := &Matcher{relation: r, selected: r.Selected("s", selected...), keyed: r.Selected("s", columns...)}
	for i, field := range fields {
		k := keyColumn{field: field, column: r.Fields[columns[i]], left: r.Column("s", columns[i]), right: "%s"}
		k.native = field.Origin != nil && field.Origin.Database == k.column.Origin.Database
		if k.kind = k.column.Kind; k.native || (field.Kind.IsTime() && k.kind.IsTime()) {
			k.kind = field.Kind
		} else if k.kind == record.Date {
			k.kind = record.Timestamp // or any time of a day would match that day
		}
		switch r.Dialect {
		case Postgres:
			onPostgres(&k)
		case MySQL:
			onMySQL(&k)
		case SQLServer:
			onSQLServer(&k)
		case SQLite:
			onSQLite(&k)
		}
		m.columns = append(m.columns, k)
	}
	return m
}

// Key readies a key for Query, in place, and reports whether it can match anything.
func (m *Matcher) Key(key record.Row) bool {
	for i := range key {
		if key[i] = m.columns[i].convert(m.relation.Dialect, key[i]); key[i].Kind == record.Null {
			return false
		}
	}
	return true
}

// MostInList is the most keys that QueryInList can take.
func (m *Matcher) MostInList() int { return m.relation.Dialect.MostParameters() / len(m.columns) }

// Query returns a query whose rows are the index of a key, from 1, and the selected columns. The relation is called s.
func (m *Matcher) Query(keys []record.Row, access Access) (query string, args []any) {
	u, d, from := m.keysAsTable(keys, &args), m.relation.Dialect, m.relation.From+" AS s"
	switch {
	case d == Postgres && access == ByIndex:
		// OFFSET keeps the planner from making a join of it, which wrong statistics would turn into a scan.
		return fmt.Sprintf("SELECT u.n, s.* FROM %s, LATERAL (SELECT %s FROM %s WHERE %s OFFSET 0) AS s", u, m.selected, from, m.on("")), args
	case access == ByIndex:
		return m.join(u, [...]string{MySQL: "STRAIGHT_JOIN", SQLServer: "INNER LOOP JOIN", SQLite: "CROSS JOIN"}[d], from+m.hint, ""), args
	}
	return m.scan(from, u), args
}

// QueryInList is Query with the relation narrowed by a plain IN list, and its plan left to the database.
func (m *Matcher) QueryInList(keys []record.Row) (query string, args []any) {
	d := m.relation.Dialect
	var columns []string
	for _, k := range m.columns {
		columns = append(columns, k.left)
	}
	list := d.InList(columns, keys, func(i int, v record.Value) string {
		placeholder := d.Parameter(&args, m.columns[i].column, v)
		if d == Postgres {
			return "CAST(" + placeholder + " AS " + m.columns[i].sentAs + ")"
		}
		return placeholder
	})
	fence := [...]string{Postgres: " OFFSET 0", MySQL: mysqlFence, SQLServer: "", SQLite: " LIMIT -1"}[d]
	narrowed := fmt.Sprintf("(SELECT * FROM %s AS s WHERE %s%s) AS s", m.relation.From, list, fence)
	query = m.scan(narrowed, m.keysAsTable(keys, &args))
	return query, args
}

// mysqlFence makes a table of a subquery, which MySQL then indexes.
const mysqlFence = " LIMIT 18446744073709551615"

// scan reads the relation once, and looks each of its rows up among the keys.
func (m *Matcher) scan(from, u string) string {
	switch m.relation.Dialect {
	case MySQL:
		return m.join(from, "STRAIGHT_JOIN", u, "")
	case SQLServer:
		return m.join(u, "INNER HASH JOIN", from, "")
	case SQLite:
		// The plus drops the column's affinity, which would keep SQLite from indexing the keys.
		return m.join(from, "CROSS JOIN", u, "+")
	}
	return m.join(u, "JOIN", from, "")
}

func (m *Matcher) join(outer, how, inner, sign string) string {
	return fmt.Sprintf("SELECT u.n, %s FROM %s %s %s ON %s", m.selected, outer, how, inner, m.on(sign))
}

func (m *Matcher) on(sign string) string {
	var conditions []string
	for i, k := range m.columns {
		key := fmt.Sprint("u.k", i)
		if k.isArray() {
			key = "CAST(" + key + " AS " + k.sentAs + ")"
		}
		conditions = append(conditions, sign+k.left+" = "+key)
	}
	return strings.Join(conditions, " AND ")
}
