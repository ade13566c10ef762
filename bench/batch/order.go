//go:build linux

package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"makespan/bench/figures"

	"golang.org/x/sync/errgroup"
)

// asJob scales a graph so that its work takes some seconds on each thread.
func asJob(path string, threads int, seconds float64) string {
	rows := figures.Must(csv.NewReader(bytes.NewReader(figures.Must(os.ReadFile(path)))).ReadAll())[1:]
	lengths, total := make([]float64, len(rows)), 0.0
	for i, row := range rows {
		lengths[i] = figures.Must(time.Parse(time.RFC3339, row[4])).Sub(figures.Must(time.Parse(time.RFC3339, row[3]))).Seconds()
		total += lengths[i]
	}
	var text strings.Builder
	text.WriteString("jobs:\n  graph:\n    tasks:\n")
	for i, row := range rows {
		after := figures.Must(json.Marshal(append([]string{}, strings.FieldsFunc(row[5], func(r rune) bool { return r == '|' })...)))
		fmt.Fprintf(&text, "      %q: {run: exec sleep %.3f, after: %s}\n", row[2], lengths[i]/total*seconds*float64(threads), after)
	}
	return text.String()
}

// twoRuns returns how much longer the first and the second run take than the first's predicted best order.
func twoRuns(path string, threads int, seconds float64) (excess [2]float64) {
	s := newSite(asJob(path, threads, seconds))
	var predicted struct {
		Scenarios []struct {
			Elapsed float64 `json:"elapsed_ms"`
		}
	}
	for i := range excess {
		s.run(fmt.Sprint("batch run graph -q --threads ", threads))
		if i == 0 {
			figures.Check(json.Unmarshal(s.run(fmt.Sprint("whatif --order best --format json --threads ", threads)), &predicted))
		}
		var run struct {
			Elapsed float64 `json:"elapsed_ms"`
		}
		figures.Check(json.Unmarshal(s.run("runs --limit 1 --format json"), &run))
		excess[i] = 100 * (run.Elapsed/predicted.Scenarios[0].Elapsed - 1)
	}
	return excess
}

func order() {
	fmt.Println("| Graphs | Cases | First run: median | worst | Second run: median | worst | Within 5% |\n|---|--:|--:|--:|--:|--:|--:|")
	for _, set := range []struct {
		name, pattern string
		threads       []int
		seconds       float64
		atOnce        int
	}{{"Standard Task Graphs, 2, 4 and 8 threads", "stg/*.csv", []int{2, 4, 8}, 4, 15}, {"Real workflows, 8 threads", "[^s]*.csv|soykb.csv", []int{8}, 20, 5}} {
		var paths []string
		for pattern := range strings.SplitSeq(set.pattern, "|") {
			paths = append(paths, figures.Must(filepath.Glob(filepath.Join(os.Getenv("MAKESPAN_SAMPLES"), "graphs", pattern)))...)
		}
		count := len(paths) * len(set.threads)
		if count == 0 {
			panic("MAKESPAN_SAMPLES has no graphs")
		}
		first, second := make([]float64, count), make([]float64, count)
		var group errgroup.Group
		group.SetLimit(set.atOnce)
		for i := range count {
			group.Go(func() error {
				excess := twoRuns(paths[i/len(set.threads)], set.threads[i%len(set.threads)], set.seconds)
				first[i], second[i] = excess[0], excess[1]
				return nil
			})
		}
		figures.Check(group.Wait())
		slices.Sort(first)
		slices.Sort(second)
		within, _ := slices.BinarySearch(second, 5)
		fmt.Printf("| %s | %d | %+.1f%% | %+.1f%% | %+.1f%% | %+.1f%% | %d |\n", set.name, count, first[count/2], first[count-1], second[count/2], second[count-1], within)
	}
}
