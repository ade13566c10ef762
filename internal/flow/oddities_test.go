package flow_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"makespan/internal/flow"
	"makespan/internal/sqldb"
	"makespan/internal/sqldb/sqldbtest"
)

func TestPartitionsOfEveryTypeHoldEachRecordOnce(t *testing.T) {
	long := func(end string) string { return "'" + strings.Repeat("x", 1100) + end + "'" }
	onEach(t, func(s *site) {
		if s.dialect == sqldb.Postgres {
			s.exec("CREATE TYPE pair AS (a int, b int)")
		}
		n := 0
		for column, values := range map[sqldb.Dialect]map[string]string{
			sqldb.Postgres: {
				"pair": "ROW(1, 2)|ROW(1, NULL)|ROW(NULL, NULL)|ROW(0, 0)|NULL", "boolean": "true|false|NULL", "real": "0.1|'NaN'|'-Infinity'|1e-30|0|'-0'", "numeric": "1.0|1.00|'NaN'|-2",
				"timestamptz": "'infinity'|'0044-03-15 BC'|'2020-01-01 01:00+05'|'12000-01-01'", "bytea": `''|'\x00'|'\xff'`, "int[]": "'{}'|'{1}'|'{1,NULL}'", "jsonb": `'null'|'1'|'"a"'|NULL`,
			},
			sqldb.MySQL: {
				"date NOT NULL": "'0000-00-00'|'2020-00-00'|'2020-01-01'|'2021-01-01'", "datetime(3) NOT NULL": "'0000-00-00'|'2020-01-01 00:00:00.5'|'2021-01-01'",
				"bit(64)": "0|1|256|18446744073709551615|NULL", "float": "0.1|0.2|16777216|16777218|1.0000001", "time(1)": "'-10:00:00'|'-09:00:00'|'9:00:00.5'|'100:00:00'|'20:00:00'", "year": "0|1999|2001",
				"uuid":         "'00000002-0000-1000-8000-000000000001'|'00000001-0000-1000-8000-000000000002'|'00000003-0000-4000-8000-000000000000'|'f0000003-0000-1000-8000-000000000000'",
				"varbinary(4)": "''|x'00'|x'ff'|'a'|'A'", "decimal(40,35)": "1e-35|2e-35|1|-1", "inet6": "'::1'|'10::'|'9::'", "json": `'10'|'9'|'"b"'|'"B"'|'[1]'`,
				"varchar(2000)": long("c") + "|" + long("a") + "|" + long("d") + "|" + long("b"), "varchar(5) CHARACTER SET latin1": "'å'|'z'|'ä'|'a'|'a\t'",
			},
			sqldb.SQLite: {
				"": "1|1.0|'1'|x'31'|9e999|'a'|NULL|9007199254740993|9007199254740992.0", "datetime": "'2020-01-01 10:00:00'|'2020-01-01T09:00:00Z'|2459000.5|'2020-01-01'",
				"text COLLATE nocase": "'a'|'B'|'b'|'C'|'10'|'9'|x''", "boolean": "0|1|'true'",
			},
		}[s.dialect] {
			n++
			each := strings.Split(values, "|")
			s.exec(fmt.Sprintf("CREATE TABLE t%d (id int PRIMARY KEY, v %s)", n, column))
			s.fill(fmt.Sprint("t", n), len(each), func(id int) string { return fmt.Sprint(id, ",", each[id-1]) })
			for _, indexed := range []bool{false, true} {
				if indexed && (column == "json" || column == "varchar(2000)") {
					continue
				} else if indexed {
					s.exec(fmt.Sprintf("CREATE INDEX i%d ON t%[1]d (v)", n))
				}
				_, got := s.run(fmt.Sprintf("source: {table: t%d, partition_key: v}\nsteps: [convert: {keep: id}]", n))
				if slices.Sort(got); len(got) != len(each) || len(slices.Compact(got)) != len(each) {
					s.Errorf("%s, indexed %t: %v", column, indexed, got)
				}
			}
		}
	})
}

func TestPartitionsOfAUnionOfUnlikeColumns(t *testing.T) {
	s := newSite(t, sqldbtest.SQLite(t))
	s.exec("CREATE TABLE a (id int, v int)", "CREATE TABLE b (id int, v text)", "INSERT INTO a VALUES (1, 5), (2, 9), (3, 10)", "INSERT INTO b VALUES (4, '10'), (5, '9'), (6, '100')")
	for _, query := range []string{"SELECT * FROM a UNION ALL SELECT * FROM b", "SELECT * FROM b UNION ALL SELECT * FROM a"} {
		_, got := s.run("source: {query: " + query + ", partition_key: v}\nsteps: [convert: {keep: id}]")
		s.expect(slices.Sorted(slices.Values(got)), `{"id":1}`, `{"id":2}`, `{"id":3}`, `{"id":4}`, `{"id":5}`, `{"id":6}`)
	}
}

func TestNamesThatTheQueriesUseThemselves(t *testing.T) {
	onEach(t, func(s *site) {
		odd := s.dialect.Quote("a%s ?$1'")
		s.exec("CREATE TABLE r (id int PRIMARY KEY, n int, v int, "+odd+" int)", "CREATE TABLE u (id int PRIMARY KEY, n int, k0 int, s int, "+odd+" int)", "CREATE INDEX i ON u (k0)",
			"CREATE TABLE nothing_yet (id int PRIMARY KEY)", "INSERT INTO r VALUES (1, 7, 5, 5), (2, 8, 6, 6)", "INSERT INTO u VALUES (3, 9, 6, 1, 6)")
		for _, lookup := range []string{"auto", "scan", "in-list"} {
			for _, secondary := range []string{"table: u", `query: "SELECT * FROM u WHERE '?$1%s' <> '' -- why?"`} {
				_, got := s.run(`source: {table: r, partition_key: "a%s ?$1'"}` + "\nlookup: " + lookup + "\nsteps: [compose: {" + secondary + `, match: {k0: v, "a%s ?$1'": v}, as: m},` +
					"merge: {query: SELECT n + 0 - 1 AS n FROM u, match: {n: n}}]")
				s.expect(pairs(got), "2 3")
			}
			_, got := s.run("source: {table: nothing_yet}\nlookup: " + lookup + "\nsteps: [compose: {table: u, match: {k0: id}}]")
			s.expect(got)
		}
	})
}

func TestKeysOfPostgresOwnTypes(t *testing.T) {
	s := newSite(t, sqldbtest.Postgres(t))
	s.exec("CREATE TABLE p (id int PRIMARY KEY, a int[], j jsonb, n int)", "CREATE TABLE c (id int, a int[], j jsonb, n numeric)", "CREATE INDEX ON c (a)", "CREATE INDEX ON c (n)",
		`INSERT INTO p VALUES (1, '{1,2}', '{"a": 1}', 1), (2, '{}', '[]', 2)`, `INSERT INTO c VALUES (3, '{1,2}', '{"a": 1.0}', 1.0), (4, '{1}', '1', 2.5)`)
	for _, lookup := range []string{"auto", "scan", "in-list"} {
		for _, match := range []string{"a: a", "j: j", "n: n, j: j"} {
			if _, err := flow.Run(s.Context(), s.load("source: {table: p}\nlookup: "+lookup+"\nsteps: [compose: {table: c, as: m, match: {"+match+"}}]"), flow.Options{}); err != nil {
				s.Errorf("%s, %s: %v", lookup, match, err)
			} else {
				s.expect(pairs(s.lines("out.jsonl")), "1 3")
			}
		}
	}
}
