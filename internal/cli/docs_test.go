package cli_test

import (
	"bufio"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"makespan/internal/config"
)

const root = "../.."

var (
	fenced     = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")
	invocation = regexp.MustCompile("(?m)(?:^|`|cmd/)makespan((?: [a-z]+){1,2})([^`#|\n]*)")
	link       = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)`)
)

func eachPage(t *testing.T, check func(t *testing.T, page, text string)) {
	t.Helper()
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md", "examples/*.md"} {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		if len(paths) == 0 {
			t.Fatalf("no page matches %s", pattern)
		}
		for _, path := range paths {
			page := strings.TrimPrefix(path, root+"/")
			t.Run(page, func(t *testing.T) { check(t, page, contentOf(t, path)) })
		}
	}
}

func contentOf(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\\\n", " ")
}

func blocksOf(text, language string) (blocks []string) {
	for _, match := range fenced.FindAllStringSubmatch(text, -1) {
		if match[1] == language {
			blocks = append(blocks, match[2])
		}
	}
	return blocks
}

// readersOwn makes the files that a page takes its reader to have.
var readersOwn = map[string]string{
	"docs/alerts.md":          `echo 'channels: {team: {type: webhook, url: "${RECEIVER}"}}' > makespan.yaml`,
	"docs/capacity.md":        `cp examples/dynamics-synthetic.csv history.csv; echo "$SERVERS" > servers.yaml`,
	"docs/sources/airflow.md": `cp examples/airflow-synthetic/* .; rm -r examples`,
	"docs/sources/dbt.md":     `cp -r examples/dbt-synthetic target`,
}

const servers = `servers:
  01@AOS1: {groups: [HEAVY], schedule: [threads: 4]}
  01@AOS2: {groups: [""], schedule: [threads: 16]}`

// A page's commands run in order, in one folder. Those that need an outside service have only their flags checked.
func TestDocumentedCommandsRun(t *testing.T) {
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(receiver.Close)
	runnable := regexp.MustCompile(`(?m)^(?:go run \./cmd/)?((?:makespan|mkdir|cp|cd) .*?)(?: +#.*)?$`)
	eachPage(t, func(t *testing.T, page, text string) {
		t.Parallel()
		folder := t.TempDir()
		if err := os.CopyFS(filepath.Join(folder, "examples"), os.DirFS(root+"/examples")); err != nil {
			t.Fatal(err)
		}
		lines := []string{readersOwn[page]}
		for _, match := range runnable.FindAllStringSubmatch(strings.Join(blocksOf(text, "sh"), ""), -1) {
			lines = append(lines, match[1])
		}
		for _, line := range lines {
			if strings.Contains(line, "example.com") {
				continue
			}
			command := exec.CommandContext(t.Context(), "sh", "-ec", line)
			command.Dir, command.Env = folder, append(os.Environ(), "RECEIVER="+receiver.URL, "SERVERS="+servers)
			if strings.HasPrefix(line, "makespan serve") {
				command.Args[2] = "exec " + line + " --listen 127.0.0.1:0"
				serveOnce(t, command)
			} else if output, err := command.CombinedOutput(); err != nil {
				t.Fatalf("%s: %v\n%s", line, err, output)
			}
		}
	})
}

func serveOnce(t *testing.T, command *exec.Cmd) {
	t.Helper()
	stderr, err := command.StderrPipe()
	if err := errors.Join(err, command.Start()); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(stderr).ReadString('\n')
	if err := errors.Join(command.Process.Signal(os.Interrupt), command.Wait()); err != nil || !strings.Contains(line, "The dashboard is at") {
		t.Fatalf("%s: %v\n%s", command.Args[2], err, line)
	}
}

func TestDocumentedFlagsExist(t *testing.T) {
	flags := regexp.MustCompile(`[ \[](--[a-z-]+)`)
	eachPage(t, func(t *testing.T, _, text string) {
		code := regexp.MustCompile("(?s)```.*?```|`[^`]+`").FindAllString(text, -1)
		for _, match := range invocation.FindAllStringSubmatch(strings.Join(code, "\n"), -1) {
			words := strings.Fields(match[1])
			if !slices.Contains([]string{"alerts", "batch", "flow"}, words[0]) {
				words = words[:1]
			}
			help, _, _ := makespan(append(words, "--help")...)
			if !strings.Contains(help, "Usage:\n  makespan "+strings.Join(words, " ")) {
				t.Errorf("%s is not a command", match[0])
			}
			for _, flag := range flags.FindAllStringSubmatch(match[2], -1) {
				if !strings.Contains(help, " "+flag[1]+" ") {
					t.Errorf("%s: there is no %s", match[0], flag[1])
				}
			}
		}
	})
}

func TestDocumentedYAMLLoads(t *testing.T) {
	t.Setenv("DATABASE_URL", "postgres://localhost/shop")
	eachPage(t, func(t *testing.T, _, text string) {
		for _, block := range blocksOf(text, "yaml") {
			path := filepath.Join(t.TempDir(), "example.yaml")
			if err := os.WriteFile(path, []byte(block), 0o600); err != nil {
				t.Fatal(err)
			}
			_, asConfiguration := config.Load(path)
			_, asFlow := config.LoadFlow(path)
			if _, asPlan := config.LoadPlan(path); asConfiguration != nil && asFlow != nil && asPlan != nil {
				t.Errorf("%s\n%v", block, errors.Join(asConfiguration, asFlow, asPlan))
			}
		}
	})
}

func TestDocumentedLinksLead(t *testing.T) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	eachPage(t, func(t *testing.T, page, text string) {
		for _, match := range link.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
			target := text
			if match[1] != "" {
				target = contentOf(t, filepath.Join(root, filepath.Dir(page), match[1]))
			}
			if match[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(target, -1), func(title []string) bool {
				return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == match[2]
			}) {
				t.Errorf("%s leads to no heading", match[0])
			}
		}
	})
}
