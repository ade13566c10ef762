package pega

import (
	"bytes"
	"regexp"
	"strconv"

	"makespan/internal/timeline"
)

// Java separates thousands as the server's locale does.
const whole = `(\d{1,3}(?:[,.' \x{a0}\x{202f}]\d{3}){1,3}|\d{1,12})`

var (
	overThreshold = regexp.MustCompile(`threshold of [^:]{1,20}: *` + whole + ` ?ms`)
	flowNamed     = regexp.MustCompile(`data flow (?:name )?\[([^\]]*)\]`)
	runNamed      = regexp.MustCompile(`[Rr]un \[([^\]]*)\]`)
	slowestNamed  = regexp.MustCompile(`Slowest stage \[(.*?)\] with`)
	tooManyRows   = regexp.MustCompile(`Shape (\S+) retrieved too many \(` + whole + `\) rows.*?[{ ]name=([^,}]*)[,}]`)
)

// captured returns the pattern's first group, or nil.
func captured(pattern *regexp.Regexp, text []byte) []byte {
	if match := pattern.FindSubmatch(text); match != nil {
		return match[1]
	}
	return nil
}

func digits(text []byte) (n int64) {
	for _, c := range text {
		if isDigit(c) {
			n = n*10 + int64(c-'0')
		}
	}
	return n
}

// took is the time that an entry's sentence states or, failing that, its field does.
func (e entry) took(sentence []byte) (timeline.Millis, bool) {
	if number := captured(overThreshold, sentence); number != nil {
		return timeline.Millis(digits(number)), true
	}
	n, err := strconv.ParseUint(string(bytes.TrimSpace(e.observed)), 10, 40)
	return timeline.Millis(n), err == nil
}
