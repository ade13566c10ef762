package notify

import (
	"net/url"
	"strings"
	"unicode"
)

const (
	ellipsis    = "…"
	longestLink = 1000
)

// clean removes what could disguise text or drive a terminal. It keeps newlines and tabs.
func clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return r
		case r == '\u2028' || r == '\u2029':
			return '\n'
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, text)
}

func oneLine(text string) string { return strings.Join(strings.Fields(clean(text)), " ") }

// cut keeps the start of a text. Sizes are in bytes, which is safe however a service counts characters.
func cut(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:max(0, size-len(ellipsis))], "") + ellipsis
}

// cutMiddle keeps both ends of an error, since a traceback ends with its cause.
func cutMiddle(text string, size int) string {
	if len(text) <= size {
		return text
	}
	tail := size / 3
	return cut(text, size-tail) + strings.ToValidUTF8(text[len(text)-tail:], "")
}

var linkEscaper = strings.NewReplacer(" ", "%20", "<", "%3C", ">", "%3E", "|", "%7C", `"`, "%22", "`", "%60")

// webLink returns a link that can end no markup around it, or nothing unless it is http(s).
func webLink(link string) string {
	address, err := url.Parse(link)
	if err != nil || clean(link) != link || strings.ContainsAny(link, "\n\t") || !isWeb(address) || address.User != nil {
		return ""
	}
	return linkEscaper.Replace(link)
}

func isWeb(address *url.URL) bool {
	return address.Hostname() != "" && (address.Scheme == "https" || address.Scheme == "http")
}
