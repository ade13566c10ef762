package notify

import (
	"context"
	"net/http"
	"time"
)

// The documented limit is about 28 KB, but messages of 21 KB have been refused.
const teamsMessageSize = 20_000

type teams struct{ endpoint }

type object = map[string]any

func newTeams(s Settings) (Channel, error) {
	to, err := newEndpoint(s)
	if err != nil {
		return nil, err
	}
	return teams{to}, nil
}

// Pause keeps to the 25 posts in five minutes that a workflow is allowed.
func (teams) Pause() time.Duration { return 12 * time.Second }

func (t teams) Send(ctx context.Context, message Message) error {
	if len(message.Alerts) == 0 {
		return nothingToSend()
	}
	passages := layOut(message.Alerts, func(passages []passage) bool {
		body, err := encode(teamsMessage(passages))
		return err == nil && len(body) <= teamsMessageSize
	})
	return t.post(ctx, teamsMessage(passages), func(r reply) bool {
		// The older connectors answer 200 even to a failure, and 1 to a success.
		return r.status == http.StatusAccepted || (r.status == http.StatusOK && r.body == "1")
	})
}

func teamsMessage(passages []passage) object {
	var body []object
	for _, p := range passages {
		spacing := "Medium"
		add := func(text, weight string) {
			// A TextRun is shown as it is, where a TextBlock would be read as Markdown.
			run := object{"type": "TextRun", "text": text, "weight": weight}
			body = append(body, object{"type": "RichTextBlock", "spacing": spacing, "inlines": []object{run}})
			spacing = "None"
		}
		if p.heading != "" {
			add(p.heading, "Bolder")
		}
		for _, line := range p.lines {
			add(line, "Default")
		}
		if p.link != "" {
			body = append(body, object{"type": "ActionSet", "actions": []object{{"type": "Action.OpenUrl", "title": "Open", "url": p.link}}})
		}
	}
	card := object{
		"$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
		"type":    "AdaptiveCard",
		"version": "1.4", // workflows refuse later ones
		"body":    body,
	}
	return object{"type": "message", "attachments": []object{{"contentType": "application/vnd.microsoft.card.adaptive", "content": card}}}
}
