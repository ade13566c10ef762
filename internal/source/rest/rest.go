// Package rest reads from schedulers' HTTP APIs with verified certificates, time-outs and a few retries,
// and keeps credentials out of its errors.
package rest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"makespan/internal/secret"
	"makespan/internal/source"
	"makespan/internal/timeline"
)

// DefaultTimeout is how long a server may stay silent, before or during a reply.
const DefaultTimeout = time.Minute

// Connection says how to reach an API.
type Connection struct {
	URL            string
	User, Password string
	// Token is a bearer token, sent in place of the user and password.
	Token string
	// CACert is a PEM file of certificates to trust besides the system's.
	CACert string
	// AllowHTTP permits sending the password unencrypted to another machine.
	AllowHTTP bool
	// Timeout defaults to DefaultTimeout. Too short a one fails large replies that the server is slow to begin.
	Timeout time.Duration
}

// Client sends requests to one API.
type Client struct {
	connection Connection
	http       *retryablehttp.Client
	login      *login // nil unless the password is exchanged for a token
}

// CheckURL refuses an address that cannot be used, or not without exposing the password.
func (c Connection) CheckURL() (*url.URL, error) {
	address, err := url.Parse(c.URL)
	switch {
	case err != nil || address.Host == "" || (address.Scheme != "https" && address.Scheme != "http"):
		return nil, errors.New("the address must look like https://host or https://host:8443")
	case address.User != nil || address.RawQuery != "" || address.Fragment != "":
		return nil, errors.New("the address must hold no user, password, ? or #; give credentials separately")
	case address.Scheme == "http" && !c.AllowHTTP && address.Hostname() != "localhost" && !net.ParseIP(address.Hostname()).IsLoopback():
		return nil, fmt.Errorf("http://%s would receive the password unencrypted; use https://, or accept that with --allow-http", address.Host)
	}
	return address, nil
}

// NewClient checks the connection's settings without using it.
func NewClient(connection Connection) (*Client, error) {
	address, err := connection.CheckURL()
	if err != nil {
		return nil, err
	}
	connection.Token = strings.TrimSpace(connection.Token)
	connection.Timeout = cmp.Or(connection.Timeout, DefaultTimeout)
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if transport.TLSClientConfig, err = Trusting(connection.CACert, address.Hostname()); err != nil {
		return nil, err
	}
	client := retryablehttp.NewClient()
	client.Logger, client.ErrorHandler = nil, retryablehttp.PassthroughErrorHandler
	client.RetryMax, client.RetryWaitMin, client.CheckRetry = 2, 250*time.Millisecond, worthRetrying
	// A redirect leads to a login page or takes the password elsewhere.
	client.HTTPClient = &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error {
		return http.ErrUseLastResponse
	}}
	return &Client{connection: connection, http: client}, nil
}

func worthRetrying(ctx context.Context, response *http.Response, err error) (bool, error) {
	// These APIs answer 500 to a request that they will never accept.
	if IsCertificateError(err) || (err == nil && response.StatusCode == http.StatusInternalServerError) {
		return false, nil
	}
	return retryablehttp.DefaultRetryPolicy(ctx, response, err)
}

// Reply is a successful response.
type Reply struct {
	URL  string
	Body io.Reader
	Date timeline.Instant // by the server's clock, if it says
}

// StatusError is a response other than success.
type StatusError struct {
	Code   int
	Detail string
}

func (e *StatusError) Error() string {
	text := fmt.Sprintf("the server answered %d %s", e.Code, http.StatusText(e.Code))
	if e.Detail != "" && e.Detail != http.StatusText(e.Code) {
		return text + ": " + e.Detail
	}
	return text
}

// StatusOf returns the response that an error is about. Its code is 0 when the error is of another kind.
func StatusOf(err error) StatusError {
	if status := (*StatusError)(nil); errors.As(err, &status) {
		return *status
	}
	return StatusError{}
}

// Get requests a path below the API's address and passes a successful reply to use.
func (c *Client) Get(ctx context.Context, path string, use func(Reply) error) error {
	if c.login != nil {
		return c.getLoggedIn(ctx, path, use)
	}
	return c.send(ctx, path, c.connection.Token, nil, use)
}

// send posts the JSON body, or without one sends a GET.
func (c *Client) send(ctx context.Context, path, token string, body []byte, use func(Reply) error) error {
	address := c.connection.URL + path
	silent := fmt.Errorf("the server was silent for %s; check that it is up and can be reached", c.connection.Timeout)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(c.connection.Timeout, func() { cancel(silent) })
	defer watchdog.Stop()

	request, err := c.newRequest(ctx, address, token, body)
	if err != nil {
		return err
	}
	response, err := c.http.Do(request)
	if err == nil {
		defer response.Body.Close()
		if response.StatusCode/100 == 2 {
			date, _ := http.ParseTime(response.Header.Get("Date"))
			err = use(Reply{URL: address, Body: watched{response.Body, watchdog, c.connection.Timeout}, Date: timeline.At(date)})
		} else {
			err = statusError(response, token)
		}
	} else {
		err = explainConnection(err)
	}
	if err == nil {
		return nil
	}
	return secret.Hide(fmt.Errorf("%s: %w", address, cmp.Or(context.Cause(ctx), err)), token, c.connection.Password)
}

func (c *Client) newRequest(ctx context.Context, address, token string, body []byte) (*retryablehttp.Request, error) {
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	switch {
	case body != nil:
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "application/json")
		err = request.SetBody(body)
	case token != "":
		request.Header.Set("Authorization", "Bearer "+token)
	case c.connection.User != "" || c.connection.Password != "":
		request.SetBasicAuth(c.connection.User, c.connection.Password)
	}
	return request, err
}

// watched runs the watchdog only while waiting for the server, not while what it sent is being used.
type watched struct {
	body     io.Reader
	watchdog *time.Timer
	timeout  time.Duration
}

func (w watched) Read(p []byte) (int, error) {
	w.watchdog.Reset(w.timeout)
	defer w.watchdog.Stop()
	return w.body.Read(p)
}

func statusError(response *http.Response, token string) error {
	if location, err := response.Location(); err == nil {
		return &StatusError{response.StatusCode, fmt.Sprintf("it redirects to %s://%s%s; if that is not a login page, use that address",
			location.Scheme, location.Host, location.EscapedPath())}
	}
	var body struct{ Msg, Detail, Error string }
	_ = json.NewDecoder(io.LimitReader(response.Body, 64<<10)).Decode(&body) // an HTML page has no detail worth showing
	// A token is long, so it is hidden before shortening can cut it in two.
	detail := source.SafeMessage(secret.Hide(errors.New(cmp.Or(body.Msg, body.Detail, body.Error)), token).Error())
	return &StatusError{response.StatusCode, strings.Join(strings.Fields(detail), " ")}
}

func explainConnection(err error) error {
	if request := (*url.Error)(nil); errors.As(err, &request) {
		err = request.Err
	}
	if IsCertificateError(err) {
		return fmt.Errorf("%w; if the certificate is self-signed, pass it with --ca-cert FILE and use a host name that it lists", err)
	}
	return fmt.Errorf("%w; check the address and that the server is up", err)
}
