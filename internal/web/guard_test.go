package web_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"makespan/internal/config"
	"makespan/internal/web"
)

const password = "correct horse battery"

type change = func(*http.Request)

func host(name string) change     { return func(r *http.Request) { r.Host = name } }
func peer(address string) change  { return func(r *http.Request) { r.RemoteAddr = address } }
func offering(word string) change { return func(r *http.Request) { r.SetBasicAuth("anyone", word) } }
func named(r *http.Request)       { r.Header.Set("X-User", "ada") }

func behind(prefix string) config.Access {
	return config.Access{Proxies: []netip.Prefix{netip.MustParsePrefix(prefix)}, ProxyHeader: "X-User", PublicHost: "dash.example"}
}

func TestCheckAddress(t *testing.T) {
	for _, address := range []string{"127.0.0.1:8480", "localhost:8480", "[::1]:8480"} {
		if err := web.CheckAddress(address, config.Access{}); err != nil {
			t.Errorf("%s: %v", address, err)
		}
	}
	for _, address := range []string{":8480", "0.0.0.0:8480", "[::]:8480", "192.0.2.1:8480", "localhost.example:8480", ""} {
		for i, access := range []config.Access{
			{}, {AllowHTTP: true}, {TLSCert: "c"}, {Password: password},
			{Password: password, TLSCert: "c"}, {Password: password, AllowHTTP: true}, behind("192.0.2.0/24"),
		} {
			if err := web.CheckAddress(address, access); (err == nil) != (i >= 4) {
				t.Errorf("%q with %+v: %v", address, access, err)
			}
		}
	}
}

func TestWhoIsAnswered(t *testing.T) {
	s, locked, remote, local := emptySite(t), config.Access{Password: password}, behind("192.0.2.0/24"), behind("127.0.0.1/32")
	for name, c := range map[string]struct {
		access  config.Access
		changes []change
		want    int
	}{
		"localhost":                     {want: 200},
		"IPv6 loopback":                 {changes: []change{host("[::1]:8480")}, want: 200},
		"foreign host":                  {changes: []change{host("other.example")}, want: 421},
		"host that starts as ours":      {changes: []change{host("localhost.example:8480")}, want: 421},
		"no host":                       {changes: []change{host("")}, want: 421},
		"no password":                   {locked, nil, 401},
		"empty password":                {locked, []change{offering("")}, 401},
		"wrong password":                {locked, []change{offering(password + "!")}, 401},
		"password":                      {locked, []change{offering(password), host("dash.example")}, 200},
		"proxy":                         {remote, []change{peer("192.0.2.7:1"), named, host("dash.example")}, 200},
		"proxy, mapped to IPv6":         {remote, []change{peer("[::ffff:192.0.2.7]:1"), named}, 200},
		"proxy naming nobody":           {remote, []change{peer("192.0.2.7:1")}, 403},
		"not the proxy":                 {remote, []change{peer("198.51.100.7:1"), named}, 403},
		"not the proxy, empty password": {remote, []change{offering("")}, 403},
		"proxy on loopback":             {local, []change{named, host("dash.example")}, 200},
		"proxy on loopback, other host": {local, []change{named, host("other.example")}, 403},
	} {
		h := s.dashboard(c.access).Handler()
		for _, path := range []string{"/", "/api/runs", "/metrics"} {
			w := ask(h, "GET", path, c.changes...)
			if w.Code != c.want || (w.Code == 401) != (w.Header().Get("WWW-Authenticate") != "") {
				t.Errorf("%s, %s: got %d, want %d", name, path, w.Code, c.want)
			}
			if policy := w.Header().Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
				t.Errorf("%s, %s: the policy is %q", name, path, policy)
			}
		}
	}
}

func TestWrongPasswordsAreSlowed(t *testing.T) {
	h := emptySite(t).dashboard(config.Access{Password: password}).Handler()
	guesser, status := peer("192.0.2.7:1"), 0
	for range 100 {
		status = ask(h, "GET", "/", guesser, offering("wrong")).Code
	}
	if right := ask(h, "GET", "/", guesser, offering(password)).Code; status != 429 || right != 429 {
		t.Errorf("after 100 guesses, a wrong one gets %d and the right one %d", status, right)
	}
	if w := ask(h, "GET", "/", peer("192.0.2.8:1"), offering(password)); w.Code != 200 {
		t.Errorf("another reader gets %d", w.Code)
	}
	if w := ask(h, "GET", "/healthz", guesser); w.Code != 200 || w.Body.String() != "ok\n" {
		t.Errorf("/healthz needs no password, but gave %d %q", w.Code, w.Body)
	}
}

func TestTLS(t *testing.T) {
	s, lender := emptySite(t), httptest.NewTLSServer(nil)
	defer lender.Close()
	certificate := lender.TLS.Certificates[0]
	access := config.Access{
		Password: password,
		TLSCert:  s.write("cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]})),
		TLSKey:   s.write("key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(certificate.PrivateKey))})),
	}
	r := must(http.NewRequest("GET", s.serve(access), nil))
	offering(password)(r)
	response, err := lender.Client().Do(r)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != 200 || response.TLS == nil || response.TLS.Version < tls.VersionTLS12 {
		t.Errorf("got %s over %+v", response.Status, response.TLS)
	}
	access.TLSKey = access.TLSCert
	if _, _, err := web.Listen("127.0.0.1:0", access); err == nil || !strings.Contains(err.Error(), "tls_key") {
		t.Errorf("with no key: %v", err)
	}
}
