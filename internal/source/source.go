// Package source turns files into validated runs. Each scheduler has a package below this one that supplies a Format;
// what all formats share is here: opening files and folders, recognising them, and masking messages.
package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"makespan/internal/secret"
	"makespan/internal/table"
	"makespan/internal/timeline"
)

// MaxMessage is the length in bytes to which messages are shortened.
const MaxMessage = 2000

// Options say how to read. The zero value is the default.
type Options struct {
	// Encoding is that of text without a byte order mark. The default is UTF-8.
	Encoding encoding.Encoding
	// Zone is that of times written without one. The default is UTC.
	Zone *time.Location
	// Table settles what tables leave open.
	Table TableOptions
	// AllMessages keeps the messages of what succeeded too. They often hold SQL.
	AllMessages bool
	// Warn receives what concerns a whole input rather than one run. It may be nil.
	Warn func(warning string)
}

// TableOptions say how to read tables. With the zero value, whatever is ambiguous is refused.
type TableOptions struct {
	// Columns maps columns of the task table to headers, or to "" to leave one unread.
	Columns                map[string]string
	Sheet                  string
	DateOrder              table.DateOrder
	DecimalMark            byte
	DurationUnit, TimeUnit time.Duration
}

// KeepsMessage reports whether a run or task in the state keeps its message, so that readers can skip the others.
func (o Options) KeepsMessage(state timeline.State) bool { return o.AllMessages || state.Faulty() }

// Warnf passes a warning to Warn.
func (o Options) Warnf(format string, args ...any) {
	if o.Warn != nil {
		o.Warn(fmt.Sprintf(format, args...))
	}
}

// Emit receives runs one at a time, and may keep them.
type Emit func(*timeline.Run) error

// Format reads one scheduler's files.
type Format struct {
	Scheduler timeline.Scheduler
	// Dialects are any further schedulers whose history it reads.
	Dialects []timeline.Scheduler
	// Title names the files in a list of what can be read. A format that only refuses has none.
	Title string
	// Recognises judges an input by its head.
	Recognises func(in *Input) bool
	// Folder, if set, picks from the names of a folder's files those to read, when the folder is one of this
	// scheduler's own. The other files, and all that is below the folder, are then left alone.
	Folder func(names []string) []string
	// Read emits the input's runs. They need not be validated, nor their messages masked.
	Read func(ctx context.Context, in *Input, emit Emit) error
}

// SchedulerNamed finds a scheduler among those of the formats.
func SchedulerNamed(formats []Format, name string) (timeline.Scheduler, bool) {
	for _, format := range formats {
		// A format that holds no runs has no scheduler.
		if format.Scheduler.Name == name && name != "" {
			return format.Scheduler, true
		}
		if at := slices.IndexFunc(format.Dialects, func(s timeline.Scheduler) bool { return s.Name == name }); at >= 0 {
			return format.Dialects[at], true
		}
	}
	return timeline.Scheduler{}, false
}

var errNotUTF8 = errors.New("the text is not UTF-8; name its code page, as in --encoding windows-1252")

// Checked returns an Emit that validates each run and masks its messages before passing it to next.
// Every run passes through here, wherever it came from.
func (o Options) Checked(origin string, next Emit) Emit {
	return func(run *timeline.Run) error {
		if err := run.Validate(); err != nil {
			return err
		}
		for _, texts := range [][]string{run.Labels, {run.ID, run.Name, run.Namespace, run.Project, run.Environment}} {
			for _, text := range texts {
				if !utf8.ValidString(text) {
					return errNotUTF8
				}
			}
		}
		run.Origin = origin
		run.Message = o.message(run.State, run.Message)
		for i, message := range run.Messages {
			if run.Messages[i] = o.message(run.Tasks[i].State, message); run.Messages[i] == "" {
				delete(run.Messages, i)
			}
		}
		return next(run)
	}
}

func (o Options) message(state timeline.State, message string) string {
	if !o.KeepsMessage(state) {
		return ""
	}
	return SafeMessage(message)
}

// HeldMessage copies a message for a reader to hold until its run is whole. A huge one is shortened at once.
func HeldMessage(message string) string {
	if len(message) > 8*MaxMessage {
		return SafeMessage(message)
	}
	return strings.Clone(message)
}

// SafeMessage masks and shortens text that another system wrote. It keeps both ends, as a traceback ends with its cause.
func SafeMessage(message string) string {
	// Masking comes first, so that a secret across a cut is still recognised.
	const mostMasked, cut = 256 << 10, " … "
	message = secret.Mask(strings.ToValidUTF8(strings.TrimSpace(message[:min(len(message), mostMasked)]), "\uFFFD"))
	if len(message) > MaxMessage {
		const head = MaxMessage * 3 / 5
		return strings.ToValidUTF8(message[:head]+cut+message[len(message)-(MaxMessage-head-len(cut)):], "")
	}
	return strings.Clone(message)
}
