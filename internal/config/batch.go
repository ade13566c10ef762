package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"

	"makespan/internal/batch"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// Job is a batch job, as written. Its tasks inherit its Defaults.
type Job struct {
	Cron        Value            `yaml:"cron"`
	Timezone    Value            `yaml:"timezone"`
	CatchUp     Value            `yaml:"catch_up"`
	Overlap     bool             `yaml:"overlap"`
	Priority    string           `yaml:"priority"`
	Concurrency Value            `yaml:"concurrency"`
	Tasks       map[string]*Task `yaml:"tasks"`
	Defaults    `yaml:",inline"`
}

// Defaults are the settings that a task may take from its job.
type Defaults struct {
	Group   Value            `yaml:"group"`
	Dir     Value            `yaml:"dir"`
	Shell   Values           `yaml:"shell"`
	Env     map[string]Value `yaml:"env"`
	Retries Value            `yaml:"retries"`
	BackOff Value            `yaml:"backoff"`
	Timeout Value            `yaml:"timeout"`
}

// Task is a task, as written.
type Task struct {
	Run           Value   `yaml:"run"`
	Flow          Value   `yaml:"flow"`
	After         after   `yaml:"after"`
	Needs         string  `yaml:"needs"`
	IgnoreFailure bool    `yaml:"ignore_failure"`
	ForEach       forEach `yaml:"for_each"`
	Concurrent    bool    `yaml:"concurrent"`
	Spread        Value   `yaml:"spread"`
	Defaults      `yaml:",inline"`
}

// after is tasks that must succeed, or a mapping of tasks to their outcomes.
type after map[string]Value

func (a *after) UnmarshalYAML(node ast.Node) error {
	if _, isMapping := node.(ast.MapNode); isMapping {
		return yaml.NodeToValue(node, (*map[string]Value)(a))
	}
	var names Values
	err := names.UnmarshalYAML(node)
	*a = after{}
	for _, name := range names {
		(*a)[string(name)] = "succeeded"
	}
	return err
}

// forEach is a list, or a command that writes one.
type forEach struct {
	Items Values `yaml:"-"`
	Run   Value  `yaml:"run"`
}

func (f *forEach) UnmarshalYAML(node ast.Node) error {
	type plain forEach
	switch node.(type) {
	case *ast.SequenceNode:
		return f.Items.UnmarshalYAML(node)
	case ast.MapNode:
		if err := yaml.NodeToValue(node, (*plain)(f), yaml.Strict()); err != nil || f.Run != "" {
			return err
		}
	}
	return fmt.Errorf("line %d: for_each is a list, or {run: COMMAND}", node.GetToken().Position.Line)
}

const (
	defaultBackOff = 10 * time.Second
	defaultCatchUp = time.Hour
	mostRetries    = 1000
	mostSpread     = 1000
)

var (
	// With -e, a script fails at its first command that does.
	defaultShell = Values{"/bin/sh", "-ec"}
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// Batch returns the jobs and servers.
func (c *Config) Batch() (*batch.Settings, error) {
	r := c.Resolver()
	if r.folder, r.Err = filepath.Abs(r.folder); r.Err != nil {
		return nil, r.Err
	}
	s := &batch.Settings{Jobs: map[string]*batch.Job{}, Zone: cmp.Or(r.Zone("timezone", c.Timezone), time.UTC), Servers: r.planServers("servers", c.Servers, true)}
	s.Hidden, s.Secret = c.variables(r)
	c.refuseBlankLoops(r)
	for _, name := range slices.Sorted(maps.Keys(c.Jobs)) {
		job := r.job(name, cmp.Or(c.Jobs[name], &Job{}), s.Zone)
		if s.Jobs[name] = job; r.Err == nil {
			if err := job.Validate(); err != nil {
				r.fail("jobs."+name+":", "%w", err)
			}
		}
	}
	return s, r.Err
}

// refuseBlankLoops finds a for_each with no value, which decodes as if it were absent. Its task would run with no item.
func (c *Config) refuseBlankLoops(r *Resolver) {
	if !bytes.Contains(c.Text, []byte("for_each")) {
		return
	}
	var written struct {
		Jobs map[string]struct {
			Tasks map[string]map[string]any `yaml:"tasks"`
		} `yaml:"jobs"`
	}
	_ = yaml.Unmarshal(c.Text, &written) // It has been read strictly already.
	for name, job := range written.Jobs {
		for task, keys := range job.Tasks {
			if value, given := keys["for_each"]; given && value == nil {
				r.fail("jobs."+name+".tasks."+task+".for_each", "is blank; write [] for no items")
			}
		}
	}
}

func (r *Resolver) checkName(key, name string) {
	if strings.TrimSpace(name) == "" || len(name) > 200 || strings.ContainsFunc(name, func(c rune) bool { return c < ' ' || c == '[' }) {
		r.fail(key, "is not a name of up to 200 bytes with no [ or control character")
	}
}

func (r *Resolver) job(name string, w *Job, zone *time.Location) *batch.Job {
	key := "jobs." + name
	job := &batch.Job{
		Name: name, Digest: digestOf(name, w), Overlap: w.Overlap, Group: cmp.Or(r.Text(key+".group", w.Group), batch.DefaultGroup),
		CatchUp: cmp.Or(r.Duration(key+".catch_up", w.CatchUp), defaultCatchUp), Concurrency: r.Count(key+".concurrency", w.Concurrency, 1, mostThreads),
		Priority: slices.Index(simulate.Priorities, cmp.Or(w.Priority, simulate.NormalPriority)),
	}
	if r.checkName(key, name); job.Priority < 0 {
		r.fail(key+".priority", "is %q, which is not one of %s", w.Priority, strings.Join(simulate.Priorities, ", "))
	}
	if len(w.Tasks) == 0 {
		r.fail(key, "needs tasks, such as {extract: {run: ./extract.sh}}")
	}
	if zone = cmp.Or(r.Zone(key+".timezone", w.Timezone), zone); w.Cron != "" {
		var err error
		if job.Recurrence, err = batch.NewRecurrence(r.Text(key+".cron", w.Cron), zone); err != nil {
			r.fail(key+".cron", "is %q: %w", w.Cron, err)
		}
	}
	for _, task := range slices.Sorted(maps.Keys(w.Tasks)) {
		job.Tasks = append(job.Tasks, r.task(key+".tasks."+task, task, cmp.Or(w.Tasks[task], &Task{}), &w.Defaults))
	}
	return job
}

func (r *Resolver) task(key, name string, w *Task, job *Defaults) *batch.Task {
	t := &batch.Task{
		Name: name, Run: string(w.Run), Flow: r.Path(key+".flow", w.Flow), Dir: cmp.Or(r.Path(key+".dir", cmp.Or(w.Dir, job.Dir)), r.folder),
		Group: cmp.Or(r.Text(key+".group", cmp.Or(w.Group, job.Group)), batch.DefaultGroup), NeedsAny: w.Needs == "any", IgnoreFailure: w.IgnoreFailure,
		Retries: r.Count(key+".retries", cmp.Or(w.Retries, job.Retries), 0, mostRetries), Timeout: r.Duration(key+".timeout", cmp.Or(w.Timeout, job.Timeout)),
		BackOff:   cmp.Or(r.Duration(key+".backoff", cmp.Or(w.BackOff, job.BackOff)), defaultBackOff),
		ItemsFrom: string(w.ForEach.Run), Concurrent: w.Concurrent, Spread: r.Count(key+".spread", w.Spread, 1, mostSpread),
	}
	for _, shell := range []Values{defaultShell, job.Shell, w.Shell} {
		if len(shell) > 0 {
			t.Shell = r.Texts(key+".shell", shell)
		}
	}
	if len(t.Shell) == 1 {
		t.Shell = append(t.Shell, "-c")
	}
	if w.ForEach.Items != nil {
		t.Items = append([]string{}, r.Texts(key+".for_each", w.ForEach.Items)...)
	}
	for _, item := range t.Items {
		if err := batch.CheckItem(item); err != nil {
			r.fail(key+".for_each:", "%w", err)
		}
	}
	for _, on := range slices.Sorted(maps.Keys(w.After)) {
		condition, ok := timeline.ParseCondition(string(w.After[on]))
		if t.After = append(t.After, batch.Dependency{On: on, Condition: condition}); !ok {
			r.fail(key+".after", "has %q, which is not succeeded, failed or ended", w.After[on])
		}
	}
	switch iterates := t.Items != nil || t.ItemsFrom != ""; {
	case (t.Run == "") == (t.Flow == ""):
		r.fail(key, "needs either run or flow")
	case w.Needs != "" && w.Needs != "all" && !t.NeedsAny:
		r.fail(key+".needs", "must be all or any")
	case t.Spread > 0 && (t.Flow == "" || iterates):
		r.fail(key+".spread", "is for a flow with no for_each")
	case t.Concurrent && !iterates:
		r.fail(key+".concurrent", "needs for_each")
	}
	r.checkName(key, name)
	t.Environment = r.environment(key+".env", job.Env, w.Env)
	return t
}

// environment is read on the server that runs the task, which may be alone in having its variables.
func (r *Resolver) environment(key string, job, task map[string]Value) func() ([]string, error) {
	written := map[string]Value{}
	maps.Copy(written, job)
	maps.Copy(written, task)
	for name := range written {
		if !variableName.MatchString(name) {
			r.fail(key, "has %q, which is not a variable's name", name)
		}
	}
	return func() (variables []string, err error) {
		var r Resolver
		for name, value := range written {
			variables = append(variables, name+"="+r.Text("env."+name, value))
		}
		return variables, r.Err
	}
}

// ordinary variables are no secret, and commands need them.
var ordinary = []string{"PATH", "HOME", "USER", "LOGNAME", "PWD", "TMPDIR", "LANG", "TZ", "HOSTNAME", "SHELL"}

// variables returns the environment variables that the configuration and its flows refer to outside commands, and
// those of them that may hold a password or a key.
func (c *Config) variables(r *Resolver) (all, secret []string) {
	var private, other []any
	private = append(private, c.Store, c.Channels, c.Dashboard)
	for _, s := range c.Sources {
		private, other = append(private, s.URL, s.Password, s.Token), append(other, s)
	}
	for _, job := range c.Jobs {
		for _, t := range cmp.Or(job, &Job{}).Tasks {
			if other = append(other, job.Env, cmp.Or(t, &Task{}).Env); t != nil && t.Flow != "" {
				text, _ := readFile(r.Path("flow", t.Flow)) // It need be only on the servers that run it.
				other = append(other, string(text))
			}
		}
	}
	names := func(values []any) (names []string) {
		text, _ := json.Marshal(values)
		for _, written := range reference.FindAllString(string(text), -1) {
			if name := strings.Trim(written, "${}"); !strings.HasPrefix(written, "$$") && !slices.Contains(ordinary, name) && !strings.HasPrefix(name, "MAKESPAN_") {
				names = append(names, name)
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(names)))
	}
	all, secret = names(append(other, private...)), names(private)
	for _, name := range all {
		if secretName.MatchString(name) {
			secret = append(secret, name)
		}
	}
	if address, _ := c.StoreAddress(); strings.HasPrefix(address, "postgres") {
		all = append(all, "PGPASSWORD")
	}
	return all, secret
}

var secretName = regexp.MustCompile(`(?i)pass|secret|token|key|url|dsn`)

// ownServers are the batch's as a plan. Any that tune themselves have no count to plan from, and then all are inferred.
func (c *Config) ownServers() (simulate.Plan, error) {
	s, err := c.Batch()
	if err != nil {
		return simulate.Plan{}, err
	}
	for _, post := range s.Servers {
		if len(post.Groups) == 0 || slices.ContainsFunc(post.Schedule, func(s simulate.Shift) bool { return s.Threads == simulate.AutoThreads }) {
			return simulate.Plan{}, nil
		}
	}
	return simulate.Plan{Servers: s.Servers, Zone: s.Zone}, nil
}

// FlowFaults are those of the flow files that tasks name.
func FlowFaults(s *batch.Settings) (faults []error) {
	for _, name := range slices.Sorted(maps.Keys(s.Jobs)) {
		for _, t := range s.Jobs[name].Tasks {
			if t.Flow == "" {
				continue
			}
			// A task's own variables are set only when it runs.
			if _, err := LoadFlow(t.Flow); err != nil && !strings.Contains(err.Error(), "needs the environment variable") {
				faults = append(faults, fmt.Errorf("jobs.%s.tasks.%s: %w", name, t.Name, err))
			}
		}
	}
	return faults
}
