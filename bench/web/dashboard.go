package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"html"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"makespan/bench/figures"
)

const readers, syncedRuns = 50, 1000

var stamp = regexp.MustCompile(`Time":\d{13}`)

// writeRuns writes copies of the small run, spread over the last day.
func (b bench) writeRuns(path string, count int) error {
	const recorded = 1_735_689_600_000
	text, err := os.ReadFile(filepath.Join(b.inputs, smallRun))
	if err != nil {
		return err
	}
	var runs [][]byte
	for i := range count {
		start := time.Now().Add(-5*time.Minute - time.Duration(count-1-i)*23*time.Hour/time.Duration(count))
		run := stamp.ReplaceAllFunc(bytes.Trim(text, "[]\n"), func(field []byte) []byte {
			at, _ := strconv.ParseInt(string(field[len(field)-13:]), 10, 64)
			return fmt.Appendf(nil, `Time":%d`, at-recorded+start.UnixMilli())
		})
		if run = bytes.Replace(run, []byte(`"id":1,`), fmt.Appendf(nil, `"id":%d,`, 100_000+i), 1); i%8 == 3 {
			run = bytes.Replace(run, []byte("SUCCESS"), []byte("FAILED"), 2)
		}
		runs = append(runs, run)
	}
	return os.WriteFile(path, fmt.Appendf(nil, "[%s]", bytes.Join(runs, []byte(","))), 0o600) //nolint:gosec // It is in our own folder.
}

// prepare gives ten sources a run an hour for the last day, in a new store and in a copy of the big one.
func (b bench) prepare() error {
	err := errors.Join(finish(exec.Command("cp", filepath.Join(b.inputs, bigStore), b.path("store.db"))),
		b.writeRuns(b.path("day.json"), 24), b.writeRuns(b.path("new.json"), syncedRuns),
		os.WriteFile(b.path("sync.yaml"), fmt.Appendf(nil, "sources: {drop: {type: files, path: %q}}", b.path("new.json")), 0o600))
	for _, store := range []string{"small.db", "store.db"} {
		for n := 1; n <= 10 && err == nil; n++ {
			err = finish(b.makespan("import", "--store", b.path(store), "--source", fmt.Sprint("s", n), b.path("day.json")))
		}
	}
	return err
}

var client = &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: readers}}

func get(address string) (string, error) {
	response, err := client.Get(address)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", address, response.Status)
	}
	return string(body), err
}

func (b bench) serve(store string) (site string, stop func()) {
	server := b.makespan("serve", "--store", b.path(store), "--listen", "127.0.0.1:0", "--every", "never")
	said := bufio.NewReader(figures.Must(server.StderrPipe()))
	figures.Check(server.Start())
	line, _ := said.ReadString('\n')
	site, started := strings.CutPrefix(strings.TrimSpace(line), "The dashboard is at ")
	if !started {
		panic(line)
	}
	go func() { _, _ = io.Copy(os.Stderr, said) }()
	return site, func() { _, _ = server.Process.Kill(), server.Wait() }
}

func pagesOf(site string) []string {
	const run = "?source=s7&run=100022"
	job := html.UnescapeString(regexp.MustCompile(`/job\?key=\w+`).FindString(figures.Must(get(site + "/jobs"))))
	return []string{
		"/", "/night?date=" + time.Now().UTC().Format(time.DateOnly), "/jobs", job,
		"/run" + run, "/diff" + run, "/whatif" + run, "/failures", "/failures?days=3660", "/alerts", "/batch", "/metrics",
	}
}

func timesOf(address string) (times []time.Duration) {
	for range 11 {
		began := time.Now()
		figures.Must(get(address))
		times = append(times, time.Since(began))
	}
	return times
}

func (b bench) dashboard() error {
	if err := b.prepare(); err != nil {
		return err
	}
	small, stop := b.serve("small.db")
	defer stop()
	site, stop := b.serve("store.db")
	defer stop()
	pages, smallPages := pagesOf(site), pagesOf(small)
	for i, page := range pages {
		times, name := timesOf(site+page), page
		if !strings.Contains(page, "days") {
			name, _, _ = strings.Cut(page, "?")
		}
		row("`"+name+"`, 10 million tasks stored (120,000)", fmt.Sprintf("%s (%s)", figures.Time(figures.Median(times)), figures.Time(figures.Median(timesOf(small+smallPages[i])))),
			figures.Within(100*time.Millisecond, slices.Max(times)))
	}
	return b.readDuringSync(site, pages)
}

func (b bench) readDuringSync(site string, pages []string) error {
	var group sync.WaitGroup
	var synced atomic.Bool
	var requests, faults atomic.Int64
	for reader := range readers {
		group.Go(func() {
			for n := reader; !synced.Load(); n++ {
				requests.Add(1)
				if _, err := get(site + pages[n%len(pages)]); err != nil && faults.Add(1) <= 5 {
					log.Print(err)
				}
			}
		})
	}
	err := finish(b.makespan("sync", "--config", b.path("sync.yaml"), "--store", b.path("store.db")))
	synced.Store(true)
	if group.Wait(); err != nil {
		return err
	}
	if _, err := get(fmt.Sprint(site, "/run?source=drop&run=", 100_000+syncedRuns-1)); err != nil {
		return fmt.Errorf("the sync did not store its runs: %w", err)
	}
	row(fmt.Sprintf("%d readers while a sync stores %d runs", readers, syncedRuns), fmt.Sprintf("%d errors in %d requests", faults.Load(), requests.Load()),
		figures.Target{Text: "no error", Met: faults.Load() == 0})
	return nil
}
