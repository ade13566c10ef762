package batch

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"makespan/internal/batch/supervise"
	"makespan/internal/history"
	"makespan/internal/timeline"
)

// A server's commands are killed leaseFor after the last beat that it knows of, so they are dead before any other server
// gives it up, after silentFor.
const (
	beatEvery = time.Second
	leaseFor  = 15 * time.Second
	silentFor = 20 * timeline.Second
	// A process of this machine that is known to be gone is given up sooner, once its supervisors have seen that.
	goneFor = 3 * timeline.Second
	// steadyFor is how long a server must have reached the store before it blames another for not doing so.
	steadyFor  = 5 * time.Second
	longestGap = 3 * beatEvery
)

// A notice is what a server tells others of itself.
type notice struct {
	Post
	Zone string `json:"zone"`
	// Jobs are the digests of the definitions that it has.
	Jobs []string `json:"jobs"`
	// Tuning says why a shift of auto has its count, and Fault why the latest configuration was not taken.
	Tuning string `json:"tuning,omitempty"`
	Fault  string `json:"fault,omitempty"`
}

// A peer is a row of makespan_server.
type peer struct {
	name, instance, host string
	pid, threads         int
	beat                 timeline.Instant
	alive                bool
	onlyRun              int64
	text                 string
}

func readPeers(s *history.Session, clauses string, args ...any) (peers []peer) {
	var p peer
	s.Each("SELECT name, instance, host, pid, threads, beat_ms, alive, coalesce(only_run, 0), post FROM makespan_server "+clauses, args,
		[]any{&p.name, &p.instance, &p.host, &p.pid, &p.threads, &p.beat, &p.alive, &p.onlyRun, &p.text}, func() { peers = append(peers, p) })
	return peers
}

func (p peer) notice() (n notice) {
	_ = json.Unmarshal([]byte(p.text), &n) // We wrote it.
	return n
}

func hostName() string {
	host, _ := os.Hostname()
	return host
}

// isGone goes by more than the host's name, which containers and cloned machines can share.
func (p peer) isGone() bool {
	return p.host == hostName() && strings.HasSuffix(p.instance, "@"+supervise.ProcessSpace()) && !supervise.Exists(p.pid)
}

// reap gives up the servers that have died. Steady says that silence can be taken for death.
func (b *books) reap(self string, steady bool) {
	for _, p := range readPeers(b.Session, "WHERE alive AND instance <> $1 AND beat_ms < $2", self, int64(b.now.Add(-goneFor))) {
		if !p.isGone() && (!steady || b.now.Sub(p.beat) < silentFor) {
			continue
		}
		// A beat takes no lock but its row's, and may have come just now.
		silent := false
		b.Each("UPDATE makespan_server SET alive = FALSE WHERE name = $1 AND beat_ms = $2 RETURNING TRUE", []any{p.name, int64(p.beat)}, []any{&silent}, nil)
		if silent {
			b.abandon(p.name, p.instance, fmt.Sprintf("its server, %s, stopped answering", p.name))
		}
	}
}

// A presence is one time that a server has joined the others.
type presence struct {
	instance string
	lease    supervise.Lease
	contact
}

func newPresence() *presence {
	p := &presence{instance: rand.Text() + "@" + supervise.ProcessSpace()}
	p.lease.Extend(supervise.Now() + leaseFor)
	return p
}

// A contact is an unbroken series of times that the store was reached, on supervise's clock.
type contact struct {
	mutex       sync.Mutex
	since, last time.Duration
}

func (c *contact) reached() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	now := supervise.Now()
	if now-c.last > longestGap {
		c.since = now
	}
	c.last = now
}

// isSteady is false straight after a hold-up, which may have kept the others from beating too.
func (c *contact) isSteady() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return supervise.Now()-c.last <= longestGap && c.last-c.since >= steadyFor
}

// join adds a server's row, in place of any dead one of its name.
func (b *books) join(name string, p *presence, onlyRun int64) {
	b.Exec("DELETE FROM makespan_server WHERE name = $1 AND NOT alive", name)
	b.Exec("INSERT INTO makespan_server VALUES ($1, $2, $3, $4, $5, TRUE, 0, NULLIF(CAST($6 AS BIGINT), 0), '{}')", name, p.instance, hostName(), os.Getpid(), int64(b.now), onlyRun)
}

// beat keeps a server's row fresh and its lease running, until the context ends or it is given up.
func (p *presence) beat(ctx context.Context, store *history.Store, name string) {
	if _, url := store.DB(); url == "" {
		// A SQLite store is never out of reach, but a long import can keep it locked.
		go p.every(ctx, func(now time.Duration) {
			if !p.lease.Expired() {
				p.lease.Extend(now + leaseFor)
			}
		})
	}
	p.every(ctx, func(began time.Duration) {
		limited, cancel := context.WithTimeout(ctx, steadyFor)
		defer cancel()
		found, err := store.Stamp(limited, "UPDATE makespan_server SET beat_ms = %s WHERE name = $1 AND instance = $2 AND alive", name, p.instance)
		switch {
		case err != nil:
		case found:
			p.reached()
			p.lease.Extend(began + leaseFor)
		default:
			p.lease.Revoke()
		}
	})
}

func (p *presence) every(ctx context.Context, do func(now time.Duration)) {
	tick := time.NewTicker(beatEvery)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			if p.lease.Revoked() {
				return
			}
			do(supervise.Now())
		}
	}
}

var errNotYet = errors.New("not yet")

// enter joins the other servers once a condition is met, giving up the dead meanwhile.
func (s *Server) enter(ctx context.Context, condition func(*books) error) error {
	for waiting := new(contact); ; {
		p := newPresence()
		var unmet error
		events, err := s.change(ctx, s.Name, s.Settings.Watcher, func(b *books) {
			waiting.reached()
			b.reap("", waiting.isSteady())
			if unmet = condition(b); unmet == nil {
				b.join(s.Name, p, s.onlyRun)
			}
		})
		if s.tell(events); err == nil && unmet == nil {
			s.arrive(ctx, p)
		}
		if err != nil || !errors.Is(unmet, errNotYet) {
			return cmp.Or(err, unmet)
		}
		select {
		case <-time.After(beatEvery / 4):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *Server) arrive(ctx context.Context, p *presence) {
	s.stopBeating()
	var beating context.Context
	beating, s.stopBeating = context.WithCancel(context.WithoutCancel(ctx))
	s.presence, s.published = p, ""
	go p.beat(beating, s.Store, s.Name)
}
