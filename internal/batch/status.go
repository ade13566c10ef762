package batch

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"makespan/internal/history"
	"makespan/internal/phrase"
	"makespan/internal/timeline"
)

// Status is what the batch is doing.
type Status struct {
	At      timeline.Instant `json:"at"`
	Servers []ServerStatus   `json:"servers"`
	Runs    []RunStatus      `json:"runs"`
	Jobs    []JobStatus      `json:"jobs"`
}

// ServerStatus is a server as it was last heard from.
type ServerStatus struct {
	Name string `json:"server"`
	Host string `json:"host"`
	// State is running, silent or stopped.
	State   string           `json:"state"`
	Seen    timeline.Instant `json:"seen_at"`
	Threads int              `json:"threads"`
	Busy    int              `json:"busy"`
	// Groups is empty for a server of all.
	Groups []string `json:"groups"`
	Tuning string   `json:"tuning,omitempty"`
	Fault  string   `json:"configuration_fault,omitempty"`

	notice
	instance string
	onlyRun  int64
}

// JobStatus is when a job is next due.
type JobStatus struct {
	Job  string           `json:"job"`
	Held bool             `json:"held"`
	Next timeline.Instant `json:"next_due_at"`
	// LastRun is 0 if it has had none that ended.
	LastRun   int64  `json:"last_run,omitempty"`
	LastState string `json:"last_state,omitempty"`
}

// RunStatus is a run under way.
type RunStatus struct {
	Job    string           `json:"job"`
	Run    int64            `json:"run"`
	State  string           `json:"state"`
	Queued timeline.Instant `json:"queued_at"`
	Start  timeline.Instant `json:"started_at"`
	Tasks  int              `json:"tasks"`
	Done   int              `json:"tasks_done"`
	// Finish is predicted. Without it, NoPrediction says why.
	Finish       timeline.Instant `json:"predicted_finish_at"`
	NoPrediction string           `json:"no_prediction,omitempty"`
	Running      []RunningTask    `json:"running"`
	Waiting      []WaitingTask    `json:"waiting"`
}

// RunningTask is an attempt under way. Usual is 0 when it is not known.
type RunningTask struct {
	Task    string          `json:"task"`
	Attempt int             `json:"attempt"`
	Server  string          `json:"server"`
	Elapsed timeline.Millis `json:"elapsed_ms"`
	Usual   timeline.Millis `json:"usual_ms,omitempty"`
}

// WaitingTask is a task that has yet to start, and why.
type WaitingTask struct {
	Task   string `json:"task"`
	Reason string `json:"reason"`
}

// A survey is the store at one moment.
type survey struct {
	*history.Session
	Status
	zone *time.Location
	outlook
}

// ReadStatus returns the status of every job, or of one.
func ReadStatus(ctx context.Context, store *history.Store, settings *Settings, job string) (*Status, error) {
	s := &survey{zone: settings.Zone, Status: Status{Servers: []ServerStatus{}, Runs: []RunStatus{}, Jobs: []JobStatus{}}}
	err := store.Read(ctx, func(session *history.Session) {
		s.Session, s.At = session, session.Now()
		s.readServers()
		runs := readRuns(session, "WHERE end_ms IS NULL ORDER BY id")
		for _, r := range runs {
			s.Runs = append(s.Runs, s.readRun(r))
		}
		s.predict()
		s.Runs = slices.DeleteFunc(s.Runs, func(r RunStatus) bool { return job != "" && r.Job != job })
		for _, name := range slices.Sorted(maps.Keys(settings.Jobs)) {
			if job == "" || job == name {
				s.Status.Jobs = append(s.Status.Jobs, s.readJob(settings.Jobs[name]))
			}
		}
	})
	return &s.Status, err
}

func (s *survey) readServers() {
	for _, p := range readPeers(s.Session, "ORDER BY name") {
		n := p.notice()
		server := ServerStatus{
			Name: p.name, Host: p.host, State: "running", Seen: p.beat, Threads: p.threads, Groups: append([]string{}, n.Groups...), Tuning: n.Tuning, Fault: n.Fault, notice: n, instance: p.instance, onlyRun: p.onlyRun,
		}
		if !p.alive {
			server.State, server.Threads, server.Tuning = "stopped", 0, ""
		} else if s.At.Sub(p.beat) > goneFor || p.isGone() {
			server.State = "silent"
		}
		s.Each("SELECT count(*) FROM makespan_attempt WHERE end_ms IS NULL AND instance = $1", []any{p.instance}, []any{&server.Busy}, nil)
		s.Servers = append(s.Servers, server)
	}
}

func (s *survey) readJob(job *Job) JobStatus {
	status := JobStatus{Job: job.Name, Held: isHeld(s.Session, job.Name), Next: timeline.NoTime}
	if job.Recurrence != nil {
		status.Next = job.Recurrence.After(s.At)
	}
	s.Each("SELECT number, state FROM makespan_batch_run WHERE job = $1 AND end_ms IS NOT NULL ORDER BY number DESC LIMIT 1", []any{job.Name}, []any{&status.LastRun, &status.LastState}, nil)
	return status
}

func (s *survey) readRun(r *run) RunStatus {
	status := RunStatus{
		Job: r.job, Run: r.number, State: r.state, Queued: r.queued, Start: r.start, Tasks: r.tasks, Done: r.tasks - r.unsettled, Finish: timeline.NoTime,
		Running: []RunningTask{}, Waiting: []WaitingTask{},
	}
	if r.cancelled != "" {
		status.State = "cancelling"
	} else if r.held {
		status.State = timeline.Held.String()
	}
	tasks := readTasks(s.Session, "WHERE run = $1 AND end_ms IS NULL ORDER BY remaining DESC, id", r.id)
	byID, after := map[int64]*task{}, map[int64][]edge{}
	for _, t := range tasks {
		byID[t.id] = t
	}
	eachEdge(s.Session, "WHERE t.run = $1 AND t.end_ms IS NULL ORDER BY e.depends_on", r.id, func(on, id int64, condition timeline.Condition) {
		after[id] = append(after[id], edge{byID[on], condition})
	})
	open := map[int64]attemptRow{}
	for _, a := range readAttempts(s.Session, "WHERE run = $1 AND end_ms IS NULL ORDER BY id", r.id) {
		open[a.task] = a
		status.Running = append(status.Running, RunningTask{a.label, a.number, a.server, s.At.Sub(a.start), cmp.Or(byID[a.task], &task{}).usual})
	}
	forThread := map[string]string{}
	for _, t := range tasks {
		reason := ""
		switch t.state {
		case blocked:
			reason = waitsFor(t, after[t.id])
		case delayed:
			reason = fmt.Sprintf("attempt %d failed, and the next is at %s", t.attempts, phrase.Clock(t.ready, s.zone))
		case ready:
			if forThread[t.group] == "" {
				forThread[t.group] = s.whyNotStarted(r, t.group)
			}
			reason = forThread[t.group]
		default:
			continue
		}
		status.Waiting = append(status.Waiting, WaitingTask{t.label(), reason})
	}
	status.NoPrediction = s.foresee(r, tasks, after, open)
	return status
}
