//go:build linux

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

func dbtCases() []comparison {
	const (
		full   = `makespan profile "$INPUT"`
		duckdb = `TARGET="$INPUT" duckdb -json < "$QUERIES/dbt.sql"`
	)
	return []comparison{
		{name: "dbt, a build of 100 nodes (1 MB manifest) in full", input: dbtTarget(100), ours: full, theirs: duckdb},
		{name: "dbt, a build of 10,000 nodes (100 MB manifest) in full", input: dbtTarget(10_000), ours: full, theirs: duckdb, within: time.Second},
	}
}

func dbtTarget(size int) input {
	return input{fmt.Sprint("dbt-", size), func(folder string) error {
		nodes := dbtProject(size)
		return errors.Join(os.Mkdir(folder, 0o750),
			writeFile(filepath.Join(folder, "manifest.json"), func(w io.Writer) { writeDbtManifest(w, nodes) }),
			writeFile(filepath.Join(folder, "run_results.json"), func(w io.Writer) { writeDbtResults(w, nodes) }))
	}}
}

type dbtNode struct {
	id        string
	parents   []int
	ephemeral bool
}

// dbtProject makes models that each read up to four earlier ones, with two tests each and some relationship tests.
// One model in ten is ephemeral. Parents come before their children.
func dbtProject(size int) (nodes []dbtNode) {
	random := rand.New(rand.NewPCG(5, 6))
	var models []int
	for len(nodes) < size {
		at := len(nodes)
		model := dbtNode{id: fmt.Sprint("model.shop.table_", at), ephemeral: random.IntN(10) == 0}
		if len(models) > size/20 {
			for range 1 + random.IntN(4) {
				model.parents = append(model.parents, models[random.IntN(len(models))])
			}
		}
		nodes, models = append(nodes, model), append(models, at)
		test := func(kind string, parents ...int) {
			nodes = append(nodes, dbtNode{id: fmt.Sprintf("test.shop.%s_table_%d_id.%010x", kind, at, random.Uint32()), parents: parents})
		}
		test("unique", at)
		test("not_null", at)
		if len(model.parents) > 0 && random.IntN(3) == 0 {
			test("relationships", at, models[random.IntN(len(models))])
		}
	}
	return nodes[:size]
}

const dbtMetadata = `"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/%s.json", "invocation_id": "bench", ` +
	`"project_name": "shop", "generated_at": %q}`

var dbtSQL = fmt.Sprintf("%q", strings.Repeat("    coalesce(\"orders\".\"amount_in_pence\", 0) / 100.0 as amount_in_pounds,\n", 27))

// writeDbtManifest writes 10 kB a node, of SQL and of the small fields of columns.
func writeDbtManifest(w io.Writer, nodes []dbtNode) {
	var columns, entries []string
	for i := range 29 {
		columns = append(columns, fmt.Sprintf(`"column_%d": {"name": "column_%[1]d", "description": "What the customer paid, without tax.", `+
			`"meta": {}, "data_type": null, "constraints": [], "quote": null, "tags": [], "granularity": null}`, i))
	}
	fmt.Fprintf(w, `{`+dbtMetadata+`, "nodes": {`, "manifest/v12", "2025-03-01T02:00:00Z")
	for i, node := range nodes {
		ids := []string{}
		for _, parent := range node.parents {
			ids = append(ids, nodes[parent].id)
		}
		parents, _ := json.Marshal(ids)
		if i > 0 {
			fmt.Fprint(w, ", ")
		}
		fmt.Fprintf(w, `%q: {"unique_id": %[1]q, "config": {"enabled": true, "tags": [], "meta": {}}, "columns": {%s}, "raw_code": %s, `+
			`"depends_on": {"macros": [], "nodes": %s}, "compiled_code": %[3]s}`, node.id, strings.Join(columns, ", "), dbtSQL, parents)
		entries = append(entries, fmt.Sprintf("%q: %s", node.id, parents))
	}
	fmt.Fprintf(w, `}, "parent_map": {%s}}`, strings.Join(entries, ", "))
}

// writeDbtResults runs the nodes on 16 threads, each after its parents and every test of its ancestors.
func writeDbtResults(w io.Writer, nodes []dbtNode) {
	random := rand.New(rand.NewPCG(7, 8))
	stamp := func(at time.Duration) string {
		return time.Date(2025, 3, 1, 2, 0, 0, 0, time.UTC).Add(at).Format(time.RFC3339Nano)
	}
	free, ends, tested := make([]time.Duration, 16), make([]time.Duration, len(nodes)), make([]time.Duration, len(nodes))
	var results []string
	for i, node := range nodes {
		isTest := strings.HasPrefix(node.id, "test.")
		for _, parent := range node.parents {
			if ends[i] = max(ends[i], ends[parent]); !isTest {
				ends[i] = max(ends[i], tested[parent])
			}
		}
		if node.ephemeral {
			continue
		}
		worker, length := slices.Index(free, slices.Min(free)), time.Duration(200+random.ExpFloat64()*3000)*time.Millisecond
		start := max(ends[i], free[worker]) + 5*time.Millisecond
		ends[i], free[worker] = start+length, start+length
		if isTest {
			tested[node.parents[0]] = max(tested[node.parents[0]], ends[i])
		}
		results = append(results, fmt.Sprintf(`{"status": "success", "timing": [{"name": "execute", "started_at": %q, "completed_at": %q}], `+
			`"thread_id": "Thread-%d (worker)", "execution_time": %g, "adapter_response": {}, "message": "OK", "unique_id": %q, "compiled_code": %s}`,
			stamp(start), stamp(ends[i]), worker+1, length.Seconds(), node.id, dbtSQL))
	}
	fmt.Fprintf(w, `{`+dbtMetadata+`, "results": [%s], "elapsed_time": %g, "args": {"which": "build"}}`,
		"run-results/v6", stamp(slices.Max(free)), strings.Join(results, ", "), slices.Max(free).Seconds())
}
