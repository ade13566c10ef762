package airflow

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"makespan/internal/source"
	"makespan/internal/source/rest"
	"makespan/internal/source/rest/resttest"
)

// A row is a run or task instance, with the time of its last update, which replies do not show.
type row struct {
	fields  object
	updated time.Time
}

// standIn is an Airflow server, and the store that syncs from it.
type standIn struct {
	resttest.Store
	t         *testing.T
	url       string
	connector source.Connector

	mutex           sync.Mutex
	prefix          string
	now             time.Time
	proxyAhead      time.Duration
	runs, instances []*row
	// replies are fixed ones, by the end of the path.
	replies          files
	pageSize, tokens int
	validToken       string
	requests         int
	// before sees each request, and may return a status to fail it with.
	before func(*http.Request) int
}

func newStandIn(t *testing.T, prefix string, dags ...string) *standIn {
	s := &standIn{t: t, prefix: prefix, pageSize: 100, now: time.Date(2025, 6, 10, 12, 0, 0, 0, time.UTC), replies: files{
		"/tasks": tasksOf("a>b", "b"), "/details": `{"dag_id":"etl","max_active_tasks":16}`,
		"/pools": `{"pools":[{"name":"main","slots":1}],"total_entries":1}`, "/dags": `{"dags":[{"dag_id":"etl"},{"dag_id":"ml"}],"total_entries":2}`,
	}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.url = server.URL
	s.connect(rest.Connection{User: "me", Password: "hunter22"}, dags...)
	return s
}

func (s *standIn) connect(connection rest.Connection, dags ...string) {
	connection.URL = s.url + "/"
	var err error
	if s.connector, err = NewConnector(connection, dags, source.Options{}); err != nil {
		s.t.Fatal(err)
	}
}

func (s *standIn) try() error {
	s.requests = 0
	return s.Sync(s.t.Context(), s.connector, s.now.Add(3*time.Hour), 5*24*time.Hour)
}

func (s *standIn) syncAfter(wait time.Duration) {
	s.t.Helper()
	s.now = s.now.Add(wait)
	if err := s.try(); err != nil {
		s.t.Fatal(err)
	}
}

func upsert(rows []*row, fields object, at time.Time) []*row {
	i := slices.IndexFunc(rows, func(r *row) bool {
		return r.fields["dag_run_id"] == fields["dag_run_id"] && r.fields["task_id"] == fields["task_id"]
	})
	if i < 0 {
		return append(rows, &row{fields, at})
	}
	*rows[i] = row{fields, at}
	return rows
}

// put adds or replaces a run of two tasks, as it was some time ago.
func (s *standIn) put(dag, id, state string, ago time.Duration) {
	at := s.now.Add(-ago)
	entry := func(state string, start, end time.Duration) object {
		fields := object{"dag_id": dag, "dag_run_id": id, "state": state}
		if state != "queued" {
			fields["start_date"] = at.Add(start)
		}
		if state != "queued" && state != "running" {
			fields["end_date"] = at.Add(end)
		}
		return fields
	}
	s.runs = upsert(s.runs, entry(state, -5*time.Second, 0), at)
	for i, task := range []object{entry(state, -4*time.Second, -2*time.Second), entry(state, -2*time.Second, 0)} {
		task["task_id"], task["pool"], task["try_number"] = "ab"[i:i+1], "main", 1
		s.instances = upsert(s.instances, task, at)
	}
}

func (s *standIn) remove(id string) {
	ofRun := func(r *row) bool { return r.fields["dag_run_id"] == id }
	s.runs, s.instances = slices.DeleteFunc(s.runs, ofRun), slices.DeleteFunc(s.instances, ofRun)
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.requests++
	status, body := 0, "<html>Fault</html>"
	if s.before != nil {
		status = s.before(r)
	}
	if status == 0 {
		status, body = s.answer(r)
	}
	w.Header().Set("Date", s.now.Add(s.proxyAhead).Format(http.TimeFormat))
	w.WriteHeader(status)
	io.WriteString(w, body)
}

func (s *standIn) answer(r *http.Request) (status int, body string) {
	path, inAPI := strings.CutPrefix(r.URL.Path, s.prefix)
	_, password, _ := r.BasicAuth()
	switch v2 := s.prefix == prefixV2; {
	case v2 && path == "/auth/token" && r.Method == http.MethodPost:
		if sent, _ := io.ReadAll(r.Body); !strings.Contains(string(sent), `"password":"hunter22"`) {
			return 401, `{"detail":"Invalid credentials"}`
		}
		s.tokens++
		s.validToken = fmt.Sprint("opaque-", s.tokens)
		return 201, encode(object{"access_token": s.validToken})
	case !inAPI:
		return 404, "<html>Not Found</html>"
	case path == "/version":
		return 200, encode(object{"version": map[bool]string{true: "3.1.8", false: "2.10.5"}[v2]})
	case v2 && r.Header.Get("Authorization") != "Bearer "+s.validToken, !v2 && password != "hunter22":
		return 401, `{"detail":"Token Expired"}`
	}
	for ending, reply := range s.replies {
		if strings.HasSuffix(path, ending) {
			return 200, reply
		}
	}
	switch parts := strings.Split(path, "/"); {
	case path == everyRun:
		return s.page(r, "dag_runs", s.runs, "~")
	case len(parts) == 6 && (s.prefix == prefixV2) != r.URL.Query().Has("order_by"):
		return 400, `{"detail":"order_by is needed in v2, and unknown in v1"}`
	case len(parts) == 6 && parts[4] == "~":
		return s.page(r, "task_instances", s.instances, "~")
	case len(parts) == 5 || len(parts) == 6:
		i := slices.IndexFunc(s.runs, func(run *row) bool { return run.fields["dag_run_id"] == parts[4] })
		if i < 0 {
			return 404, `{"detail":"The DagRun was not found"}`
		}
		if len(parts) == 5 {
			return 200, encode(s.runs[i].fields)
		}
		return s.page(r, "task_instances", s.instances, parts[4])
	}
	return 404, `{"detail":"Not Found"}`
}

func (s *standIn) page(r *http.Request, name string, rows []*row, run string) (int, string) {
	query := r.URL.Query()
	from, fromErr := time.Parse("2006-01-02T15:04:05Z", cmp.Or(query.Get("updated_at_gte"), "1970-01-01T00:00:00Z"))
	to, toErr := time.Parse("2006-01-02T15:04:05Z", cmp.Or(query.Get("updated_at_lte"), "2170-01-01T00:00:00Z"))
	if fromErr != nil || toErr != nil {
		return 500, "Internal Server Error"
	}
	matched := []object{}
	for _, row := range rows {
		inState := !query.Has("state") || slices.Contains(query["state"], fmt.Sprint(row.fields["state"]))
		if inState && !row.updated.Before(from) && !row.updated.After(to) && (run == "~" || row.fields["dag_run_id"] == run) {
			matched = append(matched, row.fields)
		}
	}
	limit, _ := strconv.Atoi(query.Get("limit"))
	offset, _ := strconv.Atoi(query.Get("offset"))
	after := matched[min(offset, len(matched)):]
	return 200, encode(object{name: after[:min(len(after), limit, s.pageSize)], "total_entries": len(matched)})
}
