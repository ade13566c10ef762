package flow_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"makespan/internal/flow"
	"makespan/internal/sqldb/sqldbtest"
)

const composed = "source: {table: p}\nthreads: 2\nbatch_size: 100\nmax_rejects: 5\nsteps: [compose: {table: s, match: {k: id}, as: m}, filter: 1 / (id - 7) != 0]\n"

func (s *site) thousands() {
	s.exec("CREATE TABLE p (id int PRIMARY KEY)", "CREATE TABLE s (id int PRIMARY KEY, k int)", "CREATE INDEX by_k ON s (k)")
	s.fill("p", 4000, func(n int) string { return fmt.Sprint(n) })
	s.fill("s", 4000, func(n int) string { return fmt.Sprint(n, ",", n/2) })
}

// interrupt does something once most of a flow is done, and expects that to fail it.
func (s *site) interrupt(text string, options flow.Options, how func(cancel func())) {
	s.Helper()
	ctx, cancel := context.WithCancel(s.Context())
	defer cancel()
	options.Progress = func(done, _ int64) {
		if done >= 2500 {
			how(cancel)
		}
	}
	if result, err := flow.Run(ctx, s.load(text), options); err == nil || result.Run.Validate() != nil {
		s.Fatalf("it was not interrupted: %+v", result)
	}
}

func cancelled(cancel func()) { cancel() }

func TestResuming(t *testing.T) {
	onEach(t, func(s *site) {
		s.thousands()
		s.interrupt(composed, flow.Options{}, cancelled)
		if s.lines("out.jsonl") != nil {
			s.Fatal("half a result was published")
		}
		resumed, got := s.run(composed)
		whole, want := s.run(composed)
		if s.expect(got, want...); resumed.Resumed == 0 || whole.Resumed != 0 || resumed.Written != 3999 || resumed.Rejected != 1 || len(s.lines("flow.rejects.jsonl")) != 2 {
			s.Errorf("%+v", resumed)
		}
		keyless := strings.Replace(composed, "table: p", `query: "SELECT id, id % 9 AS part FROM p", partition_key: part`, 1)
		for name, c := range map[string]struct {
			first, second string
			options       flow.Options
		}{
			"edited":           {first: composed, second: composed + "# edited"},
			"another occasion": {composed, composed, flow.Options{Occasion: "last night"}},
			"no key":           {first: keyless, second: keyless},
		} {
			s.interrupt(c.first, c.options, cancelled)
			if result, got := s.run(c.second); result.Resumed != 0 || len(got) != 3999 {
				s.Errorf("%s: %+v", name, result)
			}
		}
	})
}

func TestResumingAfterALostConnection(t *testing.T) {
	s := newSite(t, sqldbtest.Postgres(t))
	s.thousands()
	const text = composed + "destination: {table: result, mode: append}"
	s.interrupt(text, flow.Options{}, func(func()) {
		s.exec("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE '%LATERAL%' AND pid <> pg_backend_pid()")
	})
	result, _ := s.run(text)
	if counts := s.query("SELECT count(*), count(DISTINCT id) FROM result")[0]; result.Resumed == 0 || counts[0].Text != "3999" || counts[1].Text != "3999" {
		t.Errorf("%v after %+v", counts, result)
	}
}

func TestCorrectedRecordsAreReadAgain(t *testing.T) {
	onEach(t, func(s *site) {
		s.exec("CREATE TABLE p (id int PRIMARY KEY, n int)", "CREATE TABLE result (id int, n int CHECK (n > 0))")
		s.fill("p", 2000, func(n int) string { return fmt.Sprint(n, ", 1") })
		for _, rest := range []string{"max_rejects: 1\nsteps: [filter: 1 / n != 0]", "destination: {table: result}"} {
			text := "source: {table: p}\nthreads: 1\n" + rest
			s.exec("UPDATE p SET n = 0 WHERE id IN (1, 2000)")
			if result, err := flow.Run(s.Context(), s.load(text), flow.Options{}); err == nil || result.Resumable {
				s.Errorf("%s: %v", rest, err)
			}
			s.exec("UPDATE p SET n = 1")
			if result, _ := s.run(text); result.Written != 2000 {
				s.Errorf("%s: %+v", rest, result)
			}
		}
	})
}

func TestResumingAfterFailingToPublish(t *testing.T) {
	s := newSite(t, sqldbtest.SQLite(t))
	s.thousands()
	obstacle := filepath.Join(s.folder, "out.jsonl")
	s.interrupt(composed, flow.Options{}, func(func()) { _ = os.Mkdir(obstacle, 0o700) })
	_ = os.Remove(obstacle)
	if result, got := s.run(composed); result.Resumed != result.Partitions || result.Rejected != 1 || len(got) != 3999 || len(s.lines("flow.rejects.jsonl")) != 1 {
		t.Errorf("%+v, with the rejects %s", result, s.lines("flow.rejects.jsonl"))
	}
}

func TestSharesReplaceThoseOfAnotherSpread(t *testing.T) {
	s := newSite(t, sqldbtest.SQLite(t))
	s.thousands()
	f := s.load("source: {table: p}")
	for _, count := range []int{3, 2} {
		for _, share := range must(flow.Divide(t.Context(), f, count)) {
			must(flow.Run(t.Context(), f, flow.Options{Share: &share}))
		}
	}
	var lines []string
	for _, part := range must(filepath.Glob(filepath.Join(s.folder, "out.part-*"))) {
		lines = append(lines, s.lines(filepath.Base(part))...)
	}
	if slices.Sort(lines); len(lines) != 4000 || len(slices.Compact(lines)) != 4000 {
		t.Errorf("%d records", len(lines))
	}
}
