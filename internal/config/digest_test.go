package config

import (
	"crypto/sha256"
	"fmt"
	"testing"
)

func jobFrom(t *testing.T, text string) *Job {
	t.Helper()
	job := new(Job)
	if err := decode([]byte(text), job); err != nil {
		t.Fatal(err)
	}
	return job
}

// Were this to change, an upgrade would orphan every run under way.
func TestAJobsDigestIsPinned(t *testing.T) {
	const hashed = `["nightly",{"cron":"0 2 * * *","retries":"2","tasks":{"a":{"env":{"X":""},"for_each":{"-":["x"]},"run":"one"},` +
		`"b":{"after":{"a":"succeeded"},"ignore_failure":true,"run":"two"}}}]`
	job := jobFrom(t, `
cron: 0 2 * * *
retries: 2
tasks:
  b: {run: two, after: a, ignore_failure: true}
  a: {run: one, for_each: [x], env: {X: ""}}`)
	if got, want := digestOf("nightly", job), fmt.Sprintf("%.6x", sha256.Sum256([]byte(hashed))); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOnlyWhatIsSetCountsTowardsADigest(t *testing.T) {
	type later struct {
		Job   `yaml:",inline"`
		Added Value `yaml:"added"`
	}
	job := jobFrom(t, "tasks: {a: {run: x}}")
	if plain := digestOf("j", job); digestOf("j", later{Job: *job}) != plain || digestOf("j", later{*job, "set"}) == plain {
		t.Error("a new key must count once it is set, and only then")
	}
	seen := map[string]string{}
	for _, text := range []string{
		"tasks: {a: {run: x}}",
		"tasks: {b: {run: x}}",
		"tasks: {a: {run: x, for_each: []}}",
		"tasks: {a: {run: x, env: {X: ''}}}",
		"tasks: {a: {run: x, retries: 0}}",
		"tasks: {a: {run: x}}\nretries: 0",
	} {
		digest := digestOf("j", jobFrom(t, text))
		if seen[digest] != "" {
			t.Errorf("%q has the digest of %q", text, seen[digest])
		}
		seen[digest] = text
	}
}
