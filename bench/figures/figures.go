// Package figures is what the parts of the benchmark share: the rows of its table, and how they are worded.
package figures

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Inputs is the folder in which the inputs are made and kept.
const Inputs = ".cache/bench"

// A Row is one line of the table of speeds.
type Row struct {
	Case, Ours string
	PeakKB     int64
	// Beside is the alternative, with its figures.
	Beside      string
	TimesAsFast float64
	Targets     []Target
}

// A Target is what a figure should be.
type Target struct {
	Text string
	Met  bool
}

// Within is the target of a time.
func Within(most, took time.Duration) Target {
	return Target{strings.NewReplacer("ms", " ms", "s", " s").Replace(most.String()), took <= most}
}

// UnderMB is the target of a peak of memory.
func UnderMB(most, peakKB int64) Target { return Target{Memory(most << 10), peakKB < most<<10} }

// Section begins a part's rows.
func Section(title string) { fmt.Printf("| **%s** | | | | | |\n", title) }

// Print writes the row in Markdown.
func (r Row) Print() {
	var targets []string
	for _, target := range r.Targets {
		if !target.Met {
			target.Text = "**missed:** " + target.Text
		}
		targets = append(targets, target.Text)
	}
	faster := ""
	if r.TimesAsFast > 0 {
		faster = fmt.Sprintf("%.1f", math.Floor(10*r.TimesAsFast)/10) // A miss is never rounded up to its target.
	}
	fmt.Printf("| %s | %s | %s | %s | %s | %s |\n", r.Case, r.Ours, Memory(r.PeakKB), r.Beside, faster, strings.Join(targets, "; "))
}

// Time writes two or three digits of a time.
func Time(d time.Duration) string {
	switch {
	case d < 10*time.Millisecond:
		return fmt.Sprintf("%.1f ms", 1000*d.Seconds())
	case d < time.Second:
		return fmt.Sprintf("%.0f ms", 1000*d.Seconds())
	case d < 100*time.Second:
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	return fmt.Sprintf("%.0f s", d.Seconds())
}

// Memory is empty for 0.
func Memory(kb int64) string {
	if kb == 0 {
		return ""
	}
	return fmt.Sprint(kb>>10, " MB")
}

// Median takes the higher of two middles.
func Median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// Build builds makespan into a folder, as a release is built.
func Build(folder string) error {
	command := exec.Command("go", "build", "-o", folder+"/", "makespan/cmd/makespan")
	command.Env, command.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	return command.Run()
}

// Shell runs a script in a folder, discarding its output, and returns its peak resident memory. GNU time measures
// that, since a peak that is read here starts from this process's own.
func Shell(folder, script string, env ...string) (peakKB int64, err error) {
	command := exec.Command("/usr/bin/time", "-f", "\n%M", "sh", "-c", script)
	var stderr strings.Builder
	command.Dir, command.Stderr, command.Env = folder, &stderr, append(os.Environ(), env...)
	if err := command.Run(); err != nil {
		return 0, fmt.Errorf("%s: %w\n%s", script, err, stderr.String())
	}
	said := strings.Fields(stderr.String())
	return strconv.ParseInt(said[len(said)-1], 10, 64)
}

// Must ends a benchmark that cannot go on. It panics, so that its servers are still stopped.
func Must[T any](value T, err error) T {
	if exit, ok := err.(*exec.ExitError); ok { //nolint:errorlint // Only a bare one has lost its standard error.
		panic(fmt.Sprintf("%v: %s", err, exit.Stderr))
	} else if err != nil {
		panic(err)
	}
	return value
}

// Check is Must without a value.
func Check(err error) { Must(0, err) }
