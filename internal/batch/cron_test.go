package batch

import (
	"strings"
	"testing"
	"time"
)

func TestDaysAreThoseOfACrontab(t *testing.T) {
	for text, want := range map[string]string{
		"0 4 * * 7":         "Sun 7, Sun 14, Sun 21, Sun 28",
		"0 0 4 ? * 3,7":     "Wed 3, Sun 7, Wed 10, Sun 14",
		"0 4 * * 5-7":       "Fri 5, Sat 6, Sun 7, Fri 12",
		"0 4 * * Sat-Sun":   "Sat 6, Sun 7, Sat 13, Sun 14",
		"0 4 * * sun-sun":   "Sun 7, Sun 14, Sun 21, Sun 28",
		"0 4 * * 0-7":       "Mon 1, Tue 2, Wed 3, Thu 4",
		"0 4 * * 1-7/3":     "Mon 1, Thu 4, Sun 7, Mon 8",
		"0 4 * * 4-7/2":     "Thu 4, Sat 6, Thu 11, Sat 13",
		"0 4 1,15 * 5":      "Mon 1, Fri 5, Fri 12, Mon 15",
		"0 4 */2 * 5":       "Fri 5, Fri 19, Fri 3, Fri 17",
		"0 4 1-7 * */7":     "Sun 7, Sun 5, Sun 2, Sun 6",
		"0 4 1-31/2 * FRI ": "Mon 1, Wed 3, Fri 5, Sun 7",
	} {
		spec, err := parseCron(text)
		if err != nil {
			t.Fatal(text, err)
		}
		var got []string
		for at := time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC); len(got) < 4; {
			at = spec.Next(at)
			got = append(got, at.Format("Mon 2"))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: %s", text, got)
		}
	}
}

func TestCronSaysWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		"@reboot":        "makespan batch run",
		"0 4 * * * root": `"root" is not a number`,
		"0 4 * * 8-7":    "8-7",
		"0 4 * * 5-7/0":  "5-7/0",
	} {
		if _, err := parseCron(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}
