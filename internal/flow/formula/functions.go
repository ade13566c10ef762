package formula

import (
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/shopspring/decimal"

	"makespan/internal/record"
)

type function struct {
	least, most int // arguments
	compile     func(name string, args []term) term
}

var itemFunctions = strings.Fields("all any count filter find findLast map none one sortBy sum")

var functions = map[string]function{
	"upper": {1, 1, textFunction}, "lower": {1, 1, textFunction}, "trim": {1, 2, textFunction},
	"trimPrefix": {2, 2, textFunction}, "trimSuffix": {2, 2, textFunction}, "replace": {3, 3, textFunction},
	"hasPrefix": {2, 2, textFunction}, "hasSuffix": {2, 2, textFunction}, "split": {2, 2, textFunction},

	"abs": {1, 1, numberFunction}, "ceil": {1, 1, numberFunction}, "floor": {1, 1, numberFunction}, "round": {1, 2, numberFunction},
	"min": {1, math.MaxInt, aggregate}, "max": {1, math.MaxInt, aggregate}, "mean": {1, math.MaxInt, aggregate},

	"len": {1, 1, listFunction}, "first": {1, 1, listFunction}, "last": {1, 1, listFunction}, "take": {2, 2, listFunction},
	"reverse": {1, 1, listFunction}, "sort": {1, 2, listFunction}, "uniq": {1, 1, listFunction}, "join": {2, 2, listFunction},

	"string": {1, 1, conversion}, "int": {1, 1, conversion}, "decimal": {1, 1, conversion}, "float": {1, 1, conversion},

	"date": {1, 1, timeFunction}, "timestamp": {1, 1, timeFunction}, "instant": {1, 1, timeFunction}, "now": {0, 0, timeFunction},
	"year": {1, 1, timeFunction}, "month": {1, 1, timeFunction}, "day": {1, 1, timeFunction}, "duration": {1, 1, timeFunction},
}

func (c compiler) call(name string, nodes []ast.Node) term {
	f, known := functions[name]
	switch {
	case slices.Contains(itemFunctions, name):
		return c.overItems(name, nodes)
	case !known:
		names := slices.AppendSeq(slices.Clone(itemFunctions), maps.Keys(functions))
		slices.Sort(names)
		panic(failf("there is no function %q; the functions are %s", name, strings.Join(names, ", ")))
	case len(nodes) < f.least:
		panic(failf("%s has too few arguments: it needs %d", name, f.least))
	case len(nodes) > f.most:
		panic(failf("%s has too many arguments: it takes %d", name, f.most))
	}
	return f.compile(name, c.terms(nodes))
}

// strict makes a term that is NULL when any argument is.
func strict(result shape, args []term, f func([]any) any) term {
	return fold(term{shape: result, eval: func(s scope) any {
		if all := evalAll(args, s); !slices.Contains(all, nil) {
			return f(all)
		}
		return nil
	}}, args...)
}

// textFunction is expr's own, once the arguments are known to be text.
func textFunction(name string, args []term) term {
	for _, arg := range args {
		arg.need(name, record.Text)
	}
	f, result := builtin.Builtins[builtin.Index[name]], of(record.Text)
	switch name {
	case "hasPrefix", "hasSuffix":
		result = of(record.Bool)
	case "split":
		result = listOf(result)
	}
	return strict(result, args, func(all []any) any {
		for _, arg := range all {
			toText(arg)
		}
		if name == "replace" && all[1] != "" {
			text, old, with := toText(all[0]), toText(all[1]), toText(all[2])
			if len(with) > len(old) {
				checkTextSize(len(text) + strings.Count(text, old)*(len(with)-len(old)))
			}
		}
		var value any
		var err error
		switch {
		case name == "replace" && all[1] == "": // SQL replaces nothing, where Go would match everywhere
			return all[0]
		case f.Fast != nil:
			return f.Fast(all[0])
		case f.Safe != nil:
			value, _, err = f.Safe(math.MaxInt32, all...)
		default:
			value, err = f.Func(all...)
		}
		if err != nil {
			panic(failf("%s: %.100s", name, err))
		}
		if texts, ok := value.([]string); ok {
			parts := make([]any, len(texts))
			for i, text := range texts {
				parts[i] = text
			}
			return parts
		}
		return value
	})
}

func numberFunction(name string, args []term) term {
	if len(args) == 2 {
		args[1].need(name, record.Integer)
	}
	return strict(numeric(name, args[0].shape), args, func(all []any) any {
		switch x := all[0]; {
		case name == "abs" && isFloat(x):
			return math.Abs(toFloat(x))
		case name == "abs":
			return adjust(x, decimal.Decimal.Abs)
		case name == "ceil":
			return adjust(x, decimal.Decimal.Ceil)
		case name == "floor":
			return adjust(x, decimal.Decimal.Floor)
		case len(all) == 2:
			return round(x, toInt(all[1]))
		default:
			return round(x, 0)
		}
	})
}

func listFunction(name string, args []term) term {
	list := args[0]
	if name == "len" {
		if !list.isList() && list.Kind != record.Null && list.Kind != record.Text && list.Kind != record.Binary {
			panic(failf("len needs a list or text, not %s", list.shape))
		}
		return strict1(of(record.Integer), list, length)
	}
	item := list.element(name)
	switch name {
	case "first", "last":
		return end(name, list, name == "last")
	case "take":
		args[1].need(name, record.Integer)
		return strict2(list.shape, list, args[1], func(x, n any) any {
			if toInt(n) < 0 {
				panic(failf("cannot take %d items", toInt(n)))
			}
			return part(items(x), 0, toInt(n))
		})
	case "reverse":
		return strict1(list.shape, list, func(x any) any {
			all := slices.Clone(items(x))
			slices.Reverse(all)
			return all
		})
	case "join":
		item.need(name, record.Text)
		args[1].need(name, record.Text)
		return strict2(of(record.Text), list, args[1], func(x, separator any) any {
			var texts []string
			size := 0
			for _, item := range present(x) {
				texts, size = append(texts, toText(item)), size+len(toText(item))
			}
			if texts == nil {
				return nil
			}
			checkTextSize(size + (len(texts)-1)*len(toText(separator)))
			return strings.Join(texts, toText(separator))
		})
	}
	checkComparable(item, item)
	if name == "sort" {
		sign := direction(args[1:])
		return strict1(list.shape, list, func(x any) any { return sorted(items(x), items(x), sign) })
	}
	return strict1(list.shape, list, func(x any) any {
		all := present(x)
		return slices.CompactFunc(sorted(all, all, 1), func(a, b any) bool { return compare(a, b) == 0 })
	})
}

func conversion(name string, args []term) term {
	a := args[0]
	if name == "string" {
		if a.Kind == record.Binary || a.Kind >= record.List {
			panic(failf("string cannot convert %s", a.shape))
		}
		return strict1(of(record.Text), a, func(x any) any {
			v := encode(x, shape{})
			if v.Kind == record.Binary {
				panic(failure("string cannot convert binary"))
			}
			return v.Text
		})
	}
	if a.Kind > record.Text {
		panic(failf("%s cannot convert %s", name, a.shape))
	}
	kind := map[string]record.Kind{"int": record.Integer, "decimal": record.Decimal, "float": record.Float}[name]
	return strict1(of(kind), a, func(x any) any {
		switch v := x.(type) {
		case string:
			x = parseNumber(strings.TrimSpace(v))
		case bool:
			x = int64(compare(v, false))
		}
		switch f, _ := x.(float64); {
		case kind == record.Integer:
			return narrow(toDecimal(x).Truncate(0))
		case kind == record.Float || !isFinite(f):
			return finite(toFloat(x), f)
		}
		return toDecimal(x)
	})
}

func timeFunction(name string, args []term) term {
	if name == "now" {
		return constant(of(record.Instant), moment{time.Now().UTC().Truncate(time.Microsecond), record.Instant})
	}
	a := args[0]
	if name == "duration" {
		a.need(name, record.Text)
		return strict1(of(duration), a, func(x any) any {
			d, err := time.ParseDuration(toText(x))
			if err != nil {
				panic(failf(`%.30q is not a duration such as "36h" or "90m"`, x))
			}
			return d
		})
	}
	if !a.isTime() && a.Kind != record.Text && a.Kind != record.Null {
		panic(failf("%s needs a date, a time or text, not %s", name, a.shape))
	}
	if kind, ok := map[string]record.Kind{"date": record.Date, "timestamp": record.Timestamp, "instant": record.Instant}[name]; ok {
		return strict1(of(kind), a, func(x any) any {
			m := toMoment(x)
			if a.constant && a.Kind == record.Text && !m.as(kind).at.Equal(m.at) {
				panic(failf("date would drop the time of %q; use timestamp() or instant()", x))
			}
			return m.as(kind)
		})
	}
	index := slices.Index([]string{"year", "month", "day"}, name)
	return strict1(of(record.Integer), a, func(x any) any {
		year, month, day := toMoment(x).at.Date()
		return int64([]int{year, int(month), day}[index])
	})
}
