package cli_test

import (
	"encoding/json"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// serveMatillion serves the example history, and returns the flags that reach it.
func serveMatillion(t *testing.T, withHistory bool) []string {
	t.Helper()
	history, err := os.ReadFile("../../examples/matillion-synthetic.json")
	if err != nil {
		t.Fatal(err)
	}
	var runs []json.RawMessage
	if err := json.Unmarshal(history, &runs); err != nil {
		t.Fatal(err)
	}
	mux := http.NewServeMux()
	reply := func(path, body string) {
		mux.HandleFunc("GET /rest/v1"+path, func(w http.ResponseWriter, r *http.Request) {
			if user, password, _ := r.BasicAuth(); user != "api" || password != "tiger-lily" {
				http.Error(w, `{"success":false,"msg":"Unauthorized","id":-1}`, http.StatusUnauthorized)
				return
			}
			io.WriteString(w, body)
		})
	}
	reply("/task/id/4122", string(runs[0]))
	reply("/task/id/1", `{"success":false,"msg":"No such task","id":-1}`)
	reply("/task/id/2", "<!DOCTYPE html><html><body>Sign in</body></html>")
	if withHistory {
		const project = "/group/name/Examples/project/name/Synthetic%20shop/task/"
		reply(project+"filter/by/end/range/date/2025-03-04/time/23:00/to/date/2025-03-06/time/{time}", string(history))
		reply(project+"running", "[]")
	}
	server := httptest.NewUnstartedServer(mux)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	certificate := filepath.Join(t.TempDir(), "server.pem")
	if err := os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("MATILLION_PASSWORD", "tiger-lily")
	return []string{"profile", "--matillion", server.URL, "--ca-cert", certificate, "--user", "api"}
}

func TestLiveRunIsExplainedByItsNeighbours(t *testing.T) {
	stdout, stderr, status := makespan(append(serveMatillion(t, true), "--run", "4122")...)
	if status != 0 || stderr != "" || !strings.Contains(stdout, "held by run 4121") || !strings.Contains(stdout, "/rest/v1/task/id/4122") {
		t.Errorf("status %d\n%s%s", status, stdout, stderr)
	}
}

func TestLiveRunIsProfiledWithoutItsNeighbours(t *testing.T) {
	stdout, stderr, status := makespan(append(serveMatillion(t, false), "--run", "4122")...)
	if status != 0 || !strings.Contains(stderr, "runs around it could not be read") || !strings.Contains(stdout, "another run may have held") {
		t.Errorf("status %d\n%s%s", status, stdout, stderr)
	}
}

func TestLiveFaultsAreOneLine(t *testing.T) {
	flags := serveMatillion(t, true)
	for extra, want := range map[string]string{
		"--run 7":                "run 7 was not found",
		"--run 1":                `reply "No such task"`,
		"--run 2":                "HTML page",
		"--run 4122 --user bad":  "401 Unauthorized; check the password",
		"--run 4122 --ca-cert= ": "--ca-cert FILE",
	} {
		stdout, stderr, status := makespan(append(flags, strings.Fields(extra)...)...)
		if status != 1 || stdout != "" || strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, want) || strings.Contains(stderr, "tiger") {
			t.Errorf("%s: status %d: %s", extra, status, stderr)
		}
	}
}
