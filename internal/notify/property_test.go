package notify

import (
	"bytes"
	"fmt"
	"io"
	"mime"
	"mime/quotedprintable"
	"net/mail"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"makespan/internal/timeline/timelinetest"
)

var hostileText = rapid.Custom(func(t *rapid.T) string {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{
		"&", "&&&&", `"`, `\`, "<!channel>", "@here", "*a*", "`", "<at>all</at>", "[a](b)", "|", "\r\nBcc: x@example.com", " ", "\x00", "\x1b[2J",
		"\u202e", "\u2028", "é", "界", "😀", "=?utf-8?q?=0D=0A?=",
	}), 0, 3).Draw(t, "pieces")
	return strings.Repeat(strings.Join(pieces, ""), rapid.SampledFrom([]int{1, 30, 900}).Draw(t, "repeats"))
})

var hostileMessage = rapid.Custom(func(t *rapid.T) Message {
	texts := rapid.SliceOfN(hostileText, 1, 7).Draw(t, "texts")
	next := 0
	text := func() string {
		next++
		return texts[next%len(texts)]
	}
	message := Message{Incident: text()}
	for i := range rapid.SampledFrom([]int{1, 2, 5, 20}).Draw(t, "alerts") {
		message.Alerts = append(message.Alerts, Alert{
			When: fmt.Sprint(i, text()), Severity: text(), Title: text(), Resolved: i%9 == 8, Source: text(), Project: text(), Environment: text(),
			Job: text(), Run: text(), Component: text(), Error: text(), Command: text(),
			Details: slices.Repeat([]string{text()}, rapid.SampledFrom([]int{0, 12}).Draw(t, "details")),
			Link:    rapid.SampledFrom([]string{"https://example.com/", "javascript:"}).Draw(t, "scheme") + text(),
		})
	}
	return message
})

var (
	// U+FFFD is what a character cut in two would become.
	unsafeText = regexp.MustCompile(`[\x00-\x08\x0b-\x1f\x{202e}\x{2028}\x{fffd}]|javascript:`)
	slackPlain = regexp.MustCompile(`^(?:[^&<>]|&amp;|&lt;|&gt;)+$`)
	slackLink  = regexp.MustCompile(`^<https://[^<>| ]+\|Open>$`)
)

func wantText(t tester, text string, limit int) {
	t.Helper()
	if strings.TrimSpace(text) == "" || len(text) > limit || unsafeText.MatchString(text) {
		t.Fatalf("%d bytes, with a limit of %d: %q", len(text), limit, text)
	}
}

func checkSlack(t tester, got request) {
	var message slackMessage
	got.decode(t, &message)
	wantText(t, message.Text, 4000)
	if len(message.Blocks) == 0 || len(message.Blocks) > 50 || message.Markup || !slackPlain.MatchString(message.Text) {
		t.Fatalf("%s", got.body)
	}
	for _, block := range message.Blocks {
		wantText(t, block.Text.Text, map[string]int{"header": 150, "section": 3000}[block.Type])
		if !map[string]*regexp.Regexp{"plain_text": slackPlain, "mrkdwn": slackLink}[block.Text.Type].MatchString(block.Text.Text) {
			t.Fatalf("markup in %+v", block)
		}
	}
}

func checkTeams(t tester, got request) {
	wantText(t, got.body, 20_000)
	var message struct {
		Attachments []struct {
			Content struct {
				Body []struct {
					Type    string
					Inlines []struct{ Type, Text string }
				}
			}
		}
	}
	got.decode(t, &message)
	for _, block := range message.Attachments[0].Content.Body {
		if block.Type == "ActionSet" {
			continue
		}
		if block.Type != "RichTextBlock" || block.Inlines[0].Type != "TextRun" {
			t.Fatalf("%+v would be read as Markdown", block)
		}
		wantText(t, block.Inlines[0].Text, 20_000)
	}
}

func checkPagerDuty(t tester, got request) {
	wantText(t, got.body, 512_000)
	var sent event
	got.decode(t, &sent)
	if sent.Key == "" || len(sent.Key) > 255 || !slices.Contains(Severities, sent.Payload.Severity) {
		t.Fatalf("%s", got.body)
	}
	wantText(t, sent.Payload.Summary, 1024)
	wantText(t, sent.Payload.Source, 255)
}

func readLetter(t tester, letter []byte) (header mail.Header, subject, body string) {
	t.Helper()
	message, err := mail.ReadMessage(bytes.NewReader(letter))
	must(t, err)
	subject, err = new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	must(t, err)
	text, err := io.ReadAll(quotedprintable.NewReader(message.Body))
	must(t, err)
	return message.Header, subject, strings.ReplaceAll(string(text), "\r\n", "\n")
}

func checkLetter(t tester, letter []byte) {
	header, subject, body := readLetter(t, letter)
	wantText(t, subject, 400)
	wantText(t, body, 100_000)
	for line := range bytes.Lines(letter) {
		if len(line) > 1000 || bytes.ContainsFunc(line, func(r rune) bool { return r > '~' }) || header.Get("Bcc") != "" {
			t.Fatalf("%s", letter)
		}
	}
}

func TestHostileAlertsStayTextWithinLimits(t *testing.T) {
	toSlack, toTeams, toPagerDuty := service(t, "slack"), service(t, "teams"), service(t, "pagerduty")
	address := &mail.Address{Address: "ops@example.com"}
	check := func(t tester, message Message) {
		checkSlack(t, toSlack(t, message))
		checkTeams(t, toTeams(t, message))
		checkPagerDuty(t, toPagerDuty(t, message))
		letter, err := email{from: address, to: []*mail.Address{address}}.compose(message.Alerts)
		must(t, err)
		checkLetter(t, letter)
	}
	check(t, failures(10_000))

	// The longest digest there can be: every kind, at every severity, in the character that Slack's escaping grows most.
	worst, ampersands := failures(2000), strings.Repeat("&", 300)
	for i := range worst.Alerts {
		a := &worst.Alerts[i]
		a.When, a.Severity, a.Title, a.Job = ampersands+fmt.Sprint(i%17), Severities[i%4], ampersands, ampersands+a.Job
	}
	check(t, worst)

	timelinetest.Check(t, func(t *rapid.T) { check(t, hostileMessage.Draw(t, "message")) })
}
