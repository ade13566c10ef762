package formula

import (
	"strings"
	"testing"

	"makespan/internal/record"
)

func TestTextCannotGrowWithoutLimit(t *testing.T) {
	fields, row := []record.Field{{Name: "a", Kind: record.Text}}, record.Row{value(record.Text, strings.Repeat("x", 10_000))}
	for _, text := range []string{strings.Repeat("let a = a + a; ", 13) + "a", `replace(a, "x", a)`, `join(split(a, ""), a)`} {
		if _, err := mustCompile(t, text, fields).Value(row); err == nil || !strings.Contains(err.Error(), "limit of 64 MB") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestNorCanANumber(t *testing.T) {
	fields := []record.Field{{Name: "a", Kind: record.Decimal}}
	for _, a := range []string{"9.5", "0.1"} {
		text := strings.Repeat("let a = a * a; ", 18) + "a"
		if _, err := mustCompile(t, text, fields).Value(record.Row{value(record.Decimal, a)}); err == nil || !strings.Contains(err.Error(), "limit of 20000 digits") {
			t.Errorf("%s: %v", a, err)
		}
	}
}
