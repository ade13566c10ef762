package cli

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
)

func TestMetricsFlags(t *testing.T) {
	const example = "--metrics ../../examples/perfmon-synthetic.csv "
	for args, want := range map[string]string{
		"":                                 "no report",
		"--database SQL1":                  "need --metrics",
		example + "--memory AOS3=32":       "HOST=64GB",
		example + "--host AOS1":            "SERVER=HOST",
		example + "--memory aos3=32GB":     "candidates: AOS3",
		example + "--memory AOS3=1024 MiB": "HOST=64GB",
		example + "--memory AOS3=1024MiB":  "more memory available",
	} {
		var f metricsFlags
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		f.register(flags)
		if err := flags.Parse(strings.Fields(args)); err != nil {
			t.Fatal(err)
		}
		got := "no report"
		if r, err := f.report(t.Context(), console{stderr: io.Discard}, nil, nil, &readFlags{}, time.UTC, 0); err != nil {
			got = err.Error()
		} else if r != nil {
			got = "candidates:"
			for name := range r.Limits.Threads {
				got += " " + name
			}
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", args, got, want)
		}
	}
}
