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

// OwnPostgres is a server for one test, which may stop it and start it again.
type OwnPostgres struct {
	URL    string
	t      testing.TB
	server *server
}

// StartPostgres starts a server that lasts as long as the test.
func StartPostgres(t testing.TB) *OwnPostgres {
	t.Helper()
	s, err := startPostgres()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.halt() })
	return &OwnPostgres{postgresURL(s.port, "postgres"), t, s}
}

// Crash stops the server with no checkpoint and no wait for its clients.
func (p *OwnPostgres) Crash() { p.server.halt() }

// Restart starts it on the same data and port, and waits for it to recover.
func (p *OwnPostgres) Restart() {
	p.t.Helper()
	if err := p.server.again(); err != nil {
		p.t.Fatal(err)
	}
}

var postgres = sync.OnceValues(startPostgres)

func startPostgres() (*server, error) {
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
	// Unlike a flag, this can be overridden by a benchmark.
	if err := s.command("sh", "-c", "echo fsync = off >> data/postgresql.conf").Run(); err != nil {
		return nil, err
	}
	s.again = func() error {
		command := s.command(filepath.Join(filepath.Dir(initdb), "postgres"), "-D", "data", "-h", "127.0.0.1", "-p", fmt.Sprint(s.port), "-k", "", "-N", "300")
		return s.start(command, syscall.SIGQUIT, "pgx", postgresURL(s.port, "postgres"))
	}
	return s, s.again()
}
