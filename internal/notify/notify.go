// Package notify tells people of alerts, one file a channel. It keeps no state and never retries.
package notify

import (
	"context"
	"time"
)

// Alert is one event worth telling. Every text in it may be a user's, and is already masked.
type Alert struct {
	// ID is the same each time that this alert is sent, so that a receiver can drop a repeat.
	ID string `json:"id"`
	// Rule is the name of the rule that fired, and When its kind, such as failed or source-down.
	Rule string `json:"rule"`
	When string `json:"when"`
	// Incident is shared by the alerts about one trouble, and by the one that is Resolved, which ends it.
	Incident string `json:"incident"`
	Resolved bool   `json:"resolved"`
	// Severity is critical, error, warning or info.
	Severity string `json:"severity"`
	// Title says in one line what happened and where.
	Title string `json:"title"`
	// At is when it happened, in the zone that people read.
	At time.Time `json:"at"`

	Source      string `json:"source"`
	Project     string `json:"project,omitempty"`
	Environment string `json:"environment,omitempty"`
	Job         string `json:"job,omitempty"`
	Run         string `json:"run,omitempty"`
	Component   string `json:"component,omitempty"`
	Error       string `json:"error,omitempty"`
	// Details are whole sentences.
	Details []string `json:"details,omitempty"`
	// Link and Command are where to look.
	Link    string `json:"link,omitempty"`
	Command string `json:"command,omitempty"`
}

// Message is the alerts that one request tells, oldest first: in full if they are few, and else as a digest.
type Message struct {
	Alerts []Alert
	// Incident is what a channel that tracks incidents opens or, if the first alert is Resolved, closes.
	Incident string
}

// Channel is somewhere to send messages.
type Channel interface {
	// Send makes one request, and returns nil only if it was accepted. Its errors hold no secret. One that is not a
	// *Refusal is worth trying again.
	Send(ctx context.Context, message Message) error
	// Pause is the least time between requests.
	Pause() time.Duration
}

// Refusal is a receiver's answer that the same request can never succeed.
type Refusal struct {
	// Reason is the answer in words.
	Reason string
	// OfChannel is set when the fault is in the channel's settings, such as a revoked URL, and not in the message.
	OfChannel bool
}

func (r *Refusal) Error() string { return r.Reason }

// Throttled is a receiver's request to wait before the next try.
type Throttled struct {
	// Reason is the answer in words.
	Reason string
	Wait   time.Duration
}

func (t *Throttled) Error() string { return t.Reason }
