// Package pega reads Pega's alert log. The log holds only what crossed a threshold, so it makes no run: its entries
// are tallied as they stream past, and nothing is kept of user ids, parameter data or the values in SQL.
package pega

import (
	"bytes"
	"context"
	"errors"
	"regexp"

	"makespan/internal/source"
)

// Refused is the format for all that needs runs.
var Refused = source.Format{Recognises: recognises, Read: func(context.Context, *source.Input, source.Emit) error {
	return source.NotHistory(errors.New("it is a Pega alert log, which holds no runs; read it with makespan profile"))
}}

// Format returns a format that emits no runs, and adds what it reads to the log.
func (l *Log) Format() source.Format {
	return source.Format{Title: "a Pega alert log", Recognises: recognises,
		Read: func(ctx context.Context, in *source.Input, _ source.Emit) error { return l.read(ctx, in) }}
}

var wrappedEntry = regexp.MustCompile(`"(?:message"\s*:\s*"` + opening + `|alert"\s*:\s*"PEGA\d{4}")`)

func recognises(in *source.Input) bool {
	found, _ := layoutOf(in)
	return found
}

// layoutOf looks past the first line, which may be a banner or the end of an entry.
func layoutOf(in *source.Input) (found, wrapped bool) {
	if in.IsJSON() && wrappedEntry.Match(in.Head) {
		return true, true
	}
	for line := range bytes.Lines(in.Head) {
		if wrapped = line[0] == '{'; opensEntry(line) || (wrapped && wrappedEntry.Match(line)) {
			return true, wrapped
		}
	}
	return false, false
}
