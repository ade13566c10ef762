package config

import (
	"fmt"
	"strings"
	"testing"

	"makespan/internal/alert"
)

func rulesOf(text string) ([]alert.Rule, error) {
	var c Config
	if err := c.parse([]byte("timezone: Europe/Paris\nchannels: {b: {type: slack, url: x}, a: {type: webhook, url: x}}\n" + text)); err != nil {
		return nil, err
	}
	return c.Rules()
}

func TestDefaultRulesApplyUnlessThereIsAList(t *testing.T) {
	defaults := len(alert.DefaultRules(nil))
	for text, want := range map[string]int{"": defaults, "alerts:": defaults, "alerts: []": 0, "alerts: [{when: slow}]": 1} {
		if rules, err := rulesOf(text); err != nil || len(rules) != want || (want > 0 && fmt.Sprint(rules[0].Notify) != "[a b]") {
			t.Errorf("%q: %v, %v", text, rules, err)
		}
	}
}

func TestRulesAreReadAsWritten(t *testing.T) {
	for text, want := range map[string]string{
		"{when: failed}": "failed [a b] error 1 24h0m0s 0s 0 [] Europe/Paris",
		"{when: failed, name: n, notify: b, after: 3, repeat: always, severity: critical}": "n [b] critical 3 0s 0s 0 [] Europe/Paris",
		"{when: slow, repeat: 7d}": "slow [a b] warning 1 168h0m0s 0s 0 [] Europe/Paris",
		"{when: stuck, for: 2h}":   "stuck [a b] error 1 24h0m0s 2h0m0s 0 [] Europe/Paris",
		"{when: late, job: x, by: 06:30, days: [Mon, friday], timezone: Asia/Tokyo}": "late [a b] error 1 24h0m0s 0s 390 [Monday Friday] Asia/Tokyo",
	} {
		rules, err := rulesOf("alerts: [" + text + "]")
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		r := rules[0]
		if got := fmt.Sprintln(r.Name, r.Notify, r.Severity, r.InARow, r.Repeat, r.For, int(r.By), r.Days, r.Zone); got != want+"\n" {
			t.Errorf("%s: %s", text, got)
		}
	}
}

func TestFaultyRulesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"{}":                                 "must be one of failed",
		"{when: fail, name: mine}":           "rule mine: when is",
		"{when: late, job: x}":               "by",
		"{when: late, job: x, by: '25:00'}":  "by",
		"{when: late, job: [], by: '06:00'}": "job",
		"{when: late, job: x, by: '06:00', days: weekdays}": "not a day",
		"{when: failed, by: '06:00'}":                       "has no key by",
		"{when: failed, environment: ''}":                   "environment is empty",
		"{when: failed, after: 0}":                          "after",
		"{when: failed, repeat: often}":                     "repeat",
		"{when: failed, severity: high}":                    "severity",
		"{when: failed, notify: c}":                         `names "c"`,
		"{when: failed, notify: []}":                        "has no channel",
		"{when: source-down, job: x}":                       "has no key job",
	} {
		if _, err := rulesOf("alerts: [" + text + "]"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}
