package config

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"makespan/internal/sqldb"
)

func addFile(f *testing.F, path string) {
	text, err := os.ReadFile(path)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(text)
}

func FuzzConfigurationGivesValidJobs(f *testing.F) {
	addFile(f, "../../examples/batch/makespan.yaml")
	f.Add([]byte("retention: 9d\nsources: {a: &a {type: sql, url: x}, b: {<<: *a}}\nchannels: {c: {type: slack, url: x}}\nalerts: [{when: failed}]\n"))
	f.Add([]byte("servers: {s: {groups: [g], schedule: [{from: 22:00, to: 02:00, threads: auto}]}}\ndashboard: {}\nexport: {dir: !!str x}\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		c := &Config{Text: text}
		if c.parse(text) != nil {
			return
		}
		_, _ = c.Rules()
		_, _ = c.Access()
		for name := range c.Channels {
			_, _ = c.ChannelSettings(name)
		}
		for name, source := range c.Sources {
			_, _ = c.Settings(source)
			_, _ = c.OffHours(name)
			_, _ = c.PresentServers(name)
		}
		if from, err := c.KeepFrom(time.Now()); err == nil && from.Known() && time.Since(from.Time()) < 23*time.Hour {
			t.Errorf("runs would be kept only from %v", from.Time())
		}
		if settings, err := c.Batch(); err == nil {
			for name, job := range settings.Jobs {
				if err := job.Validate(); err != nil || job.Name != name {
					t.Errorf("%q was accepted as %q: %v", name, job.Name, err)
				}
			}
		}
	})
}

func FuzzPlanIsWrittenAsItWasRead(f *testing.F) {
	f.Add([]byte("timezone: Europe/London\npriority_scheduling: true\nservers: {s: {groups: [a, ''], schedule: [{from: '22:00', to: '24:00', threads: 8}]}}\n" +
		"jobs:\n  \"\\u00e9 j\": {group: a, start: '01:30', priority: high, concurrency: 2}\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		plan, err := parsePlan(text)
		if err != nil {
			return
		}
		written := FormatPlan(plan)
		again, err := parsePlan([]byte(written))
		if diff := cmp.Diff(written, FormatPlan(again)); err != nil || diff != "" {
			t.Errorf("%v\n%s\n%s", err, written, diff)
		}
	})
}

func FuzzFlowHasWhatItsStepsNeed(f *testing.F) {
	addFile(f, "../../examples/flow/customers.yaml")
	f.Add([]byte("source: {database: 'sqlite:a', query: q, key: [k]}\nsteps:\n- merge: {database: 'sqlite:b', table: t, match: {a: b}}\n- convert: {set: {a: 1}, keep: a}\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		r := flowReader{Resolver: &Resolver{folder: filepath.FromSlash("/flows")}, databases: map[string]*sqldb.Database{}}
		if decode(text, &r.flowFile) != nil {
			return
		}
		flow := r.flow("f")
		if r.Err != nil {
			return
		}
		if flow.Source.Database == nil || flow.Threads < 0 || flow.Threads > MostFlowThreads {
			t.Errorf("accepted %+v", flow)
		}
		for _, step := range flow.Steps {
			if step.Join != nil && (step.Join.Database == nil || len(step.Join.Match) == 0) {
				t.Errorf("accepted %+v", step.Join)
			}
		}
	})
}

func FuzzDurationRoundTrips(f *testing.F) {
	for _, seed := range []string{"65535d", "1h30m", "0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if length, ok := ParseDuration(text); ok {
			if again, ok := ParseDuration(length.String()); !ok || again != length {
				t.Errorf("%v came back as %v", length, again)
			}
		}
	})
}
