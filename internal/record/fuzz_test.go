package record

import (
	"encoding/json"
	"testing"
)

func FuzzAnyValueIsWrittenAsJSON(f *testing.F) {
	for _, seed := range []string{"+007.e5", "-.5", `{"a": [1]}`, "\xff\"\n"} {
		f.Add(seed)
	}
	writer := NewJSONWriter([]Field{{Name: "a"}})
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range []Kind{Decimal, Text, JSON, Binary} {
			if line, _ := writer.Append(nil, Row{{Kind: kind, Text: text}}); !json.Valid(line) {
				t.Errorf("%v gave %s", kind, line)
			}
		}
	})
}
