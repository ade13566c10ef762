package config

import (
	"strings"
	"testing"
)

func TestWhatLooksLikeASpaceIsNamed(t *testing.T) {
	for text, want := range map[string]string{"export:\n\tdir: a\n": "not tabs", "store:\u00a0a\ntimezone: UTC\n": "no-break space", "store:\u00a0a\n": "no-break space"} {
		if err := new(Config).parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
