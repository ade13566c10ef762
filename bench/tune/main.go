// Command tune checks flow tune against tables whose statistics are stale, and prints a Markdown table.
package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"makespan/bench/figures"
	"makespan/internal/flow"
	"makespan/internal/flow/tune"
	"makespan/internal/record"
	"makespan/internal/sqldb"
	"makespan/internal/sqldb/sqldbtest"
)

// harness lets the tests' servers be used outside a test.
type harness struct {
	testing.TB
	folder string
}

func (harness) Helper()                           {}
func (harness) Cleanup(func())                    {}
func (h harness) TempDir() string                 { return h.folder }
func (harness) Fatal(args ...any)                 { panic(fmt.Sprint(args...)) }
func (harness) Fatalf(format string, args ...any) { panic(fmt.Sprintf(format, args...)) }

func main() {
	defer sqldbtest.Stop()
	h := harness{folder: figures.Must(os.MkdirTemp("", "makespan-bench-tune"))}
	defer os.RemoveAll(filepath.Clean(h.folder))
	fmt.Println("| Database | Index lost at | Found in | After `ANALYZE` | Before: predicted, actual | After: predicted, actual |\n|---|--:|--:|---|--:|--:|")
	for _, r := range recipes {
		if len(os.Args) == 1 || slices.Contains(os.Args[1:], r.name) {
			measure(h, r)
		}
	}
}

func measure(h harness, r recipe) {
	ctx, address := context.Background(), r.address(h)
	write := sqldbtest.Writer(h, address)
	write(r.build...)
	d := figures.Must(sqldb.Parse(address))
	f := &flow.Flow{
		Source: flow.Source{Table: flow.Table{Database: d, Name: "customer"}},
		Steps:  []flow.Step{{Join: &flow.Join{Table: flow.Table{Database: d, Name: "stale"}, Match: []flow.Match{{Column: "k", Field: "k"}}, As: "rows"}}},
	}
	options, start := tune.Options{Budget: 30 * time.Second}, time.Now()
	found := figures.Must(tune.Tune(ctx, f, options)).Lookups[0]
	took := time.Since(start)
	// One thread, so that the real run follows the prediction at once.
	loaded := figures.Must(tune.Tune(ctx, f, tune.Options{Budget: options.Budget, Load: true, Threads: 1}))
	after, before := compare(ctx, d, loaded.After), compare(ctx, d, loaded.Before)
	write(r.analyse)
	cured := figures.Must(tune.Tune(ctx, f, options)).Lookups[0]
	fmt.Printf("| %s | %s | %.1f s | %s | %s | %s |\n", r.name, flip(found), took.Seconds(), flip(cured), before, after)
}

func flip(l *tune.Lookup) string {
	if l.IndexLostAt == nil {
		return fmt.Sprint("kept to ", l.LongestTried)
	}
	return fmt.Sprint(*l.IndexLostAt)
}

// compare runs every batch's query. A short run is repeated for a second, and the mean taken.
func compare(ctx context.Context, d *sqldb.Database, p tune.Prediction) string {
	c := figures.Must(d.Connect(ctx))
	defer c.Close()
	keys := figures.Must(c.All(ctx, "SELECT k FROM customer"))
	var total time.Duration
	runs := 0.0
	for ; total < time.Second; runs++ {
		for batch := range slices.Chunk(keys, p.BatchSize) {
			var args []any
			query := "SELECT * FROM stale WHERE " + d.Dialect.InList([]string{"k"}, batch, func(_ int, v record.Value) string { return d.Dialect.Parameter(&args, record.Field{}, v) })
			start := time.Now()
			figures.Check(c.Each(ctx, query, args, func(record.Row) error { return nil }))
			total += time.Since(start)
		}
	}
	actual := 1000 * total.Seconds() / runs
	if p.Database == nil {
		return fmt.Sprintf("unknown and %.0f ms", actual)
	}
	return fmt.Sprintf("%d and %.0f ms (%+.0f%%)", *p.Database, actual, 100*(float64(*p.Database)/actual-1))
}
