//go:build linux

// Commands times each command, beside DuckDB where that can do part of the same.
//
//	go run ./bench/commands [-only REGEXP] [-runs N]
//
// docs/performance.md says what it needs.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"makespan/bench/figures"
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
	// small, if set, is timed as well, and shown in the same row.
	small *input
	// within and underMB are targets, beside being twice as fast as theirs.
	within  time.Duration
	underMB int64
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

func main() {
	only := flag.String("only", "", "time only the cases whose names match this `regexp`")
	runs := flag.Int("runs", 5, "timed runs of each command, after one that warms the cache")
	flag.Parse()
	log.SetFlags(0)
	err := run(regexp.MustCompile(*only), max(*runs, 1), figures.Inputs)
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
	figures.Section("Commands")
	for _, c := range comparisons() {
		if !only.MatchString(c.name) {
			continue
		}
		row, err := c.row(folder, runs)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		row.Print()
	}
	return nil
}

func (c comparison) row(folder string, runs int) (row figures.Row, err error) {
	ours, theirs, err := c.measure(folder, runs)
	if err != nil {
		return row, err
	}
	took := figures.Median(ours.times)
	row = figures.Row{Case: c.name, Ours: figures.Time(took), PeakKB: ours.peakKB}
	if c.theirs != "" {
		rival := figures.Median(theirs.times)
		row.Beside, row.TimesAsFast = fmt.Sprintf("DuckDB: %s, %s", figures.Time(rival), figures.Memory(theirs.peakKB)), rival.Seconds()/took.Seconds()
		row.Targets = append(row.Targets, figures.Target{Text: "twice", Met: row.TimesAsFast >= 2})
	}
	if c.within > 0 {
		row.Targets = append(row.Targets, figures.Within(c.within, took))
	}
	if c.underMB > 0 {
		row.Targets = append(row.Targets, figures.UnderMB(c.underMB, ours.peakKB))
	}
	if c.small != nil {
		c.input = *c.small
		if ours, _, err = c.measure(folder, runs); err == nil {
			row.Ours += " (" + figures.Time(figures.Median(ours.times)) + ")"
		}
	}
	return row, err
}

// prepare builds makespan, and installs DuckDB if it is not on the path.
func prepare(folder string) error {
	bin := filepath.Join(folder, "duckdb", "bin")
	root, err := filepath.Abs(".")
	if err != nil {
		return err
	}
	if err := errors.Join(os.Setenv("PATH", folder+":"+os.Getenv("PATH")+":"+bin), os.Setenv("QUERIES", root+"/bench/commands/queries"),
		os.Setenv("EXAMPLES", root+"/examples"), os.Setenv("FOLDER", folder), figures.Build(folder)); err != nil {
		return err
	}
	_, err = figures.Shell(".", `command -v duckdb || micromamba create -y -q -p "$FOLDER/duckdb" -c conda-forge duckdb-cli`)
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
			if _, err := figures.Shell(folder, c.reset, "INPUT="+path); err != nil {
				return ours, theirs, err
			}
			began := time.Now()
			peakKB, err := figures.Shell(folder, command, "INPUT="+path)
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
