package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"makespan/internal/alert"
	"makespan/internal/history"
	"makespan/internal/phrase"
	"makespan/internal/timeline"
)

// mostListed bounds a list on the dashboard.
const mostListed = 200

func runAddress(run *timeline.Header) string { return alert.RunPath("run", run) }

// when is a time for a table, whose page says the zone.
func (p *page) when(at timeline.Instant) string {
	if !at.Known() {
		return ""
	}
	return at.Time().In(p.Zone).Format("2006-01-02 15:04")
}

// Notice is a page with only something to say.
func Notice(w io.Writer, options Options, sentences ...string) error {
	out := page{Options: options}
	for _, sentence := range sentences {
		out.lead(sentence)
	}
	return out.writeTo(w)
}

// Sighting is a run, with what is to be said of it.
type Sighting struct {
	*timeline.Header
	Usual  timeline.Millis  `json:"usual_ms,omitempty"`
	Finish timeline.Instant `json:"predicted_finish_at"`
	Remark string           `json:"remark,omitempty"`
}

// Morning is how the last day went.
type Morning struct {
	Since timeline.Instant `json:"since"`
	Runs  int              `json:"runs"`
	// Failed are the jobs whose latest run did, and Recovered those that have succeeded since.
	Failed    []Sighting             `json:"failed"`
	Recovered []Sighting             `json:"recovered"`
	Late      []Sighting             `json:"late"`
	Slow      []Sighting             `json:"slow"`
	Running   []Sighting             `json:"running"`
	Sources   map[string]alert.Sight `json:"sources"`
	// Latest is the start of the store's latest run.
	Latest timeline.Instant `json:"latest_run_at"`
}

// MorningPage says what needs looking at.
func MorningPage(w io.Writer, m *Morning, options Options) error {
	out := page{Options: options}
	unseen := 0
	for _, sight := range m.Sources {
		if sight.Down.Known() {
			unseen++
		}
	}
	var troubles []string
	for _, each := range []struct {
		count      int
		noun, what string
	}{{len(m.Failed), "job", " failed"}, {len(m.Late), "job", " late"}, {len(m.Slow), "run", " slow"}, {unseen, "source", " out of reach"}} {
		if each.count > 0 {
			troubles = append(troubles, phrase.Count(each.count, each.noun)+each.what)
		}
	}
	switch {
	case len(troubles) > 0:
		out.lead(phrase.List(troubles) + ".")
	case !m.Latest.Known():
		out.lead("There are no runs yet.")
		out.lead("Add a source to makespan.yaml (makespan init writes one), or run makespan import FILE. makespan serve --demo shows an example.")
	case m.Runs == 0:
		out.lead("Nothing has run in the last 24 hours.")
		out.lead("The latest run began at " + phrase.Clock(m.Latest, out.Zone) + ". Night and Jobs show earlier ones.")
	default:
		out.lead("Nothing failed, or was late or slow.")
	}
	if m.Runs > 0 {
		out.lead(fmt.Sprintf("%s since %s.", phrase.Count(m.Runs, "run"), phrase.Clock(m.Since, out.Zone)))
		count := func(list []Sighting, label string, trouble bool) tile {
			return tile{phrase.Number(len(list)), label, trouble && len(list) > 0}
		}
		out.web.add(block{Tiles: []tile{count(m.Failed, "failed", true), count(m.Late, "late", true), count(m.Slow, "slow", true), count(m.Running, "under way", false)}})
	}
	out.sightings("Failed", "and has not succeeded since", m.Failed)
	out.sightings("Late", "", m.Late)
	out.sightings("Slow", "against the job's own history", m.Slow)
	out.sightings("Under way", "", m.Running)
	out.sightings("Recovered", "failed, and has succeeded since", m.Recovered)
	var rows [][]string
	for _, name := range slices.Sorted(maps.Keys(m.Sources)) {
		sight, state := m.Sources[name], "readable"
		if sight.Down.Known() {
			state = "✕ out of reach: " + phrase.Shorten(sight.Error, 200)
		} else if sight.Error != "" {
			state = "off, as expected"
		}
		seen := "never"
		if sight.Seen.Known() {
			seen = fmt.Sprintf("%s (%s ago)", out.when(sight.Seen), phrase.Duration(max(timeline.Second, timeline.At(out.Now).Sub(sight.Seen))))
		}
		rows = append(rows, []string{name, seen, state})
	}
	if len(rows) > 0 {
		out.heading("Sources", "")
		out.table("lll", []string{"source", "last seen", "when last tried"}, rows)
	}
	return out.writeTo(w)
}

func (p *page) sightings(title, remark string, list []Sighting) {
	if len(list) == 0 {
		return
	}
	p.heading(title, remark)
	var rows [][]string
	var links []string
	for _, s := range list[:min(len(list), mostListed)] {
		elapsed, usual, link := "", "", alert.JobPath(s.Job)
		if s.Start.Known() {
			elapsed, link = phrase.Duration(s.Elapsed()), runAddress(s.Header)
		}
		if s.ID == "" { // It comes from an alert, which has only part of the job's identity.
			link = "/alerts"
		}
		if s.Usual > 0 {
			usual = phrase.Duration(s.Usual)
		}
		rows, links = append(rows, []string{phrase.Job(s.Job), s.Source, p.when(s.Start), elapsed, usual, p.when(s.Finish), s.Remark}), append(links, link)
	}
	p.table("nllrrll", []string{"job", "source", "started", "elapsed", "usual", "predicted finish", ""}, rows, links...)
	p.leftOut(len(rows), len(list), "run", "")
}

// NightView shows the runs of a window on one timeline. Partial says that their tasks were too many to load.
func NightView(w io.Writer, runs []*timeline.Run, since, until timeline.Instant, partial bool, options Options) error {
	out := page{Options: options}
	window := fmt.Sprintf("from %s to %s", out.when(since), out.when(until))
	first, last, failed := timeline.NoTime, timeline.NoTime, 0
	var longest []Sighting
	for _, run := range runs {
		if run.State.Faulty() {
			failed++
		}
		if run.Start.Known() {
			first, last = timeline.Earlier(first, run.Start), max(last, run.Horizon())
			longest = append(longest, Sighting{Header: &run.Header, Finish: timeline.NoTime, Remark: run.State.String()})
		}
	}
	if !first.Known() {
		return Notice(w, options, "Nothing ran "+window+".", "Try an earlier night.")
	}
	out.lead(fmt.Sprintf("%s %s; %s failed.", phrase.Count(len(runs), "run"), window, phrase.Number(failed)))
	if out.nightTimeline(runs, max(since, first), min(until, last), runAddress); partial {
		out.note("These runs have too many tasks to show together. Open a run to see its own.")
	}
	slices.SortStableFunc(longest, func(a, b Sighting) int { return cmp.Compare(b.Elapsed(), a.Elapsed()) })
	out.sightings("Runs", "the longest first", longest)
	return out.writeTo(w)
}

// JobsPage lists the latest run of each job. All is how many jobs there are.
func JobsPage(w io.Writer, latest []*history.Record, all int, options Options) error {
	if all == 0 {
		return Notice(w, options, "There are no jobs yet.", "They appear after the first makespan sync or makespan import FILE.")
	}
	out := page{Options: options}
	out.lead(phrase.Count(all, "job") + ".")
	var rows [][]string
	var links []string
	for _, r := range latest {
		rows, links = append(rows, []string{phrase.Job(r.Job), r.Project, r.Source, out.when(r.Began()), phrase.Duration(r.Elapsed()), marked(r.State)}), append(links, alert.JobPath(r.Job))
	}
	out.table("nlllrl", []string{"job", "project", "source", "latest run", "elapsed", "state"}, rows, links...)
	return out.writeTo(w)
}

func marked(state timeline.State) string {
	if state.Faulty() {
		return "✕ " + state.String()
	}
	return state.String()
}

// FailuresPage lists deepest failing components.
func FailuresPage(w io.Writer, failures []history.Failure, days int, options Options) error {
	period := "the last " + phrase.Count(days, "day")
	if len(failures) == 0 {
		return Notice(w, options, "Nothing failed in "+period+".", "Choose a longer time to look further back.")
	}
	out := page{Options: options}
	out.lead(fmt.Sprintf("%s in %s.", atMost(len(failures), "failure"), period))
	var rows [][]string
	var links []string
	for _, f := range failures[:min(len(failures), mostListed)] {
		rows = append(rows, []string{out.when(f.At), phrase.Job(f.Run.Job), phrase.ShortenName(failedPlace(f), 50) + failureRemark(f.Failure), phrase.Shorten(f.Message, 300)})
		links = append(links, runAddress(&f.Run.Header))
	}
	out.table("lnll", []string{"at", "job", "component", "error"}, rows, links...)
	return out.writeTo(w)
}

// Listed is how many items to fetch for a page, to know whether it shows all.
const Listed = mostListed + 1

func atMost(count int, noun string) string {
	if count > mostListed {
		return "The latest " + phrase.Count(mostListed, noun)
	}
	return phrase.Count(count, noun)
}

// AlertsPage is the alert log, with the silences in force.
func AlertsPage(w io.Writer, entries []alert.Entry, silences []alert.Silence, options Options) error {
	if len(entries)+len(silences) == 0 {
		return Notice(w, options, "There have been no alerts.", "To get them, add a channel to makespan.yaml, and try it with makespan alerts test.")
	}
	out := page{Options: options}
	out.lead(atMost(len(entries), "alert") + ".")
	if len(silences) > 0 {
		out.heading("Silences", "")
		out.silences(silences)
		out.heading("Log", "")
	}
	var rows [][]string
	var links []string
	for _, e := range entries[:min(len(entries), mostListed)] {
		link := ""
		if e.Run != "" {
			link = runAddress(&timeline.Header{Job: timeline.Job{Source: e.Source, Environment: e.Environment, Name: e.Job}, ID: e.Run})
		}
		rows, links = append(rows, []string{out.when(timeline.At(e.At)), e.Title, e.Rule, e.Channel, string(e.State), e.Reason}), append(links, link)
	}
	out.table("lnllll", []string{"at", "alert", "rule", "channel", "state", "why"}, rows, links...)
	return out.writeTo(w)
}

// JSON writes a value as the commands do.
func JSON(w io.Writer, value any) error { return writeJSON(w, value, true) }
