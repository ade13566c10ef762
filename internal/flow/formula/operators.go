package formula

import (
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
		return strict2(of(record.Text), a, b, func(x, y any) any { return concatenate(toText(x), toText(y)) })
	case sign == '/':
		return strict2(quotient(operator, a.shape, b.shape), a, b, func(x, y any) any { return calculate(sign, x, y) })
	}
	return strict2(numeric(operator, a.shape, b.shape), a, b, func(x, y any) any {
		if text, ok := x.(string); ok && sign == '+' {
			return concatenate(text, toText(y))
		}
		return calculate(sign, x, y)
	})
}

// maxText bounds the text that a formula makes, since a few lets can double it until memory runs out.
const maxText = 64 << 20

func checkTextSize(size int) {
	if size > maxText {
		panic(failf("the text would be longer than the limit of %d MB", maxText>>20))
	}
}

func concatenate(a, b string) string {
	checkTextSize(len(a) + len(b))
	return a + b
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
