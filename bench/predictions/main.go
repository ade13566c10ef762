// Predictions measures how right the simulator is, against real runs, and prints a Markdown table.
//
//	go run ./bench/predictions [-only REGEXP] [-seed N]
//
// It runs random graphs of tasks under GNU make, and needs MAKESPAN_SAMPLES for the other cases.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"makespan/bench/figures"
	"makespan/internal/app"
	"makespan/internal/simulate"
	"makespan/internal/source"
	"makespan/internal/timeline"
)

var (
	only    = flag.String("only", "", "measure only the cases whose names match this `regexp`")
	seed    = flag.Uint64("seed", 300, "seed of the first random graph")
	folder  = flag.String("folder", figures.Inputs, "where the runs under make are kept")
	verbose = flag.Bool("v", false, "print every prediction")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	fmt.Println("| Case | Count | Median error | Worst error | Truth in range | Median width |\n|---|--:|--:|--:|--:|--:|")
	for _, c := range []struct {
		name    string
		measure func(*tally)
	}{
		{"Airflow, from one pool size to another", airflowPools},
		{"`make -j`, sleeping tasks, from one thread count to another", func(t *tally) { underMake(t, sleeping, 1, false) }},
		{"The same with dependencies withheld, from one run", func(t *tally) { underMake(t, sleeping, 1, true) }},
		{"The same with dependencies withheld, from two thread counts", func(t *tally) { underMake(t, sleeping, 2, true) }},
		{"`make -j`, CPU-bound tasks, from two thread counts", func(t *tally) { underMake(t, computing, 2, false) }},
		{"Replay of dbt runs and builds", dbtReplays},
		{"Replay of uncontended Matillion runs", func(t *tally) { matillionReplays(t, "65480", "65437", "65381") }},
		{"Replay of colliding Matillion runs", func(t *tally) { matillionReplays(t, "65184", "65186", "65188") }},
	} {
		if regexp.MustCompile(*only).MatchString(c.name) {
			var t tally
			c.measure(&t)
			if len(t.notes) > 0 {
				c.name += " (last finish " + strings.Join(t.notes, ", ") + ")"
			}
			fmt.Printf("| %s | %s |\n", c.name, &t)
		}
	}
	if regexp.MustCompile(*only).MatchString("best order") {
		bestOrders()
	}
}

// tally collects predictions beside the truth.
type tally struct {
	errors, widths []float64
	notes          []string // the errors in the last finish of colliding runs
	held           int
}

// add takes the error as a share of whole.
func (t *tally) add(what string, p simulate.Prediction, truth, whole timeline.Millis) {
	t.errors = append(t.errors, math.Abs(float64(p.Elapsed-truth))/float64(whole))
	t.widths = append(t.widths, float64(p.High-p.Low)/float64(p.Elapsed))
	if p.Low <= truth && truth <= p.High {
		t.held++
	}
	if *verbose {
		log.Printf("%s: %d (%d to %d), really %d, %+.1f%%", what, p.Elapsed, p.Low, p.High, truth, 100*float64(p.Elapsed-truth)/float64(whole))
	}
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func (t *tally) String() string {
	text := fmt.Sprintf("%d | %.1f%% | %.1f%% | ", len(t.errors), 100*median(t.errors), 100*slices.Max(t.errors))
	if slices.Max(t.widths) == 0 {
		return text + "|"
	}
	return text + fmt.Sprintf("%d | %.0f%%", t.held, 100*median(t.widths))
}

func read(path string) []*timeline.Run {
	return figures.Must(app.Select(context.Background(), app.Files([]string{path}, nil, source.Options{}), app.Selection{}, true))
}

func sample(path string) string {
	if os.Getenv("MAKESPAN_SAMPLES") == "" {
		log.Fatal("this case needs MAKESPAN_SAMPLES; choose others with -only")
	}
	return filepath.Join(os.Getenv("MAKESPAN_SAMPLES"), path)
}
