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

func TestAFlowsFilesAreComparedBeforeTheyExist(t *testing.T) {
	folder := t.TempDir()
	t.Chdir(folder)
	for link, target := range map[string]string{"here": ".", "link.jsonl": "out.jsonl"} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	for _, rejects := range []string{filepath.Join(folder, "out.jsonl"), "here/out.jsonl", "link.jsonl", "here/shop.db", "shop.db-wal"} {
		text := "database: sqlite:shop.db\nsource: {table: t}\ndestination: {file: out.jsonl}\nrejects: " + rejects
		if err := os.WriteFile("flow.yaml", []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := config.LoadFlow("flow.yaml"); err == nil || !strings.Contains(err.Error(), "rejects is also") {
			t.Errorf("%s: %v", rejects, err)
		}
	}
}
