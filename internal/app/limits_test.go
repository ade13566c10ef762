package app_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"makespan/internal/app"
	"makespan/internal/source"
)

// endless repeats its text, failing the test of a reader that takes more than any limit allows.
type endless struct {
	text string
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	if e.read > 1<<28 {
		return 0, io.ErrNoProgress
	}
	n := copy(p, e.text[e.read%len(e.text):])
	e.read += n
	return n, nil
}

func TestEndlessInputIsRefused(t *testing.T) {
	const dbt = `{"metadata":{"dbt_schema_version":"https://schemas.getdbt.com/dbt/run-results/v6.json"},"results":[{"message":`
	for _, c := range []struct{ head, unit, want string }{
		{dbt + `"`, `abcdef\"`, "a value is larger than the limit of 32 MB"},
		{dbt, "[", "limit of 10,000 levels"},
		{"task,start,end\n", "a,03/04/2025 02:00:01,03/04/2025 02:00:02" + strings.Repeat(",", 1000) + "\n", "--date-order"},
	} {
		stdin := io.MultiReader(strings.NewReader(c.head), &endless{text: strings.Repeat(c.unit, 1000)})
		if _, err := app.Select(t.Context(), app.Files([]string{"-"}, stdin, source.Options{}), app.Selection{}, true); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestAHugeFileIsRefusedUnread(t *testing.T) {
	for size, want := range map[int64]string{2<<30 + 1: "limit of 2 GB", source.MaxInput + 1: "limit of 20 GB"} {
		path := filepath.Join(t.TempDir(), "taskInstances.json")
		writeFile(t, path, []byte(`{"task_instances":[{"task_id":"a","dag_id":"d",`))
		if err := os.Truncate(path, size); err != nil {
			t.Fatal(err)
		}
		if _, err := readAll(t, path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
