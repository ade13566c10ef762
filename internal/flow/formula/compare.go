package formula

import (
	"cmp"
	"strings"
	"time"

	"makespan/internal/record"
)

// orders say whether a comparison holds when its left side is less, equal and greater.
var orders = map[string][3]bool{
	"<": {true, false, false}, "<=": {true, true, false}, "==": {false, true, false},
	">": {false, false, true}, ">=": {false, true, true}, "!=": {true, false, true},
}

func comparison(operator string, a, b term) term {
	if (operator == "==" || operator == "!=") && (a.isNil && a.constant || b.isNil && b.constant) {
		wanted := operator == "=="
		return term{shape: of(record.Bool), eval: func(s scope) any { return (a.eval(s) == nil && b.eval(s) == nil) == wanted }}
	}
	checkComparable(a.shape, b.shape)
	holds := orders[operator]
	return strict2(of(record.Bool), against(a, b.shape), against(b, a.shape), func(x, y any) any { return holds[compare(x, y)+1] })
}

// against reads a literal that is compared with a time once, so that a bad one is found before the run.
func against(t term, other shape) term {
	if !t.constant || t.Kind != record.Text || !other.isTime() {
		return t
	}
	return strict1(t.shape, t, func(x any) any {
		if offCalendar[toText(x)] != 0 {
			return x
		}
		return toMoment(x)
	})
}

func membership(a, list term) term {
	checkComparable(a.shape, list.element("in"))
	return term{shape: of(record.Bool), eval: func(s scope) any {
		x, all := a.eval(s), list.eval(s)
		if all == nil {
			return nil
		}
		var found any = false
		for _, y := range items(all) {
			if x == nil || y == nil {
				found = nil
			} else if compare(x, y) == 0 {
				return true
			}
		}
		return found
	}}
}

// compare orders two values, neither of them NULL.
func compare(a, b any) int {
	if m, ok := b.(moment); ok {
		return -m.compare(a)
	}
	switch x := a.(type) {
	case moment:
		return x.compare(b)
	case string:
		if y, ok := b.(string); ok {
			return strings.Compare(x, y)
		}
	case bool:
		if y := truth(b); y == x {
			return 0
		} else if x {
			return 1
		}
		return -1
	case time.Duration:
		if y, ok := b.(time.Duration); ok {
			return cmp.Compare(x, y)
		}
	case record.Value:
		if y, ok := b.(record.Value); ok && x.Kind == record.Binary && y.Kind == record.Binary {
			return strings.Compare(x.Text, y.Text)
		}
	default:
		if _, ok := b.(bool); ok {
			return -compare(b, a)
		}
		if isNumber(a) && isNumber(b) {
			return compareNumbers(a, b)
		}
	}
	panic(failf("%s cannot be compared with %s", describe(a), describe(b)))
}
