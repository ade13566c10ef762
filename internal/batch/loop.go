package batch

import (
	"context"
	"errors"
	"fmt"
	"time"

	"makespan/internal/alert"
	"makespan/internal/timeline"
)

// judgeEvery is how often a server applies the alert rules that go by the clock.
const judgeEvery = 15 * time.Second

// answerWithin is how long a server waits for the store before it tries another connection.
const answerWithin = 15 * time.Second

func (s *Server) loop(ctx context.Context) error {
	defer s.pool.Trim(true)
	defer func() { s.stopBeating() }()
	s.gauge.Read()
	timer, stop := time.NewTimer(0), ctx.Done()
	var shutDown context.CancelCauseFunc
	s.attempting, shutDown = context.WithCancelCause(context.WithoutCancel(ctx))
	defer shutDown(nil)
	// The commands are stopped even while a round is held up. In the foreground, it is the run that is cancelled.
	if s.onlyRun == 0 {
		defer context.AfterFunc(ctx, func() { shutDown(errShutDown) })()
	}
	ctx = context.WithoutCancel(ctx)
	for failures := 0; ; {
		select {
		case <-stop:
			stop, s.stopping = nil, true
		case note := <-s.news:
			note()
		case <-s.woken:
		case <-timer.C:
		}
		// All that has ended meanwhile shares the round, and so its transaction.
		for len(s.news) > 0 {
			(<-s.news)()
		}
		s.stopping = s.stopping || s.attempting.Err() != nil
		leaving := len(s.working) == 0 && ((s.stopping && s.onlyRun == 0) || s.ended != nil)
		wait, err := s.round(ctx, leaving)
		switch {
		case err == nil && leaving:
			return nil
		case err == nil:
			if failures > 0 {
				s.say("the store can be reached again")
			}
			failures = 0
		case s.stopping && len(s.working) == 0 && (failures >= 3 || errors.Is(err, errNoAnswer)):
			return err
		default:
			if failures++; failures == 1 {
				s.say(fmt.Sprint("the store cannot be used, and is being tried again: ", err))
			}
			if s.stopping {
				shutDown(errShutDown)
			}
			wait = beatEvery / 4
		}
		timer.Reset(wait)
	}
}

var errNoAnswer = errors.New("the store gave no answer in " + answerWithin.String())

// transact gives up waiting for the store's lock, since a connection that has gone dead may never say so.
// The work that follows has no limit: a large run's takes long, and would fail every time.
func (s *Server) transact(ctx context.Context, watcher *alert.Watcher, use func(*books)) ([]Event, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	waiting := time.AfterFunc(answerWithin, func() { cancel(errNoAnswer) })
	defer waiting.Stop()
	events, err := s.change(ctx, s.Name, watcher, func(b *books) {
		waiting.Stop()
		use(b)
	})
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return events, err
}

// round is one transaction: it records what has ended, and begins what can. It returns how long the next may wait.
func (s *Server) round(ctx context.Context, leaving bool) (wait time.Duration, err error) {
	ticking := time.Since(s.ticked) >= beatEvery
	if ticking {
		s.tick()
	}
	r := &round{Server: s, presence: s.presence, due: map[string]timeline.Instant{}}
	events, err := s.transact(ctx, s.Settings.Watcher, func(b *books) {
		r.books = b
		r.recordNews()
		switch {
		case leaving:
			b.abandon(s.Name, s.instance, errShutDown.Error())
		case r.checkPlace():
			r.takeWork(ticking)
		}
	})
	if err != nil {
		s.unsure = true
		return 0, err
	}
	s.tell(events)
	r.commit(ctx)
	if ticking && time.Since(s.judged) >= judgeEvery && s.onlyRun == 0 {
		s.judged = time.Now()
		err = s.judge(ctx)
	}
	if wait = beatEvery - time.Since(s.ticked); r.next.Known() && !leaving {
		wait = min(wait, time.Duration(r.next.Sub(r.now))*time.Millisecond)
	}
	return wait, err
}

func (s *Server) judge(ctx context.Context) error {
	if s.Settings.KeepFor > 0 && time.Since(s.pruned) > time.Hour {
		s.pruned = time.Now()
		go func(before time.Time) { _, _ = s.Store.Prune(ctx, timeline.At(before)) }(time.Now().Add(-s.Settings.KeepFor)) // It is tried again.
	}
	if s.Settings.Watcher == nil {
		return nil
	}
	_, err := s.transact(ctx, nil, func(b *books) {
		b.Do(func() error {
			return s.Settings.Watcher.Judge(ctx, b.Tx, []alert.Look{{Source: Source, At: timeline.At(time.Now())}})
		})
	})
	return err
}
