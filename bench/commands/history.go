//go:build linux

package main

import (
	"fmt"
	"time"

	"makespan/bench/figures"
)

func historyCases() []comparison {
	history := grown("--runs 2000")
	cases := []comparison{
		{
			name: "`import` of 996,000 tasks into SQLite", input: history, reset: "rm -f import.db* import.duckdb",
			ours: `makespan import --store import.db "$INPUT"`, theirs: `duckdb import.duckdb < "$QUERIES/import.sql"`, underMB: 150,
		},
		{name: "`import` of them again", input: history, ours: `makespan import --store import.db "$INPUT"`},
		{
			name: "`import` of them into PostgreSQL", input: history, postgres: true,
			reset: `psql -qc 'DROP SCHEMA public CASCADE; CREATE SCHEMA public' "$POSTGRES"`, ours: `makespan import --store "$POSTGRES" "$INPUT"`,
		},
		{name: "`export` of them as Parquet", input: store(1), reset: "rm -rf exported", ours: `makespan export --store "$INPUT" exported`},
	}
	small := input{"store-small.db", func(path string) error {
		_, err := figures.Shell(".", `python3 "$MAKESPAN_SAMPLES/../tools/matillion-history" --runs 20 | makespan import --store "$OUTPUT" --source s7 -`, "OUTPUT="+path)
		return err
	}}
	const drop = `printf 'sources: {drop: {type: files, path: "%s"}}\njobs: {j: {tasks: {t: {run: ls}}}}' "$EXAMPLES/*.json" > drop.yaml`
	for _, c := range [][2]string{
		{"runs"}, {"failures", "--since 2025-01-01"}, {"profile", "--source s7 --run 15"}, {"diff", "--source s7 --run 15"}, {"whatif", "--source s7 --run 15"},
		{"alerts list"}, {"alerts silence"}, {"batch status", "--config drop.yaml"}, {"check", "--config drop.yaml"}, {"sync", "--config drop.yaml"},
	} {
		cases = append(cases, comparison{
			name: fmt.Sprintf("`%s`, 10 million tasks stored (10,000)", c[0]), input: store(10), small: &small,
			reset: drop, ours: fmt.Sprintf(`makespan %s %s --store "$INPUT"`, c[0], c[1]), within: 100 * time.Millisecond,
		})
	}
	return cases
}

// store holds the 2,000-run history under several sources' names, with the last write of every run a failure.
func store(copies int) input {
	return input{fmt.Sprintf("store-%d.db", copies), func(path string) error {
		_, err := figures.Shell(".", fmt.Sprintf(`python3 "$MAKESPAN_SAMPLES/../tools/matillion-history" --runs 2000 |
			sed 's/"SUCCESS"\(,"rowCount":[0-9]*,"startTime":[0-9]*,"endTime":[0-9]*,"message":"[^"]*","taskBatchID":[0-9]*}]\)/"FAILED"\1/g' > "$OUTPUT.json" &&
			for n in $(seq %d); do makespan import --store "$OUTPUT" --source s$n "$OUTPUT.json"; done && rm "$OUTPUT.json"`, copies), "OUTPUT="+path)
		return err
	}}
}
