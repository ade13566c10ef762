package hostload

import (
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/disk"
	"github.com/shirou/gopsutil/v4/mem"
)

// Reading is the percentage of each resource that was in use. One that cannot be read is 0.
type Reading [len(Resources)]float64

// Busiest returns the resource that was used most.
func (r Reading) Busiest() (busiest Resource) {
	for _, resource := range Resources {
		if r[resource] > r[busiest] {
			busiest = resource
		}
	}
	return busiest
}

// Meter reads the load of this machine.
type Meter struct {
	at    time.Time
	cpu   cpu.TimesStat
	disks map[string]disk.IOCountersStat
}

// Read returns the load since it was last called. The first call only starts it.
func (m *Meter) Read() (r Reading) {
	now := time.Now()
	if times, err := cpu.Times(false); err == nil && len(times) > 0 {
		busy := func(t cpu.TimesStat) float64 { return t.User + t.Nice + t.System + t.Irq + t.Softirq + t.Steal }
		used, idle := busy(times[0])-busy(m.cpu), times[0].Idle+times[0].Iowait-m.cpu.Idle-m.cpu.Iowait
		if m.cpu = times[0]; used > 0 {
			r[CPU] = 100 * used / (used + max(idle, 0))
		}
	}
	if memory, err := mem.VirtualMemory(); err == nil && memory.Total > 0 {
		r[Memory] = 100 - 100*float64(memory.Available)/float64(memory.Total)
	}
	disks, _ := disk.IOCounters()
	for name, counters := range disks {
		if before, seen := m.disks[name]; seen && counters.IoTime > before.IoTime {
			r[Disk] = max(r[Disk], min(100, 100*float64(counters.IoTime-before.IoTime)/float64(max(1, now.Sub(m.at).Milliseconds()))))
		}
	}
	m.at, m.disks = now, disks
	return r
}
