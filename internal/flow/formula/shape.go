package formula

import (
	"reflect"

	"makespan/internal/record"
)

// Kinds that exist only within a formula.
const (
	values = record.List + 1 + iota // a list of plain values
	oneRow
	duration
)

// A shape is what is known of a value before any row is seen.
type shape struct {
	record.Field
	item  *shape // of values
	isNil bool   // the literal, which takes the shape of whatever stands beside it
}

func of(kind record.Kind) shape { return shape{Field: record.Field{Kind: kind}} }

func listOf(item shape) shape {
	if item.Kind == oneRow {
		return shape{Field: record.Field{Kind: record.List, Fields: item.Fields}}
	}
	return shape{Field: record.Field{Kind: values}, item: &item}
}

func (s shape) String() string {
	switch s.Kind {
	case record.Text, record.JSON, record.Binary:
		return s.Kind.String()
	case record.Integer, record.Instant:
		return "an " + s.Kind.String()
	case record.Null:
		return "a value"
	case values:
		return "a list of values"
	case oneRow:
		return "a row"
	case duration:
		return "a duration"
	}
	return "a " + s.Kind.String()
}

func (s shape) isList() bool { return s.Kind == record.List || s.Kind == values }
func (s shape) isTime() bool { return s.Kind >= record.Date && s.Kind <= record.Instant }

// mayBeCondition allows the integers that MySQL has for booleans.
func (s shape) mayBeCondition() bool {
	return s.Kind <= record.Bool || s.Kind == record.Integer && s.Origin != nil && (s.Origin.Type == "TINYINT" || s.Origin.Type == "UNSIGNED TINYINT" || s.Origin.Type == "BIT")
}

func (s shape) element(user string) shape {
	switch s.Kind {
	case record.List:
		return shape{Field: record.Field{Kind: oneRow, Fields: s.Fields}}
	case values:
		return *s.item
	}
	panic(failf("%s needs a list, not %s", user, s))
}

func (s shape) need(user string, kind record.Kind) {
	if s.Kind != record.Null && s.Kind != kind {
		panic(failf("%s needs %s, not %s", user, of(kind), s))
	}
}

// computed drops what is true only of a column as its database has it.
func (s shape) computed() shape {
	s.Origin, s.Precision, s.Scale = nil, 0, 0
	return s
}

// numeric is the shape of arithmetic. An unsigned integer makes it a decimal, as the result may fit neither way.
func numeric(user string, operands ...shape) shape {
	kind, sure := record.Integer, true
	for _, s := range operands {
		switch {
		case s.Kind == record.Null:
			sure = sure && s.isNil
		case !s.Kind.IsNumber():
			panic(failf("%s needs a number, not %s", user, s))
		case s.Unsigned:
			kind = max(kind, record.Decimal)
		}
		kind = max(kind, s.Kind)
	}
	if !sure && kind != record.Float {
		return shape{}
	}
	return of(kind)
}

// quotient is numeric for what does not stay whole.
func quotient(user string, operands ...shape) shape {
	return numeric(user, append(operands, of(record.Decimal))...)
}

// either is the shape of a value that is one of two.
func either(a, b shape) shape {
	switch {
	case a.isNil:
		return b.computed()
	case b.isNil:
		return a.computed()
	case a.Kind == values && b.Kind == values:
		return listOf(either(*a.item, *b.item))
	case a.Kind >= record.List || b.Kind >= record.List:
		if a.Kind != b.Kind || !reflect.DeepEqual(a.Fields, b.Fields) {
			panic(failf("%s and %s of another kind cannot stand in for each other", a, b))
		}
		return a
	case a.Kind.IsNumber() && b.Kind.IsNumber():
		return numeric("", a, b)
	case a.Kind == b.Kind:
		return of(a.Kind)
	}
	return shape{}
}

func checkComparable(a, b shape) {
	fits := func(a, b shape) bool {
		return a.Kind == record.Null || a.Kind == b.Kind || a.Kind.IsNumber() && b.Kind.IsNumber() ||
			a.isTime() && (b.isTime() || b.Kind == record.Text) || a.Kind == record.Bool && b.mayBeCondition()
	}
	for _, s := range []shape{a, b} {
		if s.Kind >= record.JSON && s.Kind != duration {
			panic(failf("%s cannot be compared", s))
		}
	}
	if !fits(a, b) && !fits(b, a) {
		panic(failf("%s cannot be compared with %s", a, b))
	}
}
