package sink

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"makespan/internal/record"
	"makespan/internal/sqldb"
	"makespan/internal/sqldb/sqldbtest"
)

// A site is a database with a table's name to itself. In statements, %t stands for that name.
type site struct {
	*testing.T
	Options
	address string
}

func newSite(t *testing.T, address string) *site {
	db, err := sqldb.Parse(address)
	must(t, err)
	s := &site{t, Options{Database: db, Table: "t" + strings.ToLower(newToken()), Fields: idOnly, WorkFolder: filepath.Join(t.TempDir(), "work")}, address}
	if db.Dialect == sqldb.SQLServer {
		write := sqldbtest.Writer(t, address)
		t.Cleanup(func() { write("DROP TABLE IF EXISTS " + s.Table) })
	}
	return s
}

func everywhere(t *testing.T, test func(*site)) {
	for name, address := range map[string]func(testing.TB) string{
		"PostgreSQL": sqldbtest.Postgres, "MariaDB": sqldbtest.MariaDB, "SQLite": sqldbtest.SQLite,
		"SQL Server": func(t testing.TB) string {
			address := os.Getenv("MAKESPAN_TEST_SQLSERVER")
			if address == "" {
				t.Skip("MAKESPAN_TEST_SQLSERVER is not set")
			}
			return address
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newSite(t, address(t)))
		})
	}
}

func (s *site) run(statements ...string) {
	s.Helper()
	write := sqldbtest.Writer(s.T, s.address)
	for _, statement := range statements {
		write(strings.ReplaceAll(statement, "%t", s.Table))
	}
}

// holds compares a query's result, with | between values and ; between rows.
func (s *site) holds(want, query string) {
	s.Helper()
	conn, err := s.Database.Connect(s.Context())
	must(s, err)
	defer conn.Close()
	rows, err := conn.All(s.Context(), strings.ReplaceAll(query, "%t", s.Table))
	must(s, err)
	var lines []string
	for _, row := range rows {
		var cells []string
		for _, v := range row {
			if v.Kind == record.Null {
				v.Text = "NULL"
			}
			cells = append(cells, v.Text)
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	same(s.T, want, strings.Join(lines, ";"))
}

func (s *site) noRejects(_ record.Row, reason error) error {
	s.Errorf("a row was blamed for: %v", reason)
	return nil
}

func TestCreatedTableKeepsValues(t *testing.T) {
	everywhere(t, func(s *site) {
		s.Fields = []record.Field{
			{Name: "id"}, {Name: "big", Kind: record.Integer, Unsigned: true}, {Name: "exact", Kind: record.Decimal, Precision: 30, Scale: 2},
			{Name: "free", Kind: record.Decimal}, {Name: "f"}, {Name: "a \"`] b", Kind: record.Text}, {Name: "bytes", Kind: record.Binary},
			{Name: "day", Kind: record.Date}, {Name: "at", Kind: record.Instant}, {Name: "items", Kind: record.List, Fields: idOnly}, {Name: "mixed"},
		}
		full := record.Row{
			integer(1), integer("18446744073709551615"), value(record.Decimal, "1234567890123456789012345678.10"), value(record.Decimal, "-0.125"),
			value(record.Float, "0.30000000000000004"), text("🙂\t\\N\n"), value(record.Binary, "\x00\xff\\"), value(record.Date, "2025-03-01"),
			value(record.Instant, "2025-03-01T02:00:00.25Z"), list(record.Row{integer(7)}), text("x"),
		}
		sparse := record.Row{integer(2), {}, {}, {}, {}, text(""), value(record.Binary, ""), {}, {}, list(), integer(3)}
		same(s.T, 0, len(publish(s.T, s.Options, full, sparse)))
		zone := "Z"
		if s.Database.Dialect == sqldb.MySQL {
			zone = ""
		}
		s.holds("1|18446744073709551615|1234567890123456789012345678.10|-0.125|0.30000000000000004|🙂\t\\N\n|\x00\xff\\|2025-03-01|2025-03-01T02:00:00.25"+zone+
			`|[{"id":7}]|x;2|NULL|NULL|NULL|NULL|||NULL|NULL|[]|3`, "SELECT * FROM %t ORDER BY id")
	})
}

func TestFindsRefusedRows(t *testing.T) {
	everywhere(t, func(s *site) {
		s.run("CREATE TABLE %t (other int DEFAULT 9, n int NOT NULL CHECK (n < 10), id int PRIMARY KEY)", "INSERT INTO %t VALUES (0, 0, -1)")
		s.Fields, s.Mode = []record.Field{{Name: "ID"}, {Name: "n"}}, Replace
		rows := make([]record.Row, 12_000)
		for i := range rows {
			rows[i] = record.Row{integer(i), integer(1)}
		}
		rows[5][1], rows[6][1], rows[11_000][0], rows[11_999][1] = record.Value{}, integer(10), integer(0), integer("99999999999")
		sink, _ := staged(s.T, s.Options, rows...)
		tooMany := errors.New("too many")
		if err := sink.Finish(s.Context(), 1, func(record.Row, error) error { return tooMany }); !errors.Is(err, tooMany) {
			s.Errorf("got %v", err)
		}
		s.holds("-1", "SELECT id FROM %t")
		var refused []string
		must(s, sink.Finish(s.Context(), 1, func(row record.Row, _ error) error {
			refused = append(refused, row[0].Text)
			return nil
		}))
		same(s.T, []string{"5", "6", "0", "11999"}, refused)
		s.holds("11996|0|9", "SELECT COUNT(*), MIN(id), MIN(other) FROM %t")
	})
}

func TestRefusesTablesEarly(t *testing.T) {
	everywhere(t, func(s *site) {
		s.run("CREATE TABLE %t (id int NOT NULL, n int)")
		o := s.Options
		o.Fields = []record.Field{{Name: "id"}, {Name: "colour"}}
		refuses(s.T, o, "no column for colour")
		o.Fields = []record.Field{{Name: "n"}}
		refuses(s.T, o, "no field for id")
		sink, _ := staged(s.T, s.Options, record.Row{integer(1)})
		s.run("INSERT INTO %t VALUES (2, 2)")
		fails(s.T, sink.Finish(s.Context(), 1, s.noRejects), "has rows")
		sink.Close()
		refuses(s.T, s.Options, "has rows")
	})
}

func TestFailureLeavesNoNewTable(t *testing.T) {
	everywhere(t, func(s *site) {
		sink, _ := staged(s.T, s.Options, record.Row{integer(1)})
		fails(s.T, sink.Finish(s.Context(), 2, s.noRejects), "part 1")
		s.run("CREATE TABLE %t (id int)")
	})
}

func TestAppendsOnce(t *testing.T) {
	everywhere(t, func(s *site) {
		s.run("CREATE TABLE %t (id int NOT NULL)")
		s.Mode = Append
		sink, _ := staged(s.T, s.Options, record.Row{integer(1)}, record.Row{{}})
		rejects := 0
		count := func(record.Row, error) error { rejects++; return nil }
		// This stops where a kill would, after the commit.
		must(s, sink.destination.publish(s.Context(), partList{sink.work, 1, sink.token}, count))
		sink.Close()
		sink = open(s.T, s.Options)
		must(s, sink.Finish(s.Context(), 1, count))
		same(s.T, 2, rejects)
		publish(s.T, s.Options, record.Row{integer(2)})
		s.holds("1;2", "SELECT id FROM %t ORDER BY id")
	})
}

func TestServersNeitherRoundNorCascade(t *testing.T) {
	for _, address := range []string{sqldbtest.Postgres(t), sqldbtest.MariaDB(t)} {
		s := newSite(t, address)
		s.run("CREATE TABLE %t (id decimal(5, 1) PRIMARY KEY)", "CREATE TABLE child (id decimal(5, 1), FOREIGN KEY (id) REFERENCES %t (id) ON DELETE CASCADE)")
		s.Fields = []record.Field{{Name: "id"}}
		same(t, 3, len(publish(t, s.Options, record.Row{value(record.Decimal, "1.50")}, record.Row{value(record.Decimal, "2.25")}, record.Row{text("x")}, record.Row{value(record.Float, "Infinity")})))
		s.holds("1.5", "SELECT id FROM %t")
		s.Mode = Replace
		refuses(t, s.Options, "those of child")
	}
}

func TestRefusesTableWithoutTransactions(t *testing.T) {
	s := newSite(t, sqldbtest.MariaDB(t))
	s.run("CREATE TABLE %t (id int) ENGINE = MyISAM")
	refuses(t, s.Options, "MyISAM, has no transactions")
}

func TestOtherFailuresBlameNoRow(t *testing.T) {
	for _, failure := range []string{"RAISE deadlock_detected", "RAISE insufficient_privilege", "PERFORM pg_terminate_backend(pg_backend_pid())"} {
		s := newSite(t, sqldbtest.Postgres(t))
		s.run("CREATE TABLE %t (id int)", "INSERT INTO %t VALUES (7)", "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN "+failure+"; RETURN NEW; END'",
			"CREATE TRIGGER f BEFORE INSERT ON %t FOR EACH ROW EXECUTE FUNCTION f()")
		s.Mode = Replace
		sink, _ := staged(t, s.Options, record.Row{integer(1)})
		fails(t, sink.Finish(t.Context(), 1, s.noRejects), s.Table)
		s.holds("7", "SELECT id FROM %t")
	}
}

func TestPostgresKeepsTypesAndChecksDeferredConstraints(t *testing.T) {
	s := newSite(t, sqldbtest.Postgres(t))
	s.run("CREATE SCHEMA other", "CREATE TABLE source (a uuid, b int[], c char(3), d bit(2), e numeric(6, 2), f jsonb)")
	conn, err := s.Database.Connect(t.Context())
	must(t, err)
	source, err := conn.Describe(t.Context(), "source", "")
	conn.Close()
	must(t, err)
	s.Table, s.Fields, s.Mode = "other.copy", source.Fields, Append
	row := record.Row{{}, text("{1,2}"), text("ab "), text("10"), {}, {}}
	same(t, 0, len(publish(t, s.Options, row)))
	s.holds("uuid|integer[]|ab |10|numeric|jsonb", "SELECT pg_typeof(a), pg_typeof(b), c, d, pg_typeof(e), pg_typeof(f) FROM %t, other.makespan_flow_load")
	s.run("ALTER TABLE %t ADD UNIQUE (c) DEFERRABLE INITIALLY DEFERRED")
	same(t, 1, len(publish(t, s.Options, row)))
}

func TestRefusesMissingPrivilegesEarly(t *testing.T) {
	for _, address := range []string{sqldbtest.Postgres(t), sqldbtest.MariaDB(t)} {
		s := newSite(t, address)
		user := s.Table
		if s.Database.Dialect == sqldb.MySQL {
			user += "@localhost"
		}
		s.run("CREATE TABLE %t (id int)", "CREATE USER "+user, "GRANT SELECT ON %t TO "+user)
		reader, err := sqldb.Parse(strings.NewReplacer("//root@", "//"+s.Table+"@", "//postgres@", "//"+s.Table+"@").Replace(address))
		must(t, err)
		s.Database = reader
		refuses(t, s.Options, "table "+s.Table+": ")
		s.Table = "missing"
		refuses(t, s.Options, "denied")
	}
}
