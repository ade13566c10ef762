package cli

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"makespan/internal/batch"
	"makespan/internal/capacity"
	"makespan/internal/history"
	"makespan/internal/hostload"
	"makespan/internal/timeline"
)

// metricsFlags say where the hosts' load is, and what its files lack.
type metricsFlags struct {
	specs, memory, hosts, databases []string
}

func (f *metricsFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.specs, "metrics", nil, "hosts' load: a perfmon or sadf -d `file`, a Prometheus URL, or a saved reply as cpu=FILE, memory=FILE or disk=FILE (repeatable)")
	flags.StringArrayVar(&f.memory, "memory", nil, "memory installed in a host, as in AOS1=64GB (`host=size`; repeatable)")
	flags.StringArrayVar(&f.hosts, "host", nil, "the host in the metrics that a batch server runs on (`server=host`; repeatable)")
	flags.StringArrayVar(&f.databases, "database", nil, "the `host` in the metrics that the database runs on (repeatable)")
}

// paths are the files that may be read, so that no output overwrites one.
func (f *metricsFlags) paths() (paths []string) {
	for _, spec := range f.specs {
		_, path, _ := strings.Cut(spec, "=")
		paths = append(paths, spec, path)
	}
	return paths
}

// report is nil when no metrics were given, and the store has none that batch servers recorded. Its warnings include those of reading, and are printed here.
func (f *metricsFlags) report(ctx context.Context, c console, store *history.Store, runs []*timeline.Run, read *readFlags, zone *time.Location, top int) (*capacity.HostReport, error) {
	if len(f.specs) == 0 {
		if len(f.memory)+len(f.hosts)+len(f.databases) > 0 {
			return nil, usagef("--memory, --host and --database need --metrics")
		}
		if store == nil || len(runs) == 0 || runs[0].Source != batch.Source {
			return nil, nil
		}
		hosts, err := batch.Hosts(ctx, store)
		if err != nil || len(hosts) == 0 {
			return nil, err
		}
		r := capacity.Hosts(hosts, runs, capacity.HostOptions{Zone: zone, Top: top})
		c.warnAll(r.Warnings)
		return r, nil
	}
	if slices.ContainsFunc(runs, func(run *timeline.Run) bool { return run.AssumedUTC }) {
		return nil, usagef("the history's times have no zone, so they cannot be set against the hosts' load; add --timezone, such as Europe/London or UTC")
	}
	memory, err := installedMemory(f.memory)
	if err != nil {
		return nil, err
	}
	options := capacity.HostOptions{Zone: zone, ServerHosts: map[string]string{}, Databases: f.databases, Top: top}
	for _, pair := range f.hosts {
		server, host, _ := strings.Cut(pair, "=")
		if options.ServerHosts[server] = host; host == "" {
			return nil, usagef("--host %s must be written as SERVER=HOST", pair)
		}
	}
	files, err := read.options(c)
	if err != nil {
		return nil, err
	}
	reading := hostload.Options{Zone: files.Zone, Encoding: files.Encoding, DateOrder: files.Table.DateOrder, Memory: memory}
	for _, run := range runs {
		if end := run.Horizon(); end.Known() && end.Time().After(reading.To) {
			reading.To = end.Time()
		}
	}
	hosts, warnings, err := hostload.Read(ctx, f.specs, reading)
	if err != nil {
		return nil, err
	}
	r := capacity.Hosts(hosts, runs, options)
	r.Warnings = append(append([]string{}, warnings...), r.Warnings...)
	c.warnAll(r.Warnings)
	return r, nil
}

var memoryPair = regexp.MustCompile(`^(.+)=(\d{1,6}(?:\.\d{1,2})?) ?(?i:([MGT])(?:i?B)?)$`)

// installedMemory reads sizes in powers of 1024, as memory is sold.
func installedMemory(pairs []string) (map[string]int64, error) {
	sizes := map[string]int64{}
	for _, pair := range pairs {
		var size float64
		parts := memoryPair.FindStringSubmatch(pair)
		if parts != nil {
			size, _ = strconv.ParseFloat(parts[2], 64)
		}
		if size == 0 {
			return nil, usagef("--memory %s must be written as HOST=64GB, in MB, GB or TB", pair)
		}
		sizes[parts[1]] = int64(size * map[string]float64{"M": 1 << 20, "G": 1 << 30, "T": 1 << 40}[strings.ToUpper(parts[3])])
	}
	return sizes, nil
}
