package simulate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"makespan/internal/timeline"
)

// TimeOfDay is a number of minutes after midnight, on the clock of a plan's zone.
type TimeOfDay int

// MinutesInDay is the number of times of day.
const MinutesInDay = 24 * 60

func (t TimeOfDay) String() string { return fmt.Sprintf("%02d:%02d", t/60, t%60) }

// MarshalText writes the time as 22:00.
func (t TimeOfDay) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// On returns the time on a day. One that the clocks skip is the moment that they do, and one that comes twice is the first.
func (t TimeOfDay) On(year int, month time.Month, day int, zone *time.Location) timeline.Instant {
	wall := time.Date(year, month, day, 0, int(t), 0, 0, time.UTC)
	// Tried with the offset of the day before, it is right unless the clocks have changed by then.
	before := wall.AddDate(0, 0, -1).In(zone)
	_, offset := before.Zone()
	at := wall.Add(-time.Duration(offset) * time.Second)
	if _, change := before.ZoneBounds(); !change.IsZero() && !at.Before(change) {
		_, offset = change.Zone()
		return max(timeline.At(change), timeline.At(wall.Add(-time.Duration(offset)*time.Second)))
	}
	return timeline.At(at)
}

// A Shift gives a server threads for part of each day. It may cross midnight, and lasts all day if its ends are equal.
type Shift struct {
	From    TimeOfDay `json:"from"`
	To      TimeOfDay `json:"to"`
	Threads int       `json:"threads"`
}

// Covers reports whether the shift is on during a minute.
func (s Shift) Covers(t TimeOfDay) bool {
	if s.From < s.To {
		return s.From <= t && t < s.To
	}
	return t >= s.From || t < s.To
}

// ServerPlan is which groups a server takes, and when. Outside its shifts it starts nothing.
type ServerPlan struct {
	Groups   []string `json:"groups"`
	Schedule []Shift  `json:"schedule"`
}

// ThreadsAt returns the server's limit during a minute.
func (s ServerPlan) ThreadsAt(t TimeOfDay) int {
	for _, shift := range s.Schedule {
		if shift.Covers(t) {
			return shift.Threads
		}
	}
	return 0
}

// ShiftsOf returns the fewest shifts that give each minute its threads.
func ShiftsOf(threadsAt func(TimeOfDay) int) []Shift {
	shifts := []Shift{{Threads: threadsAt(0)}}
	for t := TimeOfDay(1); t < MinutesInDay; t++ {
		if last, threads := &shifts[len(shifts)-1], threadsAt(t); threads != last.Threads {
			last.To = t
			shifts = append(shifts, Shift{From: t, Threads: threads})
		}
	}
	if last := len(shifts) - 1; last > 0 && shifts[0].Threads == shifts[last].Threads {
		shifts[last].To = shifts[0].To
		shifts = shifts[1:]
	}
	return slices.DeleteFunc(shifts, func(s Shift) bool { return s.Threads == 0 })
}

// Priorities are those that a job may have, the first to be served first.
var Priorities = []string{"critical", "high", NormalPriority, "low"}

// NormalPriority is that of a job which names none.
const NormalPriority = "normal"

// JobPlan changes every job of one name. What is left unset stays as it is in the history.
type JobPlan struct {
	// Group is a pointer because the empty group is a real one.
	Group *string `json:"group,omitempty"`
	// Start moves each run to the nearest such time, before or after.
	Start    *TimeOfDay `json:"start,omitempty"`
	Priority string     `json:"priority,omitempty"`
	// Concurrency is the most tasks of the job at once; 0 for no limit.
	Concurrency int `json:"concurrency,omitempty"`
}

// Plan says where and when jobs run.
type Plan struct {
	Servers map[string]ServerPlan `json:"servers"`
	Jobs    map[string]JobPlan    `json:"jobs,omitempty"`
	// PriorityScheduling is set when every server takes every group, and jobs' priorities decide instead.
	PriorityScheduling bool `json:"priority_scheduling"`
	// Zone is that of the times of day; nil for UTC.
	Zone *time.Location `json:"-"`
}

// Clone returns a plan whose servers and jobs can be replaced without changing this one's.
func (p Plan) Clone() Plan {
	servers, jobs := map[string]ServerPlan{}, map[string]JobPlan{}
	maps.Copy(servers, p.Servers)
	maps.Copy(jobs, p.Jobs)
	p.Servers, p.Jobs = servers, jobs
	return p
}

// Over returns the plan with whatever it leaves out taken from the present one. Servers are replaced as a whole.
func (p Plan) Over(present Plan) Plan {
	whole := present.Clone()
	if whole.PriorityScheduling = p.PriorityScheduling || present.PriorityScheduling; len(p.Servers) > 0 {
		whole.Servers = p.Servers
	}
	for name, job := range p.Jobs {
		was := whole.Jobs[name]
		whole.Jobs[name] = JobPlan{cmp.Or(job.Group, was.Group), cmp.Or(job.Start, was.Start), cmp.Or(job.Priority, was.Priority), cmp.Or(job.Concurrency, was.Concurrency)}
	}
	return whole
}

// ServerNames returns the names of the servers, in order.
func (p Plan) ServerNames() []string { return slices.Sorted(maps.Keys(p.Servers)) }

// Serves reports whether a server takes a group's tasks.
func (p Plan) Serves(server, group string) bool {
	return p.PriorityScheduling || slices.Contains(p.Servers[server].Groups, group)
}

// ServersOf returns the servers that take a group's tasks at some time of day, in order.
func (p Plan) ServersOf(group string) []string {
	return slices.DeleteFunc(p.ServerNames(), func(name string) bool {
		return !p.Serves(name, group) || !slices.ContainsFunc(p.Servers[name].Schedule, func(s Shift) bool { return s.Threads > 0 })
	})
}

// TimeOfDay returns what the plan's clock shows at an instant.
func (p Plan) TimeOfDay(at timeline.Instant) TimeOfDay {
	hour, minute, _ := at.Time().In(cmp.Or(p.Zone, time.UTC)).Clock()
	return TimeOfDay(hour*60 + minute)
}

// nearest returns the instant within half a day of another at which the clock shows a time.
func (p Plan) nearest(t TimeOfDay, to timeline.Instant) timeline.Instant {
	local := to.Time().In(cmp.Or(p.Zone, time.UTC))
	day := local.Day()
	if ahead := t - p.TimeOfDay(to); ahead > MinutesInDay/2 {
		day--
	} else if ahead <= -MinutesInDay/2 {
		day++
	}
	return t.On(local.Year(), local.Month(), day, local.Location())
}

// threadChanges returns a server's limits from one instant, which is time zero and on a quarter of an hour, to another.
// It reads the clock at each quarter, so that it follows the changes to and from summer time.
func (p Plan) threadChanges(s ServerPlan, from, until timeline.Instant) []threadsFrom {
	changes := []threadsFrom{{0, int32(s.ThreadsAt(p.TimeOfDay(from)))}}
	for quarter := from; quarter < until; quarter = quarter.Add(LoadSlot) {
		clock := p.TimeOfDay(quarter)
		for minute := range LoadSlot / timeline.Minute {
			if threads := int32(s.ThreadsAt((clock + TimeOfDay(minute)) % MinutesInDay)); threads != changes[len(changes)-1].threads {
				changes = append(changes, threadsFrom{quarter.Sub(from) + minute*timeline.Minute, threads})
			}
		}
	}
	if len(changes) > 1 {
		changes = append(changes, threadsFrom{until.Sub(from), 0}) // or its last shift would never end
	}
	return changes
}
