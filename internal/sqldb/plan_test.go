package sqldb

import (
	"os"
	"testing"

	mssql "github.com/microsoft/go-mssqldb"

	"makespan/internal/record"
	"makespan/internal/sqldb/sqldbtest"
	"makespan/internal/timeline/timelinetest"
)

func TestPlanOf(t *testing.T) {
	const columns = "CREATE TABLE t (id int PRIMARY KEY, k int, a int, b int, plain int, name varchar(20))"
	for name, c := range map[string]struct {
		address       func(testing.TB) string
		fill, analyse string
		keys          string
	}{
		"postgres": {sqldbtest.Postgres, "SELECT g, g, g, g, g, g FROM generate_series(1, 20000) g", "ANALYZE", "unnest(ARRAY[1, 2]) AS u (v)"},
		"mariadb":  {sqldbtest.MariaDB, "SELECT seq, seq, seq, seq, seq, seq FROM seq_1_to_20000", "ANALYZE TABLE t", "JSON_TABLE('[1, 2]', '$[*]' COLUMNS (v int PATH '$')) AS u"},
		"sqlite": {sqldbtest.SQLite, "WITH RECURSIVE s (g) AS (SELECT 1 UNION ALL SELECT g + 1 FROM s WHERE g < 20000) SELECT g, g, g, g, g, g FROM s", "ANALYZE",
			"(SELECT value AS v FROM json_each('[1, 2]')) AS u"},
	} {
		t.Run(name, func(t *testing.T) {
			address := c.address(t)
			sqldbtest.Writer(t, address)(columns, "INSERT INTO t "+c.fill, "CREATE INDEX t_k ON t (k)", "CREATE INDEX t_ab ON t (a, b)", "CREATE INDEX t_name ON t (name)",
				"CREATE VIEW v AS SELECT * FROM t", c.analyse)
			d, _ := Parse(address)
			conn, err := d.Connect(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			defer conn.Close()
			check := func(query string, args []any, scans bool) Plan {
				p, err := conn.PlanOf(t.Context(), query, args, "s")
				if err != nil || p.Scans != scans || (!scans && p.Index == "") {
					t.Errorf("%s: %+v, %v", query, p, err)
				}
				return p
			}
			one, two := record.Value{Kind: record.Integer, Text: "1"}, record.Value{Kind: record.Integer, Text: "2"}
			for _, from := range []string{"t", "v", "(SELECT * FROM t AS s) "} {
				for column, scans := range map[string]bool{"id": false, "k": false, "a": false, "b": true, "plain": true} {
					var args []any
					list := d.Dialect.InList([]string{"s." + column}, []record.Row{{one}, {two}}, func(_ int, v record.Value) string { return d.Dialect.Parameter(&args, record.Field{}, v) })
					check("SELECT * FROM "+from+" AS s WHERE "+list, args, scans)
				}
			}
			check("SELECT * FROM "+c.keys+" CROSS JOIN t AS s WHERE s.k = u.v", nil, false)
			check("SELECT * FROM "+c.keys+" CROSS JOIN t AS s WHERE s.plain = u.v", nil, true)
			check("SELECT * FROM t AS s WHERE "+d.Dialect.InList([]string{"a", "b"}, []record.Row{{one, one}, {two, two}}, func(_ int, v record.Value) string { return v.Text }), nil, false)
			check("SELECT k FROM t AS s ORDER BY k", nil, true)
			if mismatch := map[string]string{"postgres": "k IN (1.5, 2.5)", "mariadb": "name IN (1, 2)"}[name]; mismatch != "" && !check("SELECT * FROM t AS s WHERE "+mismatch, nil, true).Converts {
				t.Errorf("%s converts nothing", mismatch)
			}
		})
	}
}

func TestShowplanSamples(t *testing.T) {
	for name, want := range map[string]Plan{
		"clustered-index-scan": {Scans: true, Index: "PK_People_id", Rows: 2},
		"clustered-index-seek": {Index: "PK_People_id", Rows: 1},
		"key-lookup":           {Index: "IX_DisplayName", Rows: 1416.87},
	} {
		document, err := os.ReadFile(timelinetest.Sample(t, "showplan/"+name+".sqlplan"))
		if err != nil {
			t.Fatal(err)
		}
		if accesses, err := readShowplan(string(document)); err != nil || summarise(accesses, "s") != want {
			t.Errorf("%s: %+v, %v", name, accesses, err)
		}
	}
}

func TestShowplanWithAConvertedColumn(t *testing.T) {
	accesses, err := readShowplan(`<?xml version="1.0" encoding="utf-16"?><ShowPlanXML><RelOp PhysicalOp="Hash Match"><RelOp PhysicalOp="Constant Scan" EstimateRows="70"/>
		<RelOp PhysicalOp="Index Scan" EstimateRows="9"><IndexScan><Object Table="[t]" Index="[t_k]" Alias="[s]"/>
		<Predicate><ScalarOperator ScalarString="CONVERT_IMPLICIT(nvarchar(20),[d].[dbo].[t].[k] as [s].[k],0)=N'a'"/></Predicate></IndexScan></RelOp></RelOp></ShowPlanXML>`)
	if got := summarise(accesses, "s"); err != nil || got != (Plan{Scans: true, Index: "t_k", Rows: 9, Converts: true}) {
		t.Errorf("%+v, %v", got, err)
	}
	if _, err := readShowplan("<ShowPlanXML/>"); err == nil {
		t.Error("an empty plan was taken for a seek")
	}
}

func TestLiteralsKeepTheirTypes(t *testing.T) {
	got := withLiterals("SELECT '@p1', [@p1] WHERE k IN (@p1, @p2, @p3)", []any{"it's", mssql.VarChar("@p1"), int64(-7)})
	if want := "SELECT '@p1', [@p1] WHERE k IN (N'it''s', '@p1', CAST(-7 AS bigint))"; got != want {
		t.Error(got)
	}
}
