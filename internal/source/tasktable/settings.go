package tasktable

import (
	"fmt"

	"golang.org/x/text/encoding/htmlindex"

	"makespan/internal/source"
	"makespan/internal/table"
)

// Settings are the ways of reading a file, as users write them in flags or configuration.
type Settings struct {
	Columns                                                     map[string]string
	Encoding, Sheet, DateOrder, Decimal, DurationUnit, TimeUnit string
}

// Options checks the settings.
func (s Settings) Options() (options source.Options, err error) {
	t := source.TableOptions{
		Columns: s.Columns, Sheet: s.Sheet, DateOrder: table.ParseDateOrder(s.DateOrder), DecimalMark: table.ParseDecimalMark(s.Decimal),
		DurationUnit: table.Unit(s.DurationUnit), TimeUnit: table.Unit(s.TimeUnit),
	}
	if options.Table = t; s.Encoding != "" {
		if options.Encoding, err = htmlindex.Get(s.Encoding); err != nil {
			return options, fmt.Errorf("the encoding %q is not known; use a name such as windows-1252, shift_jis or utf-16le", s.Encoding)
		}
	}
	switch {
	case s.DateOrder != "" && t.DateOrder == table.UnknownOrder:
		return options, fmt.Errorf("the date order %q is not dmy, mdy or ymd", s.DateOrder)
	case s.Decimal != "" && t.DecimalMark == 0:
		return options, fmt.Errorf("the decimal mark %q is not point or comma", s.Decimal)
	case s.DurationUnit != "" && t.DurationUnit == 0:
		return options, fmt.Errorf("the duration unit %q is not ms, s, m, h or d", s.DurationUnit)
	case s.TimeUnit != "" && t.TimeUnit == 0:
		return options, fmt.Errorf("the time unit %q is not ms, s, m, h or d", s.TimeUnit)
	}
	_, err = chosenColumns(options)
	return options, err
}
