package batch

import (
	"context"

	"makespan/internal/history"
	"makespan/internal/hostload"
	"makespan/internal/timeline"
)

// A gauge averages a server's load, and records it by the minute.
type gauge struct {
	hostload.Meter
	from     timeline.Instant
	sum      hostload.Reading
	readings int
}

func (g *gauge) read() hostload.Reading {
	reading := g.Read()
	for i, percent := range reading {
		g.sum[i] += percent
	}
	g.readings++
	return reading
}

func (g *gauge) record(b *books, server string) {
	if g.from != 0 && b.now.Sub(g.from) < timeline.Minute {
		return
	}
	// After a long gap the readings say little of the time.
	if n := float64(g.readings); g.from != 0 && n > 0 && b.now.Sub(g.from) < 3*timeline.Minute {
		b.Exec("INSERT INTO makespan_load VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING", server, int64(g.from), int64(b.now), g.sum[hostload.CPU]/n, g.sum[hostload.Memory]/n, g.sum[hostload.Disk]/n)
		b.Exec("DELETE FROM makespan_load WHERE server = $1 AND from_ms < $2", server, int64(b.now.Add(-hostload.Period)))
	}
	g.from, g.sum, g.readings = b.now, hostload.Reading{}, 0
}

// Hosts returns the load that servers have recorded, each as a host of its own name.
func Hosts(ctx context.Context, store *history.Store) (hosts []hostload.Host, err error) {
	var name string
	var point hostload.Point
	var reading hostload.Reading
	err = store.Read(ctx, func(s *history.Session) {
		s.Each("SELECT server, from_ms, to_ms, cpu, memory, disk FROM makespan_load ORDER BY server, from_ms", nil,
			[]any{&name, &point.From, &point.To, &reading[hostload.CPU], &reading[hostload.Memory], &reading[hostload.Disk]}, func() {
				if len(hosts) == 0 || hosts[len(hosts)-1].Name != name {
					hosts = append(hosts, hostload.Host{Name: name})
				}
				host := &hosts[len(hosts)-1]
				for resource, percent := range reading {
					point.Percent = percent
					host.Load[resource] = append(host.Load[resource], point)
				}
			})
	})
	return hosts, err
}
