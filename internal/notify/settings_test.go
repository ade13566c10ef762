package notify

import (
	"slices"
	"strings"
	"testing"
)

// Nothing here is sent: New is offline.
func TestNewNamesTheKeyAtFault(t *testing.T) {
	const remote = "https://example.com" + secretPath
	mail := func(change func(*Settings)) Settings {
		s := Settings{Type: "email", Host: "smtp.example.com", From: "a@example.com", To: []string{"b@example.com"}}
		change(&s)
		return s
	}
	for i, test := range []struct {
		key      string
		settings Settings
	}{
		{"type", Settings{Type: "pigeon"}},
		{"url", Settings{Type: "slack"}},
		{"url", Settings{Type: "slack", URL: "ftp://example.com" + secretPath}},
		{"url", Settings{Type: "slack", URL: "https://example.com/%zz" + secretPath}},
		{"url", Settings{Type: "teams", URL: "http://example.com" + secretPath}},
		{"url", Settings{Type: "webhook", URL: "https://me:" + password + "@example.com"}},
		{"", Settings{Type: "teams", URL: "http://example.com", AllowHTTP: true}},
		{"", Settings{Type: "slack", URL: remote + "\n"}},
		{"token", Settings{Type: "webhook", URL: remote, Token: token + "\nX: y"}},
		{"timeout", Settings{Type: "slack", URL: remote, Timeout: -1}},
		{"ca_cert", Settings{Type: "slack", URL: remote, CACert: "absent.pem"}},
		{"routing_key", Settings{Type: "pagerduty", RoutingKey: routingKey[:20]}},
		{"", Settings{Type: "pagerduty", RoutingKey: routingKey}},
		{"", mail(func(*Settings) {})},
		{"host", mail(func(s *Settings) { s.Host += ":25" })},
		{"port", mail(func(s *Settings) { s.Port = 70000 })},
		{"tls", mail(func(s *Settings) { s.TLS = "ssl" })},
		{"tls", mail(func(s *Settings) { s.TLS = "none" })},
		{"", mail(func(s *Settings) { s.TLS, s.AllowHTTP = "none", true })},
		{"password", mail(func(s *Settings) { s.TLS, s.AllowHTTP, s.User, s.Password = "none", true, "me", password })},
		{"password", mail(func(s *Settings) { s.User = "me" })},
		{"user", mail(func(s *Settings) { s.Password = password })},
		{"from", mail(func(s *Settings) { s.From += "\r\nBcc: c@example.com" })},
		{"to", mail(func(s *Settings) { s.To = nil })},
		{"to", mail(func(s *Settings) { s.To = []string{"nobody"} })},
	} {
		_, err := New(test.settings)
		wantNoSecret(t, err)
		key := ""
		if err != nil {
			key, _, _ = strings.Cut(err.Error(), ":")
		}
		if key != test.key {
			t.Errorf("case %d: got %v, want a fault in %q", i, err, test.key)
		}
	}
}

func TestEveryTypeHasKeys(t *testing.T) {
	for _, name := range Types() {
		if needed, optional, ok := Keys(name); !ok || len(needed) == 0 || !slices.Contains(optional, "timeout") {
			t.Errorf("%s takes %v and %v", name, needed, optional)
		}
	}
	if _, _, ok := Keys("pigeon"); ok {
		t.Error("an unknown type has keys")
	}
}
