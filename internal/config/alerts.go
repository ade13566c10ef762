package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"makespan/internal/alert"
	"makespan/internal/notify"
	"makespan/internal/simulate"
)

// Channel is somewhere to send alerts, as written. Which keys it takes depends on its type.
type Channel struct {
	Type       string `yaml:"type"`
	URL        Value  `yaml:"url"`
	RoutingKey Value  `yaml:"routing_key"`
	Token      Value  `yaml:"token"`
	CACert     Value  `yaml:"ca_cert"`
	AllowHTTP  bool   `yaml:"allow_http"`
	Timeout    Value  `yaml:"timeout"`
	Host       Value  `yaml:"host"`
	Port       Value  `yaml:"port"`
	TLS        Value  `yaml:"tls"`
	User       Value  `yaml:"user"`
	Password   Value  `yaml:"password"`
	From       Value  `yaml:"from"`
	To         Values `yaml:"to"`
}

func (c *Channel) check() error {
	needed, optional, ok := notify.Keys(c.Type)
	if !ok {
		return fmt.Errorf("its type must be one of %s", strings.Join(notify.Types(), ", "))
	}
	return checkKeys("a channel of type "+c.Type, *c, needed, optional, "type")
}

// ChannelSettings reads a channel's values, and the environment variables in them.
func (c *Config) ChannelSettings(name string) (notify.Settings, error) {
	w, r := c.Channels[name], c.Resolver()
	settings := notify.Settings{
		Type: w.Type, URL: r.Text("url", w.URL), RoutingKey: r.Text("routing_key", w.RoutingKey), Token: r.Text("token", w.Token),
		CACert: r.Path("ca_cert", w.CACert), AllowHTTP: w.AllowHTTP, Timeout: r.Duration("timeout", w.Timeout),
		Host: r.Text("host", w.Host), Port: r.Count("port", w.Port, 0, 1<<16-1), TLS: r.Text("tls", w.TLS),
		User: r.Text("user", w.User), Password: r.Text("password", w.Password), From: r.Text("from", w.From), To: r.Texts("to", w.To),
	}
	return settings, r.Err
}

// Rule is an alert rule, as written.
type Rule struct {
	Name        Value  `yaml:"name"`
	When        string `yaml:"when"`
	Source      Values `yaml:"source"`
	Project     Values `yaml:"project"`
	Environment Values `yaml:"environment"`
	Job         Values `yaml:"job"`
	Notify      Values `yaml:"notify"`
	Severity    string `yaml:"severity"`
	ByHand      bool   `yaml:"by_hand"`
	Repeat      Value  `yaml:"repeat"`
	After       Value  `yaml:"after"`
	For         Value  `yaml:"for"`
	By          Value  `yaml:"by"`
	Days        Values `yaml:"days"`
	Timezone    Value  `yaml:"timezone"`
}

const jobKeys = "source project environment job "

var ruleKeys = map[alert.Kind]struct{ needed, optional string }{
	alert.Failed:     {"", jobKeys + "after repeat by_hand severity"},
	alert.Recovered:  {"", jobKeys},
	alert.Late:       {"job by", "source project environment days timezone by_hand severity"},
	alert.Missed:     {"", jobKeys + "severity"},
	alert.Stuck:      {"", jobKeys + "for by_hand severity"},
	alert.Slow:       {"", jobKeys + "repeat by_hand severity"},
	alert.Short:      {"", jobKeys + "repeat by_hand severity"},
	alert.SourceDown: {"", "source for severity"},
}

// Rules returns the alert rules, which are the default ones if the file has no key for them.
func (c *Config) Rules() (rules []alert.Rule, err error) {
	channels := slices.Sorted(maps.Keys(c.Channels))
	if c.Alerts == nil {
		return alert.DefaultRules(channels), nil
	}
	for i, written := range *c.Alerts {
		rule, err := c.rule(written, channels)
		if err != nil {
			return nil, fmt.Errorf("alerts, rule %s: %w", cmp.Or(string(written.Name), strconv.Itoa(i+1)), err)
		}
		rules = append(rules, rule)
	}
	return rules, nil
}

func (c *Config) rule(w Rule, channels []string) (alert.Rule, error) {
	rule, r := alert.NewRule(alert.Kind(w.When), channels), c.Resolver()
	keys, ok := ruleKeys[rule.When]
	if !ok {
		return rule, fmt.Errorf("when is %q, and must be one of %s", w.When, strings.ReplaceAll(strings.Trim(fmt.Sprint(alert.Kinds), "[]"), " ", ", "))
	}
	r.Err = checkKeys("a rule of "+w.When, w, strings.Fields(keys.needed), strings.Fields(keys.optional+" name notify"), "when")
	pattern := func(key string, values Values) alert.Pattern {
		texts := r.Texts(key, values)
		if values != nil && strings.Join(texts, "") == "" {
			r.fail(key, `is empty; write "*" to match all`)
		}
		return alert.NewPattern(texts...)
	}
	rule.Scope = alert.Scope{Source: pattern("source", w.Source), Project: pattern("project", w.Project), Environment: pattern("environment", w.Environment), Job: pattern("job", w.Job)}
	rule.Name, rule.Severity, rule.ByHand = cmp.Or(r.Text("name", w.Name), rule.Name), cmp.Or(w.Severity, rule.Severity), w.ByHand
	rule.InARow, rule.For = r.Count("after", cmp.Or(w.After, "1"), 1, alert.MostInARow), r.Duration("for", w.For)
	rule.Days, rule.Zone = r.weekdays("days", w.Days), cmp.Or(r.Zone("timezone", cmp.Or(w.Timezone, c.Timezone)), time.UTC)
	if w.By != "" {
		rule.By = r.timeOfDay("by", w.By)
	}
	if w.Repeat == "always" {
		rule.Repeat = 0
	} else {
		rule.Repeat = cmp.Or(r.Duration("repeat", w.Repeat), rule.Repeat)
	}
	if !slices.Contains(notify.Severities, rule.Severity) {
		r.fail("severity", "must be one of %s", strings.Join(notify.Severities, ", "))
	}
	if w.Notify != nil {
		rule.Notify = r.Texts("notify", w.Notify)
	}
	if len(rule.Notify) == 0 {
		r.fail("notify", "has no channel; name some under channels")
	}
	for _, name := range rule.Notify {
		if !slices.Contains(channels, name) {
			r.fail("notify", "names %q, which is not among the channels (%s)", name, strings.Join(channels, ", "))
		}
	}
	return rule, r.Err
}

// Hours are a part of some days, as written.
type Hours struct {
	From Value  `yaml:"from"`
	To   Value  `yaml:"to"`
	Days Values `yaml:"days"`
}

// OffHours returns when a source is expected not to answer.
func (c *Config) OffHours(source string) (alert.OffHours, error) {
	r, key := c.Resolver(), "sources."+source+".off_hours"
	off := alert.OffHours{Zone: cmp.Or(r.Zone("timezone", c.Timezone), time.UTC)}
	for _, h := range c.Sources[source].OffHours {
		shift := simulate.Shift{From: r.timeOfDay(key+".from", cmp.Or(h.From, "00:00")), To: r.timeOfDay(key+".to", cmp.Or(h.To, "24:00"))}
		if off.Hours = append(off.Hours, alert.Hours{Shift: shift, Days: r.weekdays(key+".days", h.Days)}); shift.From == shift.To && len(h.Days) == 0 {
			r.fail(key, `covers all the time; write [{from: "20:00", to: "06:00"}, {days: [sat, sun]}]`)
		}
	}
	return off, r.Err
}

func (r *Resolver) weekdays(key string, values Values) (days alert.Weekdays) {
	for _, text := range r.Texts(key, values) {
		found := len(days)
		for day := range time.Weekday(7) {
			if strings.EqualFold(text, day.String()) || strings.EqualFold(text, day.String()[:3]) {
				days = append(days, day)
			}
		}
		if len(days) == found {
			r.fail(key, "has %q, which is not a day; write a list such as [mon, tue]", text)
		}
	}
	return days
}
