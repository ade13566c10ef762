package config

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestValuesAreReadAsWritten(t *testing.T) {
	t.Setenv("HOST", "etl")
	var c Config
	if err := c.parse([]byte("\uFEFFsources:\r\n  a: {type: sql, user: 007, password: 1e3, token: 'a$b$${HOST}', url: 'https://${HOST}/', lookback: 2d}\r\n")); err != nil {
		t.Fatal(err)
	}
	s, err := c.Settings(c.Sources["a"])
	if got := fmt.Sprintln(s.User, s.Password, s.Token, s.URL, s.Lookback, err); got != "007 1e3 a$b${HOST} https://etl/ 48h0m0s <nil>\n" {
		t.Error(got)
	}
}

func TestEverySettingInTheTemplateAndTheDocsIsValid(t *testing.T) {
	docs, err := os.ReadFile("../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(docs), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	for text, sources := range map[string]int{example: 1, regexp.MustCompile(`(?m)^( *)# `).ReplaceAllString(string(template), "$1"): 5} {
		var c Config
		if err := c.parse([]byte(text)); err != nil || len(c.Sources) != sources || c.Export == nil {
			t.Errorf("%d sources: %v", len(c.Sources), err)
		}
	}
}

func TestFaultsNeverQuoteAPassword(t *testing.T) {
	for _, source := range []string{"\n    password: *tiger", " {type: sql, password: ab,tiger}", "\n    password tiger: x", "\n    password: [tiger"} {
		var c Config
		if err := c.parse([]byte("sources:\n  a:" + source)); err == nil || !strings.Contains(err.Error(), "line ") || strings.Contains(err.Error(), "tiger") {
			t.Errorf("%q: %v", source, err)
		}
	}
}
