//go:build linux

// Bench times makespan beside the best alternative, on the same inputs, and prints a Markdown table.
//
//	go run ./bench [-only REGEXP] [-runs N]
//
// docs/performance.md says what it needs.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"makespan/internal/sqldb/sqldbtest"
)

// A comparison is one row of the table.
type comparison struct {
	name  string
	input input
	// Commands run in a shell, in the folder of inputs, with the input's path in $INPUT.
	ours, theirs string
	// reset runs, untimed, before each of those.
	reset string
	// postgres starts a server for the commands, at $POSTGRES.
	postgres bool
	// receiver starts one for webhooks, at $RECEIVER.
	receiver bool
}

// An input is made once, and kept for later runs.
type input struct {
	name string
	make func(path string) error
}

type result struct {
	times  []time.Duration
	peakKB int64
}

func (r result) median() time.Duration { return slices.Sorted(slices.Values(r.times))[len(r.times)/2] }

func (r result) String() string {
	if len(r.times) == 0 {
		return "|"
	}
	return fmt.Sprintf("%.3f s | %d MB", r.median().Seconds(), r.peakKB>>10)
}

func main() {
	only := flag.String("only", "", "time only the cases whose names match this `regexp`")
	runs := flag.Int("runs", 7, "timed runs of each command, after one that warms the cache")
	folder := flag.String("folder", ".cache/bench", "where inputs are made and kept")
	flag.Parse()
	log.SetFlags(0)
	err := run(regexp.MustCompile(*only), max(*runs, 1), *folder)
	if sqldbtest.Stop(); err != nil {
		log.Fatal(err)
	}
}

func run(only *regexp.Regexp, runs int, folder string) error {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	if err := prepare(folder); err != nil {
		return err
	}
	fmt.Println("| Case | makespan | Memory | DuckDB | Memory | Times as fast |\n|---|--:|--:|--:|--:|--:|")
	for _, c := range comparisons() {
		if !only.MatchString(c.name) {
			continue
		}
		ours, theirs, err := c.measure(folder, runs)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		ratio := ""
		if c.theirs != "" {
			ratio = fmt.Sprintf("%.1f", theirs.median().Seconds()/ours.median().Seconds())
		}
		fmt.Printf("| %s | %s | %s | %s |\n", c.name, ours, theirs, ratio)
	}
	return nil
}

// prepare builds makespan, and installs DuckDB if it is not on the path.
func prepare(folder string) error {
	bin := filepath.Join(folder, "duckdb", "bin")
	queries, err := filepath.Abs("bench/queries")
	if err != nil {
		return err
	}
	if err := errors.Join(os.Setenv("PATH", folder+":"+os.Getenv("PATH")+":"+bin), os.Setenv("QUERIES", queries), os.Setenv("FOLDER", folder)); err != nil {
		return err
	}
	_, err = shell(".", `CGO_ENABLED=0 go build -o "$FOLDER/" ./cmd/makespan &&
		{ command -v duckdb || micromamba create -y -q -p "$FOLDER/duckdb" -c conda-forge duckdb-cli; }`)
	return err
}

// measure alternates the two commands, so that a busy spell on the machine slows both.
func (c comparison) measure(folder string, runs int) (ours, theirs result, err error) {
	if c.receiver {
		server := startReceiver()
		defer server.Close()
		if err := os.Setenv("RECEIVER", server.URL); err != nil {
			return ours, theirs, err
		}
	}
	path := filepath.Join(folder, c.input.name)
	if _, err := os.Stat(path); err != nil {
		log.Print("making ", c.input.name)
		if err := errors.Join(os.RemoveAll(path+".part"), c.input.make(path+".part")); err != nil {
			return ours, theirs, err
		}
		if err := os.Rename(path+".part", path); err != nil {
			return ours, theirs, err
		}
	}
	if c.postgres {
		address, err := sqldbtest.NewPostgres()
		if err := errors.Join(err, os.Setenv("POSTGRES", address)); err != nil {
			return ours, theirs, err
		}
	}
	for round := range runs + 1 {
		for command, result := range map[string]*result{c.ours: &ours, c.theirs: &theirs} {
			if command == "" {
				continue
			}
			if _, err := shell(folder, c.reset, "INPUT="+path); err != nil {
				return ours, theirs, err
			}
			began := time.Now()
			peakKB, err := shell(folder, command, "INPUT="+path)
			if err != nil {
				return ours, theirs, err
			}
			if round > 0 {
				result.times, result.peakKB = append(result.times, time.Since(began)), max(result.peakKB, peakKB)
			}
		}
	}
	return ours, theirs, nil
}

// shell runs a command, discarding its output, and returns its peak resident memory.
func shell(folder, script string, env ...string) (peakKB int64, err error) {
	command := exec.Command("sh", "-c", script)
	var stderr strings.Builder
	command.Dir, command.Stderr, command.Env = folder, &stderr, append(os.Environ(), env...)
	if err := command.Run(); err != nil {
		return 0, fmt.Errorf("%s: %w\n%s", script, err, stderr.String())
	}
	return command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss, nil
}
