package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"makespan/internal/batch"
	"makespan/internal/simulate"
)

// mostThreads bounds a server's threads and a job's concurrency, far above any real one.
const mostThreads = 100_000

// PlanServer is a server of a plan, as written.
type PlanServer struct {
	Groups   []Value `yaml:"groups"`
	Schedule []struct {
		From    Value `yaml:"from"`
		To      Value `yaml:"to"`
		Threads Value `yaml:"threads"`
	} `yaml:"schedule"`
}

type planJob struct {
	Group       *Value `yaml:"group"`
	Start       Value  `yaml:"start"`
	Priority    string `yaml:"priority"`
	Concurrency Value  `yaml:"concurrency"`
}

type planFile struct {
	Timezone           Value                 `yaml:"timezone"`
	PriorityScheduling bool                  `yaml:"priority_scheduling"`
	Servers            map[string]PlanServer `yaml:"servers"`
	Jobs               map[string]planJob    `yaml:"jobs"`
}

// LoadPlan reads a plan. Its zone is nil unless the file names one.
func LoadPlan(path string) (simulate.Plan, error) {
	text, err := readFile(path)
	if err != nil {
		return simulate.Plan{}, fmt.Errorf("reading the plan: %w", err)
	}
	plan, err := parsePlan(text)
	if err != nil {
		return plan, fmt.Errorf("%s: %w", path, err)
	}
	return plan, nil
}

func parsePlan(text []byte) (simulate.Plan, error) {
	var file planFile
	err := decode(text, &file)
	if err == nil && len(file.Servers)+len(file.Jobs) == 0 {
		err = errors.New("a plan needs servers or jobs")
	}
	r := &Resolver{Err: err}
	plan := simulate.Plan{
		Zone: r.Zone("timezone", file.Timezone), PriorityScheduling: file.PriorityScheduling,
		Servers: r.planServers("servers", file.Servers, false), Jobs: map[string]simulate.JobPlan{},
	}
	for _, name := range slices.Sorted(maps.Keys(file.Jobs)) {
		plan.Jobs[name] = r.planJob("jobs."+name, file.Jobs[name])
	}
	return plan, r.Err
}

// PresentServers returns the servers that are described for a source, if any, in the configured zone.
func (c *Config) PresentServers(source string) (simulate.Plan, error) {
	s, r := c.Sources[source], c.Resolver()
	if s == nil && source == batch.Source {
		return c.ownServers()
	}
	if s == nil || len(s.Servers) == 0 {
		return simulate.Plan{}, nil
	}
	plan := simulate.Plan{Servers: r.planServers("sources."+source+".servers", s.Servers, false), Zone: r.Zone("timezone", c.Timezone)}
	return plan, r.Err
}

// planServers reads servers. Our own may have threads: auto, which they do all day if they have no schedule.
func (r *Resolver) planServers(prefix string, written map[string]PlanServer, ours bool) map[string]simulate.ServerPlan {
	servers := map[string]simulate.ServerPlan{}
	for _, name := range slices.Sorted(maps.Keys(written)) {
		key, server := prefix+"."+name, simulate.ServerPlan{Groups: []string{}}
		for _, group := range written[name].Groups {
			if !slices.Contains(server.Groups, string(group)) {
				server.Groups = append(server.Groups, string(group))
			}
		}
		if len(written[name].Schedule) == 0 && ours {
			server.Schedule = batch.AllDay(simulate.AutoThreads).Schedule
		} else if len(written[name].Schedule) == 0 {
			r.fail(key, `needs a schedule, such as [{from: "00:00", to: "24:00", threads: 8}]`)
		}
		for _, each := range written[name].Schedule {
			if each.From+each.To == "" {
				each.From, each.To = "00:00", "24:00"
			}
			shift := simulate.Shift{From: r.timeOfDay(key+".schedule.from", each.From), To: r.timeOfDay(key+".schedule.to", each.To), Threads: simulate.AutoThreads}
			if !ours || each.Threads != "auto" {
				shift.Threads = r.threadCount(key+".schedule.threads", each.Threads)
			}
			for _, other := range server.Schedule {
				if other.Covers(shift.From) || shift.Covers(other.From) {
					r.fail(key, "has two windows at once: %s to %s, and %s to %s", other.From, other.To, shift.From, shift.To)
				}
			}
			server.Schedule = append(server.Schedule, shift)
		}
		servers[name] = server
	}
	return servers
}

func (r *Resolver) planJob(key string, written planJob) simulate.JobPlan {
	job := simulate.JobPlan{Group: (*string)(written.Group), Priority: written.Priority, Concurrency: r.threadCount(key+".concurrency", cmp.Or(written.Concurrency, "0"))}
	if written.Start != "" {
		job.Start = new(r.timeOfDay(key+".start", written.Start))
	}
	if job.Priority != "" && !slices.Contains(simulate.Priorities, job.Priority) {
		r.fail(key+".priority", "is %q, which is not one of %s", job.Priority, strings.Join(simulate.Priorities, ", "))
	}
	return job
}

func (r *Resolver) timeOfDay(key string, v Value) simulate.TimeOfDay {
	clock, err := time.Parse("15:04", string(v))
	if err != nil && v != "24:00" {
		r.fail(key, `is %q, which is not a time of day such as "22:00"`, v)
	}
	return simulate.TimeOfDay(clock.Hour()*60 + clock.Minute())
}

func (r *Resolver) threadCount(key string, v Value) int {
	if v == "" {
		r.fail(key, `is "", and must be a number from 0 to %d`, mostThreads)
	}
	return r.Count(key, v, 0, mostThreads)
}

// FormatPlan writes a plan as LoadPlan reads it. Every name is quoted, so that none can be taken for anything but text.
func FormatPlan(plan simulate.Plan) string {
	var text strings.Builder
	fmt.Fprintf(&text, "timezone: %s\n", cmp.Or(plan.Zone, time.UTC))
	if plan.PriorityScheduling {
		text.WriteString("priority_scheduling: true\n")
	}
	text.WriteString("servers:\n")
	for _, name := range plan.ServerNames() {
		server := plan.Servers[name]
		groups := make([]string, len(server.Groups))
		for i, group := range server.Groups {
			groups[i] = strconv.Quote(group)
		}
		fmt.Fprintf(&text, "  %q:\n    groups: [%s]\n    schedule:\n", name, strings.Join(groups, ", "))
		for _, shift := range server.Schedule {
			to := shift.To
			if to == 0 {
				to = simulate.MinutesInDay
			}
			fmt.Fprintf(&text, "      - {from: %q, to: %q, threads: %d}\n", shift.From, to, shift.Threads)
		}
	}
	if len(plan.Jobs) > 0 {
		text.WriteString("jobs:\n")
	}
	for _, name := range slices.Sorted(maps.Keys(plan.Jobs)) {
		fmt.Fprintf(&text, "  %q: {%s}\n", name, strings.Join(jobSettings(plan.Jobs[name]), ", "))
	}
	return text.String()
}

func jobSettings(job simulate.JobPlan) (settings []string) {
	if job.Group != nil {
		settings = append(settings, fmt.Sprintf("group: %q", *job.Group))
	}
	if job.Start != nil {
		settings = append(settings, fmt.Sprintf("start: %q", *job.Start))
	}
	if job.Priority != "" {
		settings = append(settings, "priority: "+job.Priority)
	}
	if job.Concurrency > 0 {
		settings = append(settings, fmt.Sprint("concurrency: ", job.Concurrency))
	}
	return settings
}
