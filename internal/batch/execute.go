package batch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"makespan/internal/batch/supervise"
	"makespan/internal/flow"
	"makespan/internal/history"
	"makespan/internal/phrase"
	"makespan/internal/secret"
	"makespan/internal/timeline"
)

// longestItem keeps an item within what an environment variable and a task's name can hold.
const longestItem = 4096

// Why an attempt is stopped.
var (
	errCancelled = errors.New("it was cancelled")
	errShutDown  = errors.New("its server was shut down")
	errTimedOut  = errors.New("it timed out")
)

// command builds an attempt's command from the server's own definition. Of the store's text, only an item reaches it,
// as a variable.
func (s *Settings) command(d *Task, a attempt) (supervise.Command, error) {
	lists, script := a.task.role == lister, d.Run
	if lists {
		script = d.ItemsFrom
	}
	c := supervise.Command{Dir: d.Dir, Environment: os.Environ(), Capture: lists || d.Flow != ""}
	if d.Flow == "" || (lists && d.ItemsFrom != "") {
		c.Arguments = append(slices.Clone(d.Shell), script)
		c.Environment = withoutVariables(c.Environment, s.Hidden)
	} else {
		self, err := supervise.Executable()
		if err != nil {
			return c, err
		}
		c.Arguments = slices.Concat([]string{self, "flow", "run", d.Flow, "--format", "json"}, s.FlowArguments)
		c.Environment = append(c.Environment, s.FlowEnvironment...)
		if lists {
			c.Arguments = append(c.Arguments, "--divide", strconv.Itoa(d.Spread))
		}
	}
	// Otherwise the error would be that the shell is missing.
	if info, err := os.Stat(d.Dir); d.Dir != "" && (err != nil || !info.IsDir()) {
		return c, fmt.Errorf("its dir, %s, is not a folder on this server", d.Dir)
	}
	own, err := d.Environment()
	own = append(own, a.variables()...)
	// A variable must appear once, since programs differ on which of two they take.
	replaced := []string{itemVariable, dueVariable, flow.ShareVariable}
	for _, variable := range own {
		replaced = append(replaced, variableName(variable))
	}
	c.Environment = append(withoutVariables(c.Environment, replaced), own...)
	return c, err
}

// Only some attempts have these, and no other may inherit them.
const itemVariable, dueVariable = "MAKESPAN_ITEM", "MAKESPAN_DUE"

// variables tell a command which attempt it is.
func (a attempt) variables() []string {
	variables := []string{
		"MAKESPAN_JOB=" + a.run.job, fmt.Sprint("MAKESPAN_RUN=", a.run.number),
		"MAKESPAN_TASK=" + a.task.name, fmt.Sprint("MAKESPAN_ATTEMPT=", a.task.attempts),
	}
	if a.run.due.Known() {
		variables = append(variables, dueVariable+"="+a.run.due.String())
	}
	switch a.task.role {
	case item:
		variables = append(variables, itemVariable+"="+a.task.item)
	case share:
		variables = append(variables, flow.ShareVariable+"="+a.task.item)
	}
	return variables
}

func variableName(variable string) string {
	name, _, _ := strings.Cut(variable, "=")
	return name
}

func withoutVariables(environment, names []string) []string {
	return slices.DeleteFunc(environment, func(variable string) bool { return slices.Contains(names, variableName(variable)) })
}

// execute runs an attempt to its end.
func execute(ctx context.Context, pool *supervise.Pool, lease *supervise.Lease, s *Settings, job *Job, a attempt, progress func(output string)) outcome {
	o := outcome{attempt: a.id, state: timeline.Failed, rows: timeline.NoRows, endedAt: time.Now()}
	index, known := job.byName[a.task.name]
	if !known {
		o.message = "the job has no such task"
		return o
	}
	d := job.Tasks[index]
	command, err := s.command(d, a)
	if err != nil {
		o.message = err.Error()
		return o
	}
	if d.Timeout > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, d.Timeout, errTimedOut)
		defer cancel()
	}
	report := pool.Run(ctx, command, lease, func(output []byte) { progress(s.masked(output)) })
	o.output, o.endedAt = s.masked(report.Output), time.Now()
	switch cause := context.Cause(ctx); {
	case report.Lost:
		o.state, o.message = timeline.Lost, report.Failure
	case report.Stopped && errors.Is(cause, errTimedOut):
		o.message = "it timed out after " + phrase.Duration(timeline.Millis(d.Timeout.Milliseconds()))
	case report.Stopped && errors.Is(cause, errCancelled):
		o.state = timeline.Cancelled
	case report.Stopped:
		o.state, o.message = timeline.Lost, cause.Error()
	case report.Failure != "":
		o.message = strings.TrimSuffix(report.Failure+": "+lastLines(o.output), ": ")
	case a.task.role == lister:
		if o.items, err = itemsIn(string(report.Captured), d.Spread > 0); err != nil {
			o.message = err.Error()
			break
		}
		o.state = timeline.Succeeded
	default:
		var result flow.Result
		if o.state = timeline.Succeeded; d.Flow != "" && json.Unmarshal(report.Captured, &result) == nil {
			o.rows, o.output = result.Written, o.output+string(report.Captured)
		}
	}
	return o
}

// shortestSecret keeps a value such as 1 or prod from being masked wherever it occurs.
const shortestSecret = 8

// masked hides what looks like a secret, and the values of the configuration's own.
func (s *Settings) masked(output []byte) string {
	text := string(output)
	for _, name := range s.Secret {
		if value := os.Getenv(name); len(value) >= shortestSecret {
			text = strings.ReplaceAll(text, value, secret.Masked)
		}
	}
	return secret.Mask(text)
}

func lastLines(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return phrase.Shorten(strings.Join(lines[max(0, len(lines)-3):], " "), 500)
}

func itemsIn(text string, shares bool) (items []string, err error) {
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) == "" {
			continue
		}
		switch items = append(items, line); {
		case len(items) > MostItems:
			return nil, fmt.Errorf("it listed over %s items", phrase.Number(MostItems))
		case !shares:
			err = cmp.Or(err, CheckItem(line))
		case history.Storable(line) != line: // A share may be longer than an item, but the store must still take it.
			return nil, fmt.Errorf("%q is not a share of a flow", phrase.Shorten(line, 40))
		}
	}
	return items, err
}

// CheckItem refuses an item that would not reach a command as it is, or that the command could take for none.
func CheckItem(item string) error {
	if strings.TrimSpace(item) == "" {
		return errors.New("an item is empty")
	}
	if len(item) > longestItem || !utf8.ValidString(item) || strings.Contains(item, "\x00") {
		return fmt.Errorf("the item %q is not UTF-8 text of up to %d bytes", phrase.Shorten(item, 40), longestItem)
	}
	return nil
}

func shareName(item string) string {
	name, _, _ := strings.Cut(item, ":")
	return name
}
