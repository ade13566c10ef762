package alert

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"makespan/internal/history"
	"makespan/internal/notify"
	"makespan/internal/phrase"
	"makespan/internal/timeline"
)

const (
	// patience is the longest that a delivery waits in all for a channel's rate limit.
	patience      = 40 * time.Second
	mostInMessage = 1000
)

// Route is a configured channel.
type Route struct {
	notify.Channel
	TracksIncidents bool
	// Mark changes with the channel's settings, and has too few bits to give a secret away.
	Mark uint16
	// Err is why the settings cannot be used. Alerts for the channel wait meanwhile.
	Err error
}

// Courier delivers the alerts that are recorded. Any number can work on one store.
type Courier struct {
	Store  *history.Store
	Routes map[string]Route
	Now    func() time.Time
	// Sleep waits, unless the context ends.
	Sleep func(context.Context, time.Duration) error
}

// Delivery is what became of a channel's alerts.
type Delivery struct {
	Channel string `json:"channel"`
	Sent    int    `json:"sent"`
	Refused int    `json:"refused"`
	Pending int    `json:"pending"`
	// Reason is why some were not sent, or not to everyone.
	Reason string `json:"reason,omitempty"`
	// Wait is how much longer the channel has asked to be left alone.
	Wait time.Duration `json:"-"`
}

// Err says what remains undelivered, if anything.
func (d Delivery) Err() error {
	switch {
	case d.Pending > 0:
		return fmt.Errorf("channel %s: %s not delivered yet, and will be tried again: %s", d.Channel, phrase.Count(d.Pending, "alert"), d.Reason)
	case d.Refused > 0:
		return fmt.Errorf("channel %s: %s refused: %s", d.Channel, phrase.Count(d.Refused, "alert"), d.Reason)
	}
	return nil
}

// waiting are the alerts that are pending, or are news and were refused for a fault in the channel's settings.
const waiting = "state IN ('pending', 'refused') AND (state = 'pending' OR (refused_by IS NOT NULL AND recorded_ms > $1))"

// Undelivered returns the channels that have alerts waiting.
func Undelivered(s *history.Session, now timeline.Instant) map[string]bool {
	channels := map[string]bool{}
	var channel string
	s.Each("SELECT DISTINCT channel FROM makespan_alert WHERE "+waiting, []any{int64(now.Add(-news))}, []any{&channel}, func() { channels[channel] = true })
	return channels
}

// DeliverAll tries every channel that has alerts waiting, all at once.
func (c *Courier) DeliverAll(ctx context.Context) ([]Delivery, error) {
	var channels []string
	err := c.Store.Read(ctx, func(s *history.Session) { channels = slices.Sorted(maps.Keys(Undelivered(s, timeline.At(c.Now())))) })
	deliveries, failures := make([]Delivery, len(channels)), make([]error, len(channels))
	var group sync.WaitGroup
	for i, channel := range channels {
		group.Go(func() { deliveries[i], failures[i] = c.Deliver(ctx, channel) })
	}
	group.Wait()
	return deliveries, errors.Join(append(failures, err)...)
}

// Deliver sends what is waiting for a channel, until none is or a request fails. Its error is the store's.
func (c *Courier) Deliver(ctx context.Context, channel string) (Delivery, error) {
	r := &round{Courier: c, Delivery: Delivery{Channel: channel}}
	var configured bool
	if r.route, configured = c.Routes[channel]; !configured {
		// Another process may have it, but not for ever.
		return r.Delivery, c.Store.Write(ctx, func(s *history.Session) {
			s.Exec("UPDATE makespan_alert SET state = 'refused', is_open = FALSE, reason = 'the channel is no longer configured' WHERE channel = $1 AND state = 'pending' AND recorded_ms < $2",
				channel, int64(timeline.At(c.Now()).Add(-news)))
		})
	}
	for waited := time.Duration(0); ; waited += r.Wait {
		var more bool
		// The lock spans a request and its record, so that no other process sends the same.
		err := c.Store.Exclusively(ctx, "channel "+channel, func() (err error) {
			more, err = r.sendOne(context.WithoutCancel(ctx))
			return err
		})
		if err != nil || !more || waited+r.Wait > patience {
			return r.Delivery, err
		}
		if err := c.Sleep(ctx, r.Wait); err != nil {
			return r.Delivery, err
		}
	}
}

// A round is one delivery in progress.
type round struct {
	*Courier
	Delivery
	route Route
}

// sendOne makes at most one request, and reports whether to go on after the round's Wait.
func (r *round) sendOne(ctx context.Context) (more bool, err error) {
	var next parcel
	if err := r.Store.Write(ctx, func(s *history.Session) { next = r.pack(s) }); err != nil || len(next.entries) == 0 {
		return r.Pending > 0, err
	}
	failure := r.route.Err
	if failure == nil {
		failure = r.route.Send(ctx, next.message())
	}
	err = r.Store.Write(ctx, func(s *history.Session) { more = r.note(s, next, failure) })
	return more, err
}

// A parcel is the entries of one request.
type parcel struct {
	entries []Entry
	// incident is set for a channel that tracks them.
	incident string
}

func (p parcel) message() notify.Message {
	message := notify.Message{Incident: p.incident}
	for _, e := range p.entries {
		message.Alerts = append(message.Alerts, e.Alert)
	}
	return message
}

// pack returns what to send now, if anything.
func (r *round) pack(s *history.Session) parcel {
	now := timeline.At(r.Now())
	since := int64(now.Add(-news))
	// What the channel refused goes again once its settings have changed, or along with something new.
	var pending, refused, mended int
	var reason string
	s.Each("SELECT count(*) - count(refused_by), count(refused_by), count(CASE WHEN refused_by <> $3 THEN 1 END), coalesce(max(reason), '') FROM makespan_alert WHERE "+waiting+" AND channel = $2",
		[]any{since, r.Channel, int64(r.route.Mark)}, []any{&pending, &refused, &mended, &reason}, nil)
	if r.Pending, r.Wait = 0, 0; pending+mended == 0 {
		if refused > 0 {
			r.Refused, r.Reason = refused, reason+"; they go again when its settings change, or with the next alert"
		}
		return parcel{}
	}
	s.Exec("UPDATE makespan_alert SET state = 'pending', refused_by = NULL WHERE "+waiting+" AND channel = $2 AND state = 'refused'", since, r.Channel)
	r.Pending = pending + refused

	next := now
	s.Each("SELECT next_ms FROM makespan_channel WHERE name = $1", []any{r.Channel}, []any{&next}, nil)
	if next > now {
		r.Wait = time.Duration(next.Sub(now)) * time.Millisecond
		r.Reason = "its rate limit allows no request for " + phrase.Duration(next.Sub(now))
		return parcel{}
	}
	r.Reason = ""
	entries := readEntries(s, "WHERE state IN ('pending', 'refused') AND state = 'pending' AND channel = $1 ORDER BY id LIMIT $2", r.Channel, mostInMessage)
	if r.route.TracksIncidents {
		return r.packIncident(s, entries)
	}
	return parcel{entries: entries}
}

// note records how a request went, and reports whether to go on.
func (r *round) note(s *history.Session, p parcel, failure error) (more bool) {
	now, count := timeline.At(r.Now()), len(p.entries)
	var pause time.Duration
	if r.route.Err == nil {
		pause = r.route.Pause()
	}
	if failure != nil {
		r.Reason = failure.Error()
	}
	update := func(set string, args ...any) {
		for _, e := range p.entries {
			s.Exec("UPDATE makespan_alert SET attempts = attempts + 1, reason = $2"+set+" WHERE id = $1", append([]any{e.row, history.Storable(r.Reason)}, args...)...)
		}
	}
	refusal, refused := errors.AsType[*notify.Refusal](failure)
	throttled, isThrottled := errors.AsType[*notify.Throttled](failure)
	_, partly := errors.AsType[*notify.PartlyDelivered](failure)
	switch {
	case (failure == nil || partly) && p.incident != "" && p.entries[0].Resolved:
		update(", sent_ms = $3", int64(now))
		forgetIncident(s, &p.entries[0], p.incident)
		more = true
	case failure == nil || partly:
		update(", state = 'sent', sent_ms = $3, sent_as = $4", int64(now), p.incident)
		r.Sent, r.Pending = r.Sent+count, r.Pending-count
		more = r.Pending > 0
	case refused && refusal.OfChannel:
		update("")
		s.Exec("UPDATE makespan_alert SET state = 'refused', refused_by = $1, reason = $2 WHERE channel = $3 AND state = 'pending'", int64(r.route.Mark), history.Storable(r.Reason), r.Channel)
		r.Refused, r.Pending = r.Refused+r.Pending, 0
	case refused:
		update(", state = 'refused', is_open = FALSE")
		r.Refused, r.Pending = r.Refused+count, r.Pending-count
		more = r.Pending > 0
	case isThrottled:
		update("")
		pause, more = max(pause, throttled.Wait, time.Second), true
		r.Wait = pause
	default:
		update("")
	}
	s.Exec("INSERT INTO makespan_channel VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET next_ms = excluded.next_ms", r.Channel, int64(now)+pause.Milliseconds())
	return more
}
