package sqldbtest

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver
)

// Postgres returns the URL of a new, empty PostgreSQL database.
func Postgres(t testing.TB) string {
	t.Helper()
	return postgresURL(newDatabase(t, postgres))
}

// NewPostgres starts a server outside a test, and returns the URL of its first database.
func NewPostgres() (string, error) {
	s, err := postgres()
	if err != nil {
		return "", err
	}
	return postgresURL(s.port, "postgres"), nil
}

func postgresURL(port int, name string) string {
	return fmt.Sprintf("postgres://postgres@127.0.0.1:%d/%s?sslmode=disable", port, name)
}

var postgres = sync.OnceValues(func() (*server, error) {
	initdb, err := exec.LookPath("initdb")
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(debian) > 0 {
		initdb, err = debian[len(debian)-1], nil
	}
	if err != nil {
		return nil, errors.New("this test needs PostgreSQL's server; on Debian: sudo apt-get install postgresql")
	}
	s, err := newServer()
	if err != nil {
		return nil, err
	}
	if output, err := s.command(initdb, "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		return nil, fmt.Errorf("initdb: %w\n%s", err, output)
	}
	command := s.command(filepath.Join(filepath.Dir(initdb), "postgres"), "-D", "data", "-h", "127.0.0.1", "-p", fmt.Sprint(s.port), "-k", "", "-F")
	return s, s.start(command, syscall.SIGQUIT, "pgx", postgresURL(s.port, "postgres"))
})
