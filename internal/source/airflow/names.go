package airflow

import (
	"regexp"
	"slices"
	"strings"
)

// The names under which replies are looked for.
const (
	tasksFile   = "tasks.json"
	poolsFile   = "pools.json"
	detailsFile = "details.json"
)

var spellings = strings.NewReplacer("task_instances", "taskinstances", "task-instances", "taskinstances", "dag_run", "dagrun")

// stem is a file's name without what varies by taste, or empty if it is not that of JSON.
func stem(name string) string {
	name, isJSON := strings.CutSuffix(strings.TrimSuffix(strings.ToLower(name), ".gz"), ".json")
	if !isJSON {
		return ""
	}
	return spellings.Replace(name)
}

// namesTries wants a whole word, which "countries" is not.
func namesTries(name string) bool {
	return slices.Contains(strings.FieldsFunc(stem(name), func(r rune) bool { return r < 'a' || r > 'z' }), "tries")
}

func namesInstances(name string) bool {
	return strings.Contains(stem(name), "taskinstances") && !namesTries(name)
}

func namesDagRuns(name string) bool {
	return strings.HasPrefix(stem(name), "dagrun") && !namesInstances(name)
}

var pageNumber = regexp.MustCompile(`(page|offset)[-_]?\d+$`)

// seriesOf is the same for names of task instances that differ only in a page number, and otherwise empty.
func seriesOf(name string) string {
	if !namesInstances(name) || !pageNumber.MatchString(stem(name)) {
		return ""
	}
	return pageNumber.ReplaceAllString(stem(name), "$1")
}

// entryPoints leaves out of a folder the files that are read along with another.
func entryPoints(names []string) []string {
	if !slices.ContainsFunc(names, namesInstances) {
		return nil
	}
	begun := map[string]bool{}
	kept := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		if series := seriesOf(name); series != "" {
			later := begun[series]
			begun[series] = true
			return later
		}
		return namesTries(name) || namesDagRuns(name) || slices.Contains([]string{tasksFile, poolsFile, detailsFile}, strings.TrimSuffix(name, ".gz"))
	})
	// Claiming a folder hides those below it.
	if len(kept) == len(names) {
		return nil
	}
	return kept
}
