package airflow

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"makespan/internal/source"
	"makespan/internal/source/rest"
	"makespan/internal/timeline/timelinetest"
)

const day = 24 * time.Hour

func fails(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "opaque") {
		t.Errorf("want an error with %q and no token, got %v", want, err)
	}
}

func TestSyncedRunEqualsSavedRun(t *testing.T) {
	for _, name := range []string{"oddities", "nightly_a-pool4"} {
		folder, s := timelinetest.Sample(t, "airflow/"+name), newStandIn(t, prefixV2)
		saved := onlyRun(t, folder)
		text := func(file string) []byte {
			text, _ := os.ReadFile(filepath.Join(folder, file))
			return text
		}
		var recorded object
		var listed struct {
			Rows []object `json:"task_instances"`
		}
		if err := errors.Join(json.Unmarshal(text("dagRun.json"), &recorded), json.Unmarshal(text("taskInstances.json"), &listed)); err != nil {
			t.Fatal(err)
		}
		s.now, s.pageSize = saved.End.Time().Add(time.Hour).UTC(), 7
		s.runs = []*row{{recorded, saved.End.Time()}}
		for _, fields := range listed.Rows {
			s.instances = append(s.instances, &row{fields, saved.End.Time()})
		}
		s.replies = files{
			"/tasks": string(text(tasksFile)), "/pools": string(text(poolsFile)), "/details": string(text(detailsFile)),
			"/flaky/tries": string(text("tries-flaky.json")),
		}
		s.syncAfter(0)
		synced := s.Runs[saved.ID]
		saved.Origin, saved.Link = synced.Origin, s.url+"/dags/"+saved.Name+"/runs/"+saved.ID
		equal(t, cmp.Diff(saved, synced), "")
	}
}

func TestBothVersions(t *testing.T) {
	const id, escaped = "scheduled__2025-06-10T02:00:00+00:00 #1?", "scheduled__2025-06-10T02%3A00%3A00%2B00%3A00%20%231%3F"
	for prefix, want := range map[string][2]string{prefixV1: {"2.10.5", "grid?dag_run_id="}, prefixV2: {"3.1.8", "runs/"}} {
		s := newStandIn(t, prefix, "e*")
		s.put("etl", id, "success", time.Minute)
		s.put("etl", "old", "failed", 4*day)
		s.put("etl", "too old", "success", 9*day)
		s.put("etl", "stuck", "queued", 9*day)
		s.put("ml", "unwanted", "success", 3*day)
		found, err := s.connector.Check(t.Context())
		equal(t, fmt.Sprint(found, err), "Airflow "+want[0]+", 1 DAG<nil>")
		s.syncAfter(0)
		equal(t, fmt.Sprint(len(s.Runs), " ", s.State("stuck"), " ", s.Runs[id].Link), "3 queued "+s.url+"/dags/etl/"+want[1]+escaped)
		// Today's pool is no evidence about an old run.
		equal(t, fmt.Sprint(s.Runs[id].Threads, s.Runs["old"].Threads), "1 0")
		for _, wait := range []time.Duration{time.Minute, time.Minute, time.Hour} {
			if s.syncAfter(wait); s.requests > 5 || s.Emitted > 0 {
				t.Errorf("with nothing new: %d requests and %d runs", s.requests, s.Emitted)
			}
		}
		s.connect(rest.Connection{User: "me", Password: "hunter22"})
		s.syncAfter(0)
		equal(t, s.State("unwanted"), "succeeded")
	}
}

func TestOldRunClearedOrMarked(t *testing.T) {
	s := newStandIn(t, prefixV2)
	s.put("etl", "r", "failed", time.Hour)
	s.syncAfter(0)
	s.syncAfter(20 * day)
	s.instances[1].fields["state"], s.instances[1].updated = "success", s.now
	s.syncAfter(time.Hour)
	ended := s.Runs["r"]
	equal(t, fmt.Sprint(ended.State, ended.Tasks[1].State), "failed succeeded")

	*s.runs[0] = row{object{"dag_id": "etl", "dag_run_id": "r", "state": "queued"}, s.now}
	s.instances[1].fields["state"] = nil
	s.syncAfter(time.Minute)
	equal(t, fmt.Sprint(s.State("r"), " ", s.Runs["r"].Supersedes(&ended.Header)), "queued true")
	warns(t, s.Runs["r"], "cleared")
}

func TestStateIsAirflowsEvenWhenTasksSuggestOtherwise(t *testing.T) {
	s := newStandIn(t, prefixV2)
	s.put("etl", "r", "failed", 0)
	s.runs[0].fields["state"] = "running"
	s.runs = append(s.runs, &row{object{"dag_id": "etl", "dag_run_id": "empty", "state": "queued"}, s.now})
	s.syncAfter(0)
	equal(t, s.State("r")+" "+s.State("empty"), "running queued")
	s.before = func(r *http.Request) int {
		if strings.HasSuffix(r.URL.Path, "/r/taskInstances") {
			s.put("etl", "r", "success", 0)
		}
		return 0
	}
	s.syncAfter(time.Minute)
	equal(t, s.State("r"), "succeeded")
}

func TestRowLeavingAnEarlierPageHidesNoOther(t *testing.T) {
	s := newStandIn(t, prefixV2)
	s.pageSize = 4
	for i := range 12 {
		s.put("etl", fmt.Sprint(i), "success", 4*day+time.Hour)
	}
	s.before = func(r *http.Request) int {
		if r.URL.Path == prefixV2+everyRun && r.URL.Query().Get("offset") != "0" {
			s.remove("0")
			s.remove("1")
		}
		return 0
	}
	s.syncAfter(0)
	equal(t, fmt.Sprint(len(s.Runs)), "10")
}

func TestFaultyRunIsOwedAndDeletedRunIsGone(t *testing.T) {
	s := newStandIn(t, prefixV2)
	s.put("etl", "bad", "success", 4*day)
	s.put("etl", "live", "running", 0)
	failing := func(part string, status int) {
		s.before = func(r *http.Request) int { return map[bool]int{true: status}[strings.Contains(r.URL.Path, part)] }
	}
	failing("/bad/", 500)
	for range 2 {
		fails(t, s.try(), "1 run could not be read")
	}
	equal(t, s.State("bad")+" "+s.State("live"), "absent running")
	s.remove("live")
	failing("/live", 404)
	fails(t, s.try(), "live of etl")
	equal(t, s.State("bad")+" "+s.State("live"), "succeeded running")
	failing("/tasks", 404)
	s.put("etl", "orphan", "success", 0)
	s.syncAfter(0)
	equal(t, s.State("live"), "lost")
	warns(t, s.Runs["orphan"], "tasks could not be read")
}

func TestCredentialsAndBadReplies(t *testing.T) {
	s := newStandIn(t, prefixV2)
	s.syncAfter(0)
	s.validToken = "expired"
	s.syncAfter(0)
	s.connect(rest.Connection{Token: "opaque-2"})
	s.syncAfter(0)
	s.connect(rest.Connection{Token: "opaque-1"})
	fails(t, s.try(), "check the token")
	s.connect(rest.Connection{User: "me", Password: "wrong"})
	fails(t, s.try(), `password of user "me"`)
	s.connect(rest.Connection{User: "me", Password: "hunter22"})
	for reply, want := range map[string]string{"<html>": "login or error page", `{"detail":"No"}`: "error reply", `{"dag_runs":[]}`: "total_entries"} {
		s.replies["/dagRuns"] = reply
		fails(t, s.try(), want)
	}
	_, err := NewConnector(rest.Connection{URL: s.url}, []string{"["}, source.Options{})
	fails(t, err, "pattern")
}

func TestNothingIsLost(t *testing.T) {
	states := []string{"queued", "running", "success", "success", "failed"}
	for seed := range 8 {
		random, s := rand.New(rand.NewPCG(uint64(seed), 2)), newStandIn(t, []string{prefixV1, prefixV2}[seed%2])
		s.pageSize, s.proxyAhead = 1+random.IntN(6), time.Duration(random.IntN(5)-2)*time.Hour
		s.syncAfter(0)
		for range 80 {
			s.now = s.now.Add(time.Duration(1+random.IntN(400)) * time.Second)
			switch choice := random.IntN(100); {
			case choice < 60:
				s.put("etl", fmt.Sprint(random.IntN(15)), states[random.IntN(len(states))], 0)
			case choice < 65:
				s.now = s.now.Add(3 * day)
			case choice < 80:
				allowed := random.IntN(20)
				s.before = func(*http.Request) int { return map[bool]int{true: 500}[s.requests > allowed] }
				_ = s.try()
				s.before = nil
			default:
				s.syncAfter(0)
				for _, run := range s.runs {
					id, want := run.fields["dag_run_id"].(string), runStates[run.fields["state"].(string)]
					end, ended := run.fields["end_date"].(time.Time)
					if s.State(id) != want.String() || (ended && !s.Runs[id].End.Time().Equal(end)) {
						t.Fatalf("seed %d: run %s is %s, not %v", seed, id, s.State(id), run.fields)
					}
				}
			}
		}
	}
}
