package app_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"makespan/internal/profile"
	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

func TestTheSlowMatillionRunWaitedForAnother(t *testing.T) {
	runs := mustRead(t, timelinetest.Sample(t, matillionSample))
	find := func(id string) *timeline.Run {
		return runs[slices.IndexFunc(runs, func(run *timeline.Run) bool { return run.ID == id })]
	}
	d := profile.Compare(find("65186"), []*timeline.Run{find("65437")}, runs, profile.Options{})
	if got := fmt.Sprint(d.Extra, d.Causes.Remainder, d.Inferred, d.WithinNormal, d.Warnings); got != "116542 0 true <nil> []" {
		t.Error(got)
	}
	var behind timeline.Millis
	for _, c := range d.Components {
		if c.WaitedFor == profile.WaitLock && len(c.HeldBy) > 0 && c.HeldBy[0].Run == "65188" {
			behind += c.Extra
		}
	}
	if behind < d.Extra*3/4 {
		t.Errorf("%d of %d ms is waiting for 65188", behind, d.Extra)
	}
}

func TestTheOneSlowDbtBuildOfASeriesStandsOut(t *testing.T) {
	var series []*timeline.Run
	for _, day := range strings.Fields("0105-1703 0120-1801 0120-2029 0207-0307 0207-1935 0311-0247 0408-1841 0419-2240") {
		series = append(series, mustRead(t, timelinetest.Sample(t, "dbt/nba-2023"+day))...)
	}
	const slow = 3
	for i, run := range series {
		d := profile.Compare(run, slices.Delete(slices.Clone(series), i, i+1), nil, profile.Options{})
		if *d.WithinNormal == (i == slow) || max(d.Causes.Remainder, -d.Causes.Remainder) > d.Baseline/25 {
			t.Errorf("build %d: %d ms extra, normal %v, %+v", i, d.Extra, *d.WithinNormal, d.Causes)
		}
		if chief := d.Components[0]; i == slow && (chief.Name != "reg_season_end" || chief.Cause != profile.CauseSlower) {
			t.Errorf("the slow build is blamed on %+v", chief)
		}
	}
}
