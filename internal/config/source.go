package config

import (
	"cmp"
	"strings"
	"time"

	"makespan/internal/source"
	"makespan/internal/source/rest"
	"makespan/internal/source/tasktable"
)

// DefaultLookback is how far back a first sync goes.
const DefaultLookback = 90 * 24 * time.Hour

// Source is a system to sync from, as written. Which keys it takes depends on its type.
type Source struct {
	Type      string   `yaml:"type"`
	URL       Value    `yaml:"url"`
	User      Value    `yaml:"user"`
	Password  Value    `yaml:"password"`
	Token     Value    `yaml:"token"`
	CACert    Value    `yaml:"ca_cert"`
	AllowHTTP bool     `yaml:"allow_http"`
	Timeout   Value    `yaml:"timeout"`
	Timezone  Value    `yaml:"timezone"`
	Lookback  Value    `yaml:"lookback"`
	Projects  []string `yaml:"projects"`
	DAGs      []string `yaml:"dags"`
	Query     Value    `yaml:"query"`
	Path      Value    `yaml:"path"`

	AllMessages  bool              `yaml:"all_messages"`
	Encoding     string            `yaml:"encoding"`
	Columns      map[string]string `yaml:"columns"`
	Sheet        string            `yaml:"sheet"`
	DateOrder    string            `yaml:"date_order"`
	Decimal      string            `yaml:"decimal"`
	DurationUnit string            `yaml:"duration_unit"`
	TimeUnit     string            `yaml:"time_unit"`

	// Servers are that scheduler's present ones, for planning. A source of any type may have them.
	Servers map[string]PlanServer `yaml:"servers"`
	// OffHours are when it is expected not to answer.
	OffHours []Hours `yaml:"off_hours"`
}

// CheckKeys refuses a source that lacks one of the needed keys, or has one that is neither needed nor optional.
func (s *Source) CheckKeys(needed, optional []string) error {
	return checkKeys("a source of type "+s.Type, *s, needed, optional, "type", "servers", "off_hours")
}

// Settings are a source's values, ready to use.
type Settings struct {
	rest.Connection
	source.Options
	Lookback       time.Duration
	Projects, DAGs []string
	Query, Path    string
}

// Settings reads a source's values, and the environment variables in them.
func (c *Config) Settings(s *Source) (Settings, error) {
	r := c.Resolver()
	settings := Settings{
		Connection: rest.Connection{
			URL: r.Text("url", s.URL), User: r.Text("user", s.User), Password: r.Text("password", s.Password), Token: r.Text("token", s.Token),
			CACert: r.Path("ca_cert", s.CACert), AllowHTTP: s.AllowHTTP, Timeout: r.Duration("timeout", s.Timeout),
		},
		Lookback: cmp.Or(r.Duration("lookback", s.Lookback), DefaultLookback),
		Projects: s.Projects, DAGs: s.DAGs, Query: r.Text("query", s.Query), Path: r.Path("path", s.Path),
	}
	if path, ok := strings.CutPrefix(settings.URL, "sqlite:"); ok {
		settings.URL = "sqlite:" + r.beside(path)
	}
	var err error
	settings.Options, err = tasktable.Settings{
		Encoding: s.Encoding, Columns: s.Columns, Sheet: s.Sheet, DateOrder: s.DateOrder, Decimal: s.Decimal, DurationUnit: s.DurationUnit, TimeUnit: s.TimeUnit,
	}.Options()
	settings.Zone, settings.AllMessages = r.Zone("timezone", s.Timezone), s.AllMessages
	return settings, cmp.Or(r.Err, err)
}
