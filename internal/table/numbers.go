package table

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

var errNotANumber = errors.New("is not a number")

// Numbers reads numbers written with a decimal point or a decimal comma, and any grouping of thousands.
type Numbers struct {
	// Mark is the decimal mark, '.' or ','; 0 until a value has shown which it is.
	Mark byte
	// Usual is the mark that goes with the file's delimiter, and is trusted without other evidence.
	Usual byte
}

// ParseDecimalMark reads "point" or "comma", or the mark itself; anything else is 0.
func ParseDecimalMark(name string) byte {
	return map[string]byte{"point": '.', ".": '.', "comma": ',', ",": ','}[strings.ToLower(name)]
}

var withoutGaps = strings.NewReplacer(" ", "", "\u00a0", "", "\u202f", "", "'", "", "’", "")

// Read returns a number. One such as 1,234 is an Ambiguity until the mark is known.
func (n *Numbers) Read(cell string) (float64, error) {
	text := cell
	if strings.IndexFunc(text, func(r rune) bool { return r < '+' || r > 'z' }) >= 0 {
		text = withoutGaps.Replace(text)
	}
	if at := strings.LastIndexAny(text, ".,"); at >= 0 {
		last := text[at]
		mark := last
		switch whole := strings.TrimLeft(text[:at], "+-"); {
		case strings.IndexByte(whole, last) >= 0:
			mark = otherMark(last)
		case len(text)-at != 4 || len(whole) > 3 || whole == "" || whole[0] == '0':
		case n.Mark != 0:
			mark = n.Mark
		case last != n.Usual:
			return 0, &Ambiguity{cell, "has a mark that could be decimal or could group thousands", "add --decimal point or --decimal comma", true}
		default:
			return parseFloat(strings.Replace(text, ",", ".", 1))
		}
		if !wellGrouped(text, mark) {
			return 0, errNotANumber
		}
		text = strings.Replace(strings.ReplaceAll(text, string(otherMark(mark)), ""), ",", ".", 1)
		if n.Mark == 0 {
			n.Mark = mark
		}
	}
	return parseFloat(text)
}

func otherMark(mark byte) byte { return '.' + ',' - mark }

// wellGrouped reports whether the last group of thousands, if there are groups, has three digits.
func wellGrouped(text string, mark byte) bool {
	whole, _, _ := strings.Cut(text, string(mark))
	at := strings.LastIndexByte(whole, otherMark(mark))
	return at < 0 || len(whole)-at == 4
}

func parseFloat(text string) (float64, error) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, errNotANumber
	}
	return value, nil
}

// Whole reads a whole number, in which a mark before three digits can only group thousands.
func Whole(cell string) (int64, error) {
	if n, err := strconv.ParseInt(cell, 10, 64); err == nil {
		return n, nil
	}
	var numbers Numbers
	if at := strings.LastIndexAny(cell, ".,"); at >= 0 {
		numbers.Mark = otherMark(cell[at])
	}
	value, err := numbers.Read(cell)
	if err != nil || value != math.Trunc(value) || math.Abs(value) > 1<<62 {
		return 0, errors.New("is not a whole number")
	}
	return int64(value), nil
}
