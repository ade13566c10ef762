package tune

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"makespan/internal/flow"
	"makespan/internal/record"
	"makespan/internal/sqldb"
	"makespan/internal/sqldb/sqldbtest"
)

func TestMain(m *testing.M) { os.Exit(sqldbtest.Main(m)) }

var servers = map[string]func(testing.TB) string{"postgres": sqldbtest.Postgres, "mariadb": sqldbtest.MariaDB, "sqlite": sqldbtest.SQLite}

type site struct {
	*testing.T
	database *sqldb.Database
	write    func(...string)
}

func newSite(t *testing.T, server string) site {
	address := servers[server](t)
	d, err := sqldb.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return site{t, d, sqldbtest.Writer(t, address)}
}

func onEach(t *testing.T, test func(site)) {
	for name := range servers {
		t.Run(name, func(t *testing.T) { test(newSite(t, name)) })
	}
}

func (s site) fill(table, values string, rows int) {
	s.write(fmt.Sprintf(map[sqldb.Dialect]string{
		sqldb.Postgres: "INSERT INTO %s SELECT %s FROM generate_series(1, %d) g",
		sqldb.MySQL:    "INSERT INTO %s SELECT %s FROM (SELECT seq AS g FROM seq_1_to_%d) n",
		sqldb.SQLite:   "WITH RECURSIVE n (g) AS (SELECT 1 UNION ALL SELECT g + 1 FROM n WHERE g < %[3]d) INSERT INTO %[1]s SELECT %[2]s FROM n",
	}[s.database.Dialect], table, values, rows))
}

func (s site) table(name, columns, values string, rows int) {
	s.write("CREATE TABLE " + name + " (" + columns + ")" + map[sqldb.Dialect]string{sqldb.Postgres: " WITH (autovacuum_enabled = false)", sqldb.MySQL: " STATS_AUTO_RECALC = 0"}[s.database.Dialect])
	s.fill(name, values, rows)
}

func (s site) analyse(table string) {
	s.write(map[bool]string{true: "ANALYZE TABLE ", false: "ANALYZE "}[s.database.Dialect == sqldb.MySQL] + table)
}

// join takes a table or a query, and then columns and their fields in turn.
func (s site) join(table string, match ...string) flow.Step {
	j := &flow.Join{Table: flow.Table{Database: s.database, Name: table}}
	if strings.HasPrefix(table, "SELECT") {
		j.Name, j.Query = "", table
	}
	for pair := range slices.Chunk(match, 2) {
		j.Match = append(j.Match, flow.Match{Column: pair[0], Field: pair[1]})
	}
	return flow.Step{Join: j}
}

func (s site) tune(load bool, steps ...flow.Step) *Result {
	s.Helper()
	f := &flow.Flow{Source: flow.Source{Table: flow.Table{Database: s.database, Name: "customer"}}, Steps: steps}
	r, err := Tune(s.Context(), f, Options{Budget: 5 * time.Minute, Load: load, Threads: 2})
	if err != nil {
		s.Fatal(err)
	}
	return r
}

func (s site) expect(l *Lookup, verdict Verdict, cause string) {
	s.Helper()
	if l.Verdict != verdict || (l.IndexLostAt == nil) != (verdict == Kept || verdict == Untried) || (cause != "" && (len(l.Causes) == 0 || l.Causes[0].Name != cause)) {
		s.Fatalf("want %s by %q; got %+v, %v planned and %v rows a key", verdict, cause, l, l.PlannedRowsPerKey, l.RowsPerKey)
	}
}

func TestStaleStatisticsAreFoundAndCured(t *testing.T) {
	onEach(t, func(s site) {
		s.table("customer", "id int, region int", "g, g % 4", 1100)
		s.table("stale", "id integer PRIMARY KEY, k int, txt varchar(40)", "g, 1000000 + g % 300, 'some text to fill the row'", 150_000)
		s.write("CREATE INDEX stale_k ON stale (k)")
		s.analyse("stale")
		s.fill("stale", "150000 + g, g % 12000, 'new'", 12_000)
		step := s.join("stale", "k", "id")
		r := s.tune(false, step)
		l := r.Lookups[0]
		s.expect(l, Harmful, "stale-statistics")
		if l.BatchSize >= *l.IndexLostAt || r.DefaultBatchSize != l.BatchSize || r.Before.Database != nil || r.Before.Scans == 0 || r.After.Database == nil || r.After.Scans > 0 || *r.PartitionKey != "region" {
			s.Errorf("%+v", r)
		}
		if slices.ContainsFunc(l.Timings, func(t Timing) bool { return t.Scans == (t.PerRecord != nil) }) {
			s.Errorf("only indexed lookups should be timed: %+v", l.Timings)
		}
		if s.database.Dialect == sqldb.Postgres {
			if r = s.tune(true, step); r.Before.Elapsed == nil || r.After.Elapsed == nil || r.ThreadsBasis != Measured || len(r.Warnings) > 0 || strings.Contains(fmt.Sprint(r.Lookups[0].Notes), "could not") {
				s.Errorf("%v %+v", r.Lookups[0].Notes, r)
			}
		}
		s.write(l.Causes[0].Cure...)
		if cured := s.tune(false, step).Lookups[0]; cured.IndexLostAt != nil && *cured.IndexLostAt <= flow.PegaBatchSize {
			s.Errorf("%+v", cured)
		}
	})
}

func TestSeveralSecondaries(t *testing.T) {
	onEach(t, func(s site) {
		s.table("customer", "id int, region int, blank int", "g, g % 4, NULL", 40)
		s.table("bare", "k int, other int", "g, g + 1", 30_000)
		s.table("pair", "a int, b int, txt varchar(9), PRIMARY KEY (a, b)", "g, g % 4, 'x'", 30_000)
		elsewhere := newSite(s.T, "sqlite")
		elsewhere.table("tiny", "k int", "g", 5)
		s.analyse("bare")
		s.analyse("pair")
		pair := s.join("pair", "a", "id", "b", "region")
		steps := []flow.Step{s.join("bare", "k", "id"), pair, s.join("SELECT a, txt FROM pair", "a", "id"), elsewhere.join("tiny", "k", "region"), s.join("pair", "a", "blank"), s.join("bare", "k", "other")}
		r := s.tune(false, steps...)
		s.expect(r.Lookups[0], Harmful, "no-index")
		s.expect(r.Lookups[1], Kept, "")
		s.expect(r.Lookups[2], Kept, "")
		s.expect(r.Lookups[3], Right, "small-table")
		s.expect(r.Lookups[4], Untried, "")
		if l := r.Lookups[0]; *l.IndexLostAt != 1 || l.BatchSize != flow.PegaBatchSize || !strings.Contains(strings.Join(l.Notes, ""), "41 to 1,000 were not tried") || !strings.Contains(r.Lookups[5].KeysFrom, "of bare") {
			s.Errorf("%+v %+v", l, r.Lookups[5])
		}
		s.write(r.Lookups[0].Causes[0].Cure...)
		s.expect(s.tune(false, steps[0]).Lookups[0], Kept, "")
	})
}

func TestNoScanIsRunByDefault(t *testing.T) {
	s := newSite(t, "postgres")
	s.table("customer", "id int", "g", 300)
	s.table("bare", "k int", "g", 10)
	// Reading any row of this query divides by zero.
	s.expect(s.tune(false, s.join("SELECT k FROM bare WHERE 1 / (k - k) = 1", "k", "id")).Lookups[0], Undecided, "query-scans")
}

func TestCausesThatAnalyseDoesNotCure(t *testing.T) {
	s := newSite(t, "postgres")
	s.table("customer", "id int, amount numeric", "g, g", 300)
	s.table("overridden", "k int, txt text", "g * 7919 % 100000, md5(g::text)", 100_000)
	s.table("crowded", "k int, txt text", "g % 300, md5(g::text)", 30_000)
	s.write("CREATE INDEX ON overridden (k)", "CREATE INDEX ON crowded (k)", "ALTER TABLE overridden ALTER k SET (n_distinct = 300)", "ANALYZE")
	r := s.tune(false, s.join("overridden", "k", "id"), s.join("overridden", "k", "amount"), s.join("crowded", "k", "id"))
	s.expect(r.Lookups[0], Harmful, "n-distinct-override")
	s.expect(r.Lookups[1], Harmful, "mismatched-types")
	s.expect(r.Lookups[2], Right, "many-rows")
	s.write(r.Lookups[0].Causes[0].Cure...)
	s.expect(s.tune(false, s.join("overridden", "k", "id")).Lookups[0], Kept, "")

	s = newSite(t, "mariadb")
	s.table("customer", "id int", "g", 30)
	s.table("coded", "k varchar(9), txt varchar(9), KEY (k)", "g, 'x'", 20_000)
	s.analyse("coded")
	s.expect(s.tune(false, s.join("coded", "k", "id")).Lookups[0], Harmful, "mismatched-types")
}

func TestUnicodeIsBlamedWhenVarcharKeepsTheIndex(t *testing.T) {
	r := &relation{Relation: &sqldb.Relation{Dialect: sqldb.SQLServer, Fields: []record.Field{{Name: "k", Kind: record.Text, Origin: &record.Origin{Type: "VARCHAR"}}}}}
	s := &secondary{Lookup: &Lookup{LongestTried: 1000}, relation: r, matched: []int{0}, flip: 1, converts: true, neverIndexed: true, unicode: true}
	keys := []record.Row{{{Kind: record.Text, Text: "a"}}}
	_, wide := s.queryFor(keys).args[0].(string)
	s.unicode = false
	_, stillWide := s.queryFor(keys).args[0].(string)
	if s.diagnose(); !wide || stillWide || s.Causes[0].Name != UnicodeCause {
		t.Error(wide, stillWide, s.Causes)
	}
}

func TestPartitionKeys(t *testing.T) {
	onEach(t, func(s site) {
		s.table("customer", "id int, lopsided int, gaps int, even int", "g, CASE WHEN g % 10 = 0 THEN g % 30 ELSE 1 END, NULLIF(g % 5, 0), g % 6", 6000)
		r, faults := s.tune(false), map[string]string{}
		for _, c := range r.PartitionKeys {
			faults[c.Column] = c.Fault
		}
		if fmt.Sprint(faults) != "map[even: gaps:has NULLs lopsided:skewed]" || *r.PartitionKey != "even" || r.PartitionBasis != Measured {
			s.Errorf("%+v", r)
		}
		s.write("ALTER TABLE customer DROP COLUMN even")
		if r = s.tune(false); r.PartitionKey != nil {
			s.Fatalf("%+v", r)
		}
		s.write("ALTER TABLE customer ADD COLUMN part int", "UPDATE customer SET part = "+r.PartitionFormula)
		if r = s.tune(false); r.PartitionKey == nil || r.PartitionKeys[0].Values != 4 {
			s.Errorf("%+v", r)
		}
	})
}

func TestAQueryIsStoppedOnTheServer(t *testing.T) {
	onEach(t, func(s site) {
		s.table("n", "g int", "g", 3000)
		l := newLink(time.Now().Add(time.Minute))
		defer l.close()
		if err := l.each(s.Context(), s.database, 200*time.Millisecond, "SELECT SUM(a.g + b.g + c.g) FROM n a, n b, n c", func(record.Row) {}); !errors.Is(err, errTime) {
			s.Fatal(err)
		}
		// This would wait for the query's lock.
		s.write("DROP TABLE n")
		if l.number(s.Context(), s.database, "SELECT 7") != 7 {
			s.Error("the link is of no more use")
		}
	})
}

func TestAShortBudgetIsNoVerdict(t *testing.T) {
	s := newSite(t, "sqlite")
	s.table("customer", "id int", "g", 3)
	_, err := Tune(context.Background(), &flow.Flow{Source: flow.Source{Table: flow.Table{Database: s.database, Name: "customer"}}}, Options{Budget: time.Microsecond})
	if err == nil || !strings.Contains(err.Error(), "--budget") {
		t.Error(err)
	}
}

func TestShortestScan(t *testing.T) {
	for _, longest := range []int{1, 7, 1000, 5000} {
		for flip := 1; flip <= longest+1; flip++ {
			got, _ := shortestScan(longest, func(n int) (bool, error) { return n >= flip, nil })
			if want := flip % (longest + 1); got != want || (flip > 1 && belowFlip(flip) >= flip) {
				t.Fatalf("up to %d: got %d, want %d", longest, got, want)
			}
		}
	}
	if got, _ := shortestScan(1000, func(n int) (bool, error) { return n >= 200 && n < 1000, nil }); got != 200 {
		t.Errorf("a plan that returns to the index hid the flip: %d", got)
	}
}
