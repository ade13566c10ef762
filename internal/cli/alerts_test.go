package cli_test

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/mail"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/emersion/go-smtp"

	"makespan/internal/source/matillion/matilliontest"
)

const hookSecret = "T0/B0/moonflower"

// A watchedSite has a source that begins empty, and a channel to a receiver.
type watchedSite struct {
	*site
	store, url string
	runs       int
	// answer, if set, replies in place of the receiver, which otherwise accepts.
	answer   atomic.Pointer[http.HandlerFunc]
	requests chan request
}

type request struct {
	at   time.Time
	body string
}

func (r request) ids() (ids []string) {
	var message struct{ Alerts []struct{ ID string } }
	_ = json.Unmarshal([]byte(r.body), &message) // A request that was cut short has none.
	for _, a := range message.Alerts {
		ids = append(ids, a.ID)
	}
	return ids
}

func watchBothStores(t *testing.T, channelType string, test func(*watchedSite)) {
	t.Parallel()
	onBothStores(t, func(plain *site) {
		plain.Parallel()
		s := &watchedSite{site: plain, requests: make(chan request, 1000)}
		for id := 1; id <= sourceRuns; id++ {
			s.server.Remove(id)
		}
		receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			// The answer is chosen first, so that a test that has seen a request changes only those of later ones.
			answer := s.answer.Load()
			if s.requests <- (request{time.Now(), string(body)}); answer != nil {
				(*answer)(w, r)
			} else {
				fmt.Fprint(w, "ok")
			}
		}))
		s.Cleanup(receiver.Close)
		config, err := os.ReadFile(s.config)
		s.must(err)
		s.store, _, _ = strings.Cut(string(config), "\n")
		s.url = receiver.URL + "/" + hookSecret
		s.configure(fmt.Sprintf("{type: %s, url: %q}", channelType, s.url))
		test(s)
	})
}

func (s *watchedSite) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *watchedSite) configure(channel string) {
	const config = "%s\nsources:\n  prod: {type: matillion, url: %q, user: api, password: tiger-lily, lookback: 5d}\nchannels:\n  team: %s\n"
	s.must(os.WriteFile(s.config, fmt.Appendf(nil, config, s.store, s.server.URL, channel), 0o600))
}

func (s *watchedSite) answerWith(answer http.HandlerFunc) { s.answer.Store(&answer) }

func (s *watchedSite) end(job, state string, ago time.Duration) {
	s.runs++
	end := time.Now().Add(-ago)
	s.server.Put(matilliontest.Run{ID: 1000 + s.runs, Job: job, Start: end.Add(-time.Minute), End: end, State: state, Message: "disk full", Tasks: 2})
}

// fail gives each of some new jobs a failed run.
func (s *watchedSite) fail(jobs int) {
	for range jobs {
		s.end(fmt.Sprint("job-", s.runs), "FAILED", time.Minute)
	}
}

// exits runs a command to its end, and returns all that it printed.
func (s *watchedSite) exits(status int, command string) string {
	s.Helper()
	process := s.process("makespan " + command)
	output, err := process.CombinedOutput()
	if process.ProcessState.ExitCode() != status || strings.Contains(string(output), hookSecret) {
		s.Fatalf("%s: %v: %s", command, err, output)
	}
	return string(output)
}

func (s *watchedSite) start(command string) *exec.Cmd {
	process := s.process("exec makespan " + command)
	process.Stderr = new(strings.Builder)
	s.must(process.Start())
	s.Cleanup(func() { kill(process) })
	return process
}

func kill(process *exec.Cmd) {
	_ = process.Process.Kill() // It may have ended.
	_ = process.Wait()
}

func (s *watchedSite) terminate(process *exec.Cmd) {
	s.Helper()
	s.must(process.Process.Signal(syscall.SIGTERM))
	if err := process.Wait(); err != nil {
		s.Fatalf("%v: %s", err, process.Stderr)
	}
}

func (s *watchedSite) next() (r request) {
	s.Helper()
	select {
	case r = <-s.requests:
	case <-time.After(time.Minute):
		s.Fatal("no request came")
	}
	return r
}

// told takes the requests so far, and counts how often each alert was in them.
func (s *watchedSite) told() map[string]int {
	times := map[string]int{}
	for len(s.requests) > 0 {
		for _, id := range s.next().ids() {
			times[id]++
		}
	}
	return times
}

// expectSettled checks that another sync sends nothing, and that the store has so many alerts, all sent.
func (s *watchedSite) expectSettled(alerts int) {
	s.Helper()
	if s.exits(0, "sync"); len(s.requests) > 0 {
		s.Errorf("one request too many: %s", s.next().body)
	}
	if list := s.exits(0, "alerts list --limit 0 --format json"); strings.Count(list, `"state":"sent"`) != alerts || strings.Count(list, "\n") != alerts {
		s.Errorf("want %d sent: %s", alerts, list)
	}
}

func TestAFailureAndItsRecoveryAreToldOnce(t *testing.T) {
	watchBothStores(t, "webhook", func(s *watchedSite) {
		s.end("ancient", "FAILED", 72*time.Hour)
		s.end("nightly", "FAILED", time.Hour)
		s.exits(0, "sync")
		if r := s.next(); len(r.ids()) != 1 || !strings.Contains(r.body, "nightly") || !strings.Contains(r.body, "disk full") {
			s.Error(r.body)
		}
		s.expectSettled(1)
		s.end("nightly", "SUCCESS", 0)
		s.exits(0, "sync")
		if r := s.next(); !strings.Contains(r.body, "has recovered") {
			s.Error(r.body)
		}
		s.expectSettled(2)
	})
}

func TestADryRunLeavesTheAlertToTheRealSync(t *testing.T) {
	watchBothStores(t, "webhook", func(s *watchedSite) {
		// The first has no store to go by.
		for sent := range 2 {
			s.fail(1)
			if output := s.exits(0, "sync --dry-run"); strings.Count(output, "Would send to team") != 1 || len(s.requests) > 0 {
				s.Errorf("%d requests: %s", len(s.requests), output)
			}
			s.exits(0, "sync")
			s.next()
			s.expectSettled(sent + 1)
		}
	})
}

func TestSyncsAtOnceTellOnce(t *testing.T) {
	watchBothStores(t, "webhook", func(s *watchedSite) {
		s.fail(3)
		s.answerWith(func(http.ResponseWriter, *http.Request) { time.Sleep(time.Second) })
		s.exits(0, "sync & other=$!; makespan sync && wait $other")
		if told := s.told(); !slices.Equal(slices.Collect(maps.Values(told)), []int{1, 1, 1}) {
			s.Error(told)
		}
		s.expectSettled(3)
	})
}

func TestAnAlertOutlastsAnOutageAndARestart(t *testing.T) {
	watchBothStores(t, "webhook", func(s *watchedSite) {
		s.fail(1)
		s.answerWith(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
		if output := s.exits(1, "sync") + s.exits(0, "alerts list --state pending"); !strings.Contains(output, "1 alert not delivered yet") || strings.Count(output, "502") != 2 {
			s.Error(output)
		}
		first := s.next()

		// It tries as it starts. With no other sync due, the next two tries are the queue's.
		process := s.start("sync --every 1h")
		s.next()
		if tried, again := s.next(), s.next(); again.at.Sub(tried.at) < time.Second {
			s.Errorf("tried again after %s", again.at.Sub(tried.at))
		}
		kill(process)
		s.told()

		s.answer.Store(nil)
		process = s.start("sync --every 1h")
		if r := s.next(); r.body != first.body {
			s.Errorf("%s, then %s", first.body, r.body)
		}
		s.terminate(process)
		s.expectSettled(1)
	})
}

func TestARunningSyncTellsOfNewFailures(t *testing.T) {
	watchBothStores(t, "webhook", func(s *watchedSite) {
		s.fail(1)
		process := s.start("sync --every 1s")
		s.next()
		s.fail(1)
		s.next()
		if s.terminate(process); fmt.Sprint(process.Stderr) != "" {
			s.Error(process.Stderr)
		}
		s.expectSettled(2)
	})
}

func TestRetryAfterIsObeyed(t *testing.T) {
	watchBothStores(t, "slack", func(s *watchedSite) {
		s.fail(1)
		s.answerWith(func(w http.ResponseWriter, _ *http.Request) {
			s.answer.Store(nil)
			w.Header().Set("Retry-After", "2")
			w.WriteHeader(http.StatusTooManyRequests)
		})
		s.exits(0, "sync")
		// The store keeps whole milliseconds.
		if refused, accepted := s.next(), s.next(); accepted.at.Sub(refused.at) < 2*time.Second-time.Millisecond {
			s.Errorf("tried again after %s", accepted.at.Sub(refused.at))
		}
		s.expectSettled(1)
	})
}

func TestALongRetryAfterHoldsForLaterSyncs(t *testing.T) {
	watchBothStores(t, "slack", func(s *watchedSite) {
		s.fail(1)
		s.answerWith(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "1800")
			w.WriteHeader(http.StatusTooManyRequests)
		})
		s.exits(1, "sync")
		if output := s.exits(1, "sync"); !strings.Contains(output, "rate limit") || len(s.requests) != 1 {
			s.Errorf("%d requests: %s", len(s.requests), output)
		}
	})
}

func TestRefusedAlertsGoOnceTheChannelIsMended(t *testing.T) {
	watchBothStores(t, "webhook", func(s *watchedSite) {
		s.fail(1)
		s.answerWith(http.NotFound)
		s.exits(1, "sync")
		s.next()
		if list := s.exits(0, "alerts list --state refused"); !strings.Contains(list, "404") {
			s.Error(list)
		}
		s.answer.Store(nil)
		// One change in 65,536 goes unnoticed, so there are two.
		for _, path := range []string{"/new", "/newer"} {
			s.configure(fmt.Sprintf("{type: webhook, url: %q}", s.url+path))
			_ = s.process("makespan sync").Run()
		}
		s.next()
		s.expectSettled(1)
	})
}

func TestAKillDuringARequestRepeatsItWithTheSameID(t *testing.T) {
	watchBothStores(t, "webhook", func(s *watchedSite) {
		s.fail(1)
		s.answerWith(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		process := s.start("sync")
		held := s.next()
		kill(process)
		s.answer.Store(nil)
		s.exits(0, "sync")
		if again := s.next(); len(held.ids()) != 1 || !slices.Equal(held.ids(), again.ids()) {
			s.Errorf("%s, then %s", held.body, again.body)
		}
		s.expectSettled(1)
	})
}

func TestKillsAtRandomLoseNoAlert(t *testing.T) {
	watchBothStores(t, "webhook", func(s *watchedSite) {
		const failures = 40
		s.fail(failures)
		// A slow answer draws some of the kills.
		s.answerWith(func(http.ResponseWriter, *http.Request) { time.Sleep(200 * time.Millisecond) })
		s.killAtRandom("sync")
		if told := s.told(); len(told) != failures {
			s.Errorf("%d alerts arrived", len(told))
		}
		s.expectSettled(failures)
	})
}

func TestAStormIsOneMessage(t *testing.T) {
	watchBothStores(t, "slack", func(s *watchedSite) {
		s.fail(500)
		s.exits(0, "sync")
		if r := s.next(); !strings.Contains(r.body, "500 ") || !strings.Contains(r.body, "disk full") {
			s.Error(r.body)
		}
		s.expectSettled(500)
	})
}

// A postbox is an SMTP session that passes each mail on as a request.
type postbox chan<- request

func (postbox) Reset()                               {}
func (postbox) Logout() error                        { return nil }
func (postbox) Mail(string, *smtp.MailOptions) error { return nil }
func (postbox) Rcpt(string, *smtp.RcptOptions) error { return nil }

func (p postbox) Data(r io.Reader) error {
	letter, err := io.ReadAll(r)
	p <- request{time.Now(), string(letter)}
	return err
}

func TestAFailureArrivesByEmail(t *testing.T) {
	watchBothStores(t, "webhook", func(s *watchedSite) {
		certified := httptest.NewTLSServer(nil)
		certified.Close()
		s.must(os.WriteFile(filepath.Join(s.folder, "ca.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certified.Certificate().Raw}), 0o600))
		server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return postbox(s.requests), nil }))
		server.TLSConfig = certified.TLS
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		s.must(err)
		go func() { _ = server.Serve(listener) }()
		defer server.Close()
		s.configure(fmt.Sprintf("{type: email, host: 127.0.0.1, port: %d, ca_cert: ca.pem, from: makespan@example.com, to: [ops@example.com]}", listener.Addr().(*net.TCPAddr).Port))

		s.end("nightly\r\nBcc: other@example.com", "FAILED", time.Minute)
		s.exits(0, "sync")
		text := s.next().body
		letter, err := mail.ReadMessage(strings.NewReader(text))
		s.must(err)
		if h := letter.Header; !strings.Contains(h.Get("Subject"), "nightly") || !strings.Contains(h.Get("To"), "ops@") || h.Get("Bcc") != "" || !strings.Contains(text, "disk full") {
			s.Error(text)
		}
		s.expectSettled(1)
	})
}
