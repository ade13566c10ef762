package capacity

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"makespan/internal/hostload"
	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

const plantedMidnight = timelinetest.Epoch - timeline.Instant(2*timeline.Hour)

// plantedThreads are in use from 02:00 to 06:00: 2, 4, 6 or 8, differently each night.
func plantedThreads(day, hour int) int {
	if hour < 2 || hour >= 6 {
		return 0
	}
	return 2 + 2*((day+hour)%4)
}

func plantedRuns(t *testing.T, server string) (runs []*timeline.Run) {
	for day := range 8 {
		var tasks []string
		for hour := range 24 {
			for range plantedThreads(day, hour) {
				start := timeline.Millis(24*day+hour-2) * timeline.Hour
				tasks = append(tasks, fmt.Sprintf("t#%d %d-%d server=%s", len(tasks), start, start+timeline.Hour, server))
			}
		}
		run := timelinetest.Run(t, fmt.Sprint(day), tasks...)
		run.Start = run.Tasks[0].Start
		runs = append(runs, run)
	}
	return runs
}

// plantedHost has eight days of noisy readings, with memory and disk at 20%.
func plantedHost(name string, cpu func(hour int, threads float64) float64) hostload.Host {
	host, noise := hostload.Host{Name: name, SQLServer: name == "SQL"}, rand.New(rand.NewPCG(1, 2))
	for i := range 8 * 288 {
		from, hour := plantedMidnight.Add(timeline.Millis(i)*fitInterval), i/12%24
		for resource, load := range []float64{cpu(hour, float64(plantedThreads(i/288, hour))), 20, 20} {
			host.Load[resource] = append(host.Load[resource],
				hostload.Point{From: from, To: from.Add(fitInterval), Percent: min(load+4*noise.Float64()-2, 100)})
		}
	}
	return host
}

func plantedLine(base, each float64) func(int, float64) float64 {
	return func(_ int, threads float64) float64 { return base + each*threads }
}

func TestHostsFindPlantedCosts(t *testing.T) {
	for _, c := range []struct {
		name             string
		server, database func(int, float64) float64
		threads, ceiling int
		saturation       float64
		bound            Bottleneck
	}{
		{"room, but only one step more", plantedLine(10, 2), plantedLine(10, 0), 12, -1, 45, BoundByNeither},
		{"both follow the threads", plantedLine(10, 7), plantedLine(10, 3), 8, 20, 90.0 / 7, BoundByNeither},
		{"server full at times", plantedLine(10, 15), plantedLine(10, 0), 4, -1, 6, BoundByCompute},
		{"database full", plantedLine(10, 2), plantedLine(20, 13), 12, 4, 80.0 / 13, BoundByDatabase},
		{"database full at the peak only", plantedLine(10, 2), plantedLine(12, 9), 12, 4, 88.0 / 9, BoundUnknown},
	} {
		t.Run(c.name, func(t *testing.T) {
			runs := plantedRuns(t, "01@aos4")
			r := Hosts([]hostload.Host{plantedHost("AOS4", c.server), plantedHost("SQL", c.database)}, runs, HostOptions{})
			ceiling := -1
			if r.Limits.Database != nil {
				ceiling = r.Limits.Database[3]
			}
			if got := r.Limits.Threads["01@aos4"][3]; got != c.threads || ceiling != c.ceiling {
				t.Errorf("%d threads and a ceiling of %d", got, ceiling)
			}
			if r.Limits.Untried[3] != (c.threads == 12) || r.Limits.DatabaseUntried[3] {
				t.Errorf("only a limit of one step more is caution: %+v", r.Limits)
			}
			if got, ok := r.Saturation(runs[1]); !ok || math.Abs(got/c.saturation-1) > 0.03 {
				t.Errorf("saturates at %v, %v", got, ok)
			}
			if r.Jobs[0].Bound != c.bound || r.DatabaseBound != (c.bound == BoundByDatabase) || len(r.Warnings) > 0 {
				t.Errorf("%+v, warnings %q", r.Jobs[0], r.Warnings)
			}
			if assumed := r.Hosts[1].Basis == LimitExtrapolated; assumed != (c.ceiling > 12) {
				t.Errorf("the ceiling is %s", r.Hosts[1].Basis)
			}
			if _, err := json.Marshal(r); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestHostsDoNotBlameThreadsForOtherNightWork(t *testing.T) {
	backup := plantedHost("a", func(hour int, _ float64) float64 {
		if hour >= 2 && hour < 6 {
			return 60
		}
		return 5
	})
	runs := plantedRuns(t, "a:9100")
	r := Hosts([]hostload.Host{backup}, runs, HostOptions{})
	if threads, ok := r.Saturation(runs[0]); ok || r.Hosts[0].Basis != LimitSeen || r.Limits.Threads["a:9100"][3] != 8 {
		t.Errorf("saturates at %v; limits %v", threads, r.Limits)
	}
	if r.Jobs[0].Bound != BoundUnknown {
		t.Errorf("%+v without the database's metrics", r.Jobs[0])
	}
}

func TestHostsQuietAcrossMidnight(t *testing.T) {
	office := func(hour int, _ float64) float64 {
		if hour >= 8 && hour < 18 {
			return 90
		}
		return 5
	}
	unsized := plantedHost("unsized", office)
	unsized.Load[hostload.Memory] = nil
	r := Hosts([]hostload.Host{plantedHost("client", office), unsized}, nil, HostOptions{Zone: time.FixedZone("", 5*3600+1800)})
	if got := r.Hosts[0].Quiet; !slices.Equal(got, []QuietStretch{{23*60 + 30, 14 * 60}}) {
		t.Errorf("quiet %v", got)
	}
	var want [24]int
	for hour := range 13 {
		want[hour] = ThreadStep
	}
	if len(r.Limits.Threads) != 1 || r.Limits.Threads["client"] != want || r.Hosts[1].Candidate || len(r.Hosts[1].Quiet) != 1 {
		t.Errorf("limits %v; %+v", r.Limits.Threads, r.Hosts[1].Quiet)
	}
}

func TestHostsAskWhichHostAServerIs(t *testing.T) {
	hosts, runs := []hostload.Host{plantedHost("vm7.example.com", plantedLine(10, 7))}, plantedRuns(t, "batch")
	if r := Hosts(hosts, runs, HostOptions{}); !strings.Contains(fmt.Sprint(r.Warnings), "--host batch=HOST") {
		t.Errorf("warnings %q", r.Warnings)
	}
	if r := Hosts(hosts, runs, HostOptions{ServerHosts: map[string]string{"BATCH": "vm7"}}); r.Limits.Threads["batch"][3] != 8 {
		t.Errorf("limits %v", r.Limits)
	}
}

func TestHostsForgetOldLoad(t *testing.T) {
	host := plantedHost("a", plantedLine(10, 0))
	old := plantedMidnight.Add(-70 * timeline.Day)
	host.Load[hostload.CPU] = slices.Insert(host.Load[hostload.CPU], 0, hostload.Point{From: old, To: old.Add(timeline.Day), Percent: 100})
	r := Hosts([]hostload.Host{host}, nil, HostOptions{})
	if noon := *r.Hosts[0].Resources[0].Percent[12]; r.Since != plantedMidnight || math.Abs(noon-10) > 1 || r.Hosts[0].Measured != 8*timeline.Day {
		t.Errorf("since %v, %v%% at noon", r.Since, noon)
	}
}
