package web

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"makespan/internal/alert"
	"makespan/internal/app"
	"makespan/internal/profile"
	"makespan/internal/report"
	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// mostThreads bounds a prediction.
const mostThreads = 1024

// aboutRun links a run's pages to each other.
func (r *request) aboutRun(run *timeline.Header, current string) {
	site := r.options.Site
	site.Title, site.Tabs = fmt.Sprintf("%s, run %s", run.Name, run.ID), []report.Link{{Text: "← The job", Address: alert.JobPath(run.Job)}}
	for _, tab := range [][2]string{{"Profile", "run"}, {"Difference from usual", "diff"}, {"What if", "whatif"}} {
		site.Tabs = append(site.Tabs, report.Link{Text: tab[0], Address: alert.RunPath(tab[1], run), Current: tab[1] == current})
	}
}

// nothingToShow is for a run that is there, but that a page has nothing to say of. The page keeps its way back.
func (d *Dashboard) nothingToShow(r *request, selection app.Selection, current string, err error) error {
	if _, isAnswer := errors.AsType[app.Unanswerable](err); !isAnswer || r.json || selection.Run == "" || r.query.Get("against") != "" {
		return err
	}
	records, findErr := d.Store.Find(r, selection.Query())
	if len(records) != 1 {
		return cmp.Or(findErr, err)
	}
	r.aboutRun(&records[0].Header, current)
	reason, _, _ := strings.Cut(err.Error(), "; ") // The rest is advice on flags.
	return report.Notice(r.w, r.options, "There is nothing to show here: "+reason+".")
}

func (d *Dashboard) profile(r *request) error {
	selection, err := r.selection()
	if err != nil {
		return err
	}
	p, err := app.Profile(r, d.input(), selection, profile.Options{Top: report.WebTop, KeepPath: !r.json})
	if err != nil {
		return err
	} else if r.json {
		return report.ProfileJSON(r.w, p.Profile, p.Advice, r.options)
	}
	r.aboutRun(&p.Header, "run")
	return report.ProfilePage(r.w, p.Profile, p.Advice, nil, nil, 0, r.options)
}

func (d *Dashboard) diff(r *request) error {
	selection, err := r.selection()
	if err != nil {
		return err
	}
	difference, err := app.Diff(r, d.input(), selection, r.query.Get("against"), profile.Options{Top: report.WebTop})
	if err != nil {
		return d.nothingToShow(r, selection, "diff", err)
	} else if r.json {
		return report.DiffJSON(r.w, difference, r.options)
	}
	r.aboutRun(&difference.Header, "diff")
	return report.DiffPage(r.w, difference, r.options)
}

func (d *Dashboard) whatIf(r *request) error {
	selection, err := r.selection()
	threads, threadsErr := r.number("threads", 0, mostThreads)
	if err = cmp.Or(err, threadsErr); err != nil {
		return err
	}
	replay, err := app.ToReplay(r, d.input(), selection, false)
	if err != nil {
		return err
	}
	model, err := replay.Model(0, simulate.Options{})
	if err != nil {
		return d.nothingToShow(r, selection, "whatif", app.Unanswerable{Reason: err.Error()})
	}
	var counts []int
	if threads > 0 {
		counts = []int{threads}
	}
	if r.json {
		prediction, err := model.WhatIf(simulate.Changes{}, counts)
		if err != nil {
			return err
		}
		return report.WhatIfJSON(r.w, prediction, r.options)
	}
	r.aboutRun(&replay.Run.Header, "whatif")
	threads = cmp.Or(threads, model.Limit)
	chosen, err := model.WhatIf(simulate.Changes{}, []int{threads})
	if err != nil {
		return err
	}
	if model.Declined != "" {
		return report.WhatIfPage(r.w, chosen, r.options)
	}
	// The curve has the chosen count among its own.
	counts = slices.Compact(slices.Sorted(slices.Values(append(model.Curve(chosen.Enough), threads))))
	curve, err := model.WhatIf(simulate.Changes{}, counts)
	if err != nil {
		return err
	}
	model.Illustrate(curve, threads)
	r.options.Site.Slider = &report.Slider{
		Hidden: alert.RunQuery(&replay.Run.Header),
		Value:  threads, Most: min(mostThreads, max(threads, 2*chosen.Enough, 2*model.Limit, 8)),
	}
	curve.Chosen = &chosen.Scenarios[0]
	return report.WhatIfPage(r.w, curve, r.options)
}
