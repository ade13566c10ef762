package notify

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
)

type webhook struct{ endpoint }

// webhookBody is a contract with users' programs, written down in docs/channels.md.
type webhookBody struct {
	Title  string  `json:"title"`
	Alerts []Alert `json:"alerts"`
}

func newWebhook(s Settings) (Channel, error) {
	if strings.ContainsFunc(s.Token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, errors.New("token: must be printable ASCII with no spaces, and without the word Bearer")
	}
	to, err := newEndpoint(s)
	if err != nil {
		return nil, err
	}
	to.token = s.Token
	return webhook{to}, nil
}

func (webhook) Pause() time.Duration { return 0 }

func (w webhook) Send(ctx context.Context, message Message) error {
	if len(message.Alerts) == 0 {
		return nothingToSend()
	}
	body := webhookBody{Title: titleOf(message.Alerts)}
	for _, alert := range message.Alerts {
		body.Alerts = append(body.Alerts, alert.cleaned())
	}
	return w.post(ctx, body, func(reply) bool { return true })
}

// cleaned leaves ID and Incident alone, since a receiver matches on them.
func (a Alert) cleaned() Alert {
	for _, text := range []*string{
		&a.Rule, &a.When, &a.Severity, &a.Title, &a.Source, &a.Project, &a.Environment, &a.Job, &a.Run, &a.Component, &a.Error, &a.Command,
	} {
		*text = clean(*text)
	}
	a.Details = slices.Clone(a.Details)
	for i, detail := range a.Details {
		a.Details[i] = clean(detail)
	}
	a.Link = webLink(a.Link)
	return a
}
