//go:build linux

// Flow times `makespan flow run` beside the database's own joins.
//
//	go run ./bench/flow [-only REGEXP] [-runs N]
//
// The full-size case needs 5 GB of disk.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"makespan/bench/figures"
	"makespan/internal/record"
	"makespan/internal/sqldb"
	"makespan/internal/sqldb/sqldbtest"
)

func main() {
	only := flag.String("only", "", "time only the cases whose names match this `regexp`")
	runs := flag.Int("runs", 5, "timed runs of each variant, after one that warms the cache")
	postgres := flag.String("postgres", "", "`URL` of an empty database to use, and to keep the tables in for next time")
	flag.Parse()
	log.SetFlags(0)
	b := &bench{runs: max(*runs, 1), postgres: *postgres}
	err := b.run(regexp.MustCompile(*only))
	if sqldbtest.Stop(); err != nil {
		log.Fatal(err)
	}
}

type bench struct {
	runs             int
	folder, postgres string
}

func (b *bench) run(only *regexp.Regexp) (err error) {
	if b.folder, err = os.MkdirTemp("", "makespan-flow-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.folder)
	if err := figures.Build(b.folder); err != nil {
		return err
	}
	figures.Section("Flows")
	for _, c := range cases {
		if !only.MatchString(c.name) {
			continue
		}
		if err := b.measure(c); err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
	}
	return nil
}

func (b *bench) address(d sqldb.Dialect) (address string, err error) {
	switch {
	case d == sqldb.SQLite:
		return "sqlite:" + filepath.Join(b.folder, "data.db"), nil
	case d == sqldb.MySQL:
		return sqldbtest.NewMariaDB()
	case b.postgres == "":
		b.postgres, err = sqldbtest.NewPostgres()
	}
	return b.postgres, err
}

// A variant is one way to get a case's result.
type variant struct {
	name string
	// sql runs inside the server. Otherwise the flow runs, with the settings.
	sql, settings, address string
	// share, if set, is the part of the source that is timed; the time is scaled up.
	share int

	times  []time.Duration
	peakKB int64
}

func (v *variant) median() time.Duration { return figures.Median(v.times) }

func (b *bench) measure(c benchCase) error {
	ctx := context.Background()
	address, err := b.address(c.dialect)
	if err != nil {
		return err
	}
	database, err := sqldb.Parse(address)
	if err != nil {
		return err
	}
	conn, err := database.ConnectToWrite(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	statements := c.statistics()
	if _, err := conn.All(ctx, "SELECT 1 FROM "+c.table(0)+" LIMIT 1"); err != nil {
		statements = append(c.build(), statements...)
	}
	for _, statement := range statements {
		if _, err := conn.ExecContext(ctx, statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	var want []byte
	if err := conn.Each(ctx, c.nested(), nil, func(row record.Row) error {
		want = append(append(want, strings.Join(strings.Fields(row[0].Text), "")...), '\n')
		return nil
	}); err != nil {
		return err
	}
	variants, err := c.variants(address)
	for round := 0; round <= b.runs && err == nil; round++ {
		for _, v := range variants {
			switch began := time.Now(); {
			case v.sql != "":
				_, failure := conn.All(ctx, v.sql)
				v.times, err = append(v.times, time.Since(began)), errors.Join(err, failure)
			case v.share == 0 || round < 2:
				err = errors.Join(err, b.flow(c, v, want))
			}
			if round == 0 {
				v.times = nil
			}
		}
	}
	if err != nil {
		return err
	}
	c.print(variants[0].median(), variants[1].median(), variants[2], variants[3])
	return nil
}

func (c benchCase) print(flat, nested time.Duration, ours, inList *variant) {
	took := ours.median()
	row := figures.Row{
		Case: c.name, Ours: figures.Time(took), PeakKB: ours.peakKB, TimesAsFast: nested.Seconds() / took.Seconds(),
		Beside:  fmt.Sprintf("nested in the server: %s; flat: %s", figures.Time(nested), figures.Time(flat)),
		Targets: []figures.Target{{Text: "twice", Met: nested >= 2*took}},
	}
	if c.rows == fullSize && !c.latency {
		against := took.Seconds() / flat.Seconds()
		row.Targets = append(row.Targets, figures.Target{Text: fmt.Sprintf("1.5 times flat (%.2f)", against), Met: against <= 1.5}, figures.UnderMB(200, ours.peakKB))
	}
	row.Print()
	row = figures.Row{Case: "… against IN lists", Beside: "250 keys on one thread: " + figures.Time(inList.median()), TimesAsFast: inList.median().Seconds() / took.Seconds()}
	if c.wrong {
		row.Beside += ", extrapolated"
		row.Targets = []figures.Target{{Text: "100 times", Met: row.TimesAsFast >= 100}}
	}
	row.Print()
}

// flow runs the program, and checks that it writes what the server's own nested statement gives.
func (b *bench) flow(c benchCase, v *variant, want []byte) error {
	source := "table: " + c.table(0)
	if v.share > 0 {
		source = fmt.Sprintf("query: SELECT * FROM %s WHERE id <= %d, key: id", c.table(0), records/v.share)
		want = bytes.Join(bytes.SplitAfter(want, []byte("\n"))[:records/v.share], nil)
	}
	text := fmt.Sprintf("database: %q\nsource: {%s}\ndestination: {file: out.jsonl}\n%s\nsteps:\n", v.address, source, v.settings)
	for n := 1; n <= secondaries; n++ {
		text += fmt.Sprintf("- compose: {table: %s, match: {%s}, as: s%d}\n", c.table(n), c.match(), n)
	}
	if err := os.WriteFile(filepath.Join(b.folder, "flow.yaml"), []byte(text), 0o600); err != nil {
		return err
	}
	began := time.Now()
	peakKB, err := figures.Shell(b.folder, "./makespan flow run flow.yaml")
	v.times = append(v.times, time.Since(began)*time.Duration(max(v.share, 1)))
	v.peakKB = max(v.peakKB, peakKB)
	if got, _ := os.ReadFile(filepath.Join(b.folder, "out.jsonl")); err == nil && !bytes.Equal(got, want) {
		return fmt.Errorf("%s wrote another result:\n%.400s\n%.400s", v.name, got, want)
	}
	return err
}
