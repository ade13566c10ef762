// Package sqldbtest starts real database servers for tests. A server that is not installed fails the test.
package sqldbtest

import (
	"bytes"
	"database/sql"
	"fmt"
	"net"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

var (
	stopping  sync.Mutex
	stops     []func()
	databases atomic.Int32
)

// Main runs a package's tests, then stops the servers that they started. Call it from TestMain.
func Main(m interface{ Run() int }) int {
	defer Stop()
	return m.Run()
}

// Stop stops the servers that were started.
func Stop() {
	stopping.Lock()
	defer stopping.Unlock()
	for _, stop := range stops {
		stop()
	}
}

// A server is a process of its own with a folder and a loopback port.
type server struct {
	folder string
	port   int
	admin  *sql.DB
	// halt ends the process and keeps its folder, and again starts another.
	halt  func()
	again func() error
}

func newServer() (*server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	folder, err := os.MkdirTemp("", "makespan-test-server")
	if err == nil && os.Geteuid() == 0 {
		err = exec.Command("chown", "nobody", folder).Run()
	}
	return &server{folder: folder, port: listener.Addr().(*net.TCPAddr).Port}, err
}

// command runs a program as nobody when the tests are root, which database servers refuse to be.
func (s *server) command(program string, args ...string) *exec.Cmd {
	if os.Geteuid() == 0 {
		program, args = "setpriv", append([]string{"--reuid=nobody", "--regid=nogroup", "--clear-groups", program}, args...)
	}
	command := exec.Command(program, args...)
	command.Dir = s.folder
	return command
}

// start runs the server until Main ends, and waits for it to accept the administrator's connection.
func (s *server) start(command *exec.Cmd, stop syscall.Signal, driver, address string) (err error) {
	var log bytes.Buffer
	command.Stderr = &log
	if err := command.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	go func() { _ = command.Wait(); close(exited) }()
	s.halt = func() { _ = command.Process.Signal(stop); <-exited }
	stopping.Lock()
	stops = append(stops, func() { s.halt(); _ = os.RemoveAll(s.folder) })
	stopping.Unlock()
	if s.admin, err = sql.Open(driver, address); err != nil {
		return err
	}
	for deadline := time.After(time.Minute); s.admin.Ping() != nil; {
		select {
		case <-exited:
			return fmt.Errorf("the server exited: %s", &log)
		case <-deadline:
			return s.admin.Ping()
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

// newDatabase creates an empty database on a server that is started on first use, and returns its port and name.
func newDatabase(t testing.TB, started func() (*server, error)) (port int, name string) {
	t.Helper()
	s, err := started()
	if err != nil {
		t.Fatal(err)
	}
	name = fmt.Sprint("test", databases.Add(1))
	if _, err := s.admin.Exec("CREATE DATABASE " + name); err != nil {
		t.Fatal(err)
	}
	return s.port, name
}
