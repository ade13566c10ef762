package capacity

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"makespan/internal/hostload"
	"makespan/internal/timeline"
)

// HostOptions supply what metrics and history do not say.
type HostOptions struct {
	// Zone is that of the hours of the day; nil for UTC.
	Zone *time.Location
	// ServerHosts names the host of each server that is not named after it. Tasks with no server are on "".
	ServerHosts map[string]string
	// Databases names the database's hosts, beside those known by their counters.
	Databases []string
	// Top is how many jobs to list; 0 for all.
	Top int
}

// HostReport is what the hosts' load says about a batch.
type HostReport struct {
	Since timeline.Instant `json:"since"`
	Until timeline.Instant `json:"until"`
	// Zone is that of every hour and minute of the day in the report.
	Zone     string        `json:"zone"`
	Hosts    []HostProfile `json:"hosts"`
	JobCount int           `json:"job_count"`
	Jobs     []JobBound    `json:"jobs"`
	// DatabaseShare is the share of the period's work that is in jobs bound by the database. From a half, it is
	// what limits the batch.
	DatabaseShare float64  `json:"database_bound_share"`
	DatabaseBound bool     `json:"database_bound"`
	Limits        Limits   `json:"-"`
	Warnings      []string `json:"warnings"`

	zone     *time.Location
	byServer map[string]*HostProfile
}

// HostProfile is a host's mean day.
type HostProfile struct {
	Name     string   `json:"host"`
	Servers  []string `json:"servers"`
	Database bool     `json:"database"`
	// Measured is how much time the readings of its least measured known resource cover.
	Measured timeline.Millis `json:"measured_ms"`
	// Resources are those that are known, and Unknown the others. A database's memory is in neither.
	Resources []ResourceProfile   `json:"resources"`
	Unknown   []hostload.Resource `json:"unknown"`
	// Threads is the mean number of batch threads on it, or for a database on all servers.
	Threads Hourly `json:"threads_by_hour"`
	// MostThreads is the most that it was measured under for minutes on end.
	MostThreads int `json:"most_threads_seen"`
	// Quiet holds the stretches in which every known resource is under Target.
	Quiet []QuietStretch `json:"quiet"`
	// Candidate is set for a host, other than a database's, with a quiet stretch and no unknown resource.
	Candidate bool `json:"candidate"`
	// Limit is the most threads by hour, and Basis says how it was found. It is nil when nothing shows it.
	Limit   *[24]int   `json:"thread_limit_by_hour"`
	Basis   LimitBasis `json:"thread_limit_basis,omitempty"`
	untried [24]bool

	load     [len(hostload.Resources)][]hostload.Point
	pressure hostPressure
}

// ResourceProfile is one resource of a host.
type ResourceProfile struct {
	Resource hostload.Resource `json:"resource"`
	Percent  Hourly            `json:"percent_by_hour"`
	// Cost is nil when the number of threads varied too little to show it.
	Cost *ThreadCost `json:"thread_cost"`

	// base is the load that is not the batch's.
	base Hourly
}

// Hourly is a mean for each hour of the day, and nil for one that was not measured.
type Hourly [24]*float64

// Hosts sets the last two months of the hosts' load against the runs.
func Hosts(hosts []hostload.Host, runs []*timeline.Run, options HostOptions) *HostReport {
	r := &HostReport{
		Since: timeline.NoTime, Until: timeline.NoTime, Hosts: []HostProfile{}, Warnings: []string{},
		zone: cmp.Or(options.Zone, time.UTC), byServer: map[string]*HostProfile{},
	}
	r.Zone = r.zone.String()
	r.takeRecent(hosts)
	batch := batchLoadOf(runs)
	r.placeServers(slices.Sorted(maps.Keys(batch.byServer)), options)
	for i := range r.Hosts {
		host := &r.Hosts[i]
		host.profile(batch, r.zone)
		host.findLimit()
		r.addLimit(host)
		r.warnOfGaps(host)
	}
	r.judgeJobs(runs, options.Top)
	return r
}

func (r *HostReport) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

func (r *HostReport) takeRecent(hosts []hostload.Host) {
	for _, host := range hosts {
		for _, points := range host.Load {
			if len(points) > 0 {
				r.Until = max(r.Until, points[len(points)-1].To)
			}
		}
	}
	for _, host := range hosts {
		recent := HostProfile{Name: host.Name, Database: host.SQLServer, Servers: []string{}}
		for resource, points := range host.Load {
			if first := slices.IndexFunc(points, func(p hostload.Point) bool { return r.Until.Sub(p.To) < hostload.Period }); first >= 0 {
				recent.load[resource], r.Since = points[first:], timeline.Earlier(r.Since, points[first].From)
			}
		}
		r.Hosts = append(r.Hosts, recent)
	}
}

// hostNamed also matches a short name to a full one, if only one host has it.
func (r *HostReport) hostNamed(name string) *HostProfile {
	key := hostload.Key(name)
	var alike []*HostProfile
	for i := range r.Hosts {
		switch other := hostload.Key(r.Hosts[i].Name); {
		case other == key:
			return &r.Hosts[i]
		case strings.HasPrefix(other, key+".") || strings.HasPrefix(key, other+"."):
			alike = append(alike, &r.Hosts[i])
		}
	}
	if len(alike) != 1 {
		return nil
	}
	return alike[0]
}

func (r *HostReport) placeServers(servers []string, options HostOptions) {
	for _, name := range options.Databases {
		if host := r.hostNamed(name); host != nil {
			host.Database = true
		} else {
			r.warn("--database names %s, which is not in the metrics", name)
		}
	}
	if len(r.databases()) == 0 {
		r.warn("no host is known to be the database's, so it may limit the batch unseen; add its metrics and --database HOST")
	}
	given := map[string]string{}
	for _, server := range slices.Sorted(maps.Keys(options.ServerHosts)) {
		given[strings.ToLower(server)] = options.ServerHosts[server]
		if !slices.ContainsFunc(servers, func(known string) bool { return strings.EqualFold(known, server) }) {
			r.warn("--host names the server %q, which is not in the history", server)
		}
	}
	for _, server := range servers {
		name := cmp.Or(given[strings.ToLower(server)], server)
		switch host := r.hostNamed(name); {
		case host != nil:
			r.byServer[server], host.Servers = host, append(host.Servers, server)
		case name == "":
			r.warn("some tasks do not say where they ran; name their host with --host =HOST")
		default:
			r.warn("no host in the metrics is %s; if it has another name there, add --host %s=HOST", name, server)
		}
	}
}

func (r *HostReport) databases() (hosts []*HostProfile) {
	for i := range r.Hosts {
		if r.Hosts[i].Database {
			hosts = append(hosts, &r.Hosts[i])
		}
	}
	return hosts
}

func (r *HostReport) warnOfGaps(host *HostProfile) {
	switch {
	case len(host.Resources) == 0:
		r.warn("%s has too few readings in the last two months of the metrics to show its load", host.Name)
	case len(host.Servers) > 0 && host.MostThreads == 0:
		r.warn("the metrics of %s show no time when it was busy with the batch; check the periods and --timezone", host.Name)
	case host.Limit != nil && host.Basis != LimitFirstStep && slices.ContainsFunc(host.Resources, func(p ResourceProfile) bool {
		return slices.Contains(p.Percent[:], nil)
	}):
		r.warn("%s was not measured at every hour; in the others it is assumed to take as many threads as it was seen to", host.Name)
	}
}
