package notify

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"
)

const (
	slackHeaderSize  = 150
	slackSectionSize = 3000
)

type slack struct{ endpoint }

type slackMessage struct {
	// Text is the preview in a notification.
	Text        string       `json:"text"`
	Markup      bool         `json:"mrkdwn"`
	UnfurlLinks bool         `json:"unfurl_links"`
	Blocks      []slackBlock `json:"blocks"`
}

type slackBlock struct {
	Type string    `json:"type"`
	Text slackText `json:"text"`
}

type slackText struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Emoji    *bool  `json:"emoji,omitempty"`
	Verbatim bool   `json:"verbatim,omitempty"`
}

var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func newSlack(s Settings) (Channel, error) {
	to, err := newEndpoint(s)
	if err != nil {
		return nil, err
	}
	return slack{to}, nil
}

func (slack) Pause() time.Duration { return time.Second }

func (s slack) Send(ctx context.Context, message Message) error {
	if len(message.Alerts) == 0 {
		return nothingToSend()
	}
	passages := layOut(message.Alerts, func(passages []passage) bool {
		return !slices.ContainsFunc(slackBlocks(passages), func(b slackBlock) bool { return len(b.Text.Text) > slackSectionSize })
	})
	body := slackMessage{Text: slackEscaper.Replace(titleOf(message.Alerts)), Blocks: slackBlocks(passages)}
	return s.post(ctx, body, func(r reply) bool { return r.status == http.StatusOK && r.body == "ok" })
}

func slackBlocks(passages []passage) []slackBlock {
	var blocks []slackBlock
	for _, p := range passages {
		if p.heading != "" {
			heading := plainBlock("header", p.heading)
			if len(heading.Text.Text) > slackHeaderSize {
				heading.Type = "section"
			}
			blocks = append(blocks, heading)
		}
		if len(p.lines) > 0 {
			blocks = append(blocks, plainBlock("section", strings.Join(p.lines, "\n")))
		}
		if p.link != "" {
			link := "<" + slackEscaper.Replace(p.link) + "|Open>"
			blocks = append(blocks, slackBlock{"section", slackText{Type: "mrkdwn", Text: link, Verbatim: true}})
		}
	}
	return blocks
}

// plainBlock is the only safe home for a user's text, since Slack's markup has no escape for * or backticks.
func plainBlock(blockType, text string) slackBlock {
	return slackBlock{blockType, slackText{Type: "plain_text", Text: slackEscaper.Replace(text), Emoji: new(false)}}
}
