package sink

import (
	"context"
	"math/bits"
	"strconv"
	"strings"

	"makespan/internal/record"
)

// A shape is what a field's values were seen to need, from which its type is chosen.
type shape struct {
	record.Field
	items []shape
	kinds kindSet
	// whole and fraction are the most digits before and after a point, in an exact number or a time's seconds.
	whole, fraction int
	// notPlain is set by a decimal that is not digits, and distant by a time that nanoseconds cannot count to.
	negative, beyondInt64, notPlain, distant bool
}

type kindSet uint16

const (
	exactNumbers kindSet = 1<<record.Integer | 1<<record.Decimal
	numbers              = exactNumbers | 1<<record.Float
	// floatDigits is how many digits a float always keeps.
	floatDigits = 15
)

func shapesOf(fields []record.Field) []shape {
	shapes := make([]shape, len(fields))
	for i, f := range fields {
		shapes[i] = shape{Field: f, items: shapesOf(f.Fields), kinds: 1 << f.Kind &^ 1, whole: f.Precision - f.Scale, fraction: f.Scale, beyondInt64: f.Unsigned}
	}
	return shapes
}

func survey(ctx context.Context, fields []record.Field, parts partList) ([]shape, error) {
	shapes := shapesOf(fields)
	return shapes, parts.eachRow(ctx, func(row record.Row, _ int) error {
		observe(shapes, row)
		return nil
	})
}

func observe(shapes []shape, row record.Row) {
	for i, v := range row {
		s := &shapes[i]
		s.kinds |= 1 << v.Kind &^ 1
		switch v.Kind {
		case record.Integer, record.Decimal:
			whole, fraction, plain := digitsOf(v.Text)
			s.negative, s.notPlain = s.negative || strings.HasPrefix(v.Text, "-"), s.notPlain || !plain
			s.whole, s.fraction = max(s.whole, len(whole)), max(s.fraction, len(fraction))
			if v.Kind == record.Integer && len(whole) > 18 {
				_, err := strconv.ParseInt(v.Text, 10, 64)
				s.beyondInt64 = s.beyondInt64 || err != nil
			}
		case record.Timestamp, record.Instant:
			_, fraction, _ := strings.Cut(strings.TrimSuffix(v.Text, "Z"), ".")
			s.fraction, s.distant = max(s.fraction, len(fraction)), s.distant || v.Text < "1678" || v.Text >= "2262"
		case record.List:
			for _, item := range v.Rows() {
				observe(s.items, item)
			}
		}
	}
}

// digitsOf splits a number at its point, without its sign or leading zeros.
func digitsOf(number string) (whole, fraction string, plain bool) {
	digits := strings.TrimPrefix(number, "-")
	whole, fraction, _ = strings.Cut(digits, ".")
	if digits == "" || strings.ContainsFunc(whole, notDigit) || strings.ContainsFunc(fraction, notDigit) {
		return "", "", false
	}
	return strings.TrimLeft(whole, "0"), fraction, true
}

func notDigit(r rune) bool { return r < '0' || r > '9' }

func (s *shape) mixed() bool { return bits.OnesCount16(uint16(s.kinds)) > 1 }

func (s *shape) precision() int { return max(s.whole+s.fraction, 1) }

// unlimited is true of a decimal column whose next run may need more digits.
func (s *shape) unlimited() bool { return s.Kind == record.Decimal && s.Precision == 0 }

// kind is the narrowest that holds every value exactly.
func (s *shape) kind() record.Kind {
	switch {
	case s.Kind.IsTime() || s.Kind == record.List:
		return s.Kind // One date such as 0000-00-00 is a bad record, and no reason to make the rest text.
	case s.kinds == 0:
		return record.Text
	case s.kinds == 1<<record.Integer && s.beyondInt64 && s.negative:
		return record.Decimal
	case !s.mixed():
		return record.Kind(bits.TrailingZeros16(uint16(s.kinds)))
	case s.kinds == exactNumbers:
		return record.Decimal
	case s.kinds&^numbers == 0 && s.precision() <= floatDigits:
		return record.Float
	case s.kinds&(1<<record.Binary) != 0:
		return record.Binary
	}
	return record.Text
}
