package alert

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"
	"time"

	"makespan/internal/history"
	"makespan/internal/notify"
	"makespan/internal/timeline"
)

// State is what became of an alert.
type State string

// The states of an alert.
const (
	Pending    State = "pending"
	Sent       State = "sent"
	Suppressed State = "suppressed"
	Refused    State = "refused"
)

// States lists them all.
var States = []State{Pending, Sent, Suppressed, Refused}

// Entry is an alert for one channel.
type Entry struct {
	notify.Alert
	Channel string `json:"channel"`
	State   State  `json:"state"`
	// Reason is why it was suppressed or refused, or is not sent yet.
	Reason   string           `json:"reason,omitempty"`
	Attempts int              `json:"attempts"`
	Recorded timeline.Instant `json:"recorded_at"`
	SentAt   timeline.Instant `json:"sent_at"`

	row         int64
	fingerprint string
}

// body is an alert as it is stored, with the name of its time's zone, which JSON leaves out.
type body struct {
	notify.Alert
	Zone string `json:"zone"`
}

func readEntries(s *history.Session, clauses string, args ...any) (entries []Entry) {
	var e Entry
	var text []byte
	var err error
	s.Each("SELECT id, channel, state, reason, attempts, recorded_ms, sent_ms, body FROM makespan_alert "+clauses, args,
		[]any{&e.row, &e.Channel, &e.State, &e.Reason, &e.Attempts, &e.Recorded, history.Time{Instant: &e.SentAt}, &text}, func() {
			var b body
			err = cmp.Or(err, json.Unmarshal(text, &b))
			_, offset := b.At.Zone()
			e.Alert, e.At = b.Alert, b.At.In(time.FixedZone(b.Zone, offset))
			entries = append(entries, e)
		})
	s.Do(func() error { return err })
	return entries
}

func lastEntry(s *history.Session) (id int64) {
	s.Each("SELECT coalesce(max(id), 0) FROM makespan_alert", nil, []any{&id}, nil)
	return id
}

// List returns up to limit of the entries that are wanted, or all for 0, the latest first.
func List(ctx context.Context, store *history.Store, wanted func(*Entry) bool, limit int) (entries []Entry, err error) {
	const page = 500
	err = store.Read(ctx, func(s *history.Session) {
		for before := int64(math.MaxInt64); limit == 0 || len(entries) < limit; {
			found := readEntries(s, "WHERE id < $1 ORDER BY id DESC LIMIT $2", before, page)
			if len(found) == 0 {
				return
			}
			before = found[len(found)-1].row
			entries = append(entries, slices.DeleteFunc(found, func(e Entry) bool { return !wanted(&e) })...)
		}
		entries = entries[:limit]
	})
	return entries, err
}

// Rehearse judges as Judge does, and returns what would then be sent or suppressed. The caller rolls back.
func (w *Watcher) Rehearse(ctx context.Context, tx *history.Tx, looks []Look) ([]Entry, error) {
	s := &history.Session{Ctx: ctx, Tx: tx}
	last := lastEntry(s)
	s.Do(func() error { return w.Judge(ctx, tx, looks) })
	entries := readEntries(s, "WHERE id > $1 OR state = 'pending' ORDER BY id", last)
	return entries, s.Err
}

// Unresolved returns the alerts of some kinds, since an instant, whose trouble has not ended.
func Unresolved(ctx context.Context, store *history.Store, since timeline.Instant, kinds ...Kind) (entries []Entry, err error) {
	err = store.Read(ctx, func(s *history.Session) {
		entries = readEntries(s, "WHERE is_open AND at_ms >= $1 ORDER BY at_ms DESC", int64(since))
	})
	return slices.DeleteFunc(entries, func(e Entry) bool { return !slices.Contains(kinds, Kind(e.When)) }), err
}
