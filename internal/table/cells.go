package table

import "strings"

// IsNull reports whether a cell is a database's way of writing that it has no value.
func IsNull(cell string) bool {
	return cell == `\N` || (len(cell) == 4 && strings.EqualFold(cell, "NULL")) || cell == "(null)" || cell == "[NULL]"
}

// IsMissing reports whether a cell that should hold a time or a number holds a placeholder.
func IsMissing(cell string) bool {
	if cell == "" || (cell[0] >= '0' && cell[0] <= '9') {
		return cell == ""
	}
	switch strings.ToLower(cell) {
	case "-", "--", "–", "—", "n/a", "#n/a", "na", "nan", "nat", "none", "nil", "unknown":
		return true
	}
	return IsNull(cell)
}

// Escape returns text as a cell that a spreadsheet will not take for a formula, and that Text gives back exactly.
func Escape(text string) string {
	if needsEscape(text) {
		return "'" + text
	}
	return text
}

func needsEscape(text string) bool {
	text = strings.TrimLeft(text, "'")
	return text == "" || strings.IndexByte("=+-@", text[0]) >= 0 || IsNull(text) || strings.TrimSpace(text) != text
}

// Text returns the text in a cell, without the space around it or the mark of Escape.
// An empty cell or a null has none; the mark alone is empty text.
func Text(cell string) (text string, known bool) {
	if cell != "" && cell[0] == '\'' && needsEscape(cell[1:]) {
		return cell[1:], true
	}
	if text = strings.TrimSpace(cell); text == "" || IsNull(text) {
		return "", false
	}
	return text, true
}
