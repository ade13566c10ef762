package batch

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"makespan/internal/batch/supervise"
	"makespan/internal/phrase"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
	"makespan/internal/voice"
)

// Server takes tasks from the store and runs them.
type Server struct {
	Site
	Name     string
	Settings *Settings
	// Reload returns new settings, or nil while the configuration is unchanged.
	Reload func() (*Settings, error)
	// Tell and Say are called one at a time, with what has happened and with remarks.
	Tell func(Event)
	Say  func(string)

	voice voice.Voice
	*presence
	stopBeating func()
	// attempting is the context of every attempt.
	attempting context.Context
	// onlyRun is set for a job run in the foreground, which has a post of its own.
	onlyRun int64
	post    Post
	// known are all the definitions that it has had, by digest, so that a run ends as it began.
	known map[string]*Job
	due   map[string]timeline.Instant

	pool    supervise.Pool
	gauge   gauge
	tuner   *tuner
	working map[int64]*work
	news    chan func()
	woken   chan struct{}

	// These wait for the next round.
	outcomes []outcome
	outputs  map[int64]string

	// unsure is set after a transaction that failed, and yet may have committed.
	waiting, stopping, unsure bool
	fault, published          string
	ticked, judged, pruned    time.Time
	said                      map[string]bool
	ended                     *run
}

// work is an attempt that is running here.
type work struct {
	run   int64
	stop  context.CancelCauseFunc
	trial int
	usual time.Duration
	began time.Time
}

// NewServer returns a server. Its Wake may be called at once.
func NewServer(site Site, name string, settings *Settings) *Server {
	return &Server{
		Site: site, Name: name, Settings: settings, known: map[string]*Job{}, working: map[int64]*work{}, outputs: map[int64]string{}, said: map[string]bool{},
		news: make(chan func(), 256), woken: make(chan struct{}, 1), Tell: func(Event) {}, Say: func(string) {}, stopBeating: func() {},
	}
}

// Wake has the server look at the store.
func (s *Server) Wake() {
	select {
	case s.woken <- struct{}{}:
	default:
	}
}

func (s *Server) adopt(settings *Settings) error {
	post, named := settings.Servers[s.Name]
	switch {
	case s.onlyRun != 0:
		post = s.post
	case len(settings.Servers) == 0:
		post = AllDay(simulate.AutoThreads)
	case !named:
		return fmt.Errorf("there is no server %s; the configuration has %s", s.Name, cmp.Or(phrase.List(slices.Sorted(maps.Keys(settings.Servers))), "none"))
	}
	s.Settings, s.post, s.due, s.fault = settings, post, map[string]timeline.Instant{}, ""
	for _, job := range settings.Jobs {
		if s.known[job.Digest] = job; job.Recurrence != nil && s.onlyRun == 0 && serves(post.Groups, job.Group) {
			s.due[job.Name] = 0
		}
	}
	return nil
}

// Serve runs tasks until the context ends, and then stops them. Joined is called once the server has its place.
func (s *Server) Serve(ctx context.Context, joined func() error) error {
	if err := cmp.Or(supervise.Supported, s.adopt(s.Settings)); err != nil {
		return err
	}
	var first, rival peer
	if err := s.enter(ctx, func(b *books) error {
		rivals := readPeers(b.Session, "WHERE name = $1 AND alive", s.Name)
		if len(rivals) == 0 {
			return nil
		}
		rival = rivals[0]
		if first = cmp.Or(first, rival); rival.beat != first.beat {
			return fmt.Errorf("the server %s is running already, as process %d on %s", s.Name, rival.pid, rival.host)
		}
		s.sayOnce("waiting to be sure that the last server of this name has stopped")
		return errNotYet
	}); err != nil {
		return err
	}
	err := joined()
	if err != nil {
		s.stopping = true
	}
	return cmp.Or(err, s.loop(ctx))
}

// limit returns the threads that the server has at an instant.
func (s *Server) limit(now timeline.Instant) int {
	threads := s.post.ThreadsAt(simulate.Plan{Zone: s.Settings.Zone}.TimeOfDay(now))
	if threads != simulate.AutoThreads {
		s.tuner = nil
		return threads
	}
	if s.tuner == nil {
		s.tuner = newTuner(time.Now())
	}
	return s.tuner.threads
}

// tick does what needs no store, about once a second.
func (s *Server) tick() {
	s.pool.Trim(false)
	if reading := s.gauge.read(); s.tuner != nil && !s.ticked.IsZero() {
		before, busiest := s.tuner.threads, reading.Busiest()
		if s.tuner.observe(time.Now(), len(s.working)+len(s.outcomes), s.waiting, busiest.String(), reading[busiest]); s.tuner.threads != before {
			s.say(fmt.Sprintf("threads: %d, since %s", s.tuner.threads, s.tuner.reason))
		}
	}
	if s.ticked = time.Now(); s.Reload == nil {
		return
	}
	settings, err := s.Reload()
	if err == nil && settings != nil {
		if err = s.adopt(settings); err == nil {
			s.say("the configuration has been read again")
		}
	}
	if err != nil {
		s.fault = err.Error()
		s.say("the configuration stays as it was: " + s.fault)
	}
}

func (s *Server) notice() string {
	n := notice{Post: s.post, Zone: s.Settings.Zone.String(), Jobs: slices.Sorted(maps.Keys(s.known)), Fault: s.fault}
	if s.tuner != nil {
		n.Tuning = s.tuner.reason
	}
	text, _ := json.Marshal(n)
	return string(text)
}
