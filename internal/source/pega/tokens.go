package pega

import "bytes"

type tokenKind int

const (
	end        tokenKind = iota
	identifier           // or keyword, with its qualifiers and quotes
	value                // a literal or a bind mark, whose text is never given
	symbol
)

// tokens splits SQL of any of Pega's databases, which may be cut short.
type tokens struct{ rest []byte }

func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isLetter(c byte) bool { return (c|0x20 >= 'a' && c|0x20 <= 'z') || c == '_' || c >= 0x80 }
func inWord(c byte) bool   { return isLetter(c) || isDigit(c) || c == '$' || c == '#' }

func (t *tokens) at(i int) byte {
	if i < len(t.rest) {
		return t.rest[i]
	}
	return 0
}

// past drops what is before an index, and then all up to and including the closer.
func (t *tokens) past(from int, closer string) {
	_, t.rest, _ = bytes.Cut(t.rest[min(from, len(t.rest)):], []byte(closer))
}

func (t *tokens) wordEnd(i int) int {
	for inWord(t.at(i)) {
		i++
	}
	return i
}

func (t *tokens) next() (tokenKind, []byte) {
	for len(t.rest) > 0 {
		switch c, after := t.rest[0], t.at(1); {
		case c <= ' ':
			t.rest = t.rest[1:]
		case c == '-' && after == '-':
			t.past(2, "\n")
		case c == '/' && after == '*':
			t.past(2, "*/")
		case c == '?':
			t.rest = t.rest[1:]
			return value, nil
		case c == '\'':
			t.quoted(0)
			return value, nil
		case isDigit(c) || (c == '-' && isDigit(after)) || ((c == '$' || c == ':') && isDigit(after)) || (c == '@' && inWord(after)):
			i := t.wordEnd(1)
			if t.at(i) == '.' {
				i = t.wordEnd(i + 1)
			}
			t.rest = t.rest[i:]
			return value, nil
		case c == '$':
			tag := bytes.IndexByte(t.rest[1:], '$') + 2
			t.past(tag, string(t.rest[:tag]))
			return value, nil
		case isLetter(c) || c == '"' || c == '[' || c == '#':
			return t.word()
		default:
			text := t.rest[:1]
			t.rest = t.rest[1:]
			return symbol, text
		}
	}
	return end, nil
}

// quoted drops a string, whose quote comes after a prefix such as N, E or q.
func (t *tokens) quoted(quote int) {
	var prefix byte
	if quote > 0 {
		prefix = t.rest[quote-1] | 0x20
	}
	if prefix == 'q' {
		closer := t.at(quote + 1)
		if i := bytes.IndexByte([]byte("[({<"), closer); i >= 0 {
			closer = "])}>"[i]
		}
		t.past(quote+2, string([]byte{closer, '\''}))
		return
	}
	i := quote + 1
	for ; i < len(t.rest) && (t.rest[i] != '\'' || t.at(i+1) == '\''); i++ {
		if t.rest[i] == '\'' || (t.rest[i] == '\\' && prefix == 'e') {
			i++
		}
	}
	t.rest = t.rest[min(i+1, len(t.rest)):]
}

func (t *tokens) word() (tokenKind, []byte) {
	i := 0
	for {
		if opener := bytes.IndexByte([]byte(`"[`), t.at(i)); opener >= 0 {
			length := bytes.IndexByte(t.rest[i+1:], `"]`[opener])
			if length < 0 {
				t.rest = nil
				return end, nil
			}
			i += length + 2
		} else {
			i = t.wordEnd(i)
		}
		if t.at(i) != '.' {
			break
		}
		i++
	}
	text := t.rest[:i]
	switch {
	case t.at(i) == '\'' && i <= 2:
		t.quoted(i)
		return value, nil
	case t.at(i) == ':' && t.at(i+1) != ':':
		// A label such as "inserts:" is not SQL, and bound values follow it.
		t.rest = nil
		return end, nil
	case text[0] == '[' && (bytes.IndexByte(text, '\'') >= 0 || isDigit(text[1])):
		// This is an array, not one of SQL Server's names.
		t.rest = t.rest[1:]
		return symbol, text[:1]
	}
	t.rest = t.rest[i:]
	return identifier, text
}
