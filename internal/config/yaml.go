package config

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/goccy/go-yaml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"makespan/internal/secret"
)

func decode(text []byte, into any) error {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return err
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	if err := checkLimits(text); err != nil {
		return err
	}
	err = yaml.UnmarshalWithOptions(text, into, yaml.Strict())
	// The library's own text quotes the lines around the fault, which may hold a password.
	if fault := yaml.Error(nil); errors.As(err, &fault) && fault.GetToken() != nil {
		line := fault.GetToken().Position.Line
		return fmt.Errorf("line %d: %s%s", line, withoutValues(fault.GetMessage(), text), hint(text, line))
	}
	return err
}

// hint names a slip that is hard to see in a line with a fault.
func hint(text []byte, line int) string {
	switch lines := strings.Split(string(text), "\n"); {
	case line < 1 || line > len(lines):
	case strings.HasPrefix(strings.TrimLeft(lines[line-1], " "), "\t"):
		return "; indent with spaces, not tabs"
	case strings.Contains(lines[line-1], "\u00a0"):
		return "; the line has a no-break space, as text from a web page may, so type its spaces again"
	case starFirst.MatchString(lines[line-1]):
		return "; put a value that begins with * or @ in quotes"
	}
	return ""
}

var (
	quoted    = regexp.MustCompile(`"[^"]*"|'[^']{2,}'`)
	plainKey  = regexp.MustCompile(`^[a-z_]+([A-Z-][a-z]+)*$`)
	starFirst = regexp.MustCompile(`: +[*@]`)
)

// withoutValues keeps of the text that a message quotes only what is plainly a key. The rest may be part of a password.
func withoutValues(message string, text []byte) string {
	return quoted.ReplaceAllStringFunc(strings.Replace(message, "unknown field", "unknown key", 1), func(quote string) string {
		if key := quote[1 : len(quote)-1]; plainKey.MatchString(key) && bytes.Contains(text, []byte(key+":")) {
			return quote
		}
		return secret.Masked
	})
}
