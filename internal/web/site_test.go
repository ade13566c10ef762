package web_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"makespan/internal/app"
	"makespan/internal/cli"
	"makespan/internal/config"
	"makespan/internal/web"
)

// hostile would run, or add an element of the class injected, wherever it is not kept as text.
const hostile = `</script><script>alert(1)</script>"'><img class=injected src=x>&amp; {{.}}` + "\u202e"

var (
	nightly = "nightly " + hostile
	long    = strings.Repeat("W", 400)
	// aRun is the latest run of nightly, which is slow.
	aRun = "?" + url.Values{"job": {nightly}, "run": {"12"}}.Encode()
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A site is a folder with a configuration and a store.
type site struct {
	*testing.T
	folder string
}

func (s site) path(name string) string { return filepath.Join(s.folder, name) }

func (s site) write(name string, content []byte) string {
	if err := os.WriteFile(s.path(name), content, 0o600); err != nil {
		s.Fatal(err)
	}
	return s.path(name)
}

func (s site) makespan(args ...string) []byte {
	s.Helper()
	var stdout, stderr bytes.Buffer
	if status := cli.Run(append(args, "--config", s.path("makespan.yaml"), "--store", s.path("store.db")), strings.NewReader(""), &stdout, &stderr); status != 0 {
		s.Fatalf("%q: status %d: %s%s", args, status, &stdout, &stderr)
	}
	return stdout.Bytes()
}

func emptySite(t *testing.T) site {
	s := site{t, t.TempDir()}
	s.write("makespan.yaml", []byte("{}"))
	return s
}

// filledSite has synced twelve nights of a job, a failure and a run under way, and has sent their alerts.
func filledSite(t *testing.T) site {
	s, now := emptySite(t), time.Now().UTC().Truncate(time.Second)
	rows := [][]string{{"job", "run", "id", "parent", "task", "start", "end", "state", "server", "message", "threads", "run_due"}}
	add := func(job string, run int, zero time.Time, id, parent, task string, from, to int, state, message string) {
		at := func(minutes int) string { return zero.Add(time.Duration(minutes) * time.Minute).Format(time.RFC3339) }
		end := map[bool]string{true: at(to)}[state != "running"]
		rows = append(rows, []string{job, fmt.Sprint(run), id, parent, task, at(from), end, state, "server " + hostile, message, "2", at(-10)})
	}
	for run := 1; run <= 12; run++ {
		zero, each := now.AddDate(0, 0, run-12).Add(-3*time.Hour), 5+run/12*15
		add(nightly, run, zero, "load", "", "load "+hostile, 0, 4*each, "succeeded", "")
		for n := range 8 {
			add(nightly, run, zero, fmt.Sprint(n), "load", fmt.Sprint("part ", n, hostile), n/2*each, (n/2+1)*each, "succeeded", "")
		}
		add(nightly, run, zero, "long", "", long, 4*each, 4*each+2, "succeeded", "")
		add(nightly, run, zero, "needle", "", "needle "+hostile, 4*each+2, 4*each+3, "succeeded", "")
	}
	add(long, 1, now.Add(-2*time.Hour), "a", "", hostile, 0, 5, "failed", hostile+long)
	add("running "+hostile, 1, now.Add(-time.Hour), "a", "", hostile, 0, 5, "succeeded", "")
	add("running "+hostile, 1, now.Add(-time.Hour), "b", "", long, 5, 0, "running", "")
	var table bytes.Buffer
	if err := csv.NewWriter(&table).WriteAll(rows); err != nil {
		t.Fatal(err)
	}
	channel := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer channel.Close()
	s.write("makespan.yaml", fmt.Appendf(nil, "sources: {drop: {type: files, path: %q}}\nchannels: {team: {type: webhook, url: %q}}\n"+
		"jobs: {tidy: {cron: '0 2 * * *', tasks: {sweep: {run: 'true'}}}}", s.write("tasks.csv", table.Bytes()), channel.URL))
	s.makespan("sync")
	return s
}

func (s site) dashboard(access config.Access) *web.Dashboard {
	store := must(app.OpenStore(s.Context(), s.path("store.db"), true))
	s.Cleanup(func() { _ = store.Close() })
	return &web.Dashboard{
		Overview: &app.Overview{Store: store, Batch: must(must(config.Load(s.path("makespan.yaml"))).Batch()), Zone: time.UTC, Now: time.Now},
		Access:   access, Version: cli.Version(), Warn: func(err error) { s.Errorf("the dashboard warned: %v", err) },
	}
}

// serve listens on loopback until the test ends, and returns the URL.
func (s site) serve(access config.Access) string {
	d, stopped := s.dashboard(access), make(chan error)
	listener, address, err := web.Listen("127.0.0.1:0", access)
	if err != nil {
		s.Fatal(err)
	}
	go func() { stopped <- d.Serve(s.Context(), listener) }()
	s.Cleanup(func() {
		if err := <-stopped; err != nil {
			s.Error(err)
		}
	})
	return address
}

// ask sends a request, without a network, as from this machine unless a change says otherwise.
func ask(h http.Handler, method, path string, changes ...func(*http.Request)) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(method, "http://localhost:8480"+path, nil), httptest.NewRecorder()
	r.RemoteAddr = "127.0.0.1:50000"
	for _, change := range changes {
		change(r)
	}
	h.ServeHTTP(w, r)
	return w
}
