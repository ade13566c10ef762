package sqldb

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"makespan/internal/sqldb/sqldbtest"
)

func TestMain(m *testing.M) { os.Exit(sqldbtest.Main(m)) }

func within(t *testing.T, address string, timeout time.Duration, use func(context.Context, *Session) error) error {
	t.Helper()
	database, err := Parse(address)
	if err != nil {
		return err
	}
	return database.Read(t.Context(), nil, timeout, use)
}

func TestEachDatabase(t *testing.T) {
	for _, each := range []struct {
		create func(testing.TB) string
		slow   string
	}{
		{sqldbtest.Postgres, "SELECT pg_sleep(20)"},
		{sqldbtest.MariaDB, "SELECT SLEEP(20)"},
		{sqldbtest.SQLite, "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT max(n) AS n FROM r"},
	} {
		address := each.create(t)
		sqldbtest.Writer(t, address)("CREATE TABLE t (n int)")
		for _, write := range []string{"INSERT INTO t VALUES (1)", "DROP TABLE t"} {
			err := within(t, address, time.Minute, func(ctx context.Context, s *Session) error { return s.set(ctx, write) })
			if err == nil || !strings.Contains(strings.ToLower(err.Error()), "only") {
				t.Errorf("%s: %s: %v", address, write, err)
			}
		}
		var now time.Time
		err := within(t, address, time.Minute, func(ctx context.Context, s *Session) (err error) { now, err = s.Now(ctx); return err })
		if err != nil || time.Since(now).Abs() > time.Minute {
			t.Errorf("%s: the clock says %v: %v", address, now, err)
		}
		err = within(t, address, 200*time.Millisecond, func(ctx context.Context, s *Session) error {
			return s.Query(ctx, Statement{Text: each.slow}, nil, func(_ []string, rows Rows) (err error) {
				for _, failure := range rows {
					err = failure
				}
				return err
			})
		})
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: a slow query: %v", address, err)
		}
	}
}

func TestAMissingFileIsNotCreated(t *testing.T) {
	address := sqldbtest.SQLite(t)
	err := within(t, address, time.Minute, nil)
	if _, after := os.Stat(strings.TrimPrefix(address, "sqlite:")); !errors.Is(err, os.ErrNotExist) || after == nil {
		t.Errorf("got %v, and then %v", err, after)
	}
}

func TestASilentServerTimesOutAndNoErrorShowsAPassword(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	for _, scheme := range []string{"postgres", "mysql", "sqlserver", "oracle"} {
		for _, form := range []string{
			"me:hunter%40two@HOST/db", "me:hunter@two@HOST/db", "me:hunter%two@HOST/db", "me:hunter/two@HOST", "me:hunter#two@HOST",
			"me:hunter two@HOST", "me:hunter?pwd=two@HOST", "me@HOST/db?password=hunter%20two", "me@HOST?Password=hunter;two",
			"HOST;user id=me;password=hunter two", "me:hunter%2Ftwo@HOST/db?sslmode=x&timeout=x&encrypt=x",
		} {
			address := scheme + "://" + strings.Replace(form, "HOST", silent.Addr().String(), 1)
			began := time.Now()
			err := within(t, address, 30*time.Millisecond, nil)
			if shown := fmt.Sprint(err, Redact(address)); err == nil || strings.Contains(shown, "hunter") || strings.Contains(shown, "two") || time.Since(began) > 10*time.Second {
				t.Errorf("%s: %s", address, shown)
			}
		}
	}
	if got := Redact("postgres://me:pw@db:5432/x?sslmode=require"); got != "postgres://me:***@db:5432/x?sslmode=require" {
		t.Error(got)
	}
}

func TestIntegratedLogin(t *testing.T) {
	t.Setenv("KRB5CCNAME", "FILE:/run/tickets")
	for _, each := range [][3]string{
		{"sqlserver://db?database=ax", "linux", "krb5 /run/tickets"},
		{"sqlserver://db?database=ax", "windows", " "},
		{"sqlserver://me:pw@db", "linux", " "},
	} {
		address, _ := url.Parse(each[0])
		config, err := sqlServerConfig(address, each[1])
		if got := config.Parameters["authenticator"] + " " + config.Parameters["krb5-credcachefile"]; err != nil || got != each[2] {
			t.Errorf("%v: %q, %v", each, got, err)
		}
	}
}

func TestStatement(t *testing.T) {
	for _, each := range []struct {
		dialect    Dialect
		text, want string
	}{
		{Postgres, `a::since, :since::date, :since_x, :SINCE; -- :since`, `a::since, $1::date, :since_x, $2`},
		{Postgres, `'\' E'\' :since' $x$ ' :since $x$ /* /* */ :since */ ":since" :since`, `'\' E'\' :since' $x$ ' :since $x$ /* /* */ :since */ ":since" $1`},
		{MySQL, "'\\' :since' `:since` # it's :since\n/* /* */ :since", "'\\' :since' `:since` # it's :since\n/* /* */ ?"},
		{SQLServer, `[a]]:since] N'it''s :since' #t >=:since`, `[a]]:since] N'it''s :since' #t >=@p1`},
		{SQLite, "-- it's\n:since ;\n", "-- it's\n?"},
	} {
		if got := each.dialect.Statement(each.text, "since").Text; got != each.want {
			t.Errorf("%s: got %s, want %s", each.dialect, got, each.want)
		}
	}
}

func TestSQLServerValues(t *testing.T) {
	s := &Session{dialect: SQLServer, zone: time.FixedZone("", -5*3600)}
	at := time.Date(2025, 3, 1, 12, 0, 0, 0, time.UTC)
	id := []byte{4, 3, 2, 1, 6, 5, 8, 7, 9, 10, 11, 12, 13, 14, 15, 16}
	for _, each := range [][2]any{
		{s.value("UNIQUEIDENTIFIER", id), "01020304-0506-0708-090A-0B0C0D0E0F10"},
		{s.value("DATETIME2", at), WallTime{at}},
		{s.value("DATETIMEOFFSET", at), at},
		{s.value("TIME", at), 12 * time.Hour},
		{s.value("MONEY", []byte("1.5000")), Decimal("1.5000")},
	} {
		if each[0] != each[1] {
			t.Errorf("got %#v, want %#v", each[0], each[1])
		}
	}
}
