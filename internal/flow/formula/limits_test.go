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
