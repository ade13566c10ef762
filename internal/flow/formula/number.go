package formula

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

const (
	// quotientDigits is the least number of significant digits, and of places, to which a division is carried.
	quotientDigits = 20
	// maxDigits keeps a stray exponent from taking all memory.
	maxDigits = 20_000
)

func parseNumber(text string) any {
	if !strings.Contains(text, ".") {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return n
		}
	}
	d, err := decimal.NewFromString(text)
	switch {
	case text == "NaN" || text == "Infinity" || text == "-Infinity":
		return parseFloat(text)
	case err != nil || d.Exponent() > maxDigits || d.Exponent() < -maxDigits:
		panic(failf("%.30q is not a number", text))
	}
	return d
}

func parseFloat(text string) float64 {
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		panic(failf("%.30q is not a number", text))
	}
	return f
}

func isNumber(value any) bool {
	switch value.(type) {
	case int64, decimal.Decimal, float64:
		return true
	}
	return false
}

func isFloat(value any) bool { _, ok := value.(float64); return ok }

func isFinite(f float64) bool { return !math.IsInf(f, 0) && !math.IsNaN(f) }

// finite refuses a result that is not finite although its operands were.
func finite(result float64, operands ...float64) float64 {
	for _, f := range operands {
		if !isFinite(f) {
			return result
		}
	}
	if !isFinite(result) {
		panic(failure("the result is out of a float's range"))
	}
	return result
}

func toDecimal(value any) decimal.Decimal {
	switch v := value.(type) {
	case int64:
		return decimal.NewFromInt(v)
	case decimal.Decimal:
		return v
	case float64:
		if isFinite(v) {
			return decimal.NewFromFloat(v)
		}
		panic(failf("%s is not finite", floatText(v)))
	}
	panic(failf("%s is not a number", describe(value)))
}

func toFloat(value any) float64 {
	switch v := value.(type) {
	case float64:
		return v
	case int64:
		return float64(v)
	}
	d := toDecimal(value)
	// Both parts are exact floats, so one division rounds correctly, and spares a big.Rat.
	if e := int(d.Exponent()); e <= 0 && e >= -22 && d.NumDigits() <= 15 {
		return float64(d.CoefficientInt64()) / math.Pow10(-e)
	}
	return d.InexactFloat64()
}

func toInt(value any) int {
	if n, ok := value.(int64); ok {
		return int(n)
	}
	d := toDecimal(value)
	if !d.IsInteger() || !d.BigInt().IsInt64() {
		panic(failf("%s is not an integer of 64 bits", describe(value)))
	}
	return int(d.IntPart())
}

// narrow returns a whole decimal as an int64 if it fits.
func narrow(d decimal.Decimal) any {
	if n := d.BigInt(); n.IsInt64() {
		return n.Int64()
	}
	return d
}

// compareNumbers puts NaN above all else and equal to itself, as PostgreSQL does.
func compareNumbers(a, b any) int {
	x, aWhole := a.(int64)
	y, bWhole := b.(int64)
	switch {
	case aWhole && bWhole:
		return cmp.Compare(x, y)
	case !isFloat(a) && !isFloat(b):
		return toDecimal(a).Cmp(toDecimal(b))
	case !isFloat(a):
		return -compareNumbers(b, a)
	}
	f, g := toFloat(a), toFloat(b)
	if f == g && !isFloat(b) && math.Abs(f) >= 1<<53 && isFinite(f) {
		// Here several integers round to one float.
		return decimal.NewFromFloatWithExponent(f, 0).Cmp(toDecimal(b))
	}
	return cmp.Compare(-g, -f)
}

// isVast is true of a number that a few more squarings would make fill memory.
func isVast(d decimal.Decimal) bool {
	return d.NumDigits() > maxDigits || d.Exponent() > maxDigits || d.Exponent() < -maxDigits
}

func calculate(operator byte, a, b any) any {
	x, aWhole := a.(int64)
	y, bWhole := b.(int64)
	if aWhole && bWhole {
		switch {
		case operator == '+' && (x+y > x) == (y > 0):
			return x + y
		case operator == '-' && (x-y < x) == (y > 0):
			return x - y
		case operator == '*' && math.Abs(float64(x)*float64(y)) < 1<<62:
			return x * y
		case operator == '%' && y != 0:
			return x % y
		}
	}
	if (operator == '/' || operator == '%') && compareNumbers(b, int64(0)) == 0 {
		panic(failure("division by zero"))
	}
	if isFloat(a) || isFloat(b) {
		return calculateFloats(operator, toFloat(a), toFloat(b))
	}
	d, e := toDecimal(a), toDecimal(b)
	if operator == '*' && (isVast(d) || isVast(e)) {
		panic(failf("a number has more than the limit of %d digits", maxDigits))
	}
	switch operator {
	case '+':
		d = d.Add(e)
	case '-':
		d = d.Sub(e)
	case '*':
		d = d.Mul(e)
	case '%':
		d = d.Mod(e)
	default:
		return divide(d, e)
	}
	if aWhole && bWhole {
		return narrow(d)
	}
	return d
}

func calculateFloats(operator byte, x, y float64) float64 {
	switch operator {
	case '+':
		return finite(x+y, x, y)
	case '-':
		return finite(x-y, x, y)
	case '*':
		return finite(x*y, x, y)
	case '%':
		return math.Mod(x, y)
	}
	return finite(x/y, x, y)
}

func divide(a, b decimal.Decimal) decimal.Decimal {
	zeros := int32(b.NumDigits()) + b.Exponent() - int32(a.NumDigits()) - a.Exponent()
	places := max(quotientDigits+max(0, zeros), -a.Exponent())
	return decimal.RequireFromString(a.DivRound(b, places).String()) // drops the trailing zeros
}

func power(a, b any) any {
	n, whole := b.(int64)
	if !whole || isFloat(a) {
		x, y := toFloat(a), toFloat(b)
		return finite(math.Pow(x, y), x, y)
	}
	d := toDecimal(a)
	if math.Abs(float64(n))*(float64(d.NumDigits())+math.Abs(float64(d.Exponent()))) > maxDigits {
		panic(failure("the power has too many digits"))
	}
	if n == 0 {
		return int64(1)
	}
	if d, _ = d.PowInt32(int32(max(n, -n))); n < 0 {
		return calculate('/', int64(1), d)
	}
	return d
}

// round takes a half away from zero, and a float as it is written.
func round(value any, places int) any {
	if places > maxDigits || places < -maxDigits {
		panic(failf("a number cannot be rounded to %d places", places))
	}
	return adjust(value, func(d decimal.Decimal) decimal.Decimal { return d.Round(int32(places)) })
}

// adjust changes a number as a decimal, and returns it as the sort of number that it was.
func adjust(value any, change func(decimal.Decimal) decimal.Decimal) any {
	switch v := value.(type) {
	case int64:
		return narrow(change(toDecimal(v)))
	case float64:
		if !isFinite(v) {
			return v
		}
		return finite(toFloat(change(toDecimal(v))))
	}
	return change(toDecimal(value))
}
