package notify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestStatusesAreSorted(t *testing.T) {
	for _, test := range []struct {
		status           int
		retryAfter, want string
	}{
		{302, "", "bad channel"}, {307, "", "bad channel"},
		{400, "", "bad message"}, {413, "", "bad message"},
		{401, "", "bad channel"}, {403, "", "bad channel"}, {404, "", "bad channel"}, {410, "", "bad channel"},
		{408, "", "retry"}, {500, "", "retry"}, {503, "", "retry"},
		{503, "7", "wait 7s"}, {429, "", "wait 30s"}, {429, "-5", "wait 30s"}, {429, "0", "wait 1s"},
		{429, "99999999999999999999999", "wait 1h0m0s"}, {429, "Wed, 01 Jul 2026 02:02:00 GMT", "wait 2m0s"},
	} {
		for _, channelType := range httpTypes {
			t.Run(fmt.Sprint(channelType, test.status), func(t *testing.T) {
				var requests atomic.Int32
				server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
					requests.Add(1)
					w.Header().Set("Date", "Wed, 01 Jul 2026 02:00:00 GMT")
					w.Header().Set("Retry-After", test.retryAfter)
					w.Header().Set("Location", secretPath)
					w.WriteHeader(test.status)
					io.WriteString(w, strings.Join([]string{"no_good", secretPath, url.QueryEscape(secretPath), token, routingKey}, " "))
				})
				err := channelAt(t, channelType, server).Send(t.Context(), failures(1))
				wantOutcome(t, err, test.want)
				if test.status >= 400 {
					wantIn(t, err.Error(), "no_good")
				}
				if requests.Load() != 1 {
					t.Errorf("made %d requests", requests.Load())
				}
			})
		}
	}
}

func TestOnlyTheServiceCanAccept(t *testing.T) {
	for _, test := range []struct {
		channelType string
		status      int
		body, want  string
	}{
		{"slack", 200, "<html>Log in</html>", "retry"}, {"slack", 200, "", "retry"},
		{"teams", 200, "<html>Log in</html>", "retry"}, {"teams", 200, "1", "sent"},
		{"pagerduty", 200, `{"status":"success"}`, "retry"}, {"pagerduty", 202, "queued", "retry"},
		{"pagerduty", 400, "Invalid routing key", "bad channel"},
		{"webhook", 204, "", "sent"},
	} {
		server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(test.status)
			io.WriteString(w, test.body)
		})
		wantOutcome(t, channelAt(t, test.channelType, server).Send(t.Context(), failures(1)), test.want)
	}
}

func TestBrokenServers(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	endless := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = io.WriteString(w, pathSecret)
		}
	})
	garbled := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if connection, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(connection, secretPath+"\r\n\r\n")
			_ = connection.Close()
		}
	})
	for _, server := range []string{closed.URL, endless, garbled} {
		wantOutcome(t, channelAt(t, "slack", server).Send(t.Context(), failures(1)), "retry")
	}
}

func TestSilentServer(t *testing.T) {
	server := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	wantPatienceEnds(t, func(timeout time.Duration) Channel {
		return channelAt(t, "slack", server, func(s *Settings) { s.Timeout = timeout })
	})
}

func wantPatienceEnds(t *testing.T, silent func(timeout time.Duration) Channel) {
	t.Helper()
	err := silent(20*time.Millisecond).Send(t.Context(), failures(1))
	wantOutcome(t, err, "retry")
	wantIn(t, err.Error(), "timeout of 20ms")

	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, cancel)
	if err := silent(time.Hour).Send(ctx, failures(1)); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling, got %v", err)
	}
}

func TestOwnCertificate(t *testing.T) {
	server, file := secureServer(t)
	err := channelAt(t, "webhook", server.URL).Send(t.Context(), failures(1))
	wantOutcome(t, err, "retry")
	wantIn(t, err.Error(), "ca_cert")
	must(t, channelAt(t, "webhook", server.URL, func(s *Settings) { s.CACert = file }).Send(t.Context(), failures(1)))
}
