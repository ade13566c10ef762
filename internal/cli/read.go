package cli

import (
	"strings"
	"time"

	"github.com/spf13/pflag"

	"makespan/internal/source"
	"makespan/internal/source/tasktable"
)

// readFlags say how to read files.
type readFlags struct {
	tasktable.Settings
	timezone    string
	columns     []string
	allMessages bool
	registered  bool // the command takes files
}

func (f *readFlags) registerZone(flags *pflag.FlagSet) {
	flags.StringVar(&f.timezone, "timezone", "", "`zone` of times written without one, and of times shown, such as Europe/London (default UTC)")
}

func (f *readFlags) register(flags *pflag.FlagSet) {
	f.registered = true
	flags.StringVar(&f.Encoding, "encoding", "", "code page `name` of files that are not Unicode, such as windows-1252")
	flags.BoolVar(&f.allMessages, "all-messages", false, "keep the messages of what succeeded too; they can hold SQL")
	flags.StringArrayVar(&f.columns, "column", nil, "read a column of the task table from another header, as in end=complete (`column=header`; repeatable)")
	flags.StringVar(&f.Sheet, "sheet", "", "`name` of the sheet of a workbook to read")
	flags.StringVar(&f.DateOrder, "date-order", "", "`order` of a date such as 03/04/2025: dmy, mdy or ymd")
	flags.StringVar(&f.Decimal, "decimal", "", "decimal `mark` of a number such as 1,234: point or comma")
	flags.StringVar(&f.DurationUnit, "duration-unit", "", "`unit` of durations written without one: ms, s, m, h or d")
	flags.StringVar(&f.TimeUnit, "time-unit", "", "`unit` of times written as a count from the start: ms, s, m or h")
}

// zone is nil when none was given.
func (f *readFlags) zone() (*time.Location, error) {
	if f.timezone == "" {
		return nil, nil
	}
	zone, err := time.LoadLocation(f.timezone)
	if err != nil {
		return nil, usagef("--timezone %q is not a zone; use a name such as Europe/London, UTC or Local", f.timezone)
	}
	return zone, nil
}

func (f *readFlags) options(c console) (options source.Options, err error) {
	f.Columns = map[string]string{}
	for _, pair := range f.columns {
		name, header, ok := strings.Cut(pair, "=")
		if f.Columns[name] = header; !ok {
			return options, usagef("--column %s must be written as COLUMN=HEADER", pair)
		}
	}
	if options, err = f.Options(); err != nil {
		return options, usageError{err}
	}
	options.AllMessages, options.Warn = f.allMessages, c.warn
	options.Zone, err = f.zone()
	return options, err
}
