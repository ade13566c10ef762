package rest_test

import (
	"crypto/ed25519"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"math/big"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"makespan/internal/source/rest"
)

func get(t *testing.T, connection rest.Connection) (body string, err error) {
	t.Helper()
	client, err := rest.NewClient(connection)
	if err != nil {
		return "", err
	}
	err = client.Get(t.Context(), "/x", func(reply rest.Reply) error {
		text, err := io.ReadAll(reply.Body)
		body = string(text)
		return err
	})
	return body, err
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("want an error with %q, got %v", want, err)
	}
}

// serveTLS starts a server with a new self-signed certificate for the names, and saves that to a file.
func serveTLS(t *testing.T, names ...string) (url, pemFile string) {
	t.Helper()
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), DNSNames: names}
	der, err := x509.CreateCertificate(nil, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "ok") }))
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	pemFile = filepath.Join(t.TempDir(), "server.pem")
	if err := os.WriteFile(pemFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), 0o600); err != nil {
		t.Fatal(err)
	}
	return strings.Replace(server.URL, "127.0.0.1", "localhost", 1), pemFile
}

func TestCertificatesAreVerified(t *testing.T) {
	named, namedFile := serveTLS(t, "localhost")
	misnamed, misnamedFile := serveTLS(t, "other.example.com")
	nameless, namelessFile := serveTLS(t)
	for _, trusted := range []rest.Connection{{URL: named, CACert: namedFile}, {URL: nameless, CACert: namelessFile}} {
		if body, err := get(t, trusted); body != "ok" {
			t.Errorf("%s: %v", trusted.URL, err)
		}
	}
	for _, refused := range []rest.Connection{{URL: named}, {URL: nameless}, {URL: misnamed, CACert: misnamedFile}, {URL: nameless, CACert: namedFile}} {
		_, err := get(t, refused)
		wantError(t, err, "--ca-cert")
	}
}

func serve(t *testing.T, handler http.HandlerFunc) rest.Connection {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return rest.Connection{URL: server.URL, User: "api", Password: "tiger-lily"}
}

func TestBusyServersAreRetried(t *testing.T) {
	var requests atomic.Int32
	body, err := get(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		io.WriteString(w, "ok")
	}))
	if body != "ok" || requests.Load() != 2 {
		t.Errorf("%q after %d requests: %v", body, requests.Load(), err)
	}
}

func TestSilenceTimesOut(t *testing.T) {
	for _, begun := range []bool{false, true} {
		connection := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if begun {
				w.(http.Flusher).Flush()
			}
			<-r.Context().Done()
		})
		connection.Timeout = 50 * time.Millisecond
		_, err := get(t, connection)
		wantError(t, err, "silent for 50ms")
	}
}

func TestThePasswordGoesNowhereElse(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	_, err := get(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, elsewhere.URL+"/login?token=abc", http.StatusFound)
	}))
	wantError(t, err, "redirects to "+elsewhere.URL+"/login;")

	_, err = get(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		http.Error(w, `{"msg":"no user has `+password+`"}`, http.StatusUnauthorized)
	}))
	wantError(t, err, "401 Unauthorized: no user has ***")

	for url, want := range map[string]string{"http://etl.invalid": "unencrypted", "https://api:tiger@etl.invalid": "no user, password", "etl.invalid": "must look like"} {
		_, err := rest.NewClient(rest.Connection{URL: url})
		wantError(t, err, want)
	}
}
