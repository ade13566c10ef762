//go:build linux

package main

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"makespan/bench/figures"
)

// grown is a history grown from the real sample by the tool that comes with the samples.
func grown(arguments string) input {
	return input{"matillion" + strings.NewReplacer("--", "", " ", "-").Replace(" "+arguments) + ".json", func(path string) error {
		if os.Getenv("MAKESPAN_SAMPLES") == "" {
			return errors.New("this case needs MAKESPAN_SAMPLES; choose others with -only")
		}
		_, err := figures.Shell(".", `python3 "$MAKESPAN_SAMPLES/../tools/matillion-history" `+arguments+` > "$OUTPUT"`, "OUTPUT="+path)
		return err
	}}
}

func matillionCases() []comparison {
	const (
		summary = `makespan profile --all --format json "$INPUT"`
		full    = `makespan profile "$INPUT"`
		duckdb  = `HISTORY="$INPUT" duckdb -json < "$MAKESPAN_SAMPLES/../tools/profile.duckdb.sql"`
	)
	usual, huge := grown("--runs 1"), grown("--runs 1 --loops 1000")
	cases := []comparison{
		{name: "Matillion, 2,000 runs (996,000 tasks), `--all`", input: grown("--runs 2000"), ours: summary, theirs: duckdb, underMB: 100},
		{name: "Matillion, the latest of those runs in full", input: grown("--runs 2000"), ours: full, theirs: duckdb},
		{name: "Matillion, one run of 499,001 tasks in full", input: huge, ours: full, theirs: duckdb, underMB: 250},
		{name: "Matillion, one run of 498 tasks in full", input: usual, ours: full, theirs: duckdb, within: 30 * time.Millisecond},
		{name: "`profile -o report.html`, 499,001 tasks (498)", input: huge, small: &usual, ours: full + " -o report.html"},
		{name: "`whatif`, the curve for 499,001 tasks (498)", input: huge, small: &usual, ours: `makespan whatif "$INPUT"`},
		{name: "`diff` in a file of 2,000 runs (20)", input: grown("--runs 2000"), small: new(grown("--runs 20")), ours: `makespan diff "$INPUT"`},
	}
	for _, shape := range []string{"wide", "deep", "chained"} {
		of := func(tasks int) input {
			return written(fmt.Sprintf("matillion-%s-%d.json", shape, tasks), func(w io.Writer) { writeShape(w, shape, tasks) })
		}
		cases = append(cases, comparison{name: "Matillion, a " + shape + " run of 1,000,000 tasks (100,000) in full", input: of(1_000_000), small: new(of(100_000)), ours: full})
	}
	return cases
}

// writeShape writes one run whose tasks all overlap, each hold the next, or each follow the last.
func writeShape(w io.Writer, shape string, tasks int) {
	const began = 1_735_689_600_000
	random := rand.New(rand.NewPCG(3, 4))
	fmt.Fprintf(w, `{"id":1,"jobName":"Shape","state":"SUCCESS","enqueuedTime":%d,"startTime":%d,"tasks":[`, began, began)
	end, parent := began, -1
	for i := range tasks {
		var start int
		switch shape {
		case "wide":
			start = began + random.IntN(60_000)
			end = start + 60_000 + random.IntN(600_000)
		case "deep":
			start, end, parent = began+i, began+3*tasks-i, i-1
		default:
			start = end + 1 + random.IntN(200)
			end = start + random.IntN(1000)
		}
		if i > 0 {
			fmt.Fprint(w, ",")
		}
		fmt.Fprintf(w, `{"taskID":%d,"parentID":%d,"type":"EXECUTE_ORCHESTRATION","jobName":"Job %d","componentName":"Step %d",`+
			`"state":"SUCCESS","rowCount":-1,"startTime":%d,"endTime":%d,"message":""}`, i, parent, i%50, random.IntN(tasks/500), start, end)
	}
	fmt.Fprintf(w, `],"endTime":%d}`, max(end, began+720_000, began+3*tasks))
}
