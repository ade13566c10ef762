package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
)

// Value is text as it was written, in which ${NAME} stands for an environment variable.
type Value string

// UnmarshalYAML keeps a number as written, so that a password 007 is not read as 7.
func (v *Value) UnmarshalYAML(node ast.Node) error {
	switch node.(type) {
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode:
		*v = Value(node.GetToken().Value)
		return nil
	}
	return yaml.NodeToValue(node, (*string)(v))
}

// Values are a list, which may be written as its one value.
type Values []Value

// UnmarshalYAML reads either.
func (v *Values) UnmarshalYAML(node ast.Node) error {
	if _, isList := node.(*ast.SequenceNode); isList {
		*v = Values{}
		return yaml.NodeToValue(node, (*[]Value)(v))
	}
	*v = Values{""}
	return (*v)[0].UnmarshalYAML(node)
}

// Resolver reads values when they are needed, and keeps the first fault.
type Resolver struct {
	Err    error
	folder string
}

func (r *Resolver) fail(key, format string, args ...any) {
	r.Err = cmp.Or(r.Err, fmt.Errorf(key+" "+format, args...))
}

var reference = regexp.MustCompile(`\$?\$\{\w+\}`)

// Text replaces each ${NAME}, for which an unset variable is a fault. $${NAME} is left as ${NAME}.
func (r *Resolver) Text(key string, v Value) string {
	return reference.ReplaceAllStringFunc(string(v), func(written string) string {
		if strings.HasPrefix(written, "$$") {
			return written[1:]
		}
		name := written[2 : len(written)-1]
		text, set := os.LookupEnv(name)
		if !set {
			r.fail(key, "needs the environment variable %s, which is not set", name)
		}
		return text
	})
}

// Texts is Text for each of a list.
func (r *Resolver) Texts(key string, values Values) (texts []string) {
	for _, v := range values {
		texts = append(texts, r.Text(key, v))
	}
	return texts
}

// Count returns a whole number within bounds, or 0 for none.
func (r *Resolver) Count(key string, v Value, least, most int) int {
	text := r.Text(key, v)
	count, err := strconv.Atoi(text)
	if v != "" && (err != nil || count < least || count > most) {
		r.fail(key, "is %q, and must be a number from %d to %d", text, least, most)
	}
	return count
}

// Path returns a path, which is relative to the file.
func (r *Resolver) Path(key string, v Value) string { return r.beside(r.Text(key, v)) }

func (r *Resolver) beside(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.folder, path)
}

// Zone returns a time zone, or nil for none.
func (r *Resolver) Zone(key string, v Value) *time.Location {
	name := r.Text(key, v)
	zone, err := time.LoadLocation(name)
	if err != nil {
		r.fail(key, "is %q, which is not a zone; use a name such as Europe/London or UTC", name)
	}
	if name == "" {
		return nil
	}
	return zone
}

// Duration returns a length of time, or 0 for none.
func (r *Resolver) Duration(key string, v Value) time.Duration {
	text := r.Text(key, v)
	duration, ok := ParseDuration(text)
	if text != "" && (!ok || duration == 0) {
		r.fail(key, "is %q, which is not a length of time such as 30s, 12h or 90d", text)
	}
	return duration
}

// ParseDuration reads a length of time, which may also be in days.
func ParseDuration(text string) (time.Duration, bool) {
	if digits, ok := strings.CutSuffix(text, "d"); ok {
		days, err := strconv.ParseUint(digits, 10, 16)
		return time.Duration(days) * 24 * time.Hour, err == nil
	}
	duration, err := time.ParseDuration(text)
	return duration, err == nil && duration >= 0
}
