package dbt

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-faster/jx"
)

// arguments are those of an invocation's that say which job it is. The others hold variables and paths.
type arguments struct {
	which, target, threads, macro string
	options                       map[string][]string // the values of each option that is part of the job's name
	retry                         bool
	projectFolder                 string // only its last part, and only to recognise the project's package
}

// namingOptions choose the nodes, or do so different an amount of work on them that the runs cannot be compared.
var namingOptions = map[string]string{
	"select": "--select", "models": "--select", "exclude": "--exclude", "selector": "--selector", "selector_name": "--selector",
	"resource_types": "--resource-type", "exclude_resource_types": "--exclude-resource-type",
	"data": "--data", "schema": "--schema", "full_refresh": "--full-refresh", "empty": "--empty",
}

var optionOrder = []string{
	"--select", "--selector", "--exclude", "--resource-type", "--exclude-resource-type", "--data", "--schema", "--full-refresh", "--empty",
}

// A retry records the arguments of the command that it repeats, and shows only in its command line.
var retryCommand = regexp.MustCompile(`^dbt( +-\S+( +[^-\s]\S*)??)*? +retry( |$)`)

func (a *arguments) decode(d *jx.Decoder) error {
	a.options = map[string][]string{}
	var commandLine, folder string
	places := map[string]*string{
		"which": &a.which, "target": &a.target, "threads": &a.threads, "macro": &a.macro,
		"invocation_command": &commandLine, "project_dir": &folder,
	}
	err := fields(d, func(d *jx.Decoder, key []byte) error {
		if place, ok := places[string(key)]; ok {
			return text(d, place)
		}
		if option, ok := namingOptions[string(key)]; ok {
			return items(d, func(d *jx.Decoder) error { return a.decodeOption(d, option) })
		}
		return d.Skip()
	})
	words := strings.Fields(retryCommand.FindString(commandLine))
	a.retry = a.which == "retry" || (len(words) > 0 && !slices.Contains(words, a.which))
	folder = strings.TrimRight(folder, `/\`)
	a.projectFolder = strings.ReplaceAll(folder[strings.LastIndexAny(folder, `/\`)+1:], "-", "_")
	return err
}

func (a *arguments) decodeOption(d *jx.Decoder, option string) error {
	if d.Next() == jx.Bool {
		set, err := d.Bool()
		if set {
			a.options[option] = nil
		}
		return err
	}
	var value string
	err := text(d, &value)
	// dbt splits a selection at spaces, so "a b" and a b are the same.
	for word := range strings.FieldsSeq(value) {
		a.options[option] = append(a.options[option], word)
	}
	return err
}

// command returns dbt's word for what was run, which the oldest files show only through their results.
func (v *invocation) command() string {
	if v.which != "" {
		return v.which
	}
	kinds, compiled := map[string]bool{}, len(v.results) > 0
	for i := range v.results {
		if r := &v.results[i]; !r.isHook() {
			kinds[resourceType(r.id)], compiled = true, compiled && r.statusless && r.ran()
		}
	}
	switch only := slices.Collect(maps.Keys(kinds)); {
	case compiled:
		return "compile"
	case len(only) != 1:
		return "unknown command"
	case only[0] == "model":
		return "run"
	default:
		return only[0]
	}
}

// jobName is the command line, with only what sets one job apart from another, in a fixed order.
func (a *arguments) jobName(command string) string {
	words := []string{command}
	switch {
	case command == "generate":
		words = []string{"docs", command}
	case a.retry && command != "retry":
		words = []string{"retry", command}
	}
	if a.macro != "" {
		words = append(words, a.macro)
	}
	for _, option := range optionOrder {
		if values, ok := a.options[option]; ok {
			words = append(append(words, option), slices.Compact(slices.Sorted(slices.Values(values)))...)
		}
	}
	return strings.Join(words, " ")
}

// toolPackages add models to other people's projects, often more than the project has itself.
var toolPackages = []string{"elementary", "dbt_artifacts", "dbt_project_evaluator", "re_data"}

// likelyProject picks the project's own package from those of the results, which do not say which it is.
func (v *invocation) likelyProject() (name string, packages int) {
	counts := map[string]int{}
	for i := range v.results {
		counts[packageOf(v.results[i].id)]++
	}
	if len(counts) == 0 {
		return "", 0
	}
	weight := func(name string) int {
		switch {
		case name == v.projectFolder:
			return len(v.results)
		case slices.Contains(toolPackages, name):
			return 0
		}
		return counts[name]
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return cmp.Compare(weight(a), weight(b)) }), len(counts)
}
