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

const (
	texts    = `'a'|'A'|'a '|'é'|'É'|'e'|''|' '|'it''s "x", {y}'|'NULL'|'?'|'1'|'01'`
	integers = "0|-1|1|9007199254740992|9007199254740993|-9223372036854775808|9223372036854775807"
	decimals = "1|1.0|1.10|1.1|0.3|12345678901234567890.01|12345678901234567890.02"
	times    = "'2025-03-01 02:00:00'|'2025-03-01 02:00:00.000001'|'2025-03-01 00:00:00'|'2025-10-26 01:30:00'"
)

// keyCases have the primary's type, the secondary's, and values for both.
var keyCases = map[sqldb.Dialect][][3]string{
	sqldb.Postgres: {
		{"text", "text", texts + `|'\'`}, {"char(20)", "char(25)", texts}, {"varchar(20)", "char(25)", texts}, {"char(20)", "text", texts},
		{"text", "text COLLATE folded", texts}, {"text COLLATE folded", "text", texts}, {"citext", "citext", texts},
		{"bigint", "bigint", integers}, {"bigint", "int", "1|2|-3"}, {"numeric", "int", "1|1.0|1.4|2"}, {"numeric", "numeric(30,2)", decimals + "|'NaN'"},
		{"real", "real", "0.1|1e30|'NaN'|'-Infinity'|0|'-0'"}, {"timestamp", "timestamp", times + "|'infinity'|'0044-03-15 BC'"}, {"timestamptz", "timestamptz", times}, {"timestamp", "date", times},
		{"bytea", "bytea", `'\x00'|'\x0000'|'\xff'|''|'a'`}, {"uuid", "uuid", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'"}, {"boolean", "boolean", "true|false"}, {"interval", "interval", "'1 day'|'24 hours'|'1 hour'"},
	},
	sqldb.MySQL: {
		{"varchar(20)", "varchar(20)", texts + `|'\\'|'😀'|'😁'`}, {"varchar(20) COLLATE utf8mb4_bin", "varchar(20)", texts}, {"varchar(20)", "char(20) COLLATE utf8mb4_bin", texts},
		{"varchar(20) COLLATE utf8mb4_nopad_bin", "varchar(20) COLLATE utf8mb4_nopad_bin", texts}, {"varchar(20)", "varchar(20) COLLATE latin1_bin", texts}, {"varchar(20) COLLATE latin1_bin", "varchar(20)", texts},
		{"varchar(20) COLLATE latin1_swedish_ci", "varchar(20) COLLATE latin1_swedish_ci", texts}, {"int", "varchar(5)", "1|'01'|2"}, {"varchar(5)", "int", "1|'01'|2"},
		{"bigint", "bigint", integers}, {"bigint unsigned", "bigint unsigned", "18446744073709551615|18446744073709551614|1"}, {"decimal(30,2)", "decimal(32,4)", decimals}, {"decimal(5,1)", "int", "1|1.4|2"},
		{"float", "float", "0.1|2.5"}, {"double", "double", "0.1|1e300"}, {"datetime(6)", "datetime(6)", times}, {"timestamp(6) NULL", "timestamp(6) NULL", times}, {"date", "date", "'2025-03-01'|'0000-00-00'"},
		{"time(1)", "time(3)", "'02:00:00.5'|'-100:00:00'"}, {"varbinary(4)", "varbinary(4)", "x'00'|x'0000'|x'ff'|''|'a'|'A'"}, {"enum('b','a')", "enum('a','b')", "'a'|'b'"}, {"uuid", "uuid", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'"},
	},
	sqldb.SQLite: {
		{"text", "text", texts + `|'\'`}, {"text", "text COLLATE NOCASE", texts}, {"text COLLATE NOCASE", "text", texts}, {"text", "text COLLATE RTRIM", texts},
		{"int", "text", texts}, {"text", "int", texts}, {"", "", texts + "|1|1.0|x'31'"}, {"int", "", "1|2|'a'"}, {"bigint", "bigint", integers}, {"real", "int", "0.1|1|1e300|9e999|0.30000000000000004|0.3"},
		{"datetime", "datetime", times}, {"blob", "blob", "x'00'|x'0000'|x'ff'|x''|'a'|x'61'"},
	},
	sqldb.SQLServer: {
		{"varchar(20)", "varchar(20)", texts}, {"nvarchar(20)", "varchar(20)", texts}, {"char(20)", "nvarchar(20)", texts}, {"bigint", "bigint", integers}, {"decimal(30,2)", "decimal(32,4)", decimals},
		{"datetime2", "datetime2", times}, {"datetime", "datetime", "'2025-03-01T02:00:00.003'|'2025-03-01T02:00:00.007'"}, {"varbinary(4)", "varbinary(4)", "0x00|0xff|0x61"},
	},
}

func TestMatchesAreThoseOfTheDatabasesOwnJoin(t *testing.T) {
	onEach(t, func(s *site) {
		if s.dialect == sqldb.Postgres {
			s.exec("CREATE EXTENSION citext", "CREATE COLLATION folded (provider = icu, locale = 'und-u-ks-level1', deterministic = false)")
		}
		for n, c := range keyCases[s.dialect] {
			p, secondary := fmt.Sprint("p", n), fmt.Sprint("s", n)
			values := append(strings.Split(c[2], "|"), "NULL")
			for table, kind := range map[string]string{p: c[0], secondary: c[1]} {
				s.exec(fmt.Sprintf("CREATE TABLE %s (id int PRIMARY KEY, k %s, j int)", table, kind))
				s.fill(table, 3*len(values), func(id int) string {
					return fmt.Sprintf("%d, %s, %s", id, values[id%len(values)], []string{"1", "2", "NULL"}[(id-1)/len(values)])
				})
			}
			s.exec(fmt.Sprintf("CREATE INDEX by_k%d ON %s (k, j)", n, secondary))
			for match, on := range map[string]string{"k: k": "", "k: k, j: j": " AND s.j = p.j"} {
				var want []string
				for _, row := range s.query(fmt.Sprintf("SELECT p.id, s.id FROM %s p JOIN %s s ON s.k = p.k%s ORDER BY 1, 2", p, secondary, on)) {
					want = append(want, row[0].Text+" "+row[1].Text)
				}
				for _, way := range []string{"auto", "scan", "in-list"} {
					result, lines := s.run(fmt.Sprintf("source: {table: %s}\nsteps: [compose: {table: %s, match: {%s}, as: m}]\nlookup: %s\nthreads: 1", p, secondary, match, way))
					if got := pairs(lines); !slices.Equal(got, want) || len(want) == 0 {
						s.Errorf("%s with %s by %s, %s:\n got %q\nwant %q", c[0], c[1], match, result.Lookups[0].Lookup, got, want)
					}
					if way == "auto" && c[0] == c[1] && match == "k: k" && result.Lookups[0].Lookup != flow.Index {
						s.Errorf("%s by %s lost its index", c[0], match)
					}
				}
			}
		}
	})
}

func TestSecondariesInAnotherDatabase(t *testing.T) {
	onEach(t, func(s *site) {
		timestamp := map[sqldb.Dialect]string{sqldb.Postgres: "timestamp", sqldb.MySQL: "datetime", sqldb.SQLite: "text", sqldb.SQLServer: "datetime2"}
		narrow := map[sqldb.Dialect]string{sqldb.MySQL: " COLLATE latin1_bin"}[s.dialect]
		s.exec("CREATE TABLE s (id int PRIMARY KEY, n int, t varchar(5)"+narrow+", at "+timestamp[s.dialect]+")",
			"INSERT INTO s VALUES (1, 1, '1', '2025-03-01 02:00:00'), (2, 2, '?', '2025-03-01 00:00:00'), (3, 0, 'é', NULL)")
		for _, address := range []func(testing.TB) string{sqldbtest.Postgres, sqldbtest.MariaDB, sqldbtest.SQLite} {
			other := newSite(s.T, address(s))
			other.exec("CREATE TABLE p (id int PRIMARY KEY, d decimal(30,1), t varchar(5), at "+timestamp[other.dialect]+")",
				"INSERT INTO p VALUES (1, 1.0, '😀', '2025-03-01 02:00:00'), (2, 1.6, 'é', NULL), (3, 99999999999999999999999, '2', NULL)")
			for match, want := range map[string]string{"n: d": "1 1", "t: t": "2 3", "n: t": "3 2", "t: id": "1 1", "at: at": "1 1"} {
				result, lines := other.run(fmt.Sprintf("source: {table: p}\nsteps: [compose: {database: %q, table: s, match: {%s}, as: m}]", s.address, match))
				if got := strings.Join(pairs(lines), ","); got != want {
					s.Errorf("from %s by %s (%s): %s", other.dialect, match, result.Lookups[0].Lookup, got)
				}
			}
		}
	})
}

func TestWrongStatisticsDoNotLoseTheIndex(t *testing.T) {
	onEach(t, func(s *site) {
		s.exec("CREATE TABLE p (id int PRIMARY KEY)", "CREATE TABLE s (id int PRIMARY KEY, k int, t varchar(10))", "CREATE INDEX by_k ON s (k)", "INSERT INTO p VALUES (1)")
		s.fill("s", 5000, func(n int) string { return fmt.Sprint(n, ", 7, 'x'") })
		s.exec(map[sqldb.Dialect]string{sqldb.Postgres: "ANALYZE s", sqldb.MySQL: "ANALYZE TABLE s", sqldb.SQLite: "ANALYZE", sqldb.SQLServer: "UPDATE STATISTICS s"}[s.dialect])
		if result, _ := s.run("source: {table: p}\nsteps: [compose: {table: s, match: {k: id}}]"); result.Lookups[0] != (flow.LookupResult{Step: "compose s", Lookup: flow.Index, Index: "by_k"}) {
			s.Errorf("%+v", result.Lookups)
		}
	})
}

func TestATableWithNoIndexIsScannedOnce(t *testing.T) {
	s := newSite(t, sqldbtest.MariaDB(t))
	s.exec("CREATE TABLE p (id int PRIMARY KEY) SELECT seq id FROM seq_1_to_3000", "CREATE TABLE s SELECT seq id, seq % 4000 k FROM seq_1_to_20000")
	scanned := func() (rows int) {
		_, _ = fmt.Sscan(s.query("SELECT rows_read FROM information_schema.table_statistics WHERE table_schema = DATABASE() AND table_name = 's'")[0][0].Text, &rows)
		return rows
	}
	s.exec("SET GLOBAL userstat = 1")
	result, lines := s.run("source: {table: p}\nsteps: [compose: {table: s, match: {k: id}, as: m}]\nbatch_size: 100")
	if len(pairs(lines)) != 15000 || result.Lookups[0].Lookup != flow.Scan || scanned() != 20000 {
		t.Errorf("%d matches from %d rows, by %+v", len(pairs(lines)), scanned(), result.Lookups)
	}
}

func TestAnIndexThatNarrowsLittleIsPassedOver(t *testing.T) {
	s := newSite(t, sqldbtest.Postgres(t))
	s.exec("CREATE TABLE p AS SELECT g id, g % 2 j FROM generate_series(1, 2000) g", "CREATE TABLE s AS SELECT g id, g % 2 j FROM generate_series(1, 200000) g", "CREATE INDEX ON s (j)")
	if result, lines := s.run("source: {table: p}\nsteps: [compose: {table: s, match: {id: id, j: j}, as: m}]"); result.Lookups[0].Lookup != flow.Scan || len(pairs(lines)) != 2000 {
		t.Errorf("%+v", result)
	}
}
