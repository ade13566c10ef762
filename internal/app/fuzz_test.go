package app_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"makespan/internal/app"
	"makespan/internal/profile"
	"makespan/internal/source"
)

// This reaches each dialect of the task table: Dynamics, Matillion's, Slurm and SSIS.
func FuzzAnyFileGivesRunsWhosePathAddsUp(f *testing.F) {
	paths, _ := filepath.Glob("../source/*/testdata/conformance/*")
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		runs, err := app.Select(t.Context(), app.Files([]string{"-"}, bytes.NewReader(content), source.Options{}), app.Selection{}, true)
		if err != nil {
			return
		}
		for _, run := range runs {
			if p := profile.Explain(run, runs, profile.Options{}); p.CriticalPath.Work+p.CriticalPath.Wait != p.Elapsed {
				t.Errorf("the path is %+v in %d ms", p.CriticalPath, p.Elapsed)
			}
		}
	})
}

func FuzzMomentRoundTrips(f *testing.F) {
	for _, seed := range []string{"2025-03-01", "2025-03-01 22:00", "2025-03-01T22:00:01.5+01:00", "7d"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		moment, err := app.ParseMoment("--since", text, time.UTC)
		if err != nil {
			if strings.Contains(err.Error(), "\n") {
				t.Error(err)
			}
			return
		}
		// Go reads offsets of more than a day, and cannot read them once it has written them.
		if _, offset := moment.Zone(); max(offset, -offset) < 24*60*60 {
			if again, err := app.ParseMoment("--since", moment.Format(time.RFC3339Nano), time.UTC); err != nil || !again.Equal(moment) {
				t.Errorf("%v came back as %v: %v", moment, again, err)
			}
		}
	})
}
