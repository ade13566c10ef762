package sqldb

import (
	"net/url"
	"regexp"
	"strings"

	"makespan/internal/secret"
)

var (
	secretParameter = regexp.MustCompile(`(?i)(?:^|[?&;\s])[\w%+-]*(?:password|passwd|pwd|secret|token)\w*\s*=`)
	schemePrefix    = regexp.MustCompile(`^(?:\w+:)+//`)
)

// Redact returns a database's URL for display. The URL may be malformed, so where it is unclear how far a password
// goes, more is masked.
func Redact(address string) string {
	if strings.HasPrefix(address, "sqlite:") {
		return address
	}
	scheme := schemePrefix.FindString(address)
	rest, tail := address[len(scheme):], ""
	if at := secretParameter.FindStringIndex(rest); at != nil {
		// What looks like a parameter may be the middle of the password before the host.
		if colon := strings.IndexByte(rest[:at[0]], ':'); colon >= 0 && strings.Contains(rest[at[1]:], "@") {
			return scheme + rest[:colon+1] + secret.Masked
		}
		rest, tail = rest[:at[1]], secret.Masked
	}
	if colon, at := strings.IndexByte(rest, ':'), strings.LastIndexByte(rest, '@'); colon >= 0 && colon < at {
		rest = rest[:colon+1] + secret.Masked + rest[at:]
	}
	return scheme + rest + tail
}

// secretsIn lists a URL's passwords in each form that a driver or server might repeat.
func secretsIn(address *url.URL) (secrets []string) {
	password, _ := address.User.Password()
	passwords := []string{password}
	for name, values := range address.Query() {
		if secretParameter.MatchString(name + "=") {
			passwords = append(passwords, values...)
		}
	}
	for _, password := range passwords {
		secrets = append(secrets, url.QueryEscape(password), url.UserPassword("", password).String()[1:], password)
	}
	return secrets
}
