package sqldb

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Placeholder marks a statement's nth parameter, counting from 1.
func (d Dialect) Placeholder(n int) string {
	switch d {
	case Postgres:
		return "$" + strconv.Itoa(n)
	case SQLServer:
		return "@p" + strconv.Itoa(n)
	}
	return "?"
}

// Statement is SQL with placeholders where it had named parameters.
type Statement struct {
	Text string
	// Parameters has a name for each placeholder. Repeats stay apart, as each may be compared with another type.
	Parameters []string
}

const (
	word   = `[\pL_][\pL\d_$]*`
	quoted = `'[^']*'|"[^"]*"`
)

// tokens match what a statement begins with. Block comments and dollar quotes are beyond a pattern.
var tokens = map[Dialect]*regexp.Regexp{
	Postgres:  token(`--[^\n]*|[eE]'(?:[^'\\]|\\.|'')*'|` + quoted),
	MySQL:     token(`(?:#|--[ \t])[^\n]*|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|` + "`[^`]*`"),
	SQLServer: token(`--[^\n]*|\[(?:[^\]]|\]\])*\]|` + quoted),
	SQLite:    token(`--[^\n]*|\[[^\]]*\]|` + "`[^`]*`|" + quoted),
}

var dollarQuote = regexp.MustCompile(`^\$(?:[\pL_][\pL\d_]*)?\$`)

func token(own string) *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(?:` + own + `|::|:?` + word + `|.)`)
}

// Statement replaces each :name that is one of the names, outside strings and comments. It drops a final semicolon.
func (d Dialect) Statement(text string, names ...string) Statement {
	var s Statement
	var written strings.Builder
	end := 0
	for text != "" {
		next := text[:d.tokenLength(text)]
		text = text[len(next):]
		for _, name := range names {
			if strings.EqualFold(next, ":"+name) {
				s.Parameters = append(s.Parameters, name)
				next = d.Placeholder(len(s.Parameters))
			}
		}
		if written.WriteString(next); d.isCode(next) {
			end = written.Len()
		}
	}
	s.Text = written.String()[:end]
	return s
}

func (d Dialect) isCode(token string) bool {
	comment := strings.HasPrefix(token, "--") || strings.HasPrefix(token, "/*") || (d == MySQL && token[0] == '#')
	return !comment && token != ";" && strings.TrimSpace(token) != ""
}

func (d Dialect) tokenLength(text string) int {
	if strings.HasPrefix(text, "/*") {
		return commentLength(text, d == Postgres || d == SQLServer)
	}
	if tag := dollarQuote.FindString(text); tag != "" && d == Postgres {
		_, rest, _ := strings.Cut(text[len(tag):], tag)
		return len(text) - len(rest)
	}
	return len(tokens[d].FindString(text))
}

func commentLength(text string, nests bool) int {
	for at, depth := 2, 1; at < len(text)-1; at++ {
		switch pair := text[at : at+2]; {
		case pair == "*/" && depth == 1:
			return at + 2
		case pair == "*/":
			at, depth = at+1, depth-1
		case pair == "/*" && nests:
			at, depth = at+1, depth+1
		}
	}
	return len(text)
}

// Limit keeps the first rows of a query that begins with SELECT, and not with SELECT DISTINCT.
func (d Dialect) Limit(query string, rows int) string {
	if d == SQLServer {
		return fmt.Sprintf("SELECT TOP %d%s", rows, strings.TrimPrefix(query, "SELECT"))
	}
	return fmt.Sprintf("%s LIMIT %d", query, rows)
}
