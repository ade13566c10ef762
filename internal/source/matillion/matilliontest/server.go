// Package matilliontest is a stand-in for the REST API of Matillion ETL, for tests. Where the real behaviour is not
// known it takes the awkward choice: the bounds of a window are exclusive, and in the server's own zone.
package matilliontest

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"
)

// Server listens on loopback until its test ends. Its methods are safe for concurrent use.
type Server struct {
	URL string

	user, password string
	routes         *http.ServeMux

	mutex            sync.Mutex
	zone             *time.Location
	now              time.Time
	runs             map[int]Run
	projects         map[string]map[string]bool
	requests, served int
	allowed          int // requests before it fails; negative for no limit
	intercept        func(http.ResponseWriter, *http.Request) bool
}

// Start returns a server with no projects, whose clock is this machine's. A nil zone is UTC.
func Start(t testing.TB, zone *time.Location, user, password string) *Server {
	s := &Server{
		user: user, password: password, zone: cmp.Or(zone, time.UTC), routes: http.NewServeMux(),
		runs: map[int]Run{}, projects: map[string]map[string]bool{}, allowed: -1,
	}
	const project = "GET /rest/v1/group/name/{group}/project/name/{project}"
	s.routes.HandleFunc("GET /rest/v1/group", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, names(s.projects)) })
	s.routes.HandleFunc("GET /rest/v1/group/name/{group}/project", func(w http.ResponseWriter, r *http.Request) {
		reply(w, http.StatusOK, names(s.projects[r.PathValue("group")]))
	})
	s.routes.HandleFunc(project+"/task/running", func(w http.ResponseWriter, r *http.Request) {
		s.list(w, r, func(run Run) bool { return run.End.IsZero() })
	})
	s.routes.HandleFunc(project+"/task/filter/by/end/range/date/{d1}/time/{t1}/to/date/{d2}/time/{t2}", s.ended)
	s.routes.HandleFunc("GET /rest/v1/task/id/{id}", s.byID)
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

func (s *Server) locked(do func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	do()
}

// Put adds runs and their projects, replacing any run with the same id.
func (s *Server) Put(runs ...Run) {
	for _, run := range runs {
		run = run.withDefaults()
		s.AddProject(run.Group, run.Project)
		s.locked(func() { s.runs[run.ID] = run })
	}
}

// AddProject adds a project that may have no runs.
func (s *Server) AddProject(group, project string) {
	s.locked(func() {
		if s.projects[group] == nil {
			s.projects[group] = map[string]bool{}
		}
		s.projects[group][project] = true
	})
}

// Remove forgets a run.
func (s *Server) Remove(id int) { s.locked(func() { delete(s.runs, id) }) }

// SetNow stops the clock, which replies show in their Date header, at a time.
func (s *Server) SetNow(now time.Time) { s.locked(func() { s.now = now }) }

// SetZone changes the zone in which the bounds of windows are read.
func (s *Server) SetZone(zone *time.Location) { s.locked(func() { s.zone = zone }) }

// FailAfter answers that many more requests, and every later one with 500, until Recover.
func (s *Server) FailAfter(requests int) { s.locked(func() { s.allowed = requests }) }

// Recover undoes FailAfter.
func (s *Server) Recover() { s.FailAfter(-1) }

// Intercept shows each request to a function first, which reports whether it answered. It may call the server's
// methods. Nil removes it.
func (s *Server) Intercept(answer func(http.ResponseWriter, *http.Request) bool) {
	s.locked(func() { s.intercept = answer })
}

// Requests returns how many requests have arrived.
func (s *Server) Requests() (count int) {
	s.locked(func() { count = s.requests })
	return count
}

// RunsServed returns how many runs all listings so far have held.
func (s *Server) RunsServed() (count int) {
	s.locked(func() { count = s.served })
	return count
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	var intercept func(http.ResponseWriter, *http.Request) bool
	s.locked(func() { s.requests, intercept = s.requests+1, s.intercept })
	if intercept != nil && intercept(w, r) {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !s.now.IsZero() {
		w.Header().Set("Date", s.now.UTC().Format(http.TimeFormat))
	}
	switch user, password, _ := r.BasicAuth(); {
	case s.allowed == 0:
		refuse(w, http.StatusInternalServerError, "Internal error")
	case user != s.user || password != s.password:
		refuse(w, http.StatusUnauthorized, "Unauthorized")
	default:
		s.allowed--
		s.routes.ServeHTTP(w, r)
	}
}

func (s *Server) ended(w http.ResponseWriter, r *http.Request) {
	const layout = "2006-01-0215:04"
	from, fromErr := time.ParseInLocation(layout, r.PathValue("d1")+r.PathValue("t1"), s.zone)
	to, toErr := time.ParseInLocation(layout, r.PathValue("d2")+r.PathValue("t2"), s.zone)
	if fromErr != nil || toErr != nil {
		refuse(w, http.StatusInternalServerError, "Unparseable date")
		return
	}
	s.list(w, r, func(run Run) bool { return run.End.After(from) && run.End.Before(to) })
}

func (s *Server) list(w http.ResponseWriter, r *http.Request, wanted func(Run) bool) {
	records := []object{}
	for _, id := range slices.Backward(slices.Sorted(maps.Keys(s.runs))) {
		if run := s.runs[id]; run.Group == r.PathValue("group") && run.Project == r.PathValue("project") && wanted(run) {
			records = append(records, run.record())
		}
	}
	s.served += len(records)
	reply(w, http.StatusOK, records)
}

func (s *Server) byID(w http.ResponseWriter, r *http.Request) {
	id, _ := strconv.Atoi(r.PathValue("id"))
	if run, ok := s.runs[id]; ok {
		reply(w, http.StatusOK, run.record())
	} else {
		refuse(w, http.StatusNotFound, "Task not found")
	}
}

func names[V any](set map[string]V) []string {
	return append([]string{}, slices.Sorted(maps.Keys(set))...)
}

func refuse(w http.ResponseWriter, status int, message string) {
	reply(w, status, object{"success": false, "msg": message, "id": -1})
}

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have been killed
}
