package formula

import (
	"slices"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"

	"makespan/internal/record"
)

// items returns those of a list, which the caller must not change. No field of a row is converted.
func items(list any) []any {
	rows, ok := list.([]record.Row)
	if !ok {
		return list.([]any)
	}
	all := make([]any, len(rows))
	for i, row := range rows {
		all[i] = row
	}
	return all
}

func length(value any) any {
	switch v := value.(type) {
	case []record.Row:
		return int64(len(v))
	case []any:
		return int64(len(v))
	case record.Value:
		return int64(len(v.Text))
	}
	return int64(utf8.RuneCountInString(toText(value)))
}

func evalAll(terms []term, s scope) []any {
	all := make([]any, len(terms))
	for i, t := range terms {
		all[i] = t.eval(s)
	}
	return all
}

func array(terms []term) term {
	item := shape{isNil: true}
	for _, t := range terms {
		item = either(item, t.shape)
	}
	return fold(term{shape: listOf(item), eval: func(s scope) any { return evalAll(terms, s) }}, terms...)
}

func itemAt(user string, list, index term) term {
	index.need(user, record.Integer)
	return strict2(list.element(user).computed(), list, index, func(x, y any) any {
		all, i := items(x), toInt(y)
		if i < 0 {
			i += len(all)
		}
		if i < 0 || i >= len(all) {
			return nil
		}
		return all[i]
	})
}

func slice(whole, from, to term) term {
	result := whole.shape
	if !whole.isList() {
		whole.need("[:]", record.Text)
		result = of(record.Text)
	}
	from.need("[:]", record.Integer)
	to.need("[:]", record.Integer)
	return strict(result, []term{whole, from, to}, func(args []any) any {
		if result.isList() {
			return part(items(args[0]), toInt(args[1]), toInt(args[2]))
		}
		return string(part([]rune(toText(args[0])), toInt(args[1]), toInt(args[2])))
	})
}

func part[T any](all []T, from, to int) []T {
	place := func(i int) int {
		if i < 0 {
			i += len(all)
		}
		return max(0, min(i, len(all)))
	}
	return all[place(from):max(place(from), place(to))]
}

// overItems compiles a function whose second argument is worked out for each item. The parser has counted them.
func (c compiler) overItems(name string, nodes []ast.Node) term {
	list, inner := c.term(nodes[0]), c
	inner.item = list.element(name)
	each := term{shape: inner.item, eval: func(s scope) any { return s.item }}
	if len(nodes) > 1 {
		each = inner.term(nodes[1].(*ast.PredicateNode).Node)
	}
	over := func(result shape, f func(all []any, each func(item any) any) any) term {
		return term{shape: result, eval: func(s scope) any {
			all := list.eval(s)
			if all == nil {
				return nil
			}
			return f(items(all), func(item any) any { return each.eval(scope{s.row, item, s.variables}) })
		}}
	}
	switch name {
	case "map":
		return over(listOf(each.shape), func(all []any, each func(any) any) any { return mapped(all, each) })
	case "sum":
		return over(numeric(name, each.shape), func(all []any, each func(any) any) any { return total(mapped(all, each)) })
	case "sortBy":
		checkComparable(each.shape, each.shape)
		sign := direction(c.terms(nodes[2:]))
		return over(list.shape, func(all []any, each func(any) any) any { return sorted(all, mapped(all, each), sign) })
	}
	if len(nodes) == 1 && each.Kind != record.Bool {
		panic(failure("count needs a condition; len gives the length of a list"))
	}
	each = condition(name, each)
	switch name {
	case "filter":
		return over(list.shape, func(all []any, each func(any) any) any { return kept(all, each) })
	case "count":
		return over(of(record.Integer), func(all []any, each func(any) any) any { return int64(len(kept(all, each))) })
	case "one":
		return over(of(record.Bool), func(all []any, each func(any) any) any { return len(kept(all, each)) == 1 })
	case "any", "none":
		return over(of(record.Bool), func(all []any, each func(any) any) any {
			return slices.ContainsFunc(all, func(item any) bool { return each(item) == true }) == (name == "any")
		})
	case "all":
		return over(of(record.Bool), every)
	}
	matching := over(list.shape, func(all []any, each func(any) any) any { return kept(all, each) })
	return end(name, matching, name == "findLast")
}

func end(user string, list term, last bool) term {
	if last {
		return itemAt(user, list, constant(of(record.Integer), int64(-1)))
	}
	return itemAt(user, list, constant(of(record.Integer), int64(0)))
}

func mapped(all []any, each func(any) any) []any {
	results := make([]any, len(all))
	for i, item := range all {
		results[i] = each(item)
	}
	return results
}

func kept(all []any, each func(any) any) []any {
	return slices.DeleteFunc(slices.Clone(all), func(item any) bool { return each(item) != true })
}

// every is SQL's ALL, which a NULL leaves unknown.
func every(all []any, each func(any) any) any {
	var result any = true
	for _, item := range all {
		switch each(item) {
		case false:
			return false
		case nil:
			result = nil
		}
	}
	return result
}

func present(list any) []any { return kept(items(list), func(item any) any { return item != nil }) }

func total(all []any) (sum any) {
	for _, item := range all {
		switch {
		case item == nil:
		case sum == nil:
			sum = calculate('+', int64(0), item)
		default:
			sum = calculate('+', sum, item)
		}
	}
	return sum
}

func direction(order []term) int {
	switch {
	case len(order) == 0 || order[0].constant && order[0].eval(scope{}) == "asc":
		return 1
	case order[0].constant && order[0].eval(scope{}) == "desc":
		return -1
	}
	panic(failure(`the order must be "asc" or "desc"`))
}

// sorted is stable, and puts NULLs last in either direction.
func sorted(all, keys []any, sign int) []any {
	type pair struct{ item, key any }
	var pairs []pair
	var nulls []any
	for i, key := range keys {
		if key == nil {
			nulls = append(nulls, all[i])
		} else {
			pairs = append(pairs, pair{all[i], key})
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return sign * compare(a.key, b.key) })
	result := make([]any, len(pairs), len(all))
	for i, p := range pairs {
		result[i] = p.item
	}
	return append(result, nulls...)
}

// aggregate is min, max or mean, of one list or of several values.
func aggregate(name string, args []term) term {
	list := args[0]
	if len(args) > 1 {
		for _, arg := range args {
			checkComparable(args[0].shape, arg.shape)
		}
		list = array(args)
	}
	item := list.element(name)
	checkComparable(item, item)
	result := item.computed()
	if name == "mean" {
		result = quotient(name, item)
	}
	return strict1(result, list, func(x any) any {
		switch all := present(x); {
		case len(all) == 0:
			return nil
		case name == "min":
			return slices.MinFunc(all, compare)
		case name == "max":
			return slices.MaxFunc(all, compare)
		default:
			return calculate('/', total(all), int64(len(all)))
		}
	})
}
