package sqldbtest

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	_ "github.com/go-sql-driver/mysql" // the driver
)

// MariaDB returns the URL of a new, empty MariaDB database.
func MariaDB(t testing.TB) string {
	t.Helper()
	port, name := newDatabase(t, mariaDB)
	return fmt.Sprintf("mysql://root@127.0.0.1:%d/%s", port, name)
}

// NewMariaDB starts a server outside a test, and returns the URL of a database on it.
func NewMariaDB() (string, error) {
	s, err := mariaDB()
	if err == nil {
		_, err = s.admin.Exec("CREATE DATABASE first")
	}
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("mysql://root@127.0.0.1:%d/first", s.port), nil
}

var mariaDB = sync.OnceValues(func() (*server, error) {
	daemon, err := exec.LookPath("mariadbd")
	if err != nil {
		daemon, err = exec.LookPath("/usr/sbin/mariadbd")
	}
	if err != nil {
		return nil, errors.New("this test needs MariaDB's server; on Debian: sudo apt-get install mariadb-server")
	}
	s, err := newServer()
	if err != nil {
		return nil, err
	}
	options := []string{
		"--no-defaults", "--datadir=" + filepath.Join(s.folder, "data"), "--tmpdir=" + s.folder,
		"--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0",
	}
	if output, err := s.command("mariadb-install-db", append(options, "--auth-root-authentication-method=normal", "--skip-test-db")...).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("mariadb-install-db: %w\n%s", err, output)
	}
	command := s.command(daemon, append(options, "--bind-address=127.0.0.1", fmt.Sprint("--port=", s.port),
		"--socket="+filepath.Join(s.folder, "socket"), "--character-set-server=utf8mb4")...)
	return s, s.start(command, syscall.SIGKILL, "mysql", fmt.Sprintf("root@tcp(127.0.0.1:%d)/", s.port))
})
