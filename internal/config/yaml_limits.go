package config

import (
	"fmt"
	"io"
	"os"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// Limits on a YAML file. The parser keeps the whole path of each value, so a few kilobytes past them take gigabytes.
const (
	mostFileBytes = 2 << 20
	mostLevels    = 32
	mostKeyBytes  = 1024
	mostValues    = 250_000
)

var errTooManyValues = fmt.Errorf("it has more than the limit of %d keys and values, counting what its aliases repeat", mostValues)

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, mostFileBytes+1))
	if len(text) > mostFileBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MB", path, mostFileBytes>>20)
	}
	return text, err
}

func checkLimits(text []byte) error {
	tokens := lexer.Tokenize(string(text))
	if err := checkTokens(tokens); err != nil {
		return err
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		return nil //nolint:nilerr // Decoding reports it, without quoting the file.
	}
	e := &expansion{anchors: map[string]ast.Node{}}
	for _, document := range file.Docs {
		if ast.Walk(e, document); e.values > mostValues {
			return errTooManyValues
		}
	}
	return nil
}

// checkTokens refuses what would be too costly even to parse.
func checkTokens(tokens token.Tokens) error {
	var indents []int
	brackets, entries := 0, 0
	open := func(at *token.Token) {
		for entries++; brackets == 0 && len(indents) > 0 && indents[len(indents)-1] >= at.Position.Column; {
			indents = indents[:len(indents)-1]
		}
		if brackets == 0 {
			indents = append(indents, at.Position.Column)
		}
	}
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(0, brackets-1)
		case token.CollectEntryType, token.SequenceEntryType, token.MappingKeyType:
			open(t)
		}
		if t.NextType() == token.MappingValueType {
			if open(t); len(t.Value) > mostKeyBytes {
				return fmt.Errorf("line %d: a key is longer than the limit of %d bytes", t.Position.Line, mostKeyBytes)
			}
		}
		switch {
		case brackets+len(indents) > mostLevels:
			return fmt.Errorf("line %d: it is nested deeper than the limit of %d levels", t.Position.Line, mostLevels)
		case entries > mostValues:
			return errTooManyValues
		}
	}
	return nil
}

// An expansion counts values as they are once aliases are followed, and stops at the limit.
type expansion struct {
	anchors map[string]ast.Node
	values  int
}

func (e *expansion) Visit(node ast.Node) ast.Visitor {
	switch n := node.(type) {
	case *ast.AnchorNode:
		e.anchors[n.Name.GetToken().Value] = n.Value
	case *ast.AliasNode:
		if e.values++; e.values <= mostValues {
			ast.Walk(e, e.anchors[n.Value.GetToken().Value])
		}
		return nil
	case ast.ScalarNode, *ast.SequenceNode, *ast.MappingNode:
		e.values++
	}
	if e.values > mostValues {
		return nil
	}
	return e
}
