package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"makespan/internal/config"
	"makespan/internal/report"
)

func isLoopback(hostAndPort string) bool {
	host, _, err := net.SplitHostPort(hostAndPort)
	if err != nil {
		host = strings.Trim(hostAndPort, "[]")
	}
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// CheckAddress refuses to show the dashboard beyond this machine to just anyone, or to have its password sent in the clear.
func CheckAddress(address string, access config.Access) error {
	switch {
	case isLoopback(address):
	case access.Password == "" && len(access.Proxies) == 0:
		return errors.New(address + " is not loopback, so the dashboard needs dashboard.password or dashboard.trusted_proxy in the configuration")
	case access.Password != "" && access.TLSCert == "" && !access.AllowHTTP:
		return errors.New("the password would cross the network unencrypted; set dashboard.tls_cert and tls_key, or allow_http if a proxy adds TLS")
	}
	return nil
}

// A guard decides who is answered.
type guard struct {
	config.Access
	// guesses slow down whoever tries passwords. Addresses share them by hash, so one guesser seldom shuts out another reader.
	guesses []*rate.Limiter
	next    http.Handler
}

func guarded(access config.Access, next http.Handler) http.Handler {
	g := guard{access, make([]*rate.Limiter, 64), next}
	for i := range g.guesses {
		g.guesses[i] = rate.NewLimiter(rate.Every(time.Second), 30)
	}
	return g
}

func (g guard) guessesOf(r *http.Request) *rate.Limiter {
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	return g.guesses[int(sha256.Sum256([]byte(host))[0])%len(g.guesses)]
}

func (g guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range map[string]string{
		"Content-Security-Policy": report.ContentSecurityPolicy() + "; frame-ancestors 'none'", "X-Content-Type-Options": "nosniff",
		"Referrer-Policy": "no-referrer", "Cache-Control": "no-store", "Cross-Origin-Resource-Policy": "same-origin",
	} {
		w.Header().Set(name, value)
	}
	_, password, offered := r.BasicAuth()
	given, wanted := sha256.Sum256([]byte(password)), sha256.Sum256([]byte(g.Password))
	switch open := g.Password == "" && len(g.Proxies) == 0; {
	case open && !isLoopback(r.Host):
		// A page elsewhere can point its own name at this machine.
		http.Error(w, "This dashboard answers only to localhost, unless it has a password or a trusted proxy.", http.StatusMisdirectedRequest)
	case open || r.URL.Path == "/healthz" || g.isFromProxy(r):
		g.next.ServeHTTP(w, r)
	case g.Password == "":
		http.Error(w, "This dashboard is reached through its proxy.", http.StatusForbidden)
	case offered && g.guessesOf(r).Tokens() < 1:
		w.Header().Set("Retry-After", "1")
		http.Error(w, "Too many wrong passwords have been tried.", http.StatusTooManyRequests)
	case subtle.ConstantTimeCompare(given[:], wanted[:]) == 1:
		g.next.ServeHTTP(w, r)
	default:
		if offered {
			g.guessesOf(r).Allow()
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="makespan", charset="UTF-8"`)
		http.Error(w, "Give any name, and the dashboard's password.", http.StatusUnauthorized)
	}
}

// isFromProxy goes by the connection. A browser on this machine looks the same as a proxy on it, so there the Host must
// also be ours.
func (g guard) isFromProxy(r *http.Request) bool {
	peer, err := netip.ParseAddrPort(r.RemoteAddr)
	if err != nil || g.ProxyHeader == "" || r.Header.Get(g.ProxyHeader) == "" {
		return false
	}
	if peer.Addr().IsLoopback() && !isLoopback(r.Host) && !strings.EqualFold(r.Host, g.PublicHost) {
		return false
	}
	return slices.ContainsFunc(g.Proxies, func(proxy netip.Prefix) bool { return proxy.Contains(peer.Addr().Unmap()) })
}
