package sqldb

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-faster/jx"

	"makespan/internal/record"
)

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
			element := k.sentAs
			if k.isArray() {
				element = "text"
			}
			declared = append(declared, fmt.Sprintf("unnest(CAST($%d AS %s[]))", len(*args), element))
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

// isArray is set for a key that is sent as text, since PostgreSQL has no arrays of arrays.
func (k *keyColumn) isArray() bool { return strings.HasSuffix(k.sentAs, "[]") }

// mysqlText is short enough to be indexed wherever the keys are.
func mysqlText(keys []record.Row, column int) string {
	longest := 1
	for _, key := range keys {
		length := len(key[column].Text)
		if key[column].Kind == record.Binary {
			length = hex.EncodedLen(length)
		}
		longest = max(longest, length)
	}
	if longest > 4000 {
		return "LONGTEXT"
	}
	return fmt.Sprintf("VARCHAR(%d)", longest)
}

func hasBinary(keys []record.Row, column int) bool {
	return slices.ContainsFunc(keys, func(key record.Row) bool { return key[column].Kind == record.Binary })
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
