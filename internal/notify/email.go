package notify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/mail"
	"slices"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"
)

type email struct {
	server mailServer
	from   *mail.Address
	to     []*mail.Address
}

func newEmail(s Settings) (Channel, error) {
	server, err := newMailServer(s)
	if err != nil {
		return nil, err
	}
	e := email{server: server}
	if e.from, err = parseAddress("from", s.From); err != nil {
		return nil, err
	}
	if len(s.To) == 0 {
		return nil, errors.New("to: needs at least one address")
	}
	for _, text := range s.To {
		address, err := parseAddress("to", text)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(e.to, func(other *mail.Address) bool { return other.Address == address.Address }) {
			e.to = append(e.to, address)
		}
	}
	return e, nil
}

func parseAddress(key, text string) (*mail.Address, error) {
	address, err := mail.ParseAddress(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %q is not one address such as ops@example.com", key, text)
	}
	return address, nil
}

func (email) Pause() time.Duration { return time.Second }

func (e email) Send(ctx context.Context, message Message) error {
	if len(message.Alerts) == 0 {
		return nothingToSend()
	}
	letter, err := e.compose(message.Alerts)
	if err != nil {
		return &Refusal{Reason: "writing the mail: " + err.Error()}
	}
	return e.server.deliver(ctx, e.from, e.to, letter)
}

func (e email) compose(alerts []Alert) ([]byte, error) {
	letter := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	letter.FromMailAddress(e.from)
	letter.ToMailAddress(e.to...)
	// A reader would decode =?...?= into characters that were never cleaned.
	letter.Subject("[makespan] " + strings.ReplaceAll(titleOf(alerts), "=?", "= ?"))
	domain := e.from.Address[strings.LastIndex(e.from.Address, "@")+1:]
	letter.SetMessageIDWithValue(fingerprint(alerts) + "@" + domain)
	letter.SetGenHeader("Auto-Submitted", "auto-generated") // so that nobody's absence note answers it
	letter.SetBodyString(gomail.TypeTextPlain, plainText(layOut(alerts, anySize))+"\n")
	var text bytes.Buffer
	_, err := letter.WriteTo(&text)
	return text.Bytes(), err
}
