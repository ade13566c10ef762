package pega

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"makespan/internal/source"
)

func FuzzLogIsTheSameWithWindowsLineEnds(f *testing.F) {
	example, err := os.ReadFile("../../../examples/pega-alerts-synthetic.log")
	if err != nil {
		f.Fatal(err)
	}
	for line := range strings.Lines(string(example)) {
		quoted, _ := json.Marshal(line)
		f.Add(line + slowSQL("select a\nfrom t where k in (?, ?)"))
		f.Add(`{"message":` + string(quoted) + "}\n")
	}
	f.Fuzz(func(t *testing.T, text string) {
		summary := func(text string) string {
			log := NewLog(Filter{})
			reader := source.Reader{Formats: []source.Format{log.Format()}, Stdin: iotest.HalfReader(strings.NewReader(text))}
			if reader.Read(t.Context(), "-", nil) != nil {
				return ""
			}
			s, _ := log.Summarise()
			written, err := json.Marshal(s)
			if err != nil {
				t.Fatal(err)
			}
			// A name may have a line end within it.
			return strings.ReplaceAll(string(written), `\r`, "")
		}
		if unix, windows := summary(text), summary(strings.ReplaceAll(text, "\n", "\r\n")); unix != windows && len(text) < 10_000 && !strings.ContainsRune(text, '\r') {
			t.Errorf("%s\n%s", unix, windows)
		}
	})
}
