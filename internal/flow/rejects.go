package flow

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"sync"

	"makespan/internal/phrase"
	"makespan/internal/record"
)

var errTooManyRejects = errors.New("too many records were rejected")

// rejects are the bad records of a run, as lines of the file that keeps them.
type rejects struct {
	mutex sync.Mutex
	flow  *Flow
	run   string
	key   []record.Field
	lines []json.RawMessage
	saved int
}

func (r *rejects) prepare(f *Flow, run string, key []record.Field) {
	r.flow, r.run, r.key = f, run, key
}

func (r *rejects) count() int64 { return int64(len(r.lines)) }

// add returns the record's line, and an error if it is one too many.
func (r *rejects) add(stage string, fields []record.Field, row record.Row, reason error) (json.RawMessage, error) {
	if r.flow.MostRejects == 0 {
		return nil, stageError{stage, fmt.Errorf("%s: %w; max_rejects would set bad records aside", r.describe(fields, row), reason)}
	}
	written, _ := record.NewJSONWriter(fields).Append(nil, row) // It is JSON even so.
	line, err := json.Marshal(struct {
		Run    string          `json:"run"`
		Step   string          `json:"step"`
		Reason string          `json:"reason"`
		Record json.RawMessage `json:"record"`
	}{r.run, stage, reason.Error(), written})
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.lines = append(r.lines, line); err == nil && len(r.lines) > r.flow.MostRejects {
		err = stageError{stage, fmt.Errorf("%w: over %s, which are in %s", errTooManyRejects, phrase.Number(r.flow.MostRejects), r.flow.Rejects)}
	}
	return line, err
}

// describe names a record by its key alone, since the rest may be private.
func (r *rejects) describe(fields []record.Field, row record.Row) string {
	var parts []string
	for _, key := range r.key {
		if i := record.Index(fields, key.Name); i >= 0 {
			parts = append(parts, fmt.Sprintf("%s %q", key.Name, phrase.Shorten(row[i].Text, 60)))
		}
	}
	if len(parts) == 0 {
		return "a record"
	}
	return "the record with " + phrase.List(parts)
}

// skipSaved keeps save from repeating the lines of a run that saved them and then failed. Each line names its run.
func (r *rejects) skipSaved() {
	if len(r.lines) == 0 {
		return
	}
	file, err := os.Open(r.flow.Rejects)
	if err != nil {
		return
	}
	defer file.Close()
	unsaved := map[string]int{}
	for _, line := range r.lines {
		unsaved[string(line)]++
	}
	scanner := bufio.NewScanner(file)
	for scanner.Buffer(nil, math.MaxInt); scanner.Scan(); {
		if line := scanner.Text(); unsaved[line] > 0 {
			unsaved[line]--
		}
	}
	var saved, rest []json.RawMessage
	for _, line := range r.lines {
		if unsaved[string(line)]--; unsaved[string(line)] < 0 {
			saved = append(saved, line)
		} else {
			rest = append(rest, line)
		}
	}
	r.lines, r.saved = slices.Concat(saved, rest), len(saved)
}

// save adds to the file, which keeps those of earlier runs.
func (r *rejects) save() error {
	if r.saved == len(r.lines) {
		return nil
	}
	var text strings.Builder
	for _, line := range r.lines[r.saved:] {
		text.Write(line)
		text.WriteByte('\n')
	}
	r.saved = len(r.lines)
	file, err := os.OpenFile(r.flow.Rejects, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil {
		_, err = file.WriteString(text.String())
		err = cmp.Or(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("keeping the rejects: %w", err)
	}
	return nil
}
