// Package formula works out the formulas of Filter and Convert steps.
//
// The syntax and the parser are expr's, but the meaning is SQL's. That changes every operator and aggregate, so the
// tree becomes closures rather than a program for expr's machine, and whatever has no meaning here is refused.
package formula

import (
	"errors"
	"fmt"
	"strings"

	"makespan/internal/record"
)

// Formula is compiled for rows of certain fields, and is safe for concurrent use.
type Formula struct{ root term }

// Compile reads a formula and checks it against the fields.
func Compile(text string, fields []record.Field) (*Formula, error) {
	root, err := compile(text, fields)
	switch {
	case err != nil:
		return nil, err
	case root.Kind == oneRow || root.Kind == duration || root.Kind == values && root.item.Kind >= record.List:
		return nil, fmt.Errorf("the formula yields %s, which a field cannot hold", root.shape)
	}
	return &Formula{root}, nil
}

// CompileCondition is Compile for a formula that must be true or false.
func CompileCondition(text string, fields []record.Field) (*Formula, error) {
	f, err := Compile(text, fields)
	if err == nil && !f.root.mayBeCondition() {
		return nil, fmt.Errorf("the formula yields %s, not true or false; compare it with something", f.root.shape)
	}
	return f, err
}

// Field describes what the formula yields. It has no name, and its kind is record.Null unless that is sure.
func (f *Formula) Field() record.Field {
	field := f.root.Field
	field.Name = ""
	if field.Kind == values {
		field.Kind = record.JSON
	}
	return field
}

// Value works out the formula for a row.
func (f *Formula) Value(row record.Row) (_ record.Value, err error) {
	defer catch(&err)
	if f.root.stored != nil {
		return f.root.stored(scope{row: row}), nil
	}
	return encode(f.root.eval(scope{row: row}), f.root.shape), nil
}

// Holds reports whether the formula is true of a row. NULL is not.
func (f *Formula) Holds(row record.Row) (_ bool, err error) {
	defer catch(&err)
	return truth(f.root.eval(scope{row: row})) == true, nil
}

// A failure unwinds to catch, which spares every operator an error result.
type failure string

func failf(format string, args ...any) failure { return failure(fmt.Sprintf(format, args...)) }

var lineBreaks = strings.NewReplacer("\n", " ", "\r", " ")

func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = errors.New(lineBreaks.Replace(string(cause)))
	default:
		*err = fmt.Errorf("the formula cannot be worked out: %.100s", lineBreaks.Replace(fmt.Sprint(cause)))
	}
}
