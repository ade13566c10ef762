package alert

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"makespan/internal/history"
	"makespan/internal/notify"
	"makespan/internal/phrase"
	"makespan/internal/timeline"
)

// The troubles that a job can be in. Each is an incident of its own, which ends apart from the others.
const (
	failedRun       = "failed"
	failedComponent = "component"
	lateFinish      = "late"
	missedStart     = "missed"
	stuckRun        = "stuck " // and the run's id
	slowRun         = "slow"
	shortRun        = "short"
	unseenSource    = "source-down"
)

// An event is a sign of trouble.
type event struct {
	job     timeline.Job
	trouble string
	// key tells the event from others of its trouble. Events with the same fingerprint are repeats.
	key, fingerprint string
	at               timeline.Instant
	// describe is called only for a new event, and told whether anyone will read it.
	describe func(told bool) notify.Alert
	// excuse, if set, says why a rule passes over the event.
	excuse func(*Rule) string
}

// An ending is the end of a trouble that began by a time.
type ending struct {
	job     timeline.Job
	trouble string
	at      timeline.Instant
	// title follows the job's name.
	title string
	alert notify.Alert
	// tell, if set, returns the rule by which a channel for people hears of it. Those that track incidents always do.
	tell func(channel string) *Rule
}

// A telling is the latest alert of a trouble that has not ended, for one channel and fingerprint.
type telling struct {
	id                   int64
	channel, fingerprint string
	at                   timeline.Instant
	repeats              int
}

// ledger is what has been told.
type ledger struct {
	lastID   int64
	open     map[string][]*telling // by incident
	troubled map[int64]bool        // by job
	silences []Silence
}

func (p *pass) readLedger() {
	p.open, p.troubled, p.silences = map[string][]*telling{}, map[int64]bool{}, readSilences(p.Session, p.now.Add(-news))
	p.lastID = lastEntry(p.Session)
	var t telling
	var incident string
	var job int64
	p.Each("SELECT id, job, incident, channel, fingerprint, at_ms, repeats FROM makespan_alert WHERE is_open", nil,
		[]any{&t.id, &job, &incident, &t.channel, &t.fingerprint, &t.at, &t.repeats}, func() {
			p.open[incident], p.troubled[job] = append(p.open[incident], new(t)), true
		})
}

func digest(parts ...any) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%#v", parts)))
}

func incidentOf(job timeline.Job, trouble string) string {
	kind, _, _ := strings.Cut(trouble, " ")
	return "makespan-" + kind + "-" + digest(history.JobKey(job), trouble)
}

// raise records an event once for each channel of the rules, under the first rule that does not pass over it.
func (p *pass) raise(e event, rules []*Rule) {
	type verdict struct {
		rule   *Rule
		reason string
	}
	var channels []string
	verdicts := map[string]verdict{}
	for _, rule := range rules {
		v := verdict{rule: rule}
		if e.excuse != nil {
			v.reason = e.excuse(rule)
		}
		if v.reason == "" {
			v.reason = p.silenced(e.job, rule, e.at)
		}
		for _, channel := range rule.Notify {
			earlier, has := verdicts[channel]
			if !has {
				channels = append(channels, channel)
			}
			if !has || (earlier.reason != "" && v.reason == "") {
				verdicts[channel] = v
			}
		}
	}
	incident := incidentOf(e.job, e.trouble)
	id, described := digest(incident, e.key), map[bool]notify.Alert{}
	for _, channel := range channels {
		rule, reason := verdicts[channel].rule, verdicts[channel].reason
		if p.isRecorded(id, channel, reason == "") {
			continue
		}
		entry := Entry{Channel: channel, State: Pending, Reason: reason, fingerprint: digest(e.fingerprint)}
		var repeats []string
		if reason == "" {
			entry.Reason, repeats = p.repeated(incident, &entry, e.at, rule)
		}
		told := entry.Reason == ""
		if _, has := described[told]; !has {
			described[told] = e.describe(told)
		}
		entry.Alert = described[told]
		entry.ID, entry.Incident, entry.Details = id, incident, slices.Concat(entry.Details, repeats)
		if p.record(&entry, e.job, e.at, rule); told {
			p.troubled[history.JobKey(e.job)] = true
			p.open[incident] = append(p.open[incident], &telling{id: p.lastID, channel: channel, fingerprint: entry.fingerprint, at: e.at})
		}
	}
}

// isRecorded reports whether an event is done with. One that was silenced is not, if it is still going on afterwards.
func (p *pass) isRecorded(event, channel string, wanted bool) (recorded bool) {
	var reason string
	p.Each("SELECT reason FROM makespan_alert WHERE event = $1 AND channel = $2", []any{event, channel}, []any{&reason}, func() { recorded = true })
	if recorded && wanted && strings.HasPrefix(reason, silencedReason) {
		p.Exec("DELETE FROM makespan_alert WHERE event = $1 AND channel = $2", event, channel)
		return false
	}
	return recorded
}

// repeated returns why an event is not told again yet or, if it is, a sentence on those that were not.
func (p *pass) repeated(incident string, entry *Entry, at timeline.Instant, rule *Rule) (reason string, count []string) {
	open := p.open[incident]
	i := slices.IndexFunc(open, func(t *telling) bool { return t.channel == entry.Channel && t.fingerprint == entry.fingerprint })
	if i < 0 {
		return "", nil
	}
	last, quiet := open[i], timeline.Millis(rule.Repeat.Milliseconds())
	if last.repeats == 0 {
		// Or a nightly job that fails a minute earlier than last night would be told every other day.
		quiet -= quiet / 6
	}
	if quiet > 0 && at.Sub(last.at) < quiet {
		last.repeats++
		p.Exec("UPDATE makespan_alert SET repeats = $1 WHERE id = $2", last.repeats, last.id)
		return "unchanged since it was told at " + phrase.Clock(last.at, p.Zone), nil
	}
	p.open[incident] = slices.Delete(open, i, i+1)
	p.Exec("UPDATE makespan_alert SET is_open = FALSE WHERE id = $1", last.id)
	return "", []string{fmt.Sprintf("The same has happened %s since %s, when it was last told.", phrase.Count(last.repeats+1, "more time"), phrase.Clock(last.at, p.Zone))}
}

// settle ends a trouble, and returns the channels that had been told of it.
func (p *pass) settle(e ending) (channels []string) {
	if !p.troubled[history.JobKey(e.job)] {
		return nil
	}
	incident := incidentOf(e.job, e.trouble)
	open := p.open[incident]
	if slices.ContainsFunc(open, func(t *telling) bool { return t.at > e.at }) {
		return nil
	}
	delete(p.open, incident)
	for _, t := range open {
		p.Exec("UPDATE makespan_alert SET is_open = FALSE WHERE id = $1", t.id)
		if !slices.Contains(channels, t.channel) {
			channels = append(channels, t.channel)
			p.tellEnding(e, t.channel)
		}
	}
	return channels
}

func (p *pass) tellEnding(e ending, channel string) {
	var rule *Rule
	if e.tell != nil {
		rule = e.tell(channel)
	}
	entry := Entry{Alert: e.alert, Channel: channel, State: Pending}
	switch {
	case p.TracksIncidents[channel] && rule == nil:
		rule = new(NewRule(Recovered, nil))
	case rule == nil:
		return
	case !p.TracksIncidents[channel]:
		entry.Reason = p.silenced(e.job, rule, e.at)
	}
	entry.Incident, entry.Resolved = incidentOf(e.job, e.trouble), true
	entry.ID, entry.Title = digest(entry.Incident, "ended", e.at), nameOf(e.job)+" "+e.title
	if !p.isRecorded(entry.ID, channel, false) {
		p.record(&entry, e.job, e.at, rule)
	}
}

// nameOf names a job, or the source of one that has no name.
func nameOf(job timeline.Job) string {
	if job == (timeline.Job{Source: job.Source}) {
		return "Source " + phrase.ShortenName(job.Source, 50)
	}
	return phrase.Job(job)
}

func (p *pass) record(entry *Entry, job timeline.Job, at timeline.Instant, rule *Rule) {
	a := &entry.Alert
	a.Rule, a.When, a.Severity, a.At = rule.Name, string(rule.When), rule.Severity, at.Time().In(p.Zone)
	a.Source, a.Project, a.Environment, a.Job = job.Source, job.Project, job.Environment, job.Name
	if p.Dashboard != "" {
		a.Link = p.link(a, job)
	}
	if a.Resolved {
		a.Severity = "info"
	}
	if entry.Reason != "" {
		entry.State = Suppressed
	}
	text, _ := json.Marshal(body{*a, a.At.Format("MST")}) // It holds only text and a plausible time.
	p.lastID++
	p.Exec("INSERT INTO makespan_alert VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, 0, $10, $11, 0, NULL, '', NULL, $12)",
		p.lastID, a.ID, entry.Channel, history.JobKey(job), a.Incident, entry.fingerprint, int64(at), int64(p.now),
		entry.State == Pending && !a.Resolved, string(entry.State), history.Storable(entry.Reason), string(text))
}
