package alert

import (
	"context"
	"fmt"
	"slices"

	"makespan/internal/history"
	"makespan/internal/notify"
	"makespan/internal/phrase"
	"makespan/internal/secret"
	"makespan/internal/timeline"
)

// Look is one try at reading a source.
type Look struct {
	Source string
	// At is when it began, so that all that had happened by then was seen.
	At  timeline.Instant
	Err error
	// Again is set when another follows within minutes, so that one failure is no news yet.
	Again bool
}

// Sight is whether a source can be seen. Its times are unknown for one that is only imported.
type Sight struct {
	// Seen is when it was last read, and Down when it first could not be since, outside its off hours.
	Seen  timeline.Instant `json:"seen_at"`
	Down  timeline.Instant `json:"down_since"`
	Error string           `json:"error,omitempty"`
}

func (s Sight) isUp() bool { return s.Seen.Known() && s.Error == "" }

// Sights returns those of the sources that have been synced.
func Sights(s *history.Session) map[string]*Sight {
	sights := map[string]*Sight{}
	var source string
	var sight Sight
	s.Each("SELECT source, seen_ms, down_ms, error FROM makespan_sight", nil,
		[]any{&source, history.Time{Instant: &sight.Seen}, history.Time{Instant: &sight.Down}, &sight.Error}, func() { sights[source] = new(sight) })
	return sights
}

func (p *pass) sight(source string) Sight {
	if sight := p.sights[source]; sight != nil {
		return *sight
	}
	return Sight{Seen: timeline.NoTime, Down: timeline.NoTime}
}

func (p *pass) judgeLook(look Look) {
	sight, source := p.sight(look.Source), timeline.Job{Source: look.Source}
	if look.At < max(sight.Seen, sight.Down) {
		return // Another process has looked since.
	}
	rules := p.rules(SourceDown, source)
	switch {
	case look.Err == nil:
		sight = Sight{Seen: look.At, Down: timeline.NoTime}
		p.settle(ending{job: source, trouble: unseenSource, at: look.At, title: "can be read again", tell: func(channel string) *Rule { return notifying(rules, channel) }})
	case p.Sources[look.Source].Off.Cover(look.At):
		sight.Error = secret.Mask(look.Err.Error())
	default:
		first := !sight.Down.Known()
		sight.Down, sight.Error = sight.Down.Or(look.At), secret.Mask(look.Err.Error())
		down := look.At.Sub(sight.Down)
		rules = slices.DeleteFunc(rules, func(rule *Rule) bool { return (first && look.Again) || down < timeline.Millis(rule.For.Milliseconds()) })
		// It is told again for each day that it lasts, since meanwhile no other alert can come.
		day := down / timeline.Day
		p.raise(event{
			job: source, trouble: unseenSource, key: fmt.Sprint(sight.Down, day), fingerprint: fmt.Sprint(day), at: look.At,
			describe: func(bool) notify.Alert { return p.describeDown(source, sight) },
		}, rules)
	}
	p.sights[look.Source] = &sight
	p.Exec(`INSERT INTO makespan_sight VALUES ($1, $2, $3, $4)
		ON CONFLICT (source) DO UPDATE SET seen_ms = excluded.seen_ms, down_ms = excluded.down_ms, error = excluded.error`,
		look.Source, history.Column(sight.Seen), history.Column(sight.Down), history.Storable(sight.Error))
}

func (p *pass) describeDown(source timeline.Job, sight Sight) notify.Alert {
	last := "It has never been read."
	if sight.Seen.Known() {
		last = "It was last read at " + phrase.Clock(sight.Seen, p.Zone) + "."
	}
	return notify.Alert{
		Title: nameOf(source) + " cannot be read", Error: phrase.Shorten(sight.Error, 600), Command: "makespan check",
		Details: []string{last, "Until it can be, failures there may go unseen, and its jobs are not reported as missed or stuck."},
	}
}

// NoteLooks records whether sources can be seen, for a store that has no alerts.
func (w *Watcher) NoteLooks(ctx context.Context, tx *history.Tx, looks []Look) error {
	p := w.begin(ctx, tx)
	for _, look := range looks {
		p.judgeLook(look)
	}
	return p.Err
}
