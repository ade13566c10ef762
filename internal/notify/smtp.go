package notify

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/mail"
	"net/textproto"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wneessen/go-mail/smtp"
)

// PartlyDelivered is a mail that reached some of its recipients. It counts as sent, since another try would mail those
// twice, and so it unwraps to a *Refusal that is not OfChannel.
type PartlyDelivered struct {
	// Reason says who was left out and why.
	Reason string
}

func (p *PartlyDelivered) Error() string { return p.Reason }
func (p *PartlyDelivered) Unwrap() error { return &Refusal{Reason: p.Reason} }

const longestConversation = 1 << 20

var (
	usualPorts = map[string]int{"starttls": 587, "tls": 465, "none": 25}
	hostName   = regexp.MustCompile(`^[\w.-]+$`)
)

// mailServer uses go-mail's SMTP commands and not its Client, which mails nobody if one recipient is rejected and
// cannot be cancelled once connected.
type mailServer struct {
	Settings
	trust   *tls.Config
	secrets secrets
}

func newMailServer(s Settings) (mailServer, error) {
	s.TLS = cmp.Or(s.TLS, "starttls")
	exposed := s.TLS == "none" && !isLoopback(s.Host)
	switch {
	case !hostName.MatchString(s.Host) && net.ParseIP(s.Host) == nil:
		return mailServer{}, errors.New("host: must be a name such as smtp.example.com, with no port")
	case usualPorts[s.TLS] == 0:
		return mailServer{}, fmt.Errorf("tls: %q is not one of starttls, tls, none", s.TLS)
	case s.Port < 0 || s.Port > 65535:
		return mailServer{}, errors.New("port: must be from 1 to 65535")
	case s.User == "" && s.Password != "":
		return mailServer{}, errors.New("user: is needed with a password")
	case s.User != "" && s.Password == "":
		return mailServer{}, errors.New("password: is needed with a user")
	case exposed && s.Password != "":
		return mailServer{}, errors.New("password: is never sent unencrypted to another machine; set tls to starttls or tls")
	case exposed && !s.AllowHTTP:
		return mailServer{}, errors.New("tls: none would send alerts unencrypted; use starttls or tls, or accept that with allow_http")
	}
	s.Port = cmp.Or(s.Port, usualPorts[s.TLS])
	trust, err := s.tlsConfig(s.Host)
	if err != nil {
		return mailServer{}, err
	}
	trust.ServerName = s.Host
	server := mailServer{Settings: s, trust: trust}
	if s.Password != "" {
		asSent := base64.StdEncoding.EncodeToString
		server.secrets = secretsOf(s.Password, asSent([]byte(s.Password)), asSent([]byte("\x00"+s.User+"\x00"+s.Password)))
	}
	return server, nil
}

// boundedConn stops a server that never ends its reply from filling memory.
type boundedConn struct {
	net.Conn
	replies io.Reader
}

func (c boundedConn) Read(p []byte) (int, error) { return c.replies.Read(p) }

func (m mailServer) deliver(ctx context.Context, from *mail.Address, to []*mail.Address, letter []byte) error {
	ctx, cancel := within(ctx, m.Timeout)
	defer cancel()
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(m.Host, strconv.Itoa(m.Port)))
	if err != nil {
		return m.secrets.unreached(ctx, err)
	}
	defer connection.Close()
	context.AfterFunc(ctx, func() { _ = connection.Close() })

	client, err := m.greet(boundedConn{connection, io.LimitReader(connection, longestConversation)})
	if err != nil {
		return m.explain(ctx, "connecting", err, true)
	}
	// Whether the mail was taken is known before the goodbye.
	defer func() { _ = client.Quit() }()
	if err := m.logIn(client); err != nil {
		return m.explain(ctx, "logging in", err, true)
	}
	if err := client.Mail(envelope(from)); err != nil {
		return m.explain(ctx, "sending from "+from.Address, err, true)
	}
	missed, err := m.offer(ctx, client, to)
	if err != nil {
		return err
	}
	if err := writeLetter(client, letter); err != nil {
		return m.explain(ctx, "sending the mail", err, false)
	}
	if missed != "" {
		return &PartlyDelivered{Reason: "the mail went to only some recipients; " + missed}
	}
	return nil
}

func envelope(address *mail.Address) string {
	return (&mail.Address{Address: address.Address}).String()
}

func (m mailServer) greet(connection net.Conn) (*smtp.Client, error) {
	if m.TLS == "tls" {
		connection = tls.Client(connection, m.trust)
	}
	client, err := smtp.NewClient(connection, m.Host)
	if err != nil {
		return nil, err
	}
	self, _ := os.Hostname()
	if err := client.Hello(cmp.Or(self, "localhost")); err != nil {
		return nil, err
	}
	if m.TLS != "starttls" {
		return client, nil
	}
	if offered, _ := client.Extension("STARTTLS"); !offered {
		return nil, &Refusal{Reason: "the server does not offer STARTTLS; check port and tls", OfChannel: true}
	}
	return client, client.StartTLS(m.trust)
}

func (m mailServer) logIn(client *smtp.Client) error {
	if m.User == "" {
		return nil
	}
	_, offer := client.Extension("AUTH")
	switch ways := strings.Fields(strings.ToUpper(offer)); {
	case slices.Contains(ways, "PLAIN"):
		return client.Auth(smtp.PlainAuth("", m.User, m.Password, m.Host, isLoopback(m.Host)))
	case slices.Contains(ways, "LOGIN"):
		return client.Auth(smtp.LoginAuth(m.User, m.Password, m.Host, isLoopback(m.Host)))
	}
	return &Refusal{Reason: "the server offers neither AUTH PLAIN nor AUTH LOGIN; check user, port and tls", OfChannel: true}
}

// offer names the recipients, and fails only if none is taken. Even one that is merely deferred must not hold up the
// rest, because some servers defer a mistyped domain for ever.
func (m mailServer) offer(ctx context.Context, client *smtp.Client, to []*mail.Address) (missed string, err error) {
	var reasons []string
	deferred := false
	for _, recipient := range to {
		err := client.Rcpt(envelope(recipient))
		if err == nil {
			continue
		}
		explained := m.explain(ctx, "sending to "+recipient.Address, err, true)
		if !errors.As(err, new(*textproto.Error)) {
			return "", explained
		}
		deferred = deferred || !errors.As(explained, new(*Refusal))
		reasons = append(reasons, explained.Error())
	}
	missed = strings.Join(reasons, "; ")
	switch {
	case len(reasons) < len(to):
		return missed, nil
	case deferred:
		return "", errors.New(missed)
	}
	return "", &Refusal{Reason: missed, OfChannel: true}
}

func writeLetter(client *smtp.Client, letter []byte) error {
	data, err := client.Data()
	if err != nil {
		return err
	}
	if _, err := data.Write(letter); err != nil {
		return err
	}
	return data.Close()
}

// explain sorts the failure of a step. ofChannel says whose fault a permanent rejection of that step is.
func (m mailServer) explain(ctx context.Context, step string, err error, ofChannel bool) error {
	if errors.As(err, new(*Refusal)) {
		return err
	}
	answer, answered := errors.AsType[*textproto.Error](err)
	if !answered {
		return fmt.Errorf("%s: %w", step, m.secrets.unreached(ctx, err))
	}
	reason := fmt.Sprintf("%s: the server answered %d %s", step, answer.Code, m.secrets.quote(answer.Msg))
	if answer.Code/100 == 5 {
		return &Refusal{Reason: reason, OfChannel: ofChannel}
	}
	return errors.New(reason)
}
