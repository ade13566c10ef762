package dbt

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"makespan/internal/source"
)

const (
	resultsFile  = "run_results.json"
	manifestFile = "manifest.json"
	runResults   = "run-results"
)

// companions are the JSON files that dbt writes beside its results.
var companions = []string{
	manifestFile, "catalog.json", "sources.json", "graph_summary.json", "semantic_manifest.json", "perf_info.json", "osi_document.json",
}

var schemaAddress = regexp.MustCompile(`"dbt_schema_version"\s*:\s*"[^"]*/([a-z-]+)\\?/v\d+`)

func recognises(in *source.Input) bool { return artefactOf(in) != "" }

// artefactOf returns dbt's name for the kind of file that an input is, or nothing.
func artefactOf(in *source.Input) string {
	if !in.IsJSON() {
		return ""
	}
	if match := schemaAddress.FindSubmatch(in.Head); match != nil {
		return string(match[1])
	}
	// Files from before dbt 0.19 have no schema, nor do some companions.
	switch name := unzipped(filepath.Base(in.Path)); {
	case in.HasKeys("results", "unique_id", "thread_id", "execution_time") && !in.HasKeys("max_loaded_at"):
		return runResults
	case in.HasKeys("nodes", "unique_id", "resource_type"):
		return "manifest"
	case slices.Contains(companions, name) && hasResultsBeside(in):
		return strings.TrimSuffix(name, ".json")
	}
	return ""
}

func unzipped(name string) string { return strings.TrimSuffix(name, ".gz") }

func hasResultsBeside(in *source.Input) bool {
	found, _ := in.Beside(resultsFile, func(*source.Input) error { return nil })
	return found
}

// pickFiles keeps the JSON of a target folder that may be results, since people keep older ones there under new names.
func pickFiles(names []string) []string {
	if !slices.ContainsFunc(names, func(name string) bool { return unzipped(name) == resultsFile }) {
		// A target folder with no results is best explained by its manifest, not by its compiled SQL.
		if slices.Contains(names, manifestFile) && slices.Contains(names, "partial_parse.msgpack") && len(mayBeResults(names)) == 0 {
			return []string{manifestFile}
		}
		return nil
	}
	return mayBeResults(names)
}

func mayBeResults(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return filepath.Ext(unzipped(name)) != ".json" || slices.Contains(companions, unzipped(name))
	})
}

// passOver deals with a dbt file that holds no run. With results beside it, it may have come with them in target/*.json.
func passOver(in *source.Input, kind string) error {
	if kind == "sources" {
		kind = "source freshness"
	}
	fault := "dbt's " + kind + " file, not a run"
	if hasResultsBeside(in) {
		in.Warnf("%s is %s; you need only give the %s beside it", in.Name, fault, resultsFile)
		return nil
	}
	return source.NotHistory(fmt.Errorf("it is %s; give the %s that dbt run or dbt build writes to the target folder", fault, resultsFile))
}
