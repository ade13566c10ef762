package record

import (
	"cmp"
	"strconv"
	"strings"
)

// Compare orders values the same whichever database they are from: NULL first, numbers by size, and text by its bytes.
func Compare(a, b Value) int {
	switch {
	case a.Kind == Integer && b.Kind == Integer:
		x, y := a.Text, b.Text
		if negativeX, negativeY := x[0] == '-', y[0] == '-'; negativeX != negativeY {
			return cmp.Compare(x[0], y[0])
		} else if negativeX {
			x, y = y, x
		}
		return cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(x, y))
	case a.Kind.IsNumber() && b.Kind.IsNumber():
		x, _ := strconv.ParseFloat(a.Text, 64)
		y, _ := strconv.ParseFloat(b.Text, 64)
		return cmp.Or(cmp.Compare(x, y), strings.Compare(a.Text, b.Text), cmp.Compare(a.Kind, b.Kind))
	case a.Kind == Instant && b.Kind == Instant:
		return strings.Compare(strings.TrimSuffix(a.Text, "Z"), strings.TrimSuffix(b.Text, "Z"))
	}
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), strings.Compare(a.Text, b.Text))
}

// Size is about how much memory a row takes, without the rows of its lists.
func (r Row) Size() int {
	size := 24 + 32*len(r)
	for i := range r {
		size += len(r[i].Text)
	}
	return size
}
