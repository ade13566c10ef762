package cli

import (
	"fmt"
	"sync"

	"makespan/internal/phrase"
)

// maxWarnings keeps a long history's warnings from burying its results.
const maxWarnings = 10

func (c console) warn(warning string) { fmt.Fprintln(c.stderr, "warning:", phrase.OneLine(warning)) }

func (c console) warnAll(warnings []string) {
	for _, warning := range warnings[:min(len(warnings), maxWarnings)] {
		c.warn(warning)
	}
	if len(warnings) > maxWarnings {
		c.warn(fmt.Sprintf("and %d more; JSON output has them all", len(warnings)-maxWarnings))
	}
}

// runWarnings says each warning once, however many runs have it.
type runWarnings struct {
	mutex            sync.Mutex
	texts, firstRuns []string
	counts           map[string]int
}

func (w *runWarnings) add(run string, warnings []string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, warning := range warnings {
		if w.counts == nil {
			w.counts = map[string]int{}
		}
		if w.counts[warning]++; w.counts[warning] == 1 {
			w.texts, w.firstRuns = append(w.texts, warning), append(w.firstRuns, run)
		}
	}
}

func (w *runWarnings) list() (lines []string) {
	for i, warning := range w.texts {
		if others := w.counts[warning] - 1; others > 0 {
			lines = append(lines, fmt.Sprintf("run %s and %d more: %s", w.firstRuns[i], others, warning))
		} else {
			lines = append(lines, fmt.Sprintf("run %s: %s", w.firstRuns[i], warning))
		}
	}
	return lines
}
