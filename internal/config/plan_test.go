package config

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"makespan/internal/simulate"
)

func TestAPlanIsReadAsItWasWritten(t *testing.T) {
	want := simulate.Plan{
		Zone: time.UTC, PriorityScheduling: true,
		Servers: map[string]simulate.ServerPlan{
			"01@AOS1": {Groups: []string{"", "007", "null"}, Schedule: []simulate.Shift{{From: 22 * 60, To: 6 * 60, Threads: 8}, {From: 6 * 60, To: 9*60 + 30, Threads: 2}}},
			"2":       {Groups: []string{}, Schedule: []simulate.Shift{{Threads: 4}}},
		},
		Jobs: map[string]simulate.JobPlan{
			`Close: "März" #1 \ ${X}`: {Group: new(""), Start: new(simulate.TimeOfDay(0)), Priority: "high", Concurrency: 3},
			"other":                   {Start: new(simulate.TimeOfDay(75))},
		},
	}
	if got, err := parsePlan([]byte(FormatPlan(want))); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v from\n%s", got, err, FormatPlan(want))
	}
}

func TestFaultsInAPlanAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		``:                                    "needs servers or jobs",
		`jobs: {a: {startAt: x}}`:             `line 1: unknown key "startAt"`,
		"jobs:\n  a:\n    start: */5 * * * *": "begins with * or @ in quotes",
		`jobs: {a: {groop: x}}`:               `line 1: unknown key "groop"`,
		`jobs: {a: {start: "25:00"}}`:         "jobs.a.start",
		`jobs: {a: {priority: top}}`:          "not one of critical",
		`servers: {s: {groups: [a]}}`:         "servers.s needs a schedule",
		`servers: {s: {schedule: [{from: "01:00", to: "02:00", threads: auto}]}}`:                                        "must be a number",
		`servers: {s: {schedule: [{from: "22:00", to: "02:00", threads: 1}, {from: "01:00", to: "03:00", threads: 2}]}}`: "two windows at once",
	} {
		if _, err := parsePlan([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestAnySourceMayHaveServers(t *testing.T) {
	source := Source{Type: "files", Servers: map[string]PlanServer{"s": {}}}
	if err := source.CheckKeys(nil, nil); err != nil {
		t.Error(err)
	}
}
