package formula

import (
	"strings"
	"testing"

	"makespan/internal/record"
)

func FuzzFormulaYieldsItsKind(f *testing.F) {
	for _, seed := range []string{
		`country == "GB" && balance >= 100.50 or tiny in [1, nil]`, `sum(accounts, .balance) ?? 0`, `take(sortBy(accounts, .balance, "desc"), 2)`,
		`let x = big % 7; x > 1 ? round(ratio ** x, 2) : -huge / 3`, `join(split(name[0:3], "o"), upper($env["country"]))`,
		`year(seen + duration("36h")) + int(decimal("1e3"))`, `uniq(map(accounts, .id))[-1]`, `date(lite_time) < sent and name matches "^Z"`,
		`max(ratio, nan, lite_flag) * mean(map(empty, .balance))`, `replace(string(doc), "a", trim(name))`,
	} {
		f.Add(seed)
	}
	fields, row := customer()
	f.Fuzz(func(t *testing.T, text string) {
		var v record.Value
		formula, err := Compile(text, fields)
		if err == nil {
			v, err = formula.Value(row)
		}
		if err != nil {
			// These words mean that a panic was caught.
			if strings.HasPrefix(err.Error(), "the formula cannot be worked out") || strings.Contains(err.Error(), "\n") {
				t.Fatal(err)
			}
			return
		}
		// A date such as infinity is text, whatever its field.
		if want := formula.Field().Kind; want != record.Null && v.Kind != record.Null && v.Kind != want && (v.Kind != record.Text || v.Text != "infinity") {
			t.Errorf("it promised %s, and gave %s", want, show(v))
		}
	})
}
