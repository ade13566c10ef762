package capacity

import (
	"cmp"
	"slices"

	"makespan/internal/hostload"
	"makespan/internal/timeline"
)

// Bottleneck is what was short while a job ran.
type Bottleneck string

// What a job can be bound by. When both the server and the database are short, it is the database.
const (
	BoundByCompute  Bottleneck = "compute"
	BoundByDatabase Bottleneck = "database"
	BoundByNeither  Bottleneck = "neither"
	BoundUnknown    Bottleneck = "unknown"
)

// Shares of a job's work. A resource binds it when at Target for boundShare, and does not when for under freeShare.
const (
	boundShare = 0.5
	freeShare  = 0.2
)

// JobBound is what binds a job, from the load while its tasks ran.
type JobBound struct {
	timeline.Job
	// Work is that within the metrics' period.
	Work  timeline.Millis `json:"work_ms"`
	Bound Bottleneck      `json:"bound_by"`
	// Reason says why it is unknown.
	Reason string `json:"reason,omitempty"`
	// Server and Database are the most pressed of their CPU and disk, or nil when those were not measured.
	Server   *LoadEvidence `json:"server"`
	Database *LoadEvidence `json:"database"`
}

// LoadEvidence is a resource's load while a job's tasks ran.
type LoadEvidence struct {
	Resource hostload.Resource `json:"resource"`
	Percent  float64           `json:"mean_percent"`
	// AtTarget is the share of the measured work that ran with the resource at Target or above.
	AtTarget float64 `json:"share_at_target"`
}

// Full memory does not show that anything waited for it.
var bindingResources = [...]hostload.Resource{hostload.CPU, hostload.Disk}

// hostPressure holds, for each binding resource, its load, when that was at Target, and when it was measured.
type hostPressure [len(bindingResources)]struct {
	load, atTarget, measured levelCurve
	interval                 timeline.Millis
}

func pressureOf(loads [len(hostload.Resources)][]hostload.Point) (pressure hostPressure) {
	for i, resource := range bindingResources {
		load, atTarget, measured := levelChanges{}, levelChanges{}, levelChanges{}
		var length timeline.Millis
		for _, p := range loads[resource] {
			load.add(p.From, p.To, p.Percent)
			measured.add(p.From, p.To, 1)
			if length += p.To.Sub(p.From); p.Percent >= Target {
				atTarget.add(p.From, p.To, 1)
			}
		}
		p := &pressure[i]
		p.load, p.atTarget, p.measured = curveOf(load), curveOf(atTarget), curveOf(measured)
		p.interval = length / timeline.Millis(max(len(loads[resource]), 1))
	}
	return pressure
}

// exposure sums hostPressure over a job's work.
type exposure [len(bindingResources)]struct{ load, atTarget, measured float64 }

// add leaves out a run shorter than a reading, which mostly describes other work.
func (e *exposure) add(host *HostProfile, use threadUse, elapsed timeline.Millis) {
	for i := range e {
		if p := &host.pressure[i]; elapsed >= p.interval {
			e[i].load += use.threads * p.load.area(use.from, use.to)
			e[i].atTarget += use.threads * p.atTarget.area(use.from, use.to)
			e[i].measured += use.threads * p.measured.area(use.from, use.to)
		}
	}
}

// worstOf returns the most pressed of the resources measured for half of the work, and whether all were.
func worstOf(exposures []exposure, work float64) (worst *LoadEvidence, complete bool) {
	complete = len(exposures) > 0
	for _, e := range exposures {
		for i, sums := range e {
			if sums.measured < work/2 {
				complete = false
				continue
			}
			next := &LoadEvidence{bindingResources[i], sums.load / sums.measured, sums.atTarget / sums.measured}
			if worst == nil || cmp.Or(cmp.Compare(next.AtTarget, worst.AtTarget), cmp.Compare(next.Percent, worst.Percent)) > 0 {
				worst = next
			}
		}
	}
	return worst, complete
}

type jobExposure struct {
	work      float64
	server    exposure
	databases []exposure
}

func (e *jobExposure) judge(job timeline.Job) JobBound {
	server, serverKnown := worstOf([]exposure{e.server}, e.work)
	database, databaseKnown := worstOf(e.databases, e.work)
	b := JobBound{Job: job, Work: timeline.Millis(e.work), Bound: BoundUnknown, Server: server, Database: database}
	switch {
	case database != nil && database.AtTarget >= boundShare:
		b.Bound = BoundByDatabase
	case server != nil && server.AtTarget >= boundShare:
		b.Bound = BoundByCompute
	case server == nil && database == nil:
		b.Reason = "too brief, or not measured"
	case !serverKnown:
		b.Reason = "server not fully measured"
	case !databaseKnown:
		b.Reason = "database not fully measured"
	case max(server.AtTarget, database.AtTarget) >= freeShare:
		b.Reason = "short only part of the time"
	default:
		b.Bound = BoundByNeither
	}
	return b
}

func (r *HostReport) judgeJobs(runs []*timeline.Run, top int) {
	databases, jobs := r.databases(), map[timeline.Job]*jobExposure{}
	for _, run := range runs {
		for use := range threadUses(run) {
			if use.from, use.to = max(use.from, r.Since), min(use.to, r.Until); use.from >= use.to {
				continue
			}
			job := jobs[run.Job]
			if job == nil {
				job = &jobExposure{databases: make([]exposure, len(databases))}
				jobs[run.Job] = job
			}
			job.work += use.work()
			if host := r.byServer[use.server]; host != nil {
				job.server.add(host, use, run.Elapsed())
			}
			for i, host := range databases {
				job.databases[i].add(host, use, run.Elapsed())
			}
		}
	}
	r.Jobs, r.JobCount = []JobBound{}, len(jobs)
	var work, onDatabase timeline.Millis
	for job, exposed := range jobs {
		bound := exposed.judge(job)
		if r.Jobs, work = append(r.Jobs, bound), work+bound.Work; bound.Bound == BoundByDatabase {
			onDatabase += bound.Work
		}
	}
	if work == 0 {
		r.warn("no task ran in the period of the metrics, so they say nothing of what binds the jobs")
		return
	}
	r.DatabaseShare = float64(onDatabase) / float64(work)
	r.DatabaseBound = r.DatabaseShare >= boundShare
	slices.SortFunc(r.Jobs, func(x, y JobBound) int { return cmp.Or(cmp.Compare(y.Work, x.Work), x.Compare(y.Job)) })
	if top > 0 {
		r.Jobs = r.Jobs[:min(top, len(r.Jobs))]
	}
}
