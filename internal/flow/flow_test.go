package flow_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"makespan/internal/config"
	"makespan/internal/flow"
	"makespan/internal/record"
	"makespan/internal/sqldb"
	"makespan/internal/sqldb/sqldbtest"
)

func TestMain(m *testing.M) { os.Exit(sqldbtest.Main(m)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A site is a database and a folder for flows.
type site struct {
	*testing.T
	address, folder string
	dialect         sqldb.Dialect
	exec            func(...string)
}

func newSite(t *testing.T, address string) *site {
	return &site{t, address, t.TempDir(), must(sqldb.Parse(address)).Dialect, sqldbtest.Writer(t, address)}
}

func onEach(t *testing.T, test func(*site)) {
	t.Parallel()
	for name, address := range map[string]func(testing.TB) string{
		"postgres": sqldbtest.Postgres, "mariadb": sqldbtest.MariaDB, "sqlite": sqldbtest.SQLite, "sqlserver": sqldbtest.SQLServer,
	} {
		t.Run(name, func(t *testing.T) { test(newSite(t, address(t))) })
	}
}

// fill inserts rows, each written by its number from 1.
func (s *site) fill(table string, count int, row func(n int) string) {
	var rows []string
	for n := 1; n <= count; n++ {
		if rows = append(rows, "("+row(n)+")"); len(rows) == 1000 || n == count {
			s.exec("INSERT INTO " + table + " VALUES " + strings.Join(rows, ","))
			rows = nil
		}
	}
}

func (s *site) load(text string) *flow.Flow {
	s.Helper()
	path := filepath.Join(s.folder, "flow.yaml")
	if !strings.Contains(text, "destination:") {
		text += "\ndestination: {file: out.jsonl}"
	}
	if err := os.WriteFile(path, fmt.Appendf(nil, "database: %q\n%s", s.address, text), 0o600); err != nil {
		s.Fatal(err)
	}
	return must(config.LoadFlow(path))
}

func (s *site) run(text string) (*flow.Result, []string) {
	s.Helper()
	result, err := flow.Run(s.Context(), s.load(text), flow.Options{})
	if err = cmp.Or(err, result.Run.Validate()); err != nil {
		s.Fatalf("%s\n%v", text, err)
	}
	return result, s.lines("out.jsonl")
}

func (s *site) lines(file string) []string {
	text, _ := os.ReadFile(filepath.Join(s.folder, file))
	return slices.Collect(func(yield func(string) bool) {
		for line := range strings.Lines(string(text)) {
			yield(strings.TrimSpace(line))
		}
	})
}

func (s *site) query(query string) []record.Row {
	conn := must(must(sqldb.Parse(s.address)).Connect(s.Context()))
	defer conn.Close()
	return must(conn.All(s.Context(), query))
}

func (s *site) expect(got []string, want ...string) {
	s.Helper()
	if !slices.Equal(got, want) {
		s.Errorf("got %d:\n%.2000s\nwant %d:\n%.2000s", len(got), strings.Join(got, "\n"), len(want), strings.Join(want, "\n"))
	}
}

// pairs returns the ids that a composed output has matched, in order.
func pairs(lines []string) (found []string) {
	for _, line := range lines {
		var row struct {
			ID int
			M  []struct{ ID int }
		}
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			panic(err)
		}
		for _, match := range row.M {
			found = append(found, fmt.Sprint(row.ID, " ", match.ID))
		}
	}
	return found
}

func (s *site) customers() {
	s.exec("CREATE TABLE customer (id int PRIMARY KEY, name varchar(20), region varchar(10))", "CREATE TABLE account (id int PRIMARY KEY, customer_id int, balance decimal(10,2))",
		"CREATE INDEX by_customer ON account (customer_id)", "INSERT INTO customer VALUES (1, 'a', 'north'), (2, 'b', NULL), (3, 'c', 'south')",
		"INSERT INTO account VALUES (12, 1, 0.25), (11, 1, 10.75), (13, 3, NULL), (14, NULL, 1)")
}

func TestSteps(t *testing.T) {
	onEach(t, func(s *site) {
		s.customers()
		const compose = "source: {table: customer}\nsteps:\n- compose: {table: account, match: {customer_id: id}, as: accounts, columns: [balance]}\n"
		_, got := s.run(compose)
		s.expect(got, `{"id":1,"name":"a","region":"north","accounts":[{"balance":10.75},{"balance":0.25}]}`, `{"id":2,"name":"b","region":null,"accounts":[]}`,
			`{"id":3,"name":"c","region":"south","accounts":[{"balance":null}]}`)
		_, got = s.run(compose + "- filter: len(accounts) > 0\n- convert: {set: {n: len(accounts), name: upper(name), twice: n * 2}, keep: [name, twice]}")
		s.expect(got, `{"name":"A","twice":4}`, `{"name":"C","twice":2}`)
		_, got = s.run(compose + "- convert: {unpack: accounts, prefix: a_, drop: [region, name]}")
		s.expect(got, `{"id":1,"a_balance":10.75}`, `{"id":1,"a_balance":0.25}`, `{"id":3,"a_balance":null}`)

		const merge = "source: {query: 'SELECT id AS customer_id FROM customer;', key: customer_id}\nsteps:\n- merge: {table: account, match: {customer_id: customer_id}"
		_, got = s.run(merge + "}")
		s.expect(got, `{"customer_id":1,"id":11,"balance":10.75}`, `{"customer_id":1,"id":12,"balance":0.25}`, `{"customer_id":3,"id":13,"balance":null}`)
		_, got = s.run(merge + ", join: outer, columns: id}\n- merge: {query: 'SELECT id, id + 100 AS far FROM account', match: {id: id}, join: outer, lookup: scan}")
		s.expect(got, `{"customer_id":1,"id":11,"far":111}`, `{"customer_id":1,"id":12,"far":112}`, `{"customer_id":2,"id":null,"far":null}`, `{"customer_id":3,"id":13,"far":113}`)
	})
}

func TestMistakesAreNamedBeforeAnythingIsWritten(t *testing.T) {
	onEach(t, func(s *site) {
		s.customers()
		for text, want := range map[string]string{
			"source: {table: 'customer; DROP TABLE account'}":                                                    "source: ",
			"source: {table: account}\nsteps: [filter: id < 12]\ndestination: {table: account, mode: replace}":   "the source's own table",
			"source: {table: customer, partition_key: nope}":                                                     `partition_key: there is no "nope" among id, name, region`,
			"source: {table: customer}\nsteps: [merge: {table: account, match: {customer_id: id}}]":              "step 1: the record already has a field called id",
			"source: {table: customer}\nsteps: [compose: {table: account, match: {id: customer_id}}]":            `there is no "customer_id"`,
			"source: {table: customer}\nsteps: [compose: {table: account, match: {balance: id}, lookup: index}]": "no index serves",
			"source: {table: customer}\nsteps: [filter: nmae == 1]":                                              "nmae",
		} {
			if result, err := flow.Run(s.Context(), s.load(text), flow.Options{}); err == nil || !strings.Contains(err.Error(), want) || !result.Run.State.Faulty() {
				s.Errorf("%s\n%v", text, err)
			}
		}
		if files, _ := os.ReadDir(s.folder); len(files) != 1 || len(s.query("SELECT id FROM account")) != 4 {
			s.Errorf("left %v", files)
		}
	})
}

func TestEveryWayOfPartitioningReadsEachRecordOnce(t *testing.T) {
	onEach(t, func(s *site) {
		enum := map[bool]string{true: "enum('z', 'a', 'm')", false: "varchar(1)"}[s.dialect == sqldb.MySQL]
		s.exec("CREATE TABLE t (id int PRIMARY KEY, region varchar(5), ratio real, letter " + enum + ", same int)")
		s.fill("t", 3000, func(n int) string {
			return fmt.Sprintf("%d, %s, 0.%d, '%c', 1", n, []string{"NULL", "'a'", "'A'", "'a '", "''", "'b'"}[n%6], n%7, "zam"[n%3])
		})
		var want []string
		for n := 1; n <= 3000; n++ {
			want = append(want, fmt.Sprintf(`{"id":%d}`, n))
		}
		const rest = "}\nsteps: [convert: {keep: id}]\nthreads: 3\nbatch_size: 70"
		for source, least := range map[string]int{"table: t": 5, "query: SELECT * FROM t, key: id": 3, "query: SELECT * FROM t, key: [same, id]": 1} {
			result, got := s.run("source: {" + source + rest)
			if s.expect(got, want...); result.Partitions < least || result.Read != 3000 {
				s.Errorf("%s: %+v", source, result)
			}
		}
		slices.Sort(want)
		for source, least := range map[string]int{"table: t, partition_key: region": 4, "table: t, partition_key: ratio": 7, "table: t, partition_key: letter": 3, "table: t, partition_key: same": 1, "query: SELECT * FROM t": 1} {
			result, got := s.run("source: {" + source + rest)
			if s.expect(slices.Sorted(slices.Values(got)), want...); result.Partitions < least {
				s.Errorf("%s: %+v", source, result)
			}
		}
	})
}

func TestABatchWithTooManyMatchesIsHalved(t *testing.T) {
	s := newSite(t, sqldbtest.Postgres(t))
	s.exec("CREATE TABLE p AS SELECT generate_series(1, 40) id", "CREATE TABLE c AS SELECT g id, g % 40 + 1 k, repeat('x', 100000) t FROM generate_series(1, 400) g", "CREATE INDEX ON c (k)")
	result, got := s.run("source: {table: p}\nsteps: [compose: {table: c, match: {k: id}, as: m}, convert: {set: {n: len(m)}, keep: n}]")
	if s.expect(got, slices.Repeat([]string{`{"n":10}`}, 40)...); result.Read != 40 {
		t.Errorf("%+v", result)
	}
}

func TestBadRecords(t *testing.T) {
	onEach(t, func(s *site) {
		s.customers()
		const text = "source: {table: customer}\nsteps: [convert: {set: {r: 6 / (id - 2)}, keep: id}]\n"
		if _, err := flow.Run(s.Context(), s.load(text), flow.Options{}); err == nil || !strings.Contains(err.Error(), `the record with id "2"`) || s.lines("out.jsonl") != nil {
			s.Errorf("with no threshold: %v", err)
		}
		result, got := s.run(text + "max_rejects: 1")
		s.expect(got, `{"id":1}`, `{"id":3}`)
		if kept := s.lines("flow.rejects.jsonl"); result.Rejected != 1 || len(kept) != 1 || !strings.Contains(kept[0], `zero","record":{"id":2,"name":"b"`) {
			s.Errorf("%d rejects: %s", result.Rejected, kept)
		}
		if _, err := flow.Run(s.Context(), s.load(strings.Replace(text, "id - 2", "id - id", 1)+"max_rejects: 1"), flow.Options{}); err == nil || len(s.lines("flow.rejects.jsonl")) != 3 {
			s.Errorf("past the threshold: %v", err)
		}
		s.expect(s.lines("out.jsonl"), `{"id":1}`, `{"id":3}`)
	})
}
