//go:build unix

package batch

import (
	"context"
	"crypto/rand"
	"strings"
	"testing"
	"time"

	"makespan/internal/alert"
	"makespan/internal/sqldb/sqldbtest"
	"makespan/internal/timeline"
)

// An outcome that the store refused would fail every later round of its server.
func TestAnyOutputIsRecorded(t *testing.T) {
	const notText = `printf 'a\000b\377\355\240\200\\u0000\303'`
	var longest strings.Builder // random, so that PostgreSQL cannot compress it to fit an index
	for longest.Len() < longestItem {
		longest.WriteString(rand.Text())
	}
	tasks := []*Task{
		{Name: "succeeds", Run: notText},
		{Name: "fails", Run: notText + "; exit 1"},
		{Name: "is reported while it runs", Run: notText + "; sleep 3.5"},
		{Name: "floods", Run: "head -c 300000 /dev/urandom; exit 1"},
		{Name: "lists", ItemsFrom: notText, Run: "true"},
		{Name: "lists the longest", ItemsFrom: "echo " + longest.String()[:longestItem], Run: `echo "$MAKESPAN_ITEM"; exit 1`},
	}
	for _, task := range tasks {
		task.Shell, task.Environment = []string{"/bin/sh", "-c"}, func() ([]string, error) { return nil, nil }
	}
	for name, address := range map[string]string{"sqlite": "", "postgres": sqldbtest.Postgres(t)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			store, job := openBooks(t, address), validJob(t, "j", "", tasks...)
			watcher := &alert.Watcher{Rules: alert.DefaultRules([]string{"ops"}), Zone: time.UTC, Now: time.Now}
			server := NewServer(Site{store, nobody{}}, "s", &Settings{Jobs: map[string]*Job{"j": job}, Zone: time.UTC, Watcher: watcher})
			server.Say = func(remark string) {
				t.Error(remark)
				cancel()
			}
			if _, state, err := server.RunAlone(ctx, Request{Job: job, Trigger: timeline.API}, len(tasks)); err != nil || state != timeline.Failed {
				t.Fatalf("it ended as %s: %v", state, err)
			}
			outputs := map[string]string{}
			if err := Outputs(ctx, store, "j", 0, func(o Output) { outputs[o.Task] = o.Text }); err != nil {
				t.Fatal(err)
			}
			if got := outputs["fails"]; len(outputs) != len(tasks)+1 || got != "a\uFFFDb\uFFFD\\u0000\uFFFD" {
				t.Errorf("%d attempts, of which one wrote %q", len(outputs), got)
			}
			if alerts, err := alert.List(ctx, store, func(*alert.Entry) bool { return true }, 0); err != nil || len(alerts) != 1 {
				t.Errorf("%d alerts: %v", len(alerts), err)
			}
		})
	}
}

func TestSharesMustBeText(t *testing.T) {
	for _, text := range []string{"1 of 2:a\x00\n", "1 of 2:\xff\n"} {
		if _, err := itemsIn(text, true); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
	if items, err := itemsIn("1 of 1:"+strings.Repeat("a", 2*longestItem), true); err != nil || len(items) != 1 {
		t.Errorf("a long share: %v", err)
	}
}
