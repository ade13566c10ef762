//go:build linux

package main

import "fmt"

func historyCases() []comparison {
	history := grown("--runs 2000")
	cases := []comparison{
		{
			name: "`import` of 996,000 tasks into SQLite", input: history, reset: "rm -f import.db* import.duckdb",
			ours: `makespan import --store import.db "$INPUT"`, theirs: `duckdb import.duckdb < "$QUERIES/import.sql"`,
		},
		{name: "`import` of them again", input: history, ours: `makespan import --store import.db "$INPUT"`},
		{
			name: "`import` of them into PostgreSQL", input: history, postgres: true,
			reset: `psql -qc 'DROP SCHEMA public CASCADE; CREATE SCHEMA public' "$POSTGRES"`, ours: `makespan import --store "$POSTGRES" "$INPUT"`,
		},
		{name: "`export` of them as Parquet", input: store(1), reset: "rm -rf exported", ours: `makespan export --store "$INPUT" exported`},
	}
	for _, command := range []string{"runs", "failures --since 2025-01-01", "profile --source s7 --run 1500", "diff --source s7 --run 1500"} {
		cases = append(cases, comparison{name: fmt.Sprintf("`%s`, 10 million tasks stored", command), input: store(10), ours: "makespan " + command + ` --store "$INPUT"`})
	}
	const sync = `printf 'sources: {drop: {type: files, path: "%s"}}' "$QUERIES/../../examples/*.json" > sync.yaml; makespan sync --config sync.yaml --store `
	return append(cases,
		comparison{name: "`sync` with nothing new, 10 million tasks stored", input: store(10), ours: sync + `"$INPUT"`},
		comparison{name: "`sync` with nothing new, a small store", input: store(10), ours: sync + "small.db"})
}

// store holds the 2,000-run history under several sources' names, with the last write of every run a failure.
func store(copies int) input {
	return input{fmt.Sprintf("store-%d.db", copies), func(path string) error {
		_, err := shell(".", fmt.Sprintf(`python3 "$MAKESPAN_SAMPLES/../tools/matillion-history" --runs 2000 |
			sed 's/"SUCCESS"\(,"rowCount":[0-9]*,"startTime":[0-9]*,"endTime":[0-9]*,"message":"[^"]*","taskBatchID":[0-9]*}]\)/"FAILED"\1/g' > "$OUTPUT.json" &&
			for n in $(seq %d); do makespan import --store "$OUTPUT" --source s$n "$OUTPUT.json"; done && rm "$OUTPUT.json"`, copies), "OUTPUT="+path)
		return err
	}}
}
