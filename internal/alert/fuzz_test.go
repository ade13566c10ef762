package alert

import (
	"slices"
	"testing"
	"unicode/utf8"
)

func FuzzHabitRoundTrips(f *testing.F) {
	f.Add([]byte("\x80\x01\x05\x01\x00\x02\x07\x02\x03"))
	f.Add([]byte("\x80\x01\x05\x01"))                                 // cut short
	f.Add([]byte("\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01")) // too long a number
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second habit
		first.decode(data)
		second.decode(first.encode())
		if kept := first.runs[max(0, len(first.runs)-remembered):]; !slices.Equal(kept, second.runs) {
			t.Errorf("%v came back as %v", kept, second.runs)
		}
	})
}

func FuzzAPatternMatchesItsOwnText(f *testing.F) {
	f.Add(`load_*.(v?)\*`)
	f.Fuzz(func(t *testing.T, text string) {
		if !NewPattern(text).Matches(text) && utf8.ValidString(text) {
			t.Error("it does not")
		}
	})
}
