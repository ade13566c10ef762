package hostload

import (
	"strings"
	"testing"
)

func TestAFileThatLostItsFormIsRefusedByName(t *testing.T) {
	for text, want := range map[string]string{"\r\n": "it is empty", strings.ReplaceAll(sadfLog, ";", "\t"): "give it as sadf wrote it"} {
		if err := newCollector(sized).read(t.Context(), strings.NewReader(text), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
