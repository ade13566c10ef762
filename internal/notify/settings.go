package notify

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strings"
	"time"

	"makespan/internal/source/rest"
)

// DefaultTimeout is how long one Send may take.
const DefaultTimeout = 30 * time.Second

// Settings describe a channel. Keys says which of them each type reads.
type Settings struct {
	Type, URL, RoutingKey, Token string
	// CACert is a PEM file of certificates to trust besides the system's.
	CACert string
	// AllowHTTP permits sending unencrypted to another machine, but never a mail password.
	AllowHTTP bool
	// Timeout defaults to DefaultTimeout. Too short a one repeats messages that did arrive.
	Timeout time.Duration

	Host string
	// Port defaults to the usual one for TLS.
	Port int
	// TLS is starttls (the default, which the server must then offer), tls or none.
	TLS                  string
	User, Password, From string
	To                   []string
}

var channelTypes = map[string]struct {
	needed, optional []string
	build            func(Settings) (Channel, error)
}{
	"slack":     {[]string{"url"}, nil, newSlack},
	"teams":     {[]string{"url"}, nil, newTeams},
	"pagerduty": {[]string{"routing_key"}, []string{"url"}, newPagerDuty},
	"webhook":   {[]string{"url"}, []string{"token"}, newWebhook},
	"email":     {[]string{"host", "from", "to"}, []string{"port", "tls", "user", "password"}, newEmail},
}

// Types returns the types of channel in alphabetical order.
func Types() []string { return slices.Sorted(maps.Keys(channelTypes)) }

// Keys returns the yaml keys, besides type, that a type of channel takes.
func Keys(channelType string) (needed, optional []string, ok bool) {
	known, ok := channelTypes[channelType]
	if !ok {
		return nil, nil, false
	}
	return slices.Clone(known.needed), slices.Concat(known.optional, []string{"ca_cert", "allow_http", "timeout"}), true
}

// TracksIncidents reports whether a type of channel opens or closes one incident with each message.
func TracksIncidents(channelType string) bool { return channelType == "pagerduty" }

// New checks the settings without using the network. Its errors begin with the yaml key at fault.
func New(s Settings) (Channel, error) {
	known, ok := channelTypes[s.Type]
	if !ok {
		return nil, fmt.Errorf("type: %q is not one of %s", s.Type, strings.Join(Types(), ", "))
	}
	if s.Timeout < 0 {
		return nil, errors.New("timeout: must not be negative")
	}
	s.Timeout = cmp.Or(s.Timeout, DefaultTimeout)
	// A secret read from a file often ends in a newline.
	s.URL, s.RoutingKey, s.Token = strings.TrimSpace(s.URL), strings.TrimSpace(s.RoutingKey), strings.TrimSpace(s.Token)
	return known.build(s)
}

func (s Settings) tlsConfig(host string) (*tls.Config, error) {
	config, err := rest.Trusting(s.CACert, host)
	if err != nil {
		return nil, fmt.Errorf("ca_cert: %w", err)
	}
	return cmp.Or(config, &tls.Config{MinVersion: tls.VersionTLS12}), nil
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
