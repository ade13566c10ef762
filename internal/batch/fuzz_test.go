package batch

import (
	"testing"
	"time"

	"makespan/internal/timeline"
)

func FuzzRecurrenceAlwaysMovesOn(f *testing.F) {
	const clocksChange = 1743296400
	for _, seed := range []string{"30 1 * * *", "*/20 5-7 1,2 ? mar-oct sun", "@daily", "0 0 29 2 *"} {
		f.Add(seed, uint32(clocksChange-60))
	}
	london, err := time.LoadLocation("Europe/London")
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string, seconds uint32) {
		r, err := NewRecurrence(text, london)
		if err != nil {
			return
		}
		at := timeline.At(time.Unix(int64(seconds), 0))
		if due := r.After(at); due.Known() && (due <= at || r.After(due-1) != due) {
			t.Errorf("after %v it is due at %v, and just before that at %v", at.Time(), due.Time(), r.After(due-1).Time())
		}
	})
}
