package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"makespan/internal/alert"
	"makespan/internal/app"
	"makespan/internal/batch"
	"makespan/internal/history"
	"makespan/internal/profile"
	"makespan/internal/report"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// A view has a page, a name in the API, or both. Menu is the entry that it comes under.
type view struct {
	page, api, title, menu string
	write                  func(*request) error
}

func (d *Dashboard) views() []view {
	return []view{
		{"/{$}", "morning", "Morning", "/", d.morning},
		{"/night", "night", "Night", "/night", d.night},
		{"/jobs", "jobs", "Jobs", "/jobs", d.jobs},
		{"/job", "job", "Job", "/jobs", d.job},
		{"/run", "profile", "Run", "/jobs", d.profile},
		{"/diff", "diff", "Difference from usual", "/jobs", d.diff},
		{"/whatif", "whatif", "What if", "/jobs", d.whatIf},
		{"/failures", "failures", "Failures", "/failures", d.failures},
		{"/alerts", "alerts", "Alerts", "/alerts", d.alerts},
		{"/batch", "batch", "Batch", "/batch", d.batch},
		{"", "runs", "", "", d.runs},
	}
}

func menu(current string) (links []report.Link) {
	for _, entry := range [][2]string{{"Morning", "/"}, {"Night", "/night"}, {"Jobs", "/jobs"}, {"Failures", "/failures"}, {"Alerts", "/alerts"}, {"Batch", "/batch"}} {
		links = append(links, report.Link{Text: entry[0], Address: entry[1], Current: entry[1] == current})
	}
	return links
}

func (d *Dashboard) input() app.Input { return app.Input{Store: d.Store} }

func (d *Dashboard) morning(r *request) error {
	m, err := d.Morning(r)
	if err != nil {
		return err
	}
	if r.json {
		return report.JSON(r.w, m)
	}
	return report.MorningPage(r.w, m, r.options)
}

// dateOfNight is by default that of the latest run.
func (d *Dashboard) dateOfNight(r *request) (time.Time, error) {
	if r.query.Has("date") {
		date, err := time.ParseInLocation(time.DateOnly, r.query.Get("date"), d.Zone)
		if err != nil || !timeline.At(date).Plausible() {
			return date, badRequest("date must be written as 2025-03-01")
		}
		return date, nil
	}
	// Until ten in the evening, the night that people ask about is the one that has passed.
	date := d.Now().Add(2 * time.Hour)
	latest, err := d.Store.Find(r, history.Query{Limit: 1})
	if len(latest) > 0 {
		if itsDate := latest[0].Began().Time().Add(12 * time.Hour); itsDate.Before(date) {
			date = itsDate
		}
	}
	return date.In(d.Zone), err
}

// night is from noon on the day before its date to noon on it.
func (d *Dashboard) night(r *request) error {
	date, err := d.dateOfNight(r)
	if err != nil {
		return err
	}
	noon := func(days int) timeline.Instant {
		return simulate.TimeOfDay(12*60).On(date.Year(), date.Month(), date.Day()+days, d.Zone)
	}
	if r.json {
		night, err := app.Night(r, d.input(), app.Selection{Since: noon(-1).Time(), Until: noon(0).Time()}, profile.Options{Top: report.WebTop})
		if err != nil {
			return err
		}
		return report.NightJSON(r.w, night, r.options)
	}
	for days, text := range []string{"← Night before", date.Format("Mon 2 Jan"), "Night after →"} {
		r.options.Site.Tabs = append(r.options.Site.Tabs, report.Link{Text: text, Address: "/night?date=" + date.AddDate(0, 0, days-1).Format(time.DateOnly), Current: days == 1})
	}
	runs, partial, err := d.Night(r, noon(-1), noon(0))
	if err != nil {
		return err
	}
	return report.NightView(r.w, runs, noon(-1), noon(0), partial, r.options)
}

const jobsOnPage = 500

func (d *Dashboard) jobs(r *request) error {
	page, err := r.number("page", 1, 1<<20)
	if err != nil {
		return err
	}
	latest, all, err := d.Store.LatestRuns(r, (page-1)*jobsOnPage, jobsOnPage)
	if err != nil {
		return err
	}
	if r.json {
		return report.Runs(r.w, "json", latest, r.options)
	}
	for n := 1; all > jobsOnPage && (n-1)*jobsOnPage < all; n++ {
		r.options.Site.Tabs = append(r.options.Site.Tabs, report.Link{Text: fmt.Sprint("Page ", n), Address: fmt.Sprint("/jobs?page=", n), Current: n == page})
	}
	return report.JobsPage(r.w, latest, all, r.options)
}

func (d *Dashboard) job(r *request) error {
	key, _ := strconv.ParseUint(r.query.Get("key"), 16, 64)
	h, err := d.Job(r, int64(key))
	switch {
	case err != nil:
		return err
	case h == nil:
		return refusal{http.StatusNotFound, errors.New("the store has no run of that job")}
	case r.json:
		return report.JSON(r.w, h)
	}
	r.options.Site.Title = h.Runs[0].Name
	return report.JobPage(r.w, h, r.options)
}

func (d *Dashboard) failures(r *request) error {
	selection, limit, err := r.listing()
	days, daysErr := r.number("days", 2, 3660)
	if err = cmp.Or(err, daysErr); err != nil {
		return err
	}
	if selection.Since.IsZero() || !r.json {
		selection.Since = d.Now().AddDate(0, 0, -days)
	}
	query := selection.Query()
	query.Limit = limit
	failures, err := d.Store.Failures(r, query, selection.Period())
	if err != nil {
		return err
	}
	if r.json {
		return report.Failures(r.w, "json", failures, r.options)
	}
	for _, n := range []int{2, 7, 30, 365} {
		r.options.Site.Tabs = append(r.options.Site.Tabs, report.Link{Text: fmt.Sprint(n, " days"), Address: fmt.Sprint("/failures?days=", n), Current: n == days})
	}
	return report.FailuresPage(r.w, failures, days, r.options)
}

func (d *Dashboard) alerts(r *request) error {
	selection, limit, err := r.listing()
	if err != nil {
		return err
	}
	entries, err := alert.List(r, d.Store, func(e *alert.Entry) bool { return selection.HasAlert(&e.Alert) }, limit)
	if err != nil {
		return err
	}
	if r.json {
		return report.Alerts(r.w, "json", entries, r.options)
	}
	silences, err := alert.Silences(r, d.Store, timeline.At(d.Now()))
	if err != nil {
		return err
	}
	return report.AlertsPage(r.w, entries, silences, r.options)
}

func (d *Dashboard) batch(r *request) error {
	job := r.query.Get("job")
	status, err := batch.ReadStatus(r, d.Store, d.Batch, job)
	switch {
	case err != nil:
		return err
	case job != "" && len(status.Jobs)+len(status.Runs) == 0:
		return refusal{http.StatusNotFound, errors.New("no batch job has that name")}
	case len(status.Jobs)+len(status.Servers)+len(status.Runs) == 0 && !r.json:
		return report.Notice(r.w, r.options, "No batch job is configured.", "To have makespan run jobs itself, add them under jobs in makespan.yaml, and start makespan batch server.")
	}
	format := "html"
	if r.json {
		format = "json"
	}
	return report.BatchStatus(r.w, format, status, 50, r.options)
}

func (d *Dashboard) runs(r *request) error {
	selection, limit, err := r.listing()
	if err != nil {
		return err
	}
	query := selection.Query()
	query.Limit = limit
	records, err := d.Store.Find(r, query)
	slices.Reverse(records)
	if err != nil {
		return err
	}
	return report.Runs(r.w, "json", records, r.options)
}
