//go:build linux

package main

import (
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"time"

	"makespan/internal/sqldb"
)

const records, secondaries, fullSize = 100_000, 4, 1_000_000

// A benchCase has 100,000 records and four secondaries of 10, 11, 12 and 13 times some rows, about three to a key.
type benchCase struct {
	name    string
	dialect sqldb.Dialect
	rows    int
	// key is int, text or composite.
	key string
	// wrong statistics say that there are 300 keys.
	wrong, latency bool
}

var cases = []benchCase{
	{name: "PostgreSQL, 46 million rows", rows: fullSize, key: "int"},
	{name: "PostgreSQL, 46 million, wrong statistics", rows: fullSize, key: "int", wrong: true},
	{name: "PostgreSQL, 46 million, 1 ms of latency", rows: fullSize, key: "int", latency: true},
	{name: "PostgreSQL, 4.6 million, text keys", rows: 100_000, key: "text"},
	{name: "PostgreSQL, 4.6 million, composite keys", rows: 100_000, key: "composite"},
	{name: "MariaDB, 4.6 million", dialect: sqldb.MySQL, rows: 100_000, key: "int"},
	{name: "SQLite, 4.6 million", dialect: sqldb.SQLite, rows: 100_000, key: "int"},
}

// table 0 is the source.
func (c benchCase) table(n int) string { return fmt.Sprintf("%s_%d_%d", c.key, c.rows, n) }

func (c benchCase) keys() []string {
	if c.key == "composite" {
		return []string{"k", "j"}
	}
	return []string{"k"}
}

func each[T any](items []T, separator, format string) string {
	var parts []string
	for _, item := range items {
		parts = append(parts, fmt.Sprintf(format, item))
	}
	return strings.Join(parts, separator)
}

func (c benchCase) match() string { return each(c.keys(), ", ", "%s: %[1]s") }
func (c benchCase) on() string    { return each(c.keys(), " AND ", "s.%s = p.%[1]s") }

func (c benchCase) build() (statements []string) {
	statements = map[sqldb.Dialect][]string{sqldb.Postgres: {"SET maintenance_work_mem = '512MB'"}, sqldb.MySQL: {"SET GLOBAL innodb_buffer_pool_size = 1073741824"}}[c.dialect]
	// The source comes last, as the sign that all are there.
	for n := secondaries; n >= 0; n-- {
		rows, k := (9+n)*c.rows, fmt.Sprintf("(g * g %% 2147483647 * %d + g) %% 2147483647 %% %d", 48271+n, 4*c.rows)
		if n == 0 {
			rows, k = records, fmt.Sprintf("g * 7919 %% %d", 4*c.rows)
		}
		columns, values := "k int", k
		switch c.key {
		case "text":
			columns, values = "k text", "'customer-' || "+k
		case "composite":
			columns, values = "k int, j int", k+" / 100, "+k+" % 100"
		}
		numbers := [...]string{
			sqldb.Postgres: "md5(g::text) FROM generate_series(1::bigint, %d) g", sqldb.MySQL: "md5(g) FROM (SELECT seq g FROM seq_1_to_%d) s",
			sqldb.SQLite: "hex(randomblob(16)) FROM (WITH RECURSIVE s(g) AS (SELECT 1 UNION ALL SELECT g + 1 FROM s WHERE g < %d) SELECT g FROM s)",
		}[c.dialect]
		primary := " PRIMARY KEY"
		if n > 0 && c.dialect == sqldb.Postgres {
			primary = ""
		}
		statements = append(statements, fmt.Sprintf("CREATE TABLE %s (id integer%s, %s, note varchar(32))", c.table(n), primary, columns),
			fmt.Sprintf("INSERT INTO %s SELECT g, %s, ", c.table(n), values)+fmt.Sprintf(numbers, rows))
		if n > 0 {
			statements = append(statements, fmt.Sprintf("CREATE INDEX by_%s ON %[1]s (%s)", c.table(n), each(c.keys(), ", ", "%s")))
		}
		if c.dialect == sqldb.Postgres {
			statements = append(statements, "VACUUM "+c.table(n))
		}
	}
	return statements
}

func (c benchCase) statistics() (statements []string) {
	distinct, analyse := "RESET (n_distinct)", "ANALYZE "
	if c.wrong {
		distinct = "SET (n_distinct = 300)"
	}
	if c.dialect == sqldb.MySQL {
		analyse += "TABLE "
	}
	for n := 0; n <= secondaries; n++ {
		if c.dialect == sqldb.Postgres && n > 0 {
			statements = append(statements, fmt.Sprintf("ALTER TABLE %s ALTER k %s", c.table(n), distinct))
		}
		statements = append(statements, analyse+c.table(n))
	}
	if c.dialect == sqldb.Postgres {
		statements = append(statements, "CHECKPOINT", "SET jit = off")
	}
	return statements
}

// nested is the one statement that gives the flow's result.
func (c benchCase) nested() string {
	object := "json_object"
	if c.dialect == sqldb.Postgres {
		object = "json_build_object"
	}
	columns := append(append([]string{"id"}, c.keys()...), "note")
	item, members := object+"("+each(columns, ", ", "'%s', s.%[1]s")+")", each(columns, ", ", "'%s', p.%[1]s")
	for n := 1; n <= secondaries; n++ {
		list := [...]string{
			sqldb.Postgres: "COALESCE((SELECT json_agg(s ORDER BY s.id) FROM %s s WHERE %s), '[]')",
			sqldb.MySQL:    "json_extract(COALESCE((SELECT json_arrayagg(" + item + " ORDER BY s.id) FROM %s s WHERE %s), '[]'), '$')",
			sqldb.SQLite:   "json((SELECT json_group_array(" + item + " ORDER BY s.id) FROM %s s WHERE %s))",
		}[c.dialect]
		members += fmt.Sprintf(", 's%d', "+list, n, c.table(n), c.on())
	}
	return fmt.Sprintf("SELECT %s(%s) AS line FROM %s p ORDER BY p.id", object, members, c.table(0))
}

// inside runs a query within the server, and sends the client none of its rows.
func (c benchCase) inside(query, columns string) string {
	if c.dialect == sqldb.Postgres {
		return "COPY (" + query + ") TO '/dev/null'"
	}
	return "SELECT sum(length(concat(" + columns + "))) FROM (" + query + ") q"
}

// variants are the flat joins, the nested statement, the flow with no settings, and the flow as Pega runs it.
func (c benchCase) variants(address string) (variants []*variant, err error) {
	var joins []string
	for n := 1; n <= secondaries; n++ {
		joins = append(joins, fmt.Sprintf("SELECT s.* FROM %s p JOIN %s s ON %s", c.table(0), c.table(n), c.on()))
	}
	if c.latency {
		address, err = delayed(address)
	}
	pega := &variant{name: "in-list", address: address, settings: "lookup: in-list\nbatch_size: 250\nthreads: 1"}
	if c.wrong {
		pega.share = 100
	}
	return []*variant{
		{name: "four flat joins in the server", sql: c.inside(strings.Join(joins, " UNION ALL "), "id, k, note")},
		{name: "nested as JSON in the server", sql: c.inside(c.nested(), "line")},
		{name: "no settings", address: address}, pega,
	}, err
}

// delayed returns the address of a relay that holds each of the client's writes for a millisecond.
func delayed(address string) (string, error) {
	parsed, err := url.Parse(address)
	if err != nil {
		return "", err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	go func(target string) {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client, target)
		}
	}(parsed.Host)
	parsed.Host = listener.Addr().String()
	return parsed.String(), nil
}

func relay(client net.Conn, target string) {
	defer client.Close()
	server, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer server.Close()
	go func() { _, _ = io.Copy(client, server) }()
	for buffer := make([]byte, 1<<20); err == nil; {
		var n int
		if n, err = client.Read(buffer); err == nil {
			time.Sleep(time.Millisecond)
			_, err = server.Write(buffer[:n])
		}
	}
}
