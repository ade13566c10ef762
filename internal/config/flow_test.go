package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"makespan/internal/config"
)

func TestAFlowDoesNotWriteOverItsOwnFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "flow.json")
	for text, want := range map[string]string{
		"destination: {file: ./flow.json}":                   "is also the flow file",
		"rejects: shop.db":                                   "is also a database",
		"destination: {file: out.jsonl}\nrejects: out.jsonl": "is also destination.file",
	} {
		if err := os.WriteFile(path, []byte("database: sqlite:shop.db\nsource: {table: t}\n"+text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := config.LoadFlow(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}
