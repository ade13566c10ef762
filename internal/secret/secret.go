// Package secret masks what looks like a password, token or key in free text.
package secret

import (
	"regexp"
	"strings"
	"sync"
)

// Masked replaces a secret.
const Masked = "***"

const (
	secretWord   = `pass(?:word|wd|phrase|code)|pwd|secret|credentials?|(?:api|access|account|private|master|shared|symmetric|encryption|license)[_ -]?key`
	suffixes     = `(?:_?(?:key|id|value|hash|\d+))*`
	secretName   = `[\w.-]*(?:` + secretWord + `|token)` + suffixes
	notBareToken = `(?:[\w.-]*(?:` + secretWord + `)|[\w.-]+token|(?:access|api|auth|session|invalid|expired) token)` + suffixes
	// A quoted value that was cut short is masked to the end of the text.
	quoted = `'(?:[^'\\]|''|\\.)*(?:'|\\?$)|"(?:[^"\\]|""|\\.)*(?:"|\\?$)|\\"[^"]*(?:"|$)|\{(?:[^}]|\}\})*(?:\}|$)`
	value  = `(?:` + quoted + `|[^\s;&]*[^\s;&,)}])`
)

// Each pattern's first group, and second if it has one, is the context to keep around the secret.
// They are compiled on first use, since most runs have no message to mask.
var patterns = sync.OnceValue(func() []*regexp.Regexp {
	var compiled []*regexp.Regexp
	for _, pattern := range []string{
		`(?s)()-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)`,
		`(?i)(\b[a-z][a-z0-9+.-]*://[^\s/:@]*:)(?:[^\s/]*|[^\s@/]*[^\s@/\d][^\s@/]*/[^\s@]*)(@)`,
		`(?i)(\b[a-z][a-z0-9+.-]*://)[\w.~-]{20,}(@)`,
		`(?i)(\bjdbc:oracle:\w+:[^\s/@]+/)\S+(@)`,
		`(?i)(\b(?:sqlplus|sqlldr|expdp|impdp)\s+(?:-\w+\s+)*[^\s/]+/)[^\s@]+`,
		`(\b[\w.-]+:)\S+(@tcp\()`,
		`(?i)(\b(?:proxy-)?authorization\\?["']?\s*[:=]\s*\\?["']?(?:(?:basic|bearer|digest|token|negotiate)\s+)?)[^\s"',;\\]+`,
		`(?i)(\bbearer\s+)[\w.~+/=-]{8,}`,
		`(?i)(\b(?:set-)?cookie:\s*)[^\r\n]+`,
		`(?is)(\bidentified\s+(?:with\s+\S+\s+)?by\s+(?:password\s+)?)` + value,
		`(?is)(\b(?:` + secretName + `|pass|pw)\\?["']?\s*(?:=>|:=|[:=])\s*N?)` + `(?:\([^)]*(?:\)|$)|` + value + `)`,
		// A bare "token" before a quote is how parsers report syntax errors.
		`(?is)(\b(?:` + notBareToken + `)\s+(?:is\s+|as\s+)?[NE]?)(?:` + quoted + `)`,
		`(?is)((?:^|\s)--?` + secretName + `\s+)` + value,
		`(?is)(<` + secretName + `>)[^<]*`,
		`(\bcurl\b.*?\s(?:-u|--user)[ =]?["']?[^\s:]+:)[^\s"']+`,
		`(\b(?:mysql|mysqldump|mariadb)\b.*?\s-p)` + value,
		`(\b(?:sqlcmd|bcp|osql)\b.*?\s-P\s*)` + value,
		`(?i)([?&](?:sig|signature|key|code|x-amz-signature|x-goog-signature)=)[^\s&"']+`,
		`(?i)(hooks\.slack\.com/|\.webhook\.office\.com/)[^\s"']+`,
		`()\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_\w{20,}|github_pat_\w{20,}|xox[abeprs]-[\w-]{10,}|AIza[\w-]{30,}|[sr]k[_-](?:live|test|proj)[_-][\w-]{10,}|dapi[0-9a-f]{32}|eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?)`,
	} {
		compiled = append(compiled, regexp.MustCompile(pattern))
	}
	return compiled
})

// Every pattern needs one of these, and looking for them is far cheaper than running the patterns.
var clues = []string{
	"pass", "pw", "secret", "token", "credential", "key", "@", "authorization", "bearer", "cookie", "identified",
	"sql", "pdp", "curl", "mariadb", "bcp", "sig", "code=", "hook", "akia", "asia", "_", "xox", "aiza", "k-", "dapi", "eyj",
}

// Mask returns text with whatever looks like a secret replaced by Masked.
func Mask(text string) string {
	lower := strings.ToLower(text)
	for _, clue := range clues {
		if strings.Contains(lower, clue) {
			for _, pattern := range patterns() {
				text = pattern.ReplaceAllString(text, "${1}"+Masked+"${2}")
			}
			break
		}
	}
	return text
}

// Hide returns err with the given secrets masked in its text, for servers and drivers that repeat what they were sent.
func Hide(err error, secrets ...string) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	for _, secret := range secrets {
		// Masking a very short secret wherever its letters occur would spell it out.
		if len(secret) >= 4 {
			text = strings.ReplaceAll(text, secret, Masked)
		}
	}
	return hiddenError{text, err}
}

type hiddenError struct {
	text  string
	cause error
}

func (e hiddenError) Error() string { return e.text }
func (e hiddenError) Unwrap() error { return e.cause }
