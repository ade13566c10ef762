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
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"makespan/internal/sqldb/sqldbtest"
)

var (
	only     = flag.String("only", "", "measure only overhead, order or auto")
	postgres = flag.String("postgres", "", "`URL` of a database to use, which is emptied; by default a server is started, without fsync")
	root     string
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if exit, ok := err.(*exec.ExitError); ok { //nolint:errorlint // It is never wrapped here.
		panic(fmt.Sprintf("%v: %s", err, exit.Stderr))
	} else if err != nil {
		log.Panic(err)
	}
}

func main() {
	flag.Parse()
	defer sqldbtest.Stop()
	root = must(os.MkdirTemp("", "makespan-batch-bench"))
	defer os.RemoveAll(root)
	must(exec.Command("go", "build", "-o", root, "makespan/cmd/makespan").Output())
	if *postgres == "" {
		*postgres = must(sqldbtest.NewPostgres())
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
	folder := must(os.MkdirTemp(root, ""))
	check(os.WriteFile(filepath.Join(folder, "makespan.yaml"), []byte(configuration), 0o600))
	return site(folder)
}

func (s site) command(arguments string) *exec.Cmd {
	command := exec.Command(filepath.Join(root, "makespan"), strings.Fields(arguments)...)
	command.Dir, command.SysProcAttr = string(s), &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return command
}

func (s site) run(arguments string) []byte { return must(s.command(arguments).Output()) }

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
	output, remarks := bufio.NewScanner(must(p.StdoutPipe())), bufio.NewScanner(must(p.StderrPipe()))
	check(p.Start())
	go func() {
		for output.Scan() {
			var e event
			check(json.Unmarshal(output.Bytes(), &e))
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
	check(p.Process.Signal(syscall.SIGTERM))
	_ = p.Wait() // A run that is stopped has failed.
}

func psql(statement string) string {
	return strings.TrimSpace(string(must(exec.Command("psql", "-Atqc", statement, *postgres).Output())))
}
