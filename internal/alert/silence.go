package alert

import (
	"context"
	"fmt"

	"makespan/internal/history"
	"makespan/internal/phrase"
	"makespan/internal/timeline"
)

// Silence mutes alerts for a time. Its texts are patterns, and an empty one matches all.
type Silence struct {
	ID          int64  `json:"id"`
	Source      string `json:"source"`
	Environment string `json:"environment"`
	Job         string `json:"job"`
	// Rule is a rule's name or kind.
	Rule   string           `json:"rule"`
	From   timeline.Instant `json:"from"`
	Until  timeline.Instant `json:"until"`
	Reason string           `json:"reason"`

	scope Scope
	rule  Pattern
}

// Scope returns the jobs that it mutes.
func (x *Silence) Scope() Scope {
	return Scope{Source: NewPattern(x.Source), Environment: NewPattern(x.Environment), Job: NewPattern(x.Job)}
}

const silencedReason = "silenced until "

func readSilences(s *history.Session, now timeline.Instant) (silences []Silence) {
	var x Silence
	s.Each("SELECT id, source, environment, job, rule, from_ms, until_ms, reason FROM makespan_silence WHERE until_ms > $1 ORDER BY id", []any{int64(now)},
		[]any{&x.ID, &x.Source, &x.Environment, &x.Job, &x.Rule, &x.From, &x.Until, &x.Reason}, func() {
			x.scope, x.rule = x.Scope(), NewPattern(x.Rule)
			silences = append(silences, x)
		})
	return silences
}

// silenced returns why a rule is muted for a job at an instant, or nothing.
func (p *pass) silenced(job timeline.Job, rule *Rule, at timeline.Instant) string {
	for i := range p.silences {
		s := &p.silences[i]
		// What happened during a silence stays muted, however late a sync finds it.
		if (p.now < s.Until || (s.From <= at && at < s.Until)) && s.scope.Has(job) && (s.rule.Matches(rule.Name) || s.rule.Matches(string(rule.When))) {
			return fmt.Sprintf("%s%s (silence %d)", silencedReason, phrase.Clock(s.Until, p.Zone), s.ID)
		}
	}
	return ""
}

// Silences returns those in force.
func Silences(ctx context.Context, store *history.Store, now timeline.Instant) (silences []Silence, err error) {
	err = store.Read(ctx, func(s *history.Session) { silences = readSilences(s, now) })
	return silences, err
}

// Add stores a silence, and gives it its ID.
func (x *Silence) Add(ctx context.Context, store *history.Store) error {
	return store.Write(ctx, func(s *history.Session) {
		s.Each("SELECT coalesce(max(id), 0) + 1 FROM makespan_silence", nil, []any{&x.ID}, nil)
		s.Exec("INSERT INTO makespan_silence VALUES ($1, $2, $3, $4, $5, $6, $7, $8)", x.ID, history.Storable(x.Source), history.Storable(x.Environment),
			history.Storable(x.Job), history.Storable(x.Rule), int64(x.From), int64(x.Until), history.Storable(x.Reason))
	})
}

// EndSilence ends one early.
func EndSilence(ctx context.Context, store *history.Store, id int64, now timeline.Instant) error {
	return store.Write(ctx, func(s *history.Session) {
		found := false
		s.Each("UPDATE makespan_silence SET until_ms = $1 WHERE id = $2 AND until_ms > $1 RETURNING id", []any{int64(now), id}, []any{&id}, func() { found = true })
		if s.Err == nil && !found {
			s.Err = fmt.Errorf("silence %d is not in force; makespan alerts silence lists those that are", id)
		}
	})
}
