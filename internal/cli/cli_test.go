package cli_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"flag"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/htmlindex"

	"makespan/internal/cli"
	"makespan/internal/sqldb/sqldbtest"
)

var update = flag.Bool("update", false, "rewrite the expected output in the scripts")

func TestMain(m *testing.M) {
	program := func() { os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
	// A batch job starts its flows as /proc/PID/exe, which would otherwise run these tests again.
	if filepath.Base(os.Args[0]) == "exe" {
		program()
	}
	testscript.Main(withServers{m}, map[string]func(){"makespan": program})
}

type withServers struct{ m *testing.M }

func (w withServers) Run() int { return sqldbtest.Main(w.m) }

func TestScripts(t *testing.T) {
	examples, err := filepath.Abs("../../examples")
	if err != nil {
		t.Fatal(err)
	}
	receiver := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(receiver.Close)
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("RECEIVER", receiver.URL)
			return os.CopyFS(filepath.Join(env.WorkDir, "examples"), os.DirFS(examples))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"refuses": refuses, "undate": undate, "resave": resave},
	})
}

// refuses STATUS PATTERN ARGS... expects makespan to print nothing but one line of error.
func refuses(ts *testscript.TestScript, _ bool, args []string) {
	var exit *exec.ExitError
	if err := ts.Exec("makespan", args[2:]...); !errors.As(err, &exit) || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("want exit status %s, got %v", args[0], err)
	}
	stderr := ts.ReadFile("stderr")
	if ts.ReadFile("stdout") != "" || strings.Count(stderr, "\n") != 1 || !regexp.MustCompile(args[1]).MatchString(stderr) {
		ts.Fatalf("want one line of error matching %q", args[1])
	}
}

// undate removes from standard output when the report was made, and by which version.
func undate(ts *testscript.TestScript, _ bool, _ []string) {
	dated := regexp.MustCompile(`(?m)(^  Report +makespan|"generated_at":|"makespan_version":).*$`)
	_, err := ts.Stdout().Write(dated.ReplaceAll([]byte(ts.ReadFile("stdout")), []byte("$1")))
	ts.Check(err)
}

// resave FROM TO HOW saves a file again: gzipped, with a byte order mark, or in an encoding.
func resave(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	for _, how := range args[2:] {
		switch how {
		case "gzip":
			var zipped bytes.Buffer
			w := gzip.NewWriter(&zipped)
			_, err := w.Write([]byte(text))
			ts.Check(errors.Join(err, w.Close()))
			text = zipped.String()
		case "bom":
			text = "\uFEFF" + text
		case "half":
			text = text[:len(text)/2]
		default:
			encoding, err := htmlindex.Get(how)
			ts.Check(err)
			text, err = encoding.NewEncoder().String(text)
			ts.Check(err)
		}
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(text), 0o600))
}

// makespan runs the program in this process.
func makespan(args ...string) (stdout, stderr string, status int) {
	var out, errs bytes.Buffer
	status = cli.Run(args, strings.NewReader(""), &out, &errs)
	return out.String(), errs.String(), status
}
