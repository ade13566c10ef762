//go:build linux

// Batch measures batch servers: their overhead beside GNU make, the order that they learn, and `threads: auto`.
//
//	go run ./bench/batch [-only overhead|order|auto] [-postgres URL]
//
// The order needs MAKESPAN_SAMPLES.
package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"makespan/bench/figures"
	"makespan/internal/sqldb/sqldbtest"
)

var (
	only     = flag.String("only", "", "measure only overhead, order or auto")
	postgres = flag.String("postgres", "", "`URL` of a database to use, which is emptied; by default a server is started")
	root     string
)

func main() {
	flag.Parse()
	defer sqldbtest.Stop()
	root = figures.Must(os.MkdirTemp("", "makespan-batch-bench"))
	defer os.RemoveAll(root)
	figures.Check(figures.Build(root))
	if *postgres == "" {
		*postgres = figures.Must(sqldbtest.NewPostgres())
		psql("ALTER SYSTEM SET fsync = on")
		psql("SELECT pg_reload_conf(), pg_sleep(1)")
	}
	for _, part := range []struct {
		name    string
		measure func()
	}{{"overhead", overhead}, {"order", order}, {"auto", auto}} {
		if *only == "" || *only == part.name {
			part.measure()
			fmt.Println()
		}
	}
}

// A site is a folder with a configuration.
type site string

func newSite(configuration string) site {
	folder := figures.Must(os.MkdirTemp(root, ""))
	figures.Check(os.WriteFile(filepath.Join(folder, "makespan.yaml"), []byte(configuration), 0o600))
	return site(folder)
}

func (s site) command(arguments string) *exec.Cmd {
	command := exec.Command(filepath.Join(root, "makespan"), strings.Fields(arguments)...)
	command.Dir, command.SysProcAttr = string(s), &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return command
}

func (s site) run(arguments string) []byte { return figures.Must(s.command(arguments).Output()) }

type event struct {
	At          time.Time
	Task, State string
}

// A process is a server or a run, whose events go to a channel and whose remarks to another.
type process struct {
	*exec.Cmd
	remarks chan string
}

func (s site) start(arguments string, events chan<- event) process {
	p := process{s.command(arguments + " --format json"), make(chan string, 1000)}
	output, remarks := bufio.NewScanner(figures.Must(p.StdoutPipe())), bufio.NewScanner(figures.Must(p.StderrPipe()))
	figures.Check(p.Start())
	go func() {
		for output.Scan() {
			var e event
			figures.Check(json.Unmarshal(output.Bytes(), &e))
			events <- e
		}
	}()
	go func() {
		for remarks.Scan() {
			p.remarks <- remarks.Text()
		}
	}()
	return p
}

func (p process) stop() {
	figures.Check(p.Process.Signal(syscall.SIGTERM))
	_ = p.Wait() // A run that is stopped has failed.
}

func psql(statement string) string {
	return strings.TrimSpace(string(figures.Must(exec.Command("psql", "-Atqc", statement, *postgres).Output())))
}
