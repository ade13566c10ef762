package notify

import (
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const (
	pathSecret  = "p4thS3cretXYZ"
	querySecret = "qu3ryS3cret"
	routingKey  = "0123456789abcdef0123456789abcdef"
	token       = "t0kenS3cret"
	password    = "pa55S3cret"
	secretPath  = "/services/" + pathSecret + "?v=1&s=" + querySecret + "%2Fab"
)

var httpTypes = []string{"slack", "teams", "pagerduty", "webhook"}

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func wantIn(t tester, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Fatalf("no %q in:\n%s", want, text)
		}
	}
}

func wantNoSecret(t tester, err error) {
	t.Helper()
	for ; err != nil; err = errors.Unwrap(err) {
		for _, secret := range []string{pathSecret, querySecret, routingKey, token, password} {
			if strings.Contains(err.Error(), secret[:8]) {
				t.Fatalf("%q gives away %s", err, secret)
			}
		}
	}
}

// wantOutcome checks what a sender would make of an error, and that it holds no secret.
func wantOutcome(t tester, err error, want string) {
	t.Helper()
	wantNoSecret(t, err)
	got := "retry"
	if err == nil {
		got = "sent"
	} else if errors.As(err, new(*PartlyDelivered)) {
		got = "partly sent"
	} else if throttled, ok := errors.AsType[*Throttled](err); ok {
		got = "wait " + throttled.Wait.String()
	} else if refusal, ok := errors.AsType[*Refusal](err); ok {
		got = map[bool]string{false: "bad message", true: "bad channel"}[refusal.OfChannel]
	}
	if got != want {
		t.Fatalf("got %s (%v), want %s", got, err, want)
	}
}

func failed(n int) Alert {
	job := fmt.Sprintf("load_%d", n)
	return Alert{
		ID: fmt.Sprint("id", n), Rule: "failures", When: "failed", Incident: "prod/" + job, Severity: "error", Title: job + " failed",
		At:     time.Date(2026, 7, 1, 2, 0, n, 0, time.FixedZone("BST", 3600)),
		Source: "prod", Project: "sales", Environment: "live", Job: job, Run: "4711", Component: "Load orders", Error: "disk full",
		Details: []string{"It ran for 4m."}, Link: "https://etl.example.com/runs?a=1&b=2", Command: "makespan profile 4711",
	}
}

func failures(n int) Message {
	var message Message
	for i := range n {
		message.Alerts = append(message.Alerts, failed(i))
	}
	return message
}

func channelAt(t tester, channelType, server string, changes ...func(*Settings)) Channel {
	t.Helper()
	s := Settings{Type: channelType, URL: server + secretPath, RoutingKey: routingKey, Token: token}
	for _, change := range changes {
		change(&s)
	}
	channel, err := New(s)
	must(t, err)
	return channel
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

type request struct {
	uri    string
	header http.Header
	body   string
}

func (r request) decode(t tester, into any) {
	t.Helper()
	must(t, json.Unmarshal([]byte(r.body), into))
}

// service accepts messages as the real one is said to, and returns a function that sends one and gives its request.
func service(t *testing.T, channelType string) func(tester, Message) request {
	requests := make(chan request, 10)
	channel := channelAt(t, channelType, serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- request{r.RequestURI, r.Header, string(body)}
		if channelType != "slack" {
			w.WriteHeader(http.StatusAccepted)
		}
		io.WriteString(w, map[string]string{"slack": "ok", "pagerduty": `{"status":"success"}`}[channelType])
	}))
	ctx := t.Context()
	return func(t tester, message Message) request {
		t.Helper()
		must(t, channel.Send(ctx, message))
		if len(requests) != 1 {
			t.Fatalf("made %d requests", len(requests))
		}
		return <-requests
	}
}

// secureServer returns a server and the file of its certificate.
func secureServer(t *testing.T) (*httptest.Server, string) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(server.Close)
	file := filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	return server, file
}
