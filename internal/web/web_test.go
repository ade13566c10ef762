package web_test

import (
	"bytes"
	"encoding/json"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"makespan/internal/config"
)

func TestOnlyReads(t *testing.T) {
	h := emptySite(t).dashboard(config.Access{}).Handler()
	for method, want := range map[string]int{"GET": 200, "HEAD": 200, "POST": 405, "PUT": 405, "PATCH": 405, "DELETE": 405, "OPTIONS": 405} {
		for _, path := range []string{"/", "/api/runs", "/metrics", "/healthz"} {
			if got := ask(h, method, path).Code; got != want {
				t.Errorf("%s %s: got %d, want %d", method, path, got, want)
			}
		}
	}
}

func TestBadParameters(t *testing.T) {
	h := filledSite(t).dashboard(config.Access{}).Handler()
	for want, paths := range map[int][]string{
		400: {
			"/night?date=yesterday", "/night?date=0001-01-01", "/api/night?date=", "/jobs?page=0", "/api/jobs?page=99999999999999999999", "/failures?days=-1",
			"/api/runs?limit=10001", "/api/runs?since=%3Cimg+class%3Dinjected%3E", "/alerts?until=never", "/run?since=%ff", "/whatif" + aRun + "&threads=0", "/api/whatif" + aRun + "&threads=1025",
		},
		404: {
			"/nowhere", "/api/nowhere", "/job", "/job?key=zz", "/api/job?key=1", "/run?run=none", "/run?job=%3Cimg+class%3Dinjected%3E", "/api/profile?job=%00%ff",
			"/diff?run=none", "/diff" + aRun + "&against=none", "/whatif?run=none",
		},
	} {
		for _, path := range paths {
			w := ask(h, "GET", path)
			var answer struct{ Error string }
			if strings.HasPrefix(path, "/api/") && (json.Unmarshal(w.Body.Bytes(), &answer) != nil || answer.Error == "") {
				t.Errorf("%s gives no error as JSON", path)
			} else if answer.Error == "" && strings.Contains(w.Body.String(), "<img class") {
				t.Errorf("%s repeats markup", path)
			}
			if w.Code != want {
				t.Errorf("%s: got %d, want %d", path, w.Code, want)
			}
		}
	}
}

func values(text []byte) (all []any) {
	for decoder := json.NewDecoder(bytes.NewReader(text)); decoder.More(); {
		var value any
		if err := decoder.Decode(&value); err != nil {
			panic(err)
		}
		all = append(all, value)
	}
	return all
}

// decode reads an answer as its Content-Type says: one value, or one on each line.
func decode(t *testing.T, w *httptest.ResponseRecorder) []any {
	t.Helper()
	all, kind := values(w.Body.Bytes()), w.Header().Get("Content-Type")
	if want, known := map[string]int{"application/json": 1, "application/x-ndjson": strings.Count(w.Body.String(), "\n")}[kind]; !known || len(all) != want {
		t.Errorf("%d values as %s", len(all), kind)
	}
	return all
}

func TestAPIMatchesCommandLine(t *testing.T) {
	s := filledSite(t)
	h := s.dashboard(config.Access{}).Handler()
	clock := cmpopts.IgnoreMapEntries(func(key string, _ any) bool { return key == "at" || key == "generated_at" })
	for path, args := range map[string][]string{
		"runs":                         {"runs"},
		"failures":                     {"failures"},
		"alerts":                       {"alerts", "list"},
		"batch":                        {"batch", "status"},
		"profile" + aRun:               {"profile", "--job", nightly, "--run", "12", "--top", "30"},
		"diff" + aRun:                  {"diff", "--job", nightly, "--run", "12", "--top", "30"},
		"whatif" + aRun + "&threads=4": {"whatif", "--job", nightly, "--run", "12", "--threads", "4"},
	} {
		got, want := decode(t, ask(h, "GET", "/api/"+path)), values(s.makespan(append(args, "--format", "json")...))
		if len(want) == 0 {
			t.Errorf("%s has nothing to compare", args[0])
		}
		if difference := cmp.Diff(want, got, clock); difference != "" {
			t.Errorf("%s (-command line +API):\n%s", args[0], difference)
		}
	}
}

func TestMetrics(t *testing.T) {
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(ask(filledSite(t).dashboard(config.Access{}).Handler(), "GET", "/metrics").Body)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]float64{"source_up": 1, "job_last_run_failed": 1, "runs_under_way": 1, "channels_behind": 0} {
		series, sum := families["makespan_"+name].GetMetric(), 0.0
		for _, m := range series {
			sum += m.GetGauge().GetValue()
		}
		if len(series) == 0 || sum != want {
			t.Errorf("%s: %d series sum to %v, want %v", name, len(series), sum, want)
		}
	}
}

func TestUnreadableStore(t *testing.T) {
	d, warnings := emptySite(t).dashboard(config.Access{}), 0
	d.Warn = func(error) { warnings++ }
	h := d.Handler()
	if err := d.Store.Close(); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]int{"/healthz": 503, "/metrics": 503, "/": 500, "/api/runs": 500} {
		if w := ask(h, "GET", path); w.Code != want || strings.Contains(w.Body.String(), "sql:") {
			t.Errorf("%s: got %d, want %d without the store's own words", path, w.Code, want)
		}
	}
	if warnings == 0 {
		t.Error("nothing was logged")
	}
}

func TestEmptyStore(t *testing.T) {
	h := emptySite(t).dashboard(config.Access{}).Handler()
	for _, path := range []string{"/", "/night", "/jobs", "/failures", "/alerts", "/batch"} {
		if w := ask(h, "GET", path); w.Code != 200 || !strings.Contains(w.Body.String(), "<h1>") {
			t.Errorf("%s: %d, or no headline", path, w.Code)
		}
	}
	for path, want := range map[string]int{"morning": 200, "jobs": 200, "runs": 200, "failures": 200, "alerts": 200, "batch": 200, "batch?job=none": 404, "night": 404, "profile": 404, "diff": 404, "whatif": 404} {
		if w := ask(h, "GET", "/api/"+path); w.Code != want || slices.Contains(decode(t, w), nil) {
			t.Errorf("%s: got %d, want %d: %s", path, w.Code, want, w.Body)
		}
	}
}
