package cli

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/htmlindex"

	"makespan/internal/app"
	"makespan/internal/source"
	"makespan/internal/source/tasktable"
	"makespan/internal/table"
)

// readFlags say how to read files.
type readFlags struct {
	timezone, encoding string
	allMessages        bool

	columns                                           []string
	sheet, dateOrder, decimal, durationUnit, timeUnit string
}

func (f *readFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.timezone, "timezone", "", "`zone` of times written without one, and of times shown, such as Europe/London (default UTC)")
	flags.StringVar(&f.encoding, "encoding", "", "code page `name` of files that are not Unicode, such as windows-1252")
	flags.BoolVar(&f.allMessages, "all-messages", false, "keep the messages of what succeeded too; they can hold SQL")
	flags.StringArrayVar(&f.columns, "column", nil, "read a column of the task table from another header, as in end=complete (`column=header`; repeatable)")
	flags.StringVar(&f.sheet, "sheet", "", "`name` of the sheet of a workbook to read")
	flags.StringVar(&f.dateOrder, "date-order", "", "`order` of a date such as 03/04/2025: dmy or mdy")
	flags.StringVar(&f.decimal, "decimal", "", "decimal `mark` of a number such as 1,234: point or comma")
	flags.StringVar(&f.durationUnit, "duration-unit", "", "`unit` of durations written without one: ms, s, m, h or d")
	flags.StringVar(&f.timeUnit, "time-unit", "", "`unit` of times written as a count from the start: ms, s, m or h")
}

func (f *readFlags) zone() (*time.Location, error) {
	zone, err := time.LoadLocation(cmp.Or(f.timezone, "UTC"))
	if err != nil {
		return nil, usagef("--timezone %q is not a zone; use a name such as Europe/London, UTC or Local", f.timezone)
	}
	return zone, nil
}

func (f *readFlags) options(c console) (options source.Options, err error) {
	options = source.Options{AllMessages: f.allMessages, Warn: c.warn}
	if options.Zone, err = f.zone(); err != nil {
		return options, err
	}
	if f.encoding != "" {
		if options.Encoding, err = htmlindex.Get(f.encoding); err != nil {
			return options, usagef("--encoding %q is not known; use a name such as windows-1252, shift_jis or utf-16le", f.encoding)
		}
	}
	options.Table, err = f.tableOptions()
	return options, err
}

func (f *readFlags) tableOptions() (options source.TableOptions, err error) {
	options = source.TableOptions{
		Sheet: f.sheet, Columns: map[string]string{}, DurationUnit: table.Unit(f.durationUnit), TimeUnit: table.Unit(f.timeUnit),
		DateOrder: table.ParseDateOrder(f.dateOrder), DecimalMark: table.ParseDecimalMark(f.decimal),
	}
	for _, pair := range f.columns {
		name, header, ok := strings.Cut(pair, "=")
		if _, err := tasktable.ParseColumn(name); err != nil || !ok {
			return options, usagef("--column %s: %w", pair, cmp.Or(err, errors.New("write it as COLUMN=HEADER")))
		}
		options.Columns[name] = header
	}
	switch {
	case f.dateOrder != "" && options.DateOrder == table.UnknownOrder:
		return options, usagef("--date-order must be dmy or mdy")
	case f.decimal != "" && options.DecimalMark == 0:
		return options, usagef("--decimal must be point or comma")
	case (f.durationUnit != "" && options.DurationUnit == 0) || (f.timeUnit != "" && options.TimeUnit == 0):
		return options, usagef("--duration-unit and --time-unit must be ms, s, m, h or d")
	}
	return options, nil
}

// selectionFlags choose runs, alike in every command.
type selectionFlags struct {
	app.Selection
	since, until string
}

func (f *selectionFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.Source, "source", "", "only runs from the source of this `name`")
	flags.StringVar(&f.Environment, "environment", "", "only runs in the environment of this `name`")
	flags.StringVar(&f.Job, "job", "", "only runs of the job of this `name`")
	flags.StringVar(&f.Run, "run", "", "the run with this `id`")
	flags.StringVar(&f.since, "since", "", "only runs under way from this `time`: 2025-03-01, \"2025-03-01 22:00\", or 12h or 7d ago")
	flags.StringVar(&f.until, "until", "", "only runs under way before this `time`")
}

func (f *selectionFlags) selection(zone *time.Location) (selection app.Selection, err error) {
	selection = f.Selection
	if selection.Since, err = parseMoment("--since", f.since, zone); err != nil {
		return selection, err
	}
	if selection.Until, err = parseMoment("--until", f.until, zone); err != nil {
		return selection, err
	}
	if f.until != "" && !selection.Since.Before(selection.Until) {
		return selection, usagef("--since must be earlier than --until")
	}
	return selection, nil
}

func parseMoment(flag, text string, zone *time.Location) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if moment, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), zone); err == nil {
			return moment, nil
		}
	}
	if ago, ok := parseAge(text); ok {
		return time.Now().Add(-ago), nil
	}
	return time.Time{}, usagef("%s %q is not a time; write 2025-03-01, \"2025-03-01 22:00\", 12h or 7d", flag, text)
}

// parseAge reads a duration, which may also be in days.
func parseAge(text string) (time.Duration, bool) {
	if digits, ok := strings.CutSuffix(text, "d"); ok {
		days, err := strconv.ParseUint(digits, 10, 16)
		return time.Duration(days) * 24 * time.Hour, err == nil
	}
	age, err := time.ParseDuration(text)
	return age, err == nil && age >= 0
}
