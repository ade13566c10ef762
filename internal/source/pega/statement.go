package pega

import (
	"bytes"
	"slices"
	"strings"
)

// maxTables is the most that are named for one statement.
const maxTables = 8

// statement is what matters of some SQL.
type statement struct {
	// shape is the text in lower case without values, and with every IN list alike.
	shape  []byte
	verb   string
	tables [][]byte
	list   inList // the longest
}

type inList struct {
	column []byte
	length int
	cut    bool
}

var verbs = []string{"select", "insert", "update", "delete", "merge", "with", "call", "exec"}

func is(word []byte, keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(k string) bool { return len(k) == len(word) && strings.EqualFold(k, string(word)) })
}

func (s *statement) parse(sql []byte) {
	*s = statement{shape: s.shape[:0], tables: s.tables[:0]}
	var (
		t            = tokens{sql}
		last, column []byte
		// The clause at each depth of brackets: FROM names no table in EXTRACT(DAY FROM x).
		clauses = []clause{selecting}
	)
	for kind, text := t.next(); kind != end; kind, text = t.next() {
		now := &clauses[len(clauses)-1]
		switch {
		case kind == value:
			text = []byte("?")
		case kind == identifier:
			s.word(text, last, now)
		case text[0] == '(' && is(last, "in") && s.skipList(&t, column):
			text = []byte("(…)")
		case text[0] == '(':
			clauses = append(clauses, other)
		case text[0] == ')' && len(clauses) > 1:
			clauses = clauses[:len(clauses)-1]
		}
		if kind != identifier {
			column = nil
		} else if !is(text, "in", "not") {
			column = text
		}
		for _, c := range text {
			if c >= 'A' && c <= 'Z' {
				c |= 0x20
			}
			s.shape = append(s.shape, c)
		}
		s.shape, last = append(s.shape, ' '), text
	}
}

type clause byte

const (
	other clause = iota
	selecting
	listingTables
)

func (s *statement) word(text, last []byte, now *clause) {
	if s.verb == "" && is(text, verbs...) {
		s.verb = strings.ToLower(string(text))
	}
	switch {
	case is(text, "select", "delete"):
		*now = selecting
	case is(text, "from") && *now == selecting:
		*now = listingTables
	case is(text, "where", "group", "order", "set", "union"):
		*now = other
	case is(last, "join", "into") || (is(last, "update") && len(s.tables) == 0) || (*now == listingTables && is(last, "from", ",")):
		known := slices.ContainsFunc(s.tables, func(table []byte) bool { return bytes.EqualFold(table, text) })
		if !known && len(s.tables) < maxTables {
			s.tables = append(s.tables, text)
		}
	}
}

// skipList counts the items up to the closing bracket, unless the brackets hold a query.
func (s *statement) skipList(t *tokens, column []byte) bool {
	ahead, list := *t, inList{column: column}
	for depth, newItem := 1, true; depth > 0; {
		kind, text := ahead.next()
		if kind == end {
			list.cut = true
			break
		}
		if kind == identifier && is(text, "select", "with") {
			return false
		}
		if kind == symbol && text[0] == ')' {
			depth--
			continue
		}
		if newItem {
			list.length++
		}
		if newItem = kind == symbol && text[0] == ',' && depth == 1; kind == symbol && text[0] == '(' {
			depth++
		}
	}
	if *t = ahead; list.length > s.list.length {
		s.list = list
	}
	if list.cut {
		s.shape = append(s.shape, "cut "...)
	}
	return true
}
