package tasktable

import (
	"errors"
	"strings"

	"makespan/internal/table"
	"makespan/internal/timeline"
)

func (b *builder) state(row table.Row, c Column) timeline.State {
	cell := b.cell(row, c)
	if cell == b.lastState.cell {
		return b.lastState.state
	}
	state, ok := b.states[cell]
	if ok {
		b.lastState.cell, b.lastState.state = cell, state
	} else {
		if b.dialect.State != nil {
			state, ok = b.dialect.State(wholeID(cell))
		}
		if !ok {
			state, ok = ParseState(cell)
		}
		if ok || table.IsMissing(cell) {
			b.states[cell] = state
		} else {
			b.ignore(row, c, errors.New("is not a known state; export one of succeeded, failed, cancelled, skipped, running or queued"))
		}
	}
	return state
}

// ParseState reads the words that schedulers use for states. Numbers mean different things to each.
func ParseState(cell string) (timeline.State, bool) {
	word, _, _ := strings.Cut(plain(cell), "by") // as in "CANCELLED by 1234"
	switch word {
	case "success", "successful", "completed", "complete", "finished", "done", "ok", "ended", "endedok", "pass", "passed", "warn", "warning", "cached":
		return timeline.Succeeded, true
	case "failure", "fail", "error", "errored", "endednotok", "notok", "timeout", "timedout", "outofmemory", "abend", "abended", "retry", "upforretry":
		return timeline.Failed, true
	case "canceled", "aborted", "killed", "stopped", "terminated", "preempted":
		return timeline.Cancelled, true
	case "executing", "inprogress", "active", "started", "completing", "cancelling", "canceling":
		return timeline.Running, true
	case "pending", "waiting", "ready", "scheduled", "submitted", "new":
		return timeline.Queued, true
	case "skip", "notrun", "didntrun", "upstreamfailed":
		return timeline.Skipped, true
	case "hold", "onhold", "withhold", "suspended", "paused":
		return timeline.Held, true
	case "nodefail", "endedunexpectedly":
		return timeline.Lost, true
	}
	return timeline.ParseState(word)
}
