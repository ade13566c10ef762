package batch

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"makespan/internal/alert"
	"makespan/internal/batch/supervise"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// Request is a run that someone asks for.
type Request struct {
	Job     *Job
	Trigger timeline.Trigger
	// Restart leaves out what succeeded in the job's latest run.
	Restart bool
}

func (b *books) request(r Request, threads int, foreground bool) (*run, error) {
	if obstacle := b.obstacle(r.Job); obstacle != "" {
		return nil, fmt.Errorf("%s cannot start, because %s", r.Job.Name, obstacle)
	}
	s := start{job: r.Job, trigger: r.Trigger, due: timeline.NoTime, threads: threads, foreground: foreground}
	if r.Restart {
		// It does only part of the job, and so must not pass for a usual run.
		s.trigger = timeline.Manual
		s.restarts, s.earlier = b.toRestart(r.Job.Name)
	}
	return b.start(s), nil
}

// Start queues a run for the servers, and returns its number and whether any that is running would take it.
func (site Site) Start(ctx context.Context, watcher *alert.Watcher, request Request) (number int64, served bool, err error) {
	var refusal error
	_, err = site.change(ctx, "", watcher, func(b *books) {
		b.reap("", false)
		threads := 0
		for _, p := range readPeers(b.Session, "WHERE alive AND only_run IS NULL") {
			if serves(p.notice().Groups, request.Job.Group) {
				threads, served = threads+p.threads, true
			}
		}
		var r *run
		if r, refusal = b.request(request, threads, false); refusal == nil {
			number = r.number
		}
	})
	return number, served, cmp.Or(err, refusal)
}

// RunAlone runs one job here, on threads that may be simulate.AutoThreads. If the context ends, the run is cancelled.
// It returns the run's number and how it ended.
func (s *Server) RunAlone(ctx context.Context, request Request, threads int) (number int64, state timeline.State, err error) {
	if supervise.Supported != nil {
		return 0, 0, supervise.Supported
	}
	s.post = AllDay(threads)
	if threads == simulate.AutoThreads {
		threads = autoStep
	}
	if err := s.enter(ctx, func(b *books) error {
		// A run in the foreground that was killed just now must not stand in the way of the next.
		others := readPeers(b.Session, "WHERE alive AND only_run IN (SELECT id FROM makespan_batch_run WHERE job = $1)", request.Job.Name)
		isDead := func(p peer) bool { return p.isGone() || b.now.Sub(p.beat) > silentFor }
		if !request.Job.Overlap && slices.ContainsFunc(others, isDead) {
			return errNotYet
		}
		r, err := b.request(request, threads, true)
		if err == nil {
			s.onlyRun = r.id
		}
		return err
	}); err != nil {
		return 0, 0, err
	}
	if err := cmp.Or(s.adopt(s.Settings), s.loop(ctx)); err != nil {
		return 0, 0, err
	}
	state, _ = timeline.ParseState(s.ended.state)
	return s.ended.number, state, nil
}

// ForegroundName is a server's name for RunAlone. The history has only the host's.
func ForegroundName() string { return hostName() + foregroundSuffix() }

func foregroundSuffix() string { return fmt.Sprintf(" (process %d)", os.Getpid()) }

// Cancel cancels a job's runs under way, or one of them, and returns their numbers.
func (site Site) Cancel(ctx context.Context, watcher *alert.Watcher, job string, number int64) (numbers []int64, err error) {
	_, err = site.change(ctx, "", watcher, func(b *books) {
		b.reap("", false)
		for _, r := range b.open("WHERE r.job = $1 AND end_ms IS NULL ORDER BY id", job) {
			if number == 0 || number == r.number {
				b.cancel(r, "It was cancelled by hand.")
				numbers = append(numbers, r.number)
			}
		}
	})
	return numbers, err
}

// Hold keeps a job's runs and tasks from starting, or lets them again.
func (site Site) Hold(ctx context.Context, job string, held bool) error {
	_, err := site.change(ctx, "", nil, func(b *books) {
		b.Exec("INSERT INTO makespan_schedule VALUES ($1, $2, NULL, '') ON CONFLICT (job) DO UPDATE SET held = excluded.held", job, held)
		b.stirred = !held
	})
	return err
}
