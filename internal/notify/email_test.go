package notify

import (
	"crypto/tls"
	"errors"
	"io"
	"log"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

type delivery struct {
	to        []string
	letter    []byte
	user      string
	encrypted bool
}

// mailbox is one connection's session. rejections gives the code with which to answer an address, auth or data.
type mailbox struct {
	delivery
	rejections map[string]int
	delivered  chan delivery
}

func (m *mailbox) answer(step string) error {
	if code := m.rejections[step]; code != 0 {
		return &smtp.SMTPError{Code: code, Message: "not with " + password}
	}
	return nil
}

func (m *mailbox) Reset()                                      { m.to = nil }
func (m *mailbox) Logout() error                               { return nil }
func (m *mailbox) AuthMechanisms() []string                    { return []string{sasl.Plain} }
func (m *mailbox) Mail(from string, _ *smtp.MailOptions) error { return m.answer(from) }

func (m *mailbox) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, given string) error {
		if given != password {
			return smtp.ErrAuthFailed
		}
		m.user = user
		return m.answer("auth")
	}), nil
}

func (m *mailbox) Rcpt(to string, _ *smtp.RcptOptions) error {
	err := m.answer(to)
	if err == nil {
		m.to = append(m.to, to)
	}
	return err
}

func (m *mailbox) Data(r io.Reader) (err error) {
	if m.letter, err = io.ReadAll(r); err != nil {
		return err
	}
	if err = m.answer("data"); err == nil {
		m.delivered <- m.delivery
	}
	return err
}

const sender, first, second = "makespan@example.com", "ops@example.com", "data@example.com"

func listen(t *testing.T) (net.Listener, Settings) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener, Settings{
		Type: "email", Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, User: "batch", Password: password,
		From: "Makespan <" + sender + ">", To: []string{first, second, first},
	}
}

func startMailServer(t *testing.T, mode string, rejections map[string]int) (Settings, chan delivery) {
	delivered := make(chan delivery, 10)
	server := smtp.NewServer(smtp.BackendFunc(func(c *smtp.Conn) (smtp.Session, error) {
		_, encrypted := c.TLSConnectionState()
		return &mailbox{delivery{encrypted: encrypted}, rejections, delivered}, nil
	}))
	server.ErrorLog, server.AllowInsecureAuth = log.New(io.Discard, "", 0), mode == "none"
	listener, s := listen(t)
	secure, file := secureServer(t)
	s.TLS, s.CACert = mode, file
	config := &tls.Config{Certificates: secure.TLS.Certificates, MinVersion: tls.VersionTLS12}
	switch mode {
	case "starttls":
		server.TLSConfig = config
	case "tls":
		listener = tls.NewListener(listener, config)
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })
	return s, delivered
}

func sendMail(t *testing.T, s Settings, message Message) error {
	t.Helper()
	channel, err := New(s)
	must(t, err)
	return channel.Send(t.Context(), message)
}

func TestMailArrives(t *testing.T) {
	for _, mode := range []string{"starttls", "tls", "none"} {
		s, delivered := startMailServer(t, mode, nil)
		message := failures(1)
		message.Alerts[0].Title = "Größe failed\r\nBcc: x@example.com"
		must(t, sendMail(t, s, message))
		got := <-delivered
		if got.encrypted != (mode != "none") || got.user != "batch" || !slices.Equal(got.to, []string{first, second}) {
			t.Errorf("%s delivered %+v", mode, got)
		}
		checkLetter(t, got.letter)
		_, subject, body := readLetter(t, got.letter)
		wantIn(t, subject, "[makespan] Größe failed Bcc: x@example.com")
		wantIn(t, body, strings.Join(message.Alerts[0].Lines(), "\n"))
	}
}

func TestMessageIDFollowsTheAlerts(t *testing.T) {
	s, delivered := startMailServer(t, "none", nil)
	idOf := func(message Message) string {
		must(t, sendMail(t, s, message))
		header, _, _ := readLetter(t, (<-delivered).letter)
		return header.Get("Message-ID")
	}
	if once, again, other := idOf(failures(2)), idOf(failures(2)), idOf(failures(3)); once != again || once == other {
		t.Errorf("got %s, %s and %s", once, again, other)
	}
}

func TestMailRejections(t *testing.T) {
	for _, test := range []struct {
		rejections map[string]int
		want       string
	}{
		{map[string]int{"auth": 535}, "bad channel"}, {map[string]int{"auth": 454}, "retry"},
		{map[string]int{sender: 553}, "bad channel"}, {map[string]int{sender: 451}, "retry"},
		{map[string]int{"data": 554}, "bad message"}, {map[string]int{"data": 451}, "retry"},
		{map[string]int{first: 550, second: 550}, "bad channel"}, {map[string]int{first: 450, second: 550}, "retry"},
		{map[string]int{first: 550}, "partly sent"}, {map[string]int{first: 450}, "partly sent"},
		{map[string]int{first: 550, "data": 451}, "retry"},
	} {
		s, delivered := startMailServer(t, "starttls", test.rejections)
		err := sendMail(t, s, failures(1))
		wantOutcome(t, err, test.want)
		if test.want == "partly sent" {
			wantIn(t, err.Error(), first)
			if refusal, ok := errors.AsType[*Refusal](err); !ok || refusal.OfChannel || !slices.Equal((<-delivered).to, []string{second}) {
				t.Errorf("%v: got %v", test.rejections, err)
			}
		}
		if len(delivered) > 0 {
			t.Errorf("%v: a retry would mail twice", test.rejections)
		}
	}
}

func TestMailNeedsTrustedTLS(t *testing.T) {
	s, _ := startMailServer(t, "none", nil)
	s.TLS = ""
	wantOutcome(t, sendMail(t, s, failures(1)), "bad channel")
	for _, mode := range []string{"starttls", "tls"} {
		s, _ := startMailServer(t, mode, nil)
		s.CACert = ""
		err := sendMail(t, s, failures(1))
		wantOutcome(t, err, "retry")
		wantIn(t, err.Error(), "ca_cert")
	}
}

func TestSilentMailServer(t *testing.T) {
	_, s := listen(t)
	wantPatienceEnds(t, func(timeout time.Duration) Channel {
		s.Timeout = timeout
		channel, err := New(s)
		must(t, err)
		return channel
	})
}
