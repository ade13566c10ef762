package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	longestReply = 4 << 10
	defaultWait  = 30 * time.Second
	longestWait  = time.Hour
)

// endpoint is an address that takes JSON.
type endpoint struct {
	url, token string
	timeout    time.Duration
	// A bare transport, unlike a client, follows no redirect and puts no URL in its errors.
	transport *http.Transport
	secrets   secrets
}

type reply struct {
	status int
	body   string
}

func newEndpoint(s Settings) (endpoint, error) {
	address, err := url.Parse(s.URL)
	switch {
	case s.URL == "":
		return endpoint{}, errors.New("url: is needed")
	case err != nil || !isWeb(address) || strings.Contains(s.URL, " "):
		return endpoint{}, errors.New("url: must look like https://host/path")
	case address.User != nil:
		return endpoint{}, errors.New("url: must hold no user or password")
	case address.Scheme == "http" && !s.AllowHTTP && !isLoopback(address.Hostname()):
		return endpoint{}, errors.New("url: http:// would send alerts and secrets unencrypted; use https://, or accept that with allow_http")
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	// Requests are rare, and an idle connection that a firewall has dropped would cost a whole time-out.
	transport.DisableKeepAlives = true
	if transport.TLSClientConfig, err = s.tlsConfig(address.Hostname()); err != nil {
		return endpoint{}, err
	}
	hidden := []string{s.Token, s.RoutingKey, address.RequestURI(), address.Path, address.RawQuery}
	hidden = append(hidden, strings.Split(address.Path, "/")...)
	for _, values := range address.Query() {
		hidden = append(hidden, values...)
	}
	return endpoint{url: s.URL, timeout: s.Timeout, transport: transport, secrets: secretsOf(hidden...)}, nil
}

// encode leaves <, > and & as they are, which would otherwise take six bytes each.
func encode(payload any) ([]byte, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(payload)
	return body.Bytes(), err
}

// post makes one request. accepted says whether a 2xx reply is the service's own, and not that of a proxy before it.
func (e endpoint) post(ctx context.Context, payload any, accepted func(reply) bool) error {
	body, err := encode(payload)
	if err != nil {
		return &Refusal{Reason: "writing the message: " + err.Error()}
	}
	ctx, cancel := within(ctx, e.timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(body))
	if err != nil {
		return &Refusal{Reason: "the url cannot be requested", OfChannel: true}
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "makespan")
	if e.token != "" {
		request.Header.Set("Authorization", "Bearer "+e.token)
	}
	response, err := e.transport.RoundTrip(request)
	if err != nil {
		return e.secrets.unreached(ctx, err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, longestReply))
	answer := reply{response.StatusCode, strings.TrimSpace(string(text))}
	if answer.status/100 == 2 && accepted(answer) {
		return nil
	}
	reason := strings.TrimSpace(fmt.Sprintf("the server answered %d %s", answer.status, http.StatusText(answer.status)))
	// A page of HTML says nothing useful, and a reply that was cut short may end in half a secret.
	if err == nil && len(text) < longestReply && answer.body != "" && answer.body[0] != '<' && answer.status/100 != 3 {
		reason += ": " + e.secrets.quote(answer.body)
	}
	return statusError(answer.status, reason, response.Header)
}

func statusError(status int, reason string, header http.Header) error {
	switch {
	case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable && header.Get("Retry-After") != "":
		return &Throttled{Reason: reason, Wait: retryAfter(header)}
	case status/100 == 2:
		return errors.New(reason + ", which is not how the service accepts a message; check the url and any proxy")
	case status/100 == 3:
		return &Refusal{Reason: reason + "; redirects are not followed, so check the url", OfChannel: true}
	case status/100 != 4, status == http.StatusRequestTimeout, status == http.StatusTooEarly:
		return errors.New(reason)
	case status == http.StatusBadRequest, status == http.StatusConflict,
		status == http.StatusRequestEntityTooLarge, status == http.StatusUnprocessableEntity:
		return &Refusal{Reason: reason}
	}
	return &Refusal{Reason: reason, OfChannel: true}
}

func retryAfter(header http.Header) time.Duration {
	value, wait := header.Get("Retry-After"), defaultWait
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		wait = time.Duration(seconds) * time.Second
	} else if until, err := http.ParseTime(value); err == nil {
		// The date is by the server's clock, which may differ from ours.
		now, err := http.ParseTime(header.Get("Date"))
		if err != nil {
			now = time.Now()
		}
		wait = until.Sub(now)
	}
	return min(max(wait, time.Second), longestWait)
}
