//go:build slow && unix

package airflow

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"makespan/internal/source"
	"makespan/internal/source/rest"
	"makespan/internal/source/rest/resttest"
	"makespan/internal/timeline"
)

func statesOf(run *timeline.Run) string {
	var states []string
	for i, task := range run.Tasks {
		states = append(states, idOf(run, int32(i))+" "+task.State.String())
	}
	return run.State.String() + ": " + strings.Join(states, ", ")
}

func TestRealAirflow(t *testing.T) {
	const id = "manual__2025-03-01T02:00:00+00:00"
	const tasks = "%s: flaky#1 failed, flaky succeeded, %s, mapped[0] succeeded, mapped[1]#1 failed, mapped[1] succeeded"
	server, path := startAirflow(t), runPath(runKey{"live", id})
	connector, err := NewConnector(rest.Connection{URL: server.url, User: "viewer", Password: livePassword}, nil, source.Options{})
	must(t, err)
	var store resttest.Store
	sync := func() *timeline.Run {
		t.Helper()
		must(t, store.Sync(t.Context(), connector, time.Now(), 5*day))
		return store.Runs[id]
	}
	found, err := connector.Check(t.Context())
	equal(t, fmt.Sprint(found, err), "Airflow 3.1.8, 1 DAG<nil>")

	server.do(http.MethodPost, "/dags/live/dagRuns", object{"dag_run_id": id, "logical_date": nil})
	server.awaitText(path+"/taskInstances/gate", `"state":"running"`)
	equal(t, statesOf(sync()), fmt.Sprintf(tasks, "running", "gate running"))

	must(t, os.WriteFile(filepath.Join(server.home, "open"), nil, 0o600))
	server.awaitText(path, `"state":"success"`)
	first := sync()
	equal(t, statesOf(first), fmt.Sprintf(tasks, "succeeded", "gate succeeded"))
	sync()
	equal(t, fmt.Sprint("emitted with nothing new: ", store.Emitted), "emitted with nothing new: 0")

	saved := files{}
	for name, call := range map[string]string{
		"dagRun.json": path, tasksFile: "/dags/live/tasks", detailsFile: "/dags/live/details", poolsFile: "/pools",
		"taskInstances-page1.json": path + "/taskInstances?order_by=id&limit=3", "taskInstances-page2.json": path + "/taskInstances?order_by=id&limit=3&offset=3",
		"tries-flaky.json": path + "/taskInstances/flaky/tries", "tries-mapped.json": path + "/taskInstances/mapped/1/tries",
	} {
		saved[name] = server.do(http.MethodGet, call, nil)
	}
	want := saved.run(t)
	want.Origin, want.Link = first.Origin, first.Link
	equal(t, cmp.Diff(want, first), "")

	// While the DAG is paused, the cleared run stays queued.
	server.do(http.MethodPatch, "/dags/live", object{"is_paused": true})
	server.do(http.MethodPost, "/dags/live/clearTaskInstances", object{"dry_run": false, "only_failed": false, "dag_run_id": id, "task_ids": []string{"gate"}})
	cleared := sync()
	equal(t, statesOf(cleared), fmt.Sprintf(tasks, "queued", "gate queued"))
	server.do(http.MethodPatch, "/dags/live", object{"is_paused": false})
	server.awaitText(path, `"state":"success"`)
	second := sync()
	equal(t, statesOf(second), fmt.Sprintf(tasks, "succeeded", "gate#1 succeeded, gate succeeded"))
	equal(t, fmt.Sprint(cleared.Supersedes(&first.Header), second.Supersedes(&cleared.Header)), "true true")
	warns(t, second, "cleared and run again")

	server.do(http.MethodPatch, path+"/taskInstances/gate", object{"new_state": "failed"})
	if marked := statesOf(sync()); !strings.Contains(marked, "gate failed") {
		t.Errorf("after marking a task: %s", marked)
	}

	server.do(http.MethodPatch, "/dags/live", object{"is_paused": true})
	server.do(http.MethodPost, "/dags/live/dagRuns", object{"dag_run_id": "doomed", "logical_date": nil})
	sync()
	equal(t, store.State("doomed"), "queued")
	server.do(http.MethodDelete, "/dags/live/dagRuns/doomed", nil)
	sync()
	equal(t, store.State("doomed"), "lost")
}
