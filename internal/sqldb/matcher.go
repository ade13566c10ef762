package sqldb

import (
	"context"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-faster/jx"

	"makespan/internal/record"
)

// Access is how a database is told to reach the rows that match some keys.
type Access int

// The ways of access. Any leaves it to the database.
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
	m := &Matcher{relation: r, selected: r.Selected("s", selected...)}
	for i, field := range fields {
		k := keyColumn{field: field, column: r.Fields[columns[i]], left: r.Column("s", columns[i]), right: "%s"}
		k.native = field.Origin != nil && field.Origin.Database == k.column.Origin.Database
		if k.kind = k.column.Kind; k.native || (isTime(field.Kind) && isTime(k.kind)) {
			k.kind = field.Kind
		} else if k.kind == record.Date {
			k.kind = record.Timestamp // or any time of a day would match that day
		}
		[...]func(*keyColumn){Postgres: onPostgres, MySQL: onMySQL, SQLServer: onSQLServer, SQLite: onSQLite}[r.Dialect](&k)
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
		return m.join(u, [...]string{MySQL: "STRAIGHT_JOIN", SQLServer: "INNER LOOP JOIN", SQLite: "CROSS JOIN"}[d], from, ""), args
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
		conditions = append(conditions, fmt.Sprintf("%s%s = u.k%d", sign, k.left, i))
	}
	return strings.Join(conditions, " AND ")
}

// keysAsTable sends any number of keys in one parameter, or on PostgreSQL one for each column.
func (m *Matcher) keysAsTable(keys []record.Row, args *[]any) string {
	d := m.relation.Dialect
	var names, declared, selected []string
	guards := []string{"1 = 1"}
	for i, k := range m.columns {
		name := "k" + strconv.Itoa(i)
		sent := name
		switch d {
		case Postgres:
			*args = append(*args, postgresArray(keys, i))
			declared = append(declared, fmt.Sprintf("unnest(CAST($%d AS %s[]))", len(*args), k.sentAs))
		case MySQL:
			declared = append(declared, fmt.Sprintf("%s %s PATH '$[%d]'", name, strings.Replace(k.sentAs, "VARCHAR", mysqlText(keys, i), 1), i+1))
		case SQLServer:
			declared = append(declared, fmt.Sprintf("%s nvarchar(max) '$[%d]'", name, i+1))
		case SQLite:
			sent = fmt.Sprintf("iif(json_type(value, '$[%d]') = 'array', unhex(value ->> '$[%[1]d][0]'), value ->> %[1]d)", i+1)
			if !hasBinary(keys, i) {
				sent = fmt.Sprintf("(value ->> %d)", i+1)
			}
		}
		names, selected = append(names, name), append(selected, strings.ReplaceAll(k.right, "%s", sent)+" AS "+name)
		if k.guard != "" {
			guards = append(guards, strings.ReplaceAll(k.guard, "%s", sent))
		}
	}
	if d == Postgres {
		return fmt.Sprintf("ROWS FROM (%s) WITH ORDINALITY AS u (%s, n)", strings.Join(declared, ", "), strings.Join(names, ", "))
	}
	*args = append(*args, keysAsJSON(d, keys))
	list, columns, guard := strings.Join(selected, ", "), strings.Join(declared, ", "), strings.Join(guards, " AND ")
	switch d {
	case MySQL:
		return fmt.Sprintf("(SELECT n, %s FROM JSON_TABLE(?, '$[*]' COLUMNS (n INT PATH '$[0]', %s)) AS u WHERE %s%s) AS u", list, columns, guard, mysqlFence)
	case SQLServer:
		return fmt.Sprintf("(SELECT n, %s FROM OPENJSON(@p%d) WITH (n int '$[0]', %s) WHERE %s) AS u", list, len(*args), columns, guard)
	}
	return fmt.Sprintf("(SELECT value ->> 0 AS n, %s FROM json_each(?) AS u LIMIT -1 OFFSET 0) AS u", list)
}

// mysqlText is short enough to be indexed wherever the keys are.
func mysqlText(keys []record.Row, column int) string {
	longest := 1
	for _, key := range keys {
		longest = max(longest, len(key[column].Text)*map[bool]int{true: 2, false: 1}[key[column].Kind == record.Binary])
	}
	if longest > 4000 {
		return "LONGTEXT"
	}
	return fmt.Sprintf("VARCHAR(%d)", longest)
}

func hasBinary(keys []record.Row, column int) bool {
	for _, key := range keys {
		if key[column].Kind == record.Binary {
			return true
		}
	}
	return false
}

var arrayEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func postgresArray(keys []record.Row, column int) string {
	var array strings.Builder
	for _, key := range keys {
		array.WriteString(`,"`)
		_, _ = arrayEscaper.WriteString(&array, Postgres.Bind(key[column]).(string))
		array.WriteByte('"')
	}
	return "{" + strings.TrimPrefix(array.String(), ",") + "}"
}

// keysAsJSON writes numbers as text, which no parser rounds, except for SQLite, whose values have their own types.
func keysAsJSON(d Dialect, keys []record.Row) string {
	var e jx.Encoder
	e.ArrStart()
	for n, key := range keys {
		e.ArrStart()
		e.Int(n + 1)
		for _, v := range key {
			switch {
			case v.Kind == record.Binary && d == SQLite:
				e.Arr(func(e *jx.Encoder) { e.Str(hex.EncodeToString([]byte(v.Text))) })
			case v.Kind == record.Binary:
				e.Str(hex.EncodeToString([]byte(v.Text)))
			case v.Kind.IsNumber() && d == SQLite:
				e.RawStr(v.Text)
			default:
				e.Str(v.Text)
			}
		}
		e.ArrEnd()
	}
	e.ArrEnd()
	return e.String()
}

// Prefer sets the connection's planner for the queries that follow.
func (c *Conn) Prefer(ctx context.Context, access Access) error {
	setting := ""
	switch {
	case access == c.access:
	case c.Dialect == Postgres:
		value := func(off Access) string { return map[bool]string{true: "off", false: "DEFAULT"}[access == off] }
		setting = fmt.Sprintf("SET LOCAL enable_seqscan = %s; SET LOCAL enable_bitmapscan = %[1]s; SET LOCAL enable_memoize = %[1]s; SET LOCAL enable_nestloop = %s", value(ByIndex), value(ByScan))
	case c.Dialect == MySQL:
		setting = "SET max_seeks_for_key = " + map[bool]string{true: "1", false: "DEFAULT"}[access == ByIndex]
	}
	if c.access = access; setting == "" {
		return nil
	}
	_, err := c.ExecContext(ctx, setting)
	return err
}

// Placeholders returns keys to plan a query with, before any real one is known. PostgreSQL's plan does not depend on them,
// and no text is a value of all its types.
func (m *Matcher) Placeholders() (keys []record.Row) {
	for n := 0; n < 100 && m.relation.Dialect != Postgres; n++ {
		keys = append(keys, slices.Repeat(record.Row{{Kind: record.Text, Text: strconv.Itoa(10 + n)}}, len(m.columns)))
	}
	return keys
}
