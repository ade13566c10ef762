package sqldbtest

import (
	"crypto/rand"
	"net/url"
	"os"
	"testing"
)

// SQLServer returns the URL of a new database on the server at MAKESPAN_TEST_SQLSERVER. Tests cannot start that
// server, so without it they are skipped.
func SQLServer(t testing.TB) string {
	t.Helper()
	server, err := url.Parse(os.Getenv("MAKESPAN_TEST_SQLSERVER"))
	if err != nil || server.Scheme == "" {
		t.Skip("MAKESPAN_TEST_SQLSERVER is not the URL of a SQL Server")
	}
	admin, name := Writer(t, server.String()), "makespan_test_"+rand.Text()
	admin("CREATE DATABASE " + name)
	t.Cleanup(func() {
		admin("ALTER DATABASE "+name+" SET SINGLE_USER WITH ROLLBACK IMMEDIATE", "DROP DATABASE "+name)
	})
	parameters := server.Query()
	parameters.Set("database", name)
	server.RawQuery = parameters.Encode()
	return server.String()
}
