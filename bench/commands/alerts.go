//go:build linux

package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"

	"makespan/bench/figures"
)

const (
	alertJobs, alertDays = 5000, 365
	// alertsKeep is how long the inputs serve: tonight's runs are over when it begins, and their deadline is its end.
	alertsKeep = 6 * time.Hour
)

func alertCases() []comparison {
	estate := alertEstate(time.Now().UTC().Truncate(alertsKeep))
	// The last sync keeps the writing of the copy out of the time.
	restore := func(store, then string) string {
		return fmt.Sprintf(`rm -rf alerts && mkdir alerts && cd alerts && cp -pr "$INPUT"/*.yaml "$INPUT/drop" . && cp "$INPUT/%s" makespan.db && %s && sync`, store, then)
	}
	const tonight, sync = `cp -p "$INPUT/tonight.csv" drop`, "cd alerts && makespan sync"
	cases := []comparison{
		{name: "nothing new", reset: restore("judged.db", tonight+" && makespan sync"), ours: sync, within: time.Second},
		{name: "a new run of each", reset: restore("judged.db", tonight), ours: sync, within: time.Second},
		{name: "a new run of each, but no channel", reset: restore("judged.db", tonight), ours: sync + " --config quiet.yaml"},
		{name: "the first after `import`", reset: restore("imported.db", tonight), ours: sync},
	}
	for i := range cases {
		c := &cases[i]
		c.name, c.input, c.receiver = fmt.Sprintf("`sync` alerting on a year of %s jobs: %s", thousands(alertJobs), c.name), estate, true
	}
	return cases
}

// startReceiver accepts any webhook.
func startReceiver() *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
}

// alertEstate is a folder with the store up to last night, before and after its first sync, and tonight's runs.
func alertEstate(now time.Time) input {
	return input{now.Format("alerts-2006-01-02T15"), func(path string) error {
		// A source's place in its files holds only for the same folder, so this is made where it is timed.
		folder := filepath.Dir(path)
		work := filepath.Join(folder, "alerts")
		if _, err := figures.Shell(folder, "rm -rf alerts alerts-????-??-??T* && mkdir -p alerts/drop"); err != nil {
			return err
		}
		nights := func(name string, jobs, first, last int) error {
			return writeFile(filepath.Join(work, name), func(w io.Writer) { writeNights(w, now, jobs, first, last) })
		}
		for first := -alertDays; first < 0; first += 30 {
			if err := nights("month.csv", alertJobs, first, min(first+29, -1)); err != nil {
				return err
			}
			if _, err := figures.Shell(work, "makespan import --source batch month.csv && rm month.csv"); err != nil {
				return err
			}
		}
		const source = "sources: {batch: {type: files, path: drop/*.csv}}\n"
		const alerting = source + `channels: {hook: {type: webhook, url: "${RECEIVER}"}}
alerts:
  - {when: failed}
  - {when: recovered}
  - {when: stuck}
  - {when: slow}
  - {when: short}
  - {when: source-down}
`
		config := func(name, text string) error { return os.WriteFile(filepath.Join(work, name), []byte(text), 0o600) }
		if err := errors.Join(
			nights("drop/last.csv", 1, -1, -1), nights("tonight.csv", alertJobs, 0, 0), config("quiet.yaml", source),
			// Last night's sync is done now, when it would find that tonight's runs are missing.
			config("earlier.yaml", alerting),
			config("makespan.yaml", alerting+fmt.Sprintf("  - {when: missed}\n  - {when: late, job: '*', by: %q}\n", now.Add(alertsKeep).Format("15:04"))),
		); err != nil {
			return err
		}
		_, err := figures.Shell(work, `touch -d '1 hour ago' tonight.csv drop/last.csv && cp makespan.db imported.db &&
			makespan sync --config earlier.yaml && mv makespan.db judged.db`)
		if err != nil {
			return err
		}
		return os.Rename(work, path)
	}}
}

// writeNights writes a run of one task for each job and night, where tonight is 0. One in a hundred fails.
func writeNights(w io.Writer, now time.Time, jobs, first, last int) {
	fmt.Fprintln(w, "job,run,task,start,end,state,rows,message")
	for night := first; night <= last; night++ {
		random := rand.New(rand.NewPCG(1, uint64(night+alertDays)))
		for job := range jobs {
			start := now.AddDate(0, 0, night).Add(-4*time.Hour + time.Duration(job%120*60+random.IntN(20))*time.Second)
			length := time.Duration(float64(time.Duration(5+job%41)*time.Minute) * math.Exp(0.1*random.NormFloat64()))
			state, message := "succeeded", ""
			if random.IntN(100) == 0 {
				state, message = "failed", "connection reset"
			}
			fmt.Fprintf(w, "job-%04d,%d,load,%s,%s,%s,%d,%s\n", job, (night+alertDays)*alertJobs+job,
				start.Format(time.RFC3339), start.Add(length).Format(time.RFC3339), state, 10_000+random.IntN(2000), message)
		}
	}
}
