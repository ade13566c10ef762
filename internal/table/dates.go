package table

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// DateOrder says how a date such as 03/04/2025 is read.
type DateOrder uint8

// The orders of day and month.
const (
	UnknownOrder DateOrder = iota
	DayFirst
	MonthFirst
	YearFirst
)

// ParseDateOrder reads "dmy", "mdy" or "ymd"; anything else is UnknownOrder.
func ParseDateOrder(name string) DateOrder {
	return map[string]DateOrder{"dmy": DayFirst, "mdy": MonthFirst, "ymd": YearFirst}[strings.ToLower(name)]
}

var errNotATime = errors.New("is not a time, such as 2025-03-01 02:00:00")

// Dates with the month as a word, after commas and dashes have become spaces and any weekday has gone.
var namedLayouts = []string{"2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2 Jan 06", "2006 Jan 2", "02Jan2006"}

// date returns midnight UTC of a written date.
func (t *Times) date(text string) (time.Time, error) {
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("-/., ", r) })
	if len(parts) == 4 {
		parts = parts[1:]
	}
	var numbers []int
	for _, part := range parts {
		if n, err := strconv.Atoi(part); err == nil {
			numbers = append(numbers, n)
		}
	}
	switch {
	case len(parts) == 1 && len(numbers) == 1 && len(parts[0]) == 8:
		return validDate(numbers[0]/10000, numbers[0]/100%100, numbers[0]%100)
	case len(numbers) == 3 && len(parts[0]) == 4:
		return validDate(numbers[0], numbers[1], numbers[2])
	case len(numbers) == 3 && (len(parts[2]) == 4 || len(parts[2]) == 2):
		return t.yearLast(text, numbers[0], numbers[1], numbers[2])
	}
	for _, layout := range namedLayouts {
		if date, err := time.Parse(layout, strings.Join(parts, " ")); err == nil {
			return date, nil
		}
	}
	return time.Time{}, errNotATime
}

func (t *Times) yearLast(text string, first, second, year int) (time.Time, error) {
	switch short := year < 100; {
	case short && t.Order == YearFirst:
		return validDate(2000+first, second, year)
	case short && t.Order == UnknownOrder && first >= 20 && year <= 31 && !strings.Contains(text, "."):
		return time.Time{}, &Ambiguity{text, "could have the day or the year first", "add --date-order dmy or --date-order ymd", true}
	case short:
		year += 2000
	}
	order := t.Order
	switch {
	case first > 12:
		order = DayFirst
	case second > 12:
		order = MonthFirst
	case order != UnknownOrder:
	case first == second || strings.Contains(text, "."): // where dots are used, the day comes first
		return validDate(year, second, first)
	default:
		return time.Time{}, &Ambiguity{text, "could have the day or the month first", "add --date-order dmy or --date-order mdy", true}
	}
	if order == MonthFirst {
		first, second = second, first
	}
	date, err := validDate(year, second, first)
	if err == nil && t.Order != UnknownOrder && t.Order != order {
		return date, &Contradiction{fmt.Sprintf("%q has day and month the other way round from --date-order or the dates above it", text)}
	}
	if err == nil {
		t.Order = order
	}
	return date, err
}

func validDate(year, month, dayOfMonth int) (time.Time, error) {
	date := time.Date(year, time.Month(month), dayOfMonth, 0, 0, 0, 0, time.UTC)
	if int(date.Month()) != month || date.Day() != dayOfMonth {
		return date, errNotATime
	}
	return date, nil
}
