package formula

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"makespan/internal/record"
)

// While a formula runs, a value is nil, bool, int64, decimal.Decimal (also an integer too big for int64), float64
// (also a decimal that is not finite), string, moment, time.Duration, record.Value (binary or JSON), record.Row,
// []record.Row or []any.

func decode(v record.Value) any {
	switch v.Kind {
	case record.Null:
		return nil
	case record.Bool:
		return v.Text == "true"
	case record.Integer, record.Decimal:
		return parseNumber(v.Text)
	case record.Float:
		return parseFloat(v.Text)
	case record.Text:
		return v.Text
	case record.Date, record.Timestamp, record.Instant:
		return parseMoment(v.Text)
	case record.List:
		return v.Rows()
	}
	return v
}

// encode gives a number the kind that Formula.Field promised.
func encode(value any, s shape) record.Value {
	switch v := value.(type) {
	case nil:
		return record.Value{}
	case bool:
		return record.Value{Kind: record.Bool, Text: strconv.FormatBool(v)}
	case int64, decimal.Decimal, float64:
		return encodeNumber(v, s)
	case string:
		return record.Value{Kind: record.Text, Text: v}
	case moment:
		return record.Value{Kind: v.kind, Text: v.String()}
	case record.Value:
		return v
	case []record.Row:
		return record.ListOf(&v)
	case []any:
		if s.Kind == record.List {
			rows := make([]record.Row, len(v))
			for i, item := range v {
				if rows[i], _ = item.(record.Row); rows[i] == nil {
					panic(failure("a list of rows cannot hold nil"))
				}
			}
			return record.ListOf(&rows)
		}
		return encodeArray(v)
	}
	panic(failf("a field cannot hold %s", describe(value)))
}

func encodeNumber(value any, s shape) record.Value {
	kind := s.Kind
	f, isFloat := value.(float64)
	switch {
	case isFloat && kind == record.Decimal && !isFinite(f):
		return record.Value{Kind: kind, Text: floatText(f)}
	case isFloat && kind == record.Decimal:
	case isFloat || kind == record.Float:
		return record.Value{Kind: record.Float, Text: floatText(finite(toFloat(value), f))}
	}
	if n, ok := value.(int64); ok {
		return record.Value{Kind: max(kind, record.Integer), Text: strconv.FormatInt(n, 10)}
	}
	d := toDecimal(value)
	if kind != record.Integer {
		return record.Value{Kind: record.Decimal, Text: d.StringFixed(max(0, -d.Exponent()))}
	}
	if n := d.BigInt(); !n.IsInt64() && (!s.Unsigned || !n.IsUint64()) {
		panic(failf("%.40s is too big for an integer; use decimal()", d))
	}
	return record.Value{Kind: kind, Text: d.String()}
}

func encodeArray(items []any) record.Value {
	parts := make([]string, len(items))
	for i, item := range items {
		v := encode(item, shape{})
		f, _ := item.(float64)
		switch {
		case v.Kind == record.Null:
			parts[i] = "null"
		case v.Kind == record.Binary:
			panic(failure("a list of values cannot hold binary"))
		case v.Kind <= record.Float && isFinite(f) || v.Kind == record.JSON:
			parts[i] = v.Text
		default:
			quoted, _ := json.Marshal(v.Text)
			parts[i] = string(quoted)
		}
	}
	return record.Value{Kind: record.JSON, Text: "[" + strings.Join(parts, ",") + "]"}
}

func floatText(f float64) string {
	switch size := math.Abs(f); {
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	case size == 0 || size >= 1e-4 && size < 1e15:
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	return strconv.FormatFloat(f, 'e', -1, 64)
}

func describe(value any) string {
	switch v := value.(type) {
	case string:
		return string(failf("the text %.30q", v))
	case int64, decimal.Decimal, float64:
		return string(failf("the number %.30s", encode(v, shape{}).Text))
	case time.Duration:
		return "a duration"
	case record.Row, []record.Row, []any:
		return "a list or its row"
	}
	return of(encode(value, shape{}).Kind).String()
}

// truth returns true, false or nil. SQLite and MySQL keep booleans as 0 and 1.
func truth(value any) any {
	switch v := value.(type) {
	case nil, bool:
		return value
	case int64:
		if v == 0 || v == 1 {
			return v == 1
		}
	}
	panic(failf("%s is neither true nor false", describe(value)))
}

func toText(value any) string {
	text, ok := value.(string)
	if !ok {
		panic(failf("%s is not text; use string()", describe(value)))
	}
	return text
}
