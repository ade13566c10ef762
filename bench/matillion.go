//go:build linux

package main

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
)

// grown is a history grown from the real sample by the tool that comes with the samples.
func grown(arguments string) input {
	return input{"matillion" + strings.NewReplacer("--", "", " ", "-").Replace(" "+arguments) + ".json", func(path string) error {
		if os.Getenv("MAKESPAN_SAMPLES") == "" {
			return errors.New("this case needs MAKESPAN_SAMPLES; choose others with -only")
		}
		_, err := shell(".", `python3 "$MAKESPAN_SAMPLES/../tools/matillion-history" `+arguments+` > "$OUTPUT"`, "OUTPUT="+path)
		return err
	}}
}

func matillionCases() []comparison {
	const (
		summary = `makespan profile --all --format json "$INPUT"`
		full    = `makespan profile "$INPUT"`
		duckdb  = `HISTORY="$INPUT" duckdb -json < "$MAKESPAN_SAMPLES/../tools/profile.duckdb.sql"`
	)
	cases := []comparison{
		{name: "Matillion, 2,000 runs (996,000 tasks), `--all`", input: grown("--runs 2000"), ours: summary, theirs: duckdb},
		{name: "Matillion, the latest of those runs in full", input: grown("--runs 2000"), ours: full, theirs: duckdb},
		{name: "Matillion, one run of 499,001 tasks in full", input: grown("--runs 1 --loops 1000"), ours: full, theirs: duckdb},
		{name: "`whatif`, the curve for that run", input: grown("--runs 1 --loops 1000"), ours: `makespan whatif "$INPUT"`},
		{name: "Matillion, one run of 498 tasks in full", input: grown("--runs 1"), ours: full, theirs: duckdb},
	}
	for _, shape := range []string{"wide", "deep", "chained"} {
		for _, tasks := range []int{100_000, 1_000_000} {
			cases = append(cases, comparison{
				name:  fmt.Sprintf("Matillion, %s run of %s tasks in full", shape, thousands(tasks)),
				input: written(fmt.Sprintf("matillion-%s-%d.json", shape, tasks), func(w io.Writer) { writeShape(w, shape, tasks) }),
				ours:  full,
			})
		}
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
