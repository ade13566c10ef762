package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestYAMLPastALimitIsRefused(t *testing.T) {
	merges := "jobs:\n  a0: &a0 {cron: x}\n"
	for i := range 12 {
		merges += fmt.Sprintf("  a%d: &a%[1]d {<<: [%s]}\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	for name, c := range map[string]struct{ text, want string }{
		"size":      {strings.Repeat("#", mostFileBytes+1), "limit of 2 MB"},
		"brackets":  {"jobs: " + strings.Repeat("[", mostLevels), "line 1: it is nested deeper"},
		"dashes":    {"jobs:\n " + strings.Repeat("- ", mostLevels) + "x", "line 2: it is nested deeper"},
		"key":       {strings.Repeat("k", mostKeyBytes+1) + ": x", "is longer than the limit"},
		"keys":      {"a:\n  " + strings.Repeat(strings.Repeat("k", mostKeyBytes/2)+": {", 2) + "}}", "line 2: a key, with those above it"},
		"aliases":   {merges, "what its aliases repeat"},
		"text":      {"a: &a " + strings.Repeat("x", 1<<16) + "\nb: [" + strings.Repeat("*a,", 256) + "]", "limit of 16 MB"},
		"documents": {"---\njobs: {}\n---\nservers: {}\n", "line 4: a second document"},
		"cycle":     {"jobs: &a {<<: *a}", "what its aliases repeat"},
	} {
		path := filepath.Join(t.TempDir(), "file.yaml")
		if err := os.WriteFile(path, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, configErr := Load(path)
		_, planErr := LoadPlan(path)
		_, flowErr := LoadFlow(path)
		for _, err := range []error{configErr, planErr, flowErr} {
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s: got %.200v, want %s", name, err, c.want)
			}
		}
	}
}

func TestManyJobsMayShareAnAnchor(t *testing.T) {
	text := "jobs:\n  first: &usual\n    tasks:\n      t:\n        run: x\n"
	for i := range 100 {
		text += fmt.Sprintf("  j%d:\n    <<: *usual\n", i)
	}
	c := &Config{}
	if err := c.parse([]byte(text)); err != nil || len(c.Jobs["j99"].Tasks) != 1 {
		t.Fatal(err)
	}
}

func TestOneDocumentMayHaveItsMarkers(t *testing.T) {
	for _, text := range []string{"%YAML 1.2\n---\nstore: a\n...\n", "# b\n---\nstore: a\n---\n# c\n"} {
		if c := new(Config); c.parse([]byte(text)) != nil || c.Store != "a" {
			t.Errorf("%q gave %q: %v", text, c.Store, c.parse([]byte(text)))
		}
	}
}
