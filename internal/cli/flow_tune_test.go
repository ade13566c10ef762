package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"makespan/internal/sqldb/sqldbtest"
)

func TestFlowTune(t *testing.T) {
	folder := t.TempDir()
	write := sqldbtest.Writer(t, "sqlite:"+filepath.Join(folder, "shop.db"))
	write(
		"CREATE TABLE customer AS WITH RECURSIVE n (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < 3000) SELECT id, id % 10 AS region FROM n",
		"CREATE TABLE account AS SELECT id AS customer_id FROM customer")
	path := filepath.Join(folder, "flow.yaml")
	if err := os.WriteFile(path, []byte("database: sqlite:shop.db\nsource: {table: customer}\nsteps:\n  - compose: {table: account, match: {customer_id: id}}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	tune := func(status int, flags ...string) string {
		var stdout, stderr strings.Builder
		if got := Run(append([]string{"flow", "tune", path}, flags...), nil, &stdout, &stderr); got != status {
			t.Fatalf("%v: status %d: %s", flags, got, &stderr)
		}
		return stdout.String()
	}
	text := tune(0)
	for _, want := range []string{"account is scanned even for one key.", "CREATE INDEX `account_customer_id` ON `account` (`customer_id`);", "250 still scans account", "only with --load"} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
	var result struct {
		Lookups []struct {
			Table       string
			IndexLostAt int `json:"index_lost_at"`
			BatchSize   int `json:"batch_size"`
		}
		PartitionKey string `json:"partition_key"`
		Threads      int
	}
	err := json.Unmarshal([]byte(tune(0, "--format", "json", "--nodes", "2", "--threads", "3")), &result)
	if err != nil || result.Lookups[0].Table != "account" || result.Lookups[0].IndexLostAt != 1 || result.Lookups[0].BatchSize != 250 || result.PartitionKey != "region" || result.Threads != 6 {
		t.Errorf("%+v, %v", result, err)
	}
	write("CREATE INDEX cure ON account (customer_id)")
	if text := tune(0); !strings.Contains(text, "keeps the index of every lookup") {
		t.Errorf("after the cure:\n%s", text)
	}
	tune(2, "--budget", "0s")
	tune(2, "--nodes", "0")
	tune(2, "-o", path)
}
