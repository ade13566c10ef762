package app_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"makespan/internal/app"
	"makespan/internal/profile"
	"makespan/internal/report"
	"makespan/internal/source"
	"makespan/internal/timeline"
)

func readAll(t *testing.T, path string) ([]*timeline.Run, error) {
	return app.Select(t.Context(), app.Files([]string{path}, nil, source.Options{}), app.Selection{}, true)
}

func mustRead(t *testing.T, path string) []*timeline.Run {
	t.Helper()
	runs, err := readAll(t, path)
	if err != nil {
		t.Fatal(err)
	}
	return runs
}

func tableOf(t *testing.T, runs []*timeline.Run) string {
	t.Helper()
	var text strings.Builder
	if err := report.TaskTable(&text, runs); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func writeFile(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

func checkRoundTrip(t *testing.T, runs []*timeline.Run) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "tasks.csv")
	writeFile(t, path, []byte(tableOf(t, runs)))
	profiles := func(runs []*timeline.Run) (list []string) {
		for _, run := range runs {
			p := profile.Explain(run, runs, profile.Options{})
			p.Origin, p.Warnings = "", nil
			text, _ := json.MarshalIndent(p, "", "")
			list = append(list, string(text))
		}
		return list
	}
	if want, got := profiles(runs), profiles(mustRead(t, path)); !slices.Equal(want, got) {
		t.Errorf("%s written and read back:\n%s", runs[0].Origin, cmp.Diff(want, got))
	}
}

// resaved copies a folder's files, changing each.
func resaved(t *testing.T, folder string, change func(name string, content []byte) (string, []byte)) string {
	t.Helper()
	copied := t.TempDir()
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		content, readErr := os.ReadFile(filepath.Join(folder, entry.Name()))
		name, content := change(entry.Name(), content)
		writeFile(t, filepath.Join(copied, name), content)
		err = errors.Join(err, readErr)
	}
	if err != nil {
		t.Fatal(err)
	}
	return copied
}

var waysToSave = map[string]func(string, []byte) (string, []byte){
	"gzipped": func(name string, content []byte) (string, []byte) {
		var zipped bytes.Buffer
		w := gzip.NewWriter(&zipped)
		_, _ = w.Write(content)
		_ = w.Close()
		return name + ".gz", zipped.Bytes()
	},
	"with a byte order mark and CRLF": func(name string, content []byte) (string, []byte) {
		return name, append([]byte("\uFEFF"), bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n"))...)
	},
	"in UTF-16": func(name string, content []byte) (string, []byte) {
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(content)
		return name, wide
	},
}

// Every scheduler's package has a folder testdata/conformance, with failed runs of three tasks or more. Where its
// files have room for them, they hold a password hunter2, and private_column in what must not be kept.
func TestEveryReaderKeepsThePromises(t *testing.T) {
	for _, format := range app.Formats {
		for _, scheduler := range append([]timeline.Scheduler{format.Scheduler}, format.Dialects...) {
			folder := filepath.Join("../source", strings.Replace(scheduler.Name, "table", "tasktable", 1), "testdata/conformance")
			t.Run(scheduler.Name, func(t *testing.T) {
				runs := mustRead(t, folder)
				checkRuns(t, scheduler, runs)
				checkRoundTrip(t, runs)
				for way, change := range waysToSave {
					if diff := cmp.Diff(tableOf(t, runs), tableOf(t, mustRead(t, resaved(t, folder, change)))); diff != "" {
						t.Errorf("%s:\n%s", way, diff)
					}
				}
				checkTruncations(t, folder)
			})
		}
	}
}

func checkRuns(t *testing.T, scheduler timeline.Scheduler, runs []*timeline.Run) {
	t.Helper()
	for _, run := range runs {
		p := profile.Explain(run, runs, profile.Options{})
		if run.Scheduler != scheduler || run.Source != scheduler.Name || run.ID == "" || run.Name == "" || run.Origin == "" {
			t.Errorf("the run is not identified: %+v", run.Header)
		}
		if p.State != timeline.Failed || p.Tasks < 3 || len(p.Failures) == 0 || p.Work == 0 || p.CriticalPath.Work+p.CriticalPath.Wait != p.Elapsed {
			t.Errorf("the profile is %+v", p)
		}
		whole, _ := json.Marshal([]any{run.Header, run.Labels, run.Messages, run.Warnings})
		if bytes.Contains(whole, []byte("hunter2")) || bytes.Contains(whole, []byte("private_column")) {
			t.Errorf("something private was kept: %s", whole)
		}
	}
}

// checkTruncations cuts every file at many places. That may be refused, in one line, but must not crash.
func checkTruncations(t *testing.T, folder string) {
	t.Helper()
	refusals := 0
	for part := range 40 {
		runs, err := readAll(t, resaved(t, folder, func(name string, content []byte) (string, []byte) { return name, content[:len(content)*part/40] }))
		for _, run := range runs {
			profile.Explain(run, runs, profile.Options{})
		}
		if err != nil {
			if refusals++; strings.Contains(err.Error(), "\n") || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("cut to %d of 40: %v", part, err)
			}
		}
	}
	if refusals == 0 {
		t.Error("not even empty files were refused")
	}
}

func TestExportsAsSchedulersWriteThem(t *testing.T) {
	const ofJobs = "The export has a row for each job, not for each task, so it does not show the threads that a job used."
	for want, text := range map[string]string{ // each run's state, leaves and minutes of work
		"failed 2 30":  "dag_id,run_id,task_id,job_id,start_date,end_date,state\nd,r,a,1,2025-03-01 02:00,2025-03-01 02:10,success\nd,r,b,2,2025-03-01 02:10,2025-03-01 02:30,failed",
		"failed 1 90":  "job,run,task,message,start,duration_s,state\nj,1,a,column 'a', table 'b',2025-03-01 02:00,5400,failed\nj,1,(Job outcome),,2025-03-01 02:00,5400,failed",
		"failed 1 10":  "ActivityRunId,ActivityName,Run start,Run end,Activity status\nx,Copy,2025-03-01 02:00,,Queued\nx,Copy,2025-03-01 02:00,2025-03-01 02:10,Failed\nx,Copy,2025-03-01 02:00,,InProgress",
		"failed 2 20":  "execution_path,start_time,end_time,execution_result\n\\P,2025-03-01 02:00,2025-03-01 02:20,1\n\\P\\A,2025-03-01 02:00,2025-03-01 02:10,0\n\\P\\B,2025-03-01 02:10,2025-03-01 02:20,1",
		"unknown 1 40": "task,Start Date,Start Time,End Time\na,20250301,233000,1000",
		"failed 2 15":  "JobId,JobName,StepName,Start,End,Status\n1.5,j,a,2025-03-01 02:00,2025-03-01 02:10,OK\n1.5,j,b,2025-03-01 02:10,2025-03-01 02:15,Error",
		"succeeded 1 60 (job), succeeded 1 61 (job)": "Batch job ID,Job description,Status,Actual start date/time,End date/time\n5,j,Ended,2025-03-01 02:00,2025-03-01 03:00\n5,j,Ended,2025-03-02 02:00,2025-03-02 03:01",
		"running 1 180 (job), succeeded 1 60 (job)":  "BatchJobId,Caption,Status,OrigStartDateTime,StartDateTime,EndDateTime\n1,hung,2,2025-03-01 01:00,2025-03-01 01:00,1900-01-01 00:00\n2,next,4,2025-03-01 02:00,2025-03-01 03:00,2025-03-01 04:00",
		"cannot be told apart":                       "id,jobName,componentName,startTime,endTime\n1,j,a,1740794400000,1740794460000",
		"seems to hold several runs":                 "id,task,start,end\n1,a,2025-03-01 02:00,2025-03-01 02:10\n1,a,2025-03-02 02:00,2025-03-02 02:10",
		"may be several runs":                        "task,start,end\na,2025-03-01 02:00,2025-03-01 02:10\na,2025-03-02 02:00,2025-03-02 02:10",
		"rows could not be read":                     "task,start,end\na,2025-03-01 02:00,2025-03-01 02:10\nb,soon,2025-03-02 02:10",
	} {
		path := filepath.Join(t.TempDir(), "export.csv")
		writeFile(t, path, []byte(text))
		runs, err := readAll(t, path)
		var got []string
		for _, run := range runs {
			p := profile.Summarise(run, profile.Options{})
			got = append(got, fmt.Sprint(p.State, " ", p.Leaves, p.Work/timeline.Minute, strings.Replace(p.Caveat, ofJobs, " (job)", 1)))
		}
		if all := strings.Join(got, ", "); all != want && (strings.ContainsAny(want, "0123456789") || !strings.Contains(fmt.Sprint(all, err), want)) {
			t.Errorf("got %s (%v), want %s", all, err, want)
		}
	}
}

func TestNightlyExportsWithNoJobColumnAreOneJob(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"log-0101.csv", "log_2025-01-02T0300.csv", "log.csv"} {
		writeFile(t, filepath.Join(folder, name), []byte("run,task,start,duration\n1,a,2025-01-01 02:00:00,1m"))
	}
	if runs := mustRead(t, folder); len(runs) != 1 || runs[0].Name != "log" {
		t.Errorf("%d runs, the first of %s", len(runs), runs[0].Name)
	}
}
