package formula

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"makespan/internal/record"
)

// strict1 makes a term that is NULL when its operand is.
func strict1(result shape, a term, f func(any) any) term {
	eval := a.eval
	return fold(term{shape: result, eval: func(s scope) any {
		if x := eval(s); x != nil {
			return f(x)
		}
		return nil
	}}, a)
}

// strict2 makes a term that is NULL when either operand is.
func strict2(result shape, a, b term, f func(x, y any) any) term {
	left, right := a.eval, b.eval
	return fold(term{shape: result, eval: func(s scope) any {
		if x, y := left(s), right(s); x != nil && y != nil {
			return f(x, y)
		}
		return nil
	}}, a, b)
}

func condition(user string, t term) term {
	if !t.mayBeCondition() {
		panic(failf("%s needs true or false, not %s", user, t.shape))
	}
	return strict1(of(record.Bool), t, truth)
}

func unary(operator string, a term) term {
	switch operator {
	case "not", "!":
		return strict1(of(record.Bool), condition(operator, a), func(x any) any { return x == false })
	case "-":
		return strict1(numeric(operator, a.shape), a, func(x any) any { return calculate('-', int64(0), x) })
	}
	return strict1(numeric(operator, a.shape), a, func(x any) any { return calculate('+', int64(0), x) })
}

// orders say whether a comparison holds when its left side is less, equal and greater.
var orders = map[string][3]bool{
	"<": {true, false, false}, "<=": {true, true, false}, "==": {false, true, false},
	">": {false, false, true}, ">=": {false, true, true}, "!=": {true, false, true},
}

var textTests = map[string]func(text, part string) bool{
	"contains": strings.Contains, "startsWith": strings.HasPrefix, "endsWith": strings.HasSuffix,
}

func binary(operator string, a, b term) term {
	switch operator {
	case "and", "&&":
		return logic(false, condition(operator, a), condition(operator, b))
	case "or", "||":
		return logic(true, condition(operator, a), condition(operator, b))
	case "??":
		return term{shape: either(a.shape, b.shape), eval: func(s scope) any {
			if x := a.eval(s); x != nil {
				return x
			}
			return b.eval(s)
		}}
	case "==", "!=", "<", "<=", ">", ">=":
		return comparison(operator, a, b)
	case "in":
		return membership(a, b)
	case "contains", "startsWith", "endsWith", "matches":
		return textTest(operator, a, b)
	case "+", "-", "*", "/", "%":
		return arithmetic(operator, a, b)
	case "**", "^":
		result := quotient(operator, a.shape, b.shape)
		if b.Kind == record.Decimal {
			result = of(record.Float)
		}
		return strict2(result, a, b, power)
	}
	panic(failf("a formula cannot use %s; write a range as 1 <= x <= 9", operator))
}

// logic is and or or, whichever one operand that is decisive settles.
func logic(decisive bool, a, b term) term {
	return term{shape: of(record.Bool), eval: func(s scope) any {
		x := a.eval(s)
		if x == decisive {
			return x
		}
		if y := b.eval(s); y == decisive || x != nil {
			return y
		}
		return nil
	}}
}

func choice(test, a, b term) term {
	test = condition("?", test)
	return term{shape: either(a.shape, b.shape), eval: func(s scope) any {
		if test.eval(s) == true {
			return a.eval(s)
		}
		return b.eval(s)
	}}
}

func arithmetic(operator string, a, b term) term {
	sign := operator[0]
	switch {
	case b.Kind == duration && (sign == '+' || sign == '-') && (a.isTime() || a.Kind == record.Null):
		result := shape{}
		if a.isTime() {
			result = of(max(a.Kind, record.Timestamp))
		}
		return strict2(result, a, b, func(x, y any) any {
			m, d := toMoment(x), y.(time.Duration)
			if sign == '-' {
				d = -d
			}
			return moment{m.at.Add(d), max(m.kind, record.Timestamp)}
		})
	case sign == '+' && (a.Kind == record.Text || b.Kind == record.Text):
		for _, s := range []shape{a.shape, b.shape} {
			if s.Kind != record.Text && s.Kind != record.Null {
				panic(failf("%s cannot be added to text; use string()", s))
			}
		}
		return strict2(of(record.Text), a, b, func(x, y any) any { return toText(x) + toText(y) })
	case sign == '/':
		return strict2(quotient(operator, a.shape, b.shape), a, b, func(x, y any) any { return calculate(sign, x, y) })
	}
	return strict2(numeric(operator, a.shape, b.shape), a, b, func(x, y any) any {
		if text, ok := x.(string); ok && sign == '+' {
			return text + toText(y)
		}
		return calculate(sign, x, y)
	})
}

func textTest(operator string, a, b term) term {
	a.need(operator, record.Text)
	b.need(operator, record.Text)
	if test := textTests[operator]; test != nil {
		return strict2(of(record.Bool), a, b, func(x, y any) any { return test(toText(x), toText(y)) })
	}
	pattern := strict1(shape{}, b, func(y any) any {
		re, err := regexp.Compile(toText(y))
		if err != nil {
			panic(failf("%.100s", err))
		}
		return re
	})
	return strict2(of(record.Bool), a, pattern, func(x, re any) any { return re.(*regexp.Regexp).MatchString(toText(x)) })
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
		if x == "infinity" || x == "-infinity" || strings.HasPrefix(toText(x), "0000-00-00") {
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
