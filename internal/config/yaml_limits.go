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
	// mostTextBytes counts what aliases repeat.
	mostTextBytes = 16 << 20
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
		if _, isDirective := document.Body.(*ast.DirectiveNode); isDirective || document.Body == nil {
			continue
		}
		// The library would read the first and drop the rest.
		if e.values > 0 {
			return fmt.Errorf("line %d: a second document begins; remove the --- above it", document.Body.GetToken().Position.Line)
		}
		if ast.Walk(e, document); e.values > mostValues {
			return errTooManyValues
		} else if e.bytes > mostTextBytes {
			return fmt.Errorf("its text is larger than the limit of %d MB, counting what its aliases repeat", mostTextBytes>>20)
		}
	}
	return nil
}

// A level is a list or a mapping that is open.
type level struct {
	// column is 0 for one in brackets.
	column int
	// path is the bytes of the keys that lead to its latest entry.
	path int
}

// checkTokens refuses what would be too costly even to parse.
func checkTokens(tokens token.Tokens) error {
	levels, brackets, entries := []level{{}}, 0, 0
	enter := func(at *token.Token, key string) {
		last := len(levels) - 1
		if entries++; brackets > 0 {
			levels[last].path = levels[last-1].path + len(key)
			return
		}
		for last > 0 && levels[last].column >= at.Position.Column {
			last--
		}
		levels = append(levels[:last+1], level{at.Position.Column, levels[last].path + len(key)})
	}
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			levels, brackets = append(levels, level{path: levels[len(levels)-1].path}), brackets+1
		case token.SequenceEndType, token.MappingEndType:
			if brackets > 0 {
				levels, brackets = levels[:len(levels)-1], brackets-1
			}
		case token.CollectEntryType, token.SequenceEntryType, token.MappingKeyType:
			enter(t, "")
		}
		if t.NextType() == token.MappingValueType {
			enter(t, t.Value)
		}
		switch {
		case len(levels)-1 > mostLevels:
			return fmt.Errorf("line %d: it is nested deeper than the limit of %d levels", t.Position.Line, mostLevels)
		case levels[len(levels)-1].path > mostKeyBytes:
			return fmt.Errorf("line %d: a key, with those above it, is longer than the limit of %d bytes", t.Position.Line, mostKeyBytes)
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
	bytes   int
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
		e.values, e.bytes = e.values+1, e.bytes+len(node.GetToken().Value)
	}
	if e.values > mostValues {
		return nil
	}
	return e
}
