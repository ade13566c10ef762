package batch

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strings"
	"time"

	"makespan/internal/batch/supervise"
	"makespan/internal/flow"
	"makespan/internal/phrase"
	"makespan/internal/secret"
	"makespan/internal/timeline"
)

// Why an attempt is stopped.
var (
	errCancelled = errors.New("it was cancelled")
	errShutDown  = errors.New("its server was shut down")
	errTimedOut  = errors.New("it timed out")
)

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
