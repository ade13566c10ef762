package tasktable

import (
	"regexp"
	"strings"

	"makespan/internal/table"
)

var (
	groupedID = regexp.MustCompile(`^[1-9]\d{0,2}(?:(?:[, \x{a0}\x{202f}]\d{3})+|(?:\.\d{3}){2,})$`)
	roundedID = regexp.MustCompile(`^\d(?:[.,]\d+)?[eE]\+\d\d$`)
)

// key is the text of an id.
func (l *layout) key(row table.Row, c Column) string { return wholeID(l.text(row, c)) }

// wholeID undoes what a spreadsheet does to an id that is a number: a decimal point, or groups of thousands.
func wholeID(text string) string {
	n := len(text)
	switch {
	case n > 2 && text[n-1] == '0' && (text[n-2] == '.' || text[n-2] == ',') && strings.Trim(text[:n-2], "-0123456789") == "":
		return text[:n-2]
	case n > 4 && text[0] <= '9' && (text[n-4] < '0' || text[n-4] > 'z') && groupedID.MatchString(text):
		return plain(text)
	}
	return text
}

// checkID refuses an id such as 5.63734E+09, whose lost digits would make different runs or tasks into one.
func checkID(c Column, id string) *cellError {
	if n := len(id); n > 4 && id[n-3] == '+' && roundedID.MatchString(id) {
		return &cellError{c, id, table.Rounded(id)}
	}
	return nil
}
