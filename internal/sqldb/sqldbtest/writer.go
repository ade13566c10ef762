package sqldbtest

import (
	"database/sql"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/microsoft/go-mssqldb" // the driver
	_ "modernc.org/sqlite"              // the driver
)

// SQLite returns the URL of a SQLite file that does not exist until it is written to.
func SQLite(t testing.TB) string { return "sqlite:" + filepath.Join(t.TempDir(), "a #1.db") }

// Writer returns a function that runs statements on a test's database, which package sqldb would only read.
func Writer(t testing.TB, address string) func(statements ...string) {
	t.Helper()
	driver, rest, _ := strings.Cut(address, ":")
	switch parsed, _ := url.Parse(address); driver {
	case "postgres":
		driver = "pgx"
	case "mysql":
		address = "root@tcp(" + parsed.Host + ")" + parsed.Path + "?time_zone=%27%2B00%3A00%27"
	case "sqlite":
		address = rest
	}
	db, err := sql.Open(driver, address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return func(statements ...string) {
		t.Helper()
		for _, statement := range statements {
			if _, err := db.Exec(statement); err != nil {
				t.Fatalf("%s: %v", statement, err)
			}
		}
	}
}
