// Package secret masks what looks like a password, token or key in free text.
package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Masked replaces a secret.
const Masked = "***"

const (
	secretWord = `pass(?:word|wd|phrase|code)|pwd|secret|credentials?|token|(?:\b|_)(?:pass|pw)|` +
		`(?:api|access|account|private|pvt|master|shared|symmetric|encryption|license|subscription)[_ -]?key`
	// A name may go on after the word, as in PASSWORD_PROD or secretAccessKey.
	secretName  = `(?:` + secretWord + `)(?:[_-]\w+|\d+|key|value|hash|string|text)?`
	secretClues = "pass pw secret credential token key"
	// A quoted value that was cut short is masked to the end of the text.
	quoted = `(?:\b[NE])?'(?:[^'\\]|''|\\.)*(?:'|\\?$)|"(?:[^"\\]|""|\\.)*(?:"|\\?$)|\\"[^"]*(?:"|$)|\{(?:[^}]|\}\})*(?:\}|$)|\$\$.*?(?:\$\$|$)`
	value  = `(?:` + quoted + `|[^\s;&]*[^\s;&,)}])`
	quote  = `\\?["']?`
	// Between a command's words, which may be a list in a Python traceback or go on to the next line.
	gap = `["',\\\s]+`
)

// A rule's pattern has a group before the secret, and may have one after it. It is tried only on text with one of its
// clues, and compiled only then, since running patterns is slow.
type rule struct {
	clues   []string
	pattern func() *regexp.Regexp
}

func newRule(clues, pattern string) rule {
	return rule{strings.Fields(clues), sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })}
}

var rules = []rule{
	newRule("-----begin", `(?s)()-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)`),
	newRule("://", `(://[^\s/:]*:)(?:[^\s/]*|[^\s@/]*[^\s@/\d][^\s@/]*/[^\s@]*)(@)`),
	newRule("http", `(https?://)[\w.~-]{20,}(@)`),
	newRule("jdbc:oracle", `(?i)(\bjdbc:oracle:\w+:[^\s/@]+/)\S+(@)`),
	newRule("sqlplus sqlldr pdp", `(?i)(\b(?:sqlplus|sqlldr|expdp|impdp)\s+(?:-\w+\s+)*[^\s/]+/)[^\s@]+`),
	newRule("@tcp(", `(\b[\w.-]+:)\S+(@tcp\()`),
	newRule("authorization", `(?i)(authorization`+quote+`\]?\s*[:=,]\s*`+quote+`(?:(?:basic|bearer|digest|token|negotiate|api-?key|ssws|oauth|ntlm|key|snowflake|splunk|sharedkey)\s+)?)(?:[^\s"',;\\]*"[\w.+/=-]+"|[^\s"',;\\]+)`),
	newRule("bearer", `(?i)(\bbearer\s+)[\w.~+/=-]{8,}`),
	newRule("cookie:", `(?i)(cookie:\s*)[^\r\n]+`),
	newRule("identified", `(?is)(\bidentified\s+(?:with\s+\S+\s+)?by\s+(?:password\s+)?)`+value),
	// In a connection string a value runs to the semicolon, spaces included.
	newRule("pwd= password=", `(?i)(;\s*(?:pwd|password)=)[^;{'"=\r\n]+(;)`),
	newRule(secretClues, `(?is)(`+secretName+quote+`\s*,\s*`+quote+`value`+quote+`\s*:\s*)`+value),
	newRule(secretClues, `(?is)(\(\s*["'][\w.-]*`+secretName+`["']\s*,\s*)(?:`+quoted+`)(\s*\))`),
	newRule(secretClues, `(?is)(`+secretName+quote+`\]?\s*(?:=>|:=|[:=])\s*)(?:\([^)]*(?:\)|$)|`+value+`)`),
	// A bare "token" or "secret" before a quote names something: a syntax error, or an entry in a vault.
	newRule(secretClues, `(?is)((?:password|passphrase|credentials|_(?:secret|token|key)|(?:access|api|auth|session|invalid|expired) (?:token|key))\s+(?:is\s+|as\s+)?)(?:`+quoted+`)`),
	newRule("secret", `(?is)(,\s*secret\s+)(?:`+quoted+`)`),
	newRule("-pass -pw -secret -token -key", `(?is)((?:^|[\s'"])--?[\w-]*`+secretName+gap+`)[^\s"']+`),
	newRule("</", `(?is)(<[\w.:-]*`+secretName+`>)[^<]*`),
	newRule("auth", `(?is)(\b(?:auth\s*=\s*|\w*Auth)\(\s*(?:`+quoted+`|\w+)\s*,\s*)(?:`+quoted+`)`),
	newRule("curl", `(?s)(\bcurl\b.*?[\s'"](?:-u|--user)(?:=|`+gap+`)?[^\s:]+:)[^\s"']+`),
	newRule("mysql mariadb", `(\b(?:mysql|mysqldump|mariadb)\b.*?[\s'"]-p)(?:`+quoted+`|[^\s"']+)`),
	newRule("sshpass sqlcmd bcp osql", `(\bsshpass`+gap+`-p|\b(?:sqlcmd|bcp|osql)\b.*?[\s'"]-P)(?:\s*(?:`+quoted+`)(?:\s|$)|(?:`+gap+`)?[^\s"']+)`),
	newRule("sig= signature= key= code=", `(?i)([?&](?:sig|signature|key|code|x-amz-signature|x-goog-signature)=)[^\s&"']+`),
	newRule("hooks.slack webhook.office", `(?i)(hooks\.slack\.com/|\.webhook\.office\.com/)[^\s"']+`),
	newRule("akia asia ghp_ gho_ ghu_ ghs_ ghr_ github_pat xox aiza k_live k_test sk-proj dapi eyj",
		`()\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_\w{20,}|github_pat_\w{20,}|xox[abeprs]-[\w-]{10,}|AIza[\w-]{30,}|[sr]k[_-](?:live|test|proj)[_-][\w-]{10,}|dapi[0-9a-f]{32}|eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?)`),
}

// Words that begin an explanation, as in "token: Connection refused", and that nobody's secret is.
var explanation = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?i:yes|no|none|null|not|true|false|connection|access|permission|authentication|invalid|expired|missing|unable|failed|error|` +
		`cannot|could|timed|timeout|required|the|an?|select|from|where)|[A-Z]\w+(?:Exception|Error|Denied))[.:]?$`)
})

// Mask returns text with whatever looks like a secret replaced by Masked.
func Mask(text string) string {
	lower := strings.ToLower(text)
	for _, rule := range rules {
		if slices.ContainsFunc(rule.clues, func(clue string) bool { return strings.Contains(lower, clue) }) {
			text = rule.apply(text)
		}
	}
	return text
}

func (r rule) apply(text string) string {
	var masked strings.Builder
	done := 0
	for _, match := range r.pattern().FindAllStringSubmatchIndex(text, -1) {
		from, to := match[3], match[1]
		if len(match) > 4 {
			to = match[4]
		}
		if before := text[:from]; strings.HasSuffix(before, " ") && !strings.HasSuffix(before, "= ") && explanation().MatchString(text[from:to]) {
			continue
		}
		masked.WriteString(text[done:from] + Masked)
		done = to
	}
	return masked.String() + text[done:]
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
