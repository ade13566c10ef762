package dbt

import (
	"cmp"
	"strings"

	"github.com/go-faster/jx"

	"makespan/internal/timeline"
)

// A result is what happened to one node.
type result struct {
	position            int // in the file, from 1
	id, worker, message string
	state               timeline.State
	// start and lastStamp span the stamps of compiling and executing, which some results lack.
	start, lastStamp timeline.Instant
	// held is how long the node had its worker, which includes releasing the connection after the last stamp.
	held timeline.Millis
	rows int64
	// statusless is how the format from before dbt 0.19 shows that a node was only compiled.
	statusless bool
	// abandoned is set for a node that --fail-fast skipped, which it may have begun.
	abandoned bool
}

// resourceType returns the first part of an id, which is type.package.name.
func resourceType(id string) string {
	kind, _, _ := strings.Cut(id, ".")
	return kind
}

func packageOf(id string) string {
	_, rest, _ := strings.Cut(id, ".")
	name, _, _ := strings.Cut(rest, ".")
	return name
}

func isTest(id string) bool { return resourceType(id) == "test" }

func isUnitTest(id string) bool { return resourceType(id) == "unit_test" }

func (r *result) onMainThread() bool { return r.worker == "main" || r.worker == "MainThread" }

// isHook is false for a hook that was only compiled, which a worker does like any other node.
func (r *result) isHook() bool { return r.worker == "main" && resourceType(r.id) == "operation" }

func (r *result) ran() bool { return r.state != timeline.Skipped }

// writtenResult is a result's fields as text.
type writtenResult struct {
	id, status, worker, message, failures, seconds, rows string
	stamps                                               []string
	batched                                              bool
	// Before dbt 0.19 a result held its whole node, and its status was the database's reply.
	legacy            bool
	fault, fail, skip string
}

func (w *writtenResult) decode(d *jx.Decoder) error {
	return fields(d, func(d *jx.Decoder, key []byte) error {
		switch string(key) {
		case "unique_id":
			return text(d, &w.id)
		case "status":
			return text(d, &w.status)
		case "thread_id":
			return text(d, &w.worker)
		case "message":
			return text(d, &w.message)
		case "failures":
			return text(d, &w.failures)
		case "execution_time":
			return text(d, &w.seconds)
		case "adapter_response":
			return field(d, "rows_affected", func(d *jx.Decoder) error { return text(d, &w.rows) })
		case "timing":
			return items(d, w.decodeStamps)
		case "batch_results":
			w.batched = d.Next() == jx.Object
		case "node":
			return field(d, "unique_id", func(d *jx.Decoder) error { return text(d, &w.id) })
		case "error":
			return text(d, &w.fault)
		case "fail":
			return text(d, &w.fail)
		case "skip":
			w.legacy = true
			return text(d, &w.skip)
		}
		return d.Skip()
	})
}

func (w *writtenResult) decodeStamps(d *jx.Decoder) error {
	return fields(d, func(d *jx.Decoder, key []byte) error {
		if string(key) != "started_at" && string(key) != "completed_at" {
			return d.Skip()
		}
		w.stamps = append(w.stamps, "")
		return text(d, &w.stamps[len(w.stamps)-1])
	})
}

func (w *writtenResult) result(position int, faults *faults) result {
	r := result{
		position: position, id: w.id, worker: w.worker, message: cmp.Or(w.message, w.fault), state: w.state(),
		start: timeline.NoTime, lastStamp: timeline.NoTime, rows: timeline.NoRows, statusless: w.legacy && w.status == "",
	}
	if r.abandoned = !r.ran() && strings.Contains(w.message, "fail_fast"); r.abandoned {
		faults.add(&r, "been skipped by --fail-fast", "those under way have no times, which hides their work and threads")
	}
	if r.id == "" || !r.ran() {
		return r
	}
	if r.state == timeline.Unknown {
		faults.add(&r, "a status that is not one of dbt's", "counted as work with an unknown outcome")
	}
	if w.batched {
		faults.add(&r, "microbatches", "each model is one task, so other threads that its batches took look idle")
	}
	if rows, ok := quantity(w.rows, 1<<62); ok {
		r.rows = int64(rows)
	}
	if count := w.failingRows(); count != "" && r.state == timeline.Failed {
		r.message = "failing rows: " + count
	}
	r.setTimes(w, faults)
	return r
}

// failingRows returns the bare count that tests gave for a message before dbt 0.21.
func (w *writtenResult) failingRows() string {
	count := cmp.Or(w.message, w.fault, w.failures, w.status)
	if _, ok := quantity(count, 1<<62); ok && isTest(w.id) {
		return count
	}
	return ""
}

func (r *result) setTimes(w *writtenResult, faults *faults) {
	for _, stamp := range w.stamps {
		at := instant(stamp)
		if stamp != "" && !at.Known() {
			faults.add(r, "a time that cannot be read", "its timing was ignored")
			r.start, r.lastStamp = timeline.NoTime, timeline.NoTime
			break
		}
		r.start, r.lastStamp = timeline.Earlier(r.start, at), max(r.lastStamp, at)
	}
	var ok bool
	if r.held, ok = seconds(w.seconds); !ok {
		faults.add(r, "no usable execution_time", "only its timing counts")
	} else if r.lastStamp.Sub(r.start) > r.held+timeline.Second && r.held > 0 {
		faults.add(r, "a timing longer than its execution_time", "the timing was used")
	}
}

func (w *writtenResult) state() timeline.State {
	switch {
	case !w.legacy:
		return states[strings.ToLower(strings.TrimSpace(w.status))]
	case w.fault != "" || w.fail == "true":
		return timeline.Failed
	case w.skip == "true":
		return timeline.Skipped
	}
	return timeline.Succeeded
}

// A test that warns lets its descendants run, and a partial success does not.
var states = map[string]timeline.State{
	"success": timeline.Succeeded, "pass": timeline.Succeeded, "warn": timeline.Succeeded, "no-op": timeline.Succeeded, "reused": timeline.Succeeded,
	"error": timeline.Failed, "fail": timeline.Failed, "runtime error": timeline.Failed, "partial success": timeline.Failed,
	"skipped": timeline.Skipped,
}
