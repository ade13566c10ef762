package formula

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/parser/lexer"

	"makespan/internal/record"
)

// A scope is what a term can see as it runs.
type scope struct {
	row       record.Row
	item      any // #
	variables []any
}

// A term is a compiled part of a formula.
type term struct {
	shape
	eval     func(scope) any
	stored   func(scope) record.Value // set when it only names a field
	constant bool
}

func constant(s shape, value any) term {
	return term{shape: s, eval: func(scope) any { return value }, constant: true}
}

// fold works a term out once if its operands are constant.
func fold(t term, operands ...term) term {
	if slices.ContainsFunc(operands, func(t term) bool { return !t.constant }) {
		return t
	}
	return constant(t.shape, t.eval(scope{}))
}

// A compiler is a scope's counterpart before the run, and is passed by value as that is.
type compiler struct {
	source    []rune
	fields    []record.Field
	item      shape
	variables []shape
}

func compile(text string, fields []record.Field) (_ term, err error) {
	defer catch(&err)
	if strings.TrimSpace(text) == "" {
		return term{}, errors.New("the formula is empty")
	}
	source := widenIntegers(text)
	tree, err := parser.Parse(string(source))
	if at, ok := errors.AsType[*file.Error](err); ok {
		return term{}, fmt.Errorf("%s at character %d%s", lineBreaks.Replace(at.Message), at.From+1, syntaxHint(at.Message))
	} else if err != nil {
		return term{}, err
	}
	return compiler{source: source, fields: fields}.term(tree.Node), nil
}

func syntaxHint(message string) string {
	switch {
	case strings.Contains(message, `Operator("=")`):
		return "; compare with =="
	case strings.Contains(message, `Operator(".")`):
		return "; reach a field of a list's rows as in max(map(accounts, .balance))"
	}
	return ""
}

// widenIntegers rewrites the integers that expr would find too big, so that it takes them for decimals.
func widenIntegers(text string) []rune {
	source := []rune(text)
	tokens, _ := lexer.Lex(file.NewSource(text)) // the parser reports any error
	for _, token := range slices.Backward(tokens) {
		digits := strings.ReplaceAll(token.Value, "_", "")
		if _, err := strconv.ParseInt(digits, 10, 64); err != nil && token.Kind == lexer.Number && strings.Trim(digits, "0123456789") == "" {
			source = slices.Insert(source, token.To, 'e', '0')
		}
	}
	return source
}

func (c compiler) term(node ast.Node) term {
	switch n := node.(type) {
	case *ast.NilNode:
		return constant(shape{isNil: true}, nil)
	case *ast.BoolNode:
		return constant(of(record.Bool), n.Value)
	case *ast.IntegerNode:
		return constant(of(record.Integer), int64(n.Value))
	case *ast.FloatNode:
		written := string(c.source[n.Location().From:n.Location().To])
		return constant(of(record.Decimal), parseNumber(strings.ReplaceAll(written, "_", "")))
	case *ast.StringNode:
		return constant(of(record.Text), n.Value)
	case *ast.BytesNode:
		return constant(of(record.Binary), record.Value{Kind: record.Binary, Text: string(n.Value)})
	case *ast.ArrayNode:
		return array(c.terms(n.Nodes))
	case *ast.IdentifierNode:
		return c.name(n.Value)
	case *ast.PointerNode:
		if n.Name == "" {
			return term{shape: c.item, eval: func(s scope) any { return s.item }}
		}
	case *ast.ChainNode:
		return c.term(n.Node)
	case *ast.MemberNode:
		return c.member(n)
	case *ast.SliceNode:
		return c.slice(n)
	case *ast.UnaryNode:
		return unary(n.Operator, c.term(n.Node))
	case *ast.BinaryNode:
		return binary(n.Operator, c.term(n.Left), c.term(n.Right))
	case *ast.ConditionalNode:
		return choice(c.term(n.Cond), c.term(n.Exp1), c.term(n.Exp2))
	case *ast.VariableDeclaratorNode:
		return c.let(n)
	case *ast.BuiltinNode:
		return c.call(n.Name, n.Arguments)
	case *ast.CallNode:
		if name, ok := n.Callee.(*ast.IdentifierNode); ok {
			return c.call(name.Value, n.Arguments)
		}
	}
	panic(failf("a formula cannot use %.40s", node))
}

func (c compiler) terms(nodes []ast.Node) []term {
	terms := make([]term, len(nodes))
	for i, node := range nodes {
		terms[i] = c.term(node)
	}
	return terms
}

func (c compiler) let(n *ast.VariableDeclaratorNode) term {
	value := c.term(n.Value)
	value.Name = n.Name
	c.variables = append(slices.Clip(c.variables), value.shape)
	body := c.term(n.Expr)
	return term{shape: body.computed(), eval: func(s scope) any {
		s.variables = append(slices.Clip(s.variables), value.eval(s))
		return body.eval(s)
	}}
}

func (c compiler) name(name string) term {
	for i, variable := range slices.Backward(c.variables) {
		if variable.Name == name {
			return term{shape: variable, eval: func(s scope) any { return s.variables[i] }}
		}
	}
	return c.field(name)
}

func (c compiler) field(name string) term {
	i := find(c.fields, name, "there is no field %q; the fields are %s")
	return term{
		shape:  shape{Field: c.fields[i]},
		eval:   func(s scope) any { return decode(s.row[i]) },
		stored: func(s scope) record.Value { return s.row[i] },
	}
}

func find(fields []record.Field, name, complaint string) int {
	if i := record.Index(fields, name); i >= 0 {
		return i
	}
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	if strings.EqualFold(name, "null") {
		complaint += "; NULL is written nil"
	}
	panic(failf(complaint, name, strings.Join(names, ", ")))
}

func (c compiler) member(n *ast.MemberNode) term {
	name, named := n.Property.(*ast.StringNode)
	if base, ok := n.Node.(*ast.IdentifierNode); ok && named && base.Value == "$env" {
		return c.field(name.Value)
	}
	base := c.term(n.Node)
	switch {
	case !named:
		return itemAt("[]", base, c.term(n.Property))
	case base.isList():
		panic(failf("a list has no field %q; use first(), map() or any() to reach its rows", name.Value))
	case base.Kind != oneRow:
		panic(failf("%s has no field %q", base.shape, name.Value))
	}
	i := find(base.Fields, name.Value, "the list's rows have no field %q; their fields are %s")
	stored := func(s scope) record.Value {
		if row, ok := base.eval(s).(record.Row); ok {
			return row[i]
		}
		return record.Value{}
	}
	return term{shape: shape{Field: base.Fields[i]}, eval: func(s scope) any { return decode(stored(s)) }, stored: stored}
}

func (c compiler) slice(n *ast.SliceNode) term {
	bound := func(node ast.Node, otherwise int64) term {
		if node == nil {
			return constant(of(record.Integer), otherwise)
		}
		return c.term(node)
	}
	return slice(c.term(n.Node), bound(n.From, 0), bound(n.To, 1<<62))
}
