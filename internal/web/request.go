package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"makespan/internal/app"
	"makespan/internal/report"
)

// A request is for a page or, below /api, for the same as JSON.
type request struct {
	context.Context
	query   url.Values
	json    bool
	options report.Options
	w       io.Writer
}

// A refusal is the reader's mistake.
type refusal struct {
	status int
	error
}

func badRequest(format string, args ...any) error {
	return refusal{http.StatusBadRequest, fmt.Errorf(format, args...)}
}

// The lengths of a list of the API.
const usualInAPI, mostInAPI = 1000, 10_000

func (r *request) number(name string, usual, most int) (int, error) {
	n, err := strconv.Atoi(cmp.Or(r.query.Get(name), strconv.Itoa(usual)))
	if r.query.Get(name) != "" && (err != nil || n < 1 || n > most) {
		return 0, badRequest("%s must be a number from 1 to %d", name, most)
	}
	return n, nil
}

func (r *request) selection() (s app.Selection, err error) {
	q := r.query
	s = app.Selection{Source: q.Get("source"), Environment: q.Get("environment"), Job: q.Get("job"), Run: q.Get("run")}
	for name, moment := range map[string]*time.Time{"since": &s.Since, "until": &s.Until} {
		if *moment, err = app.ParseMoment(name, q.Get(name), r.options.Zone); err != nil {
			return s, refusal{http.StatusBadRequest, err}
		}
	}
	return s, nil
}

// listing returns what a list is of, and how long it may be.
func (r *request) listing() (app.Selection, int, error) {
	selection, err := r.selection()
	usual := report.Listed
	if r.json {
		usual = usualInAPI
	}
	limit, limitErr := r.number("limit", usual, mostInAPI)
	return selection, limit, cmp.Or(err, limitErr)
}

// explain writes an error, and returns its status.
func (d *Dashboard) explain(r *request, err error) int {
	refused := d.refusalFor(r, err)
	if text := refused.Error(); r.json {
		_ = report.JSON(r.w, map[string]string{"error": text})
	} else {
		_ = report.Notice(r.w, r.options, "This cannot be shown.", strings.ToUpper(text[:1])+text[1:]+".")
	}
	return refused.status
}

// refusalFor keeps the store's own words for the log, since they may name its host.
func (d *Dashboard) refusalFor(r *request, err error) refusal {
	if _, isAnswer := errors.AsType[app.Unanswerable](err); isAnswer {
		if d.isEmptyTab(r) {
			return refusal{http.StatusOK, err}
		}
		return refusal{http.StatusNotFound, err}
	}
	if refused, isReaders := errors.AsType[refusal](err); isReaders {
		return refused
	}
	if r.Err() == nil {
		d.Warn(err)
	}
	return refusal{http.StatusInternalServerError, errors.New("the store could not be read; the server's log says why")}
}

// isEmptyTab reports whether a page is one that a stored run links to, which is found even when it has nothing to show.
func (d *Dashboard) isEmptyTab(r *request) bool {
	selection, err := r.selection()
	if err != nil || len(r.options.Site.Tabs) == 0 || r.query.Has("against") {
		return false
	}
	runs, _ := d.Store.Find(r, selection.Query())
	return len(runs) > 0
}
