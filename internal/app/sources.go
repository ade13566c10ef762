package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"makespan/internal/config"
	"makespan/internal/phrase"
	"makespan/internal/secret"
	"makespan/internal/source"
	"makespan/internal/source/airflow"
	"makespan/internal/source/dynamics"
	"makespan/internal/source/matillion"
	"makespan/internal/source/pega"
	"makespan/internal/source/query"
	"makespan/internal/sqldb"
)

const (
	httpKeys  = " ca_cert allow_http timeout lookback"
	tableKeys = " timezone all_messages columns date_order decimal duration_unit time_unit"
)

// sourceTypes are the kinds of source that can be synced, with the keys that each needs and may have.
var sourceTypes = map[string]struct {
	needed, optional string
	showsRunning     bool
	connect          func(config.Settings) (source.Connector, error)
}{
	"matillion": {"url user password", "projects timezone all_messages" + httpKeys, true, func(s config.Settings) (source.Connector, error) {
		return matillion.NewConnector(s.Connection, s.Projects, s.Options)
	}},
	"airflow": {"url", "user password token dags" + httpKeys, true, func(s config.Settings) (source.Connector, error) {
		return airflow.NewConnector(s.Connection, s.DAGs, s.Options)
	}},
	"dynamics": {"url", "timeout lookback", true, func(s config.Settings) (source.Connector, error) {
		return dynamics.NewConnector(s.URL, s.Timeout, s.Options)
	}},
	"sql": {"url query", "timeout lookback" + tableKeys, false, func(s config.Settings) (source.Connector, error) {
		return query.NewConnector(s.URL, s.Query, s.Timeout, Dialects, s.Options)
	}},
	"files": {"path", "encoding sheet" + tableKeys, false, func(s config.Settings) (source.Connector, error) {
		return source.NewFilesConnector(s.Path, source.Reader{Options: s.Options, Formats: formatsWith(pega.Refused)})
	}},
}

// Source is a configured source.
type Source struct {
	Name string
	// Err is why its settings cannot be used. It does not concern the other sources.
	Err error

	connector source.Connector
	lookback  time.Duration
	settings  string
	secrets   []string
	live      bool
}

// Sources returns the configured sources by name: all of them, or only the one named.
func Sources(c *config.Config, only string, warn func(string)) (sources []Source, err error) {
	names := slices.Sorted(maps.Keys(c.Sources))
	for _, name := range names {
		if only == "" || strings.EqualFold(only, name) {
			s := Source{Name: name}
			s.Err = s.connect(c, func(warning string) { warn(name + ": " + warning) })
			sources = append(sources, s)
		}
	}
	if only != "" && len(sources) == 0 {
		return nil, fmt.Errorf("there is no source %s; the configuration has %s", only, cmp.Or(phrase.List(names), "none"))
	}
	return sources, nil
}

func (s *Source) connect(c *config.Config, warn func(string)) error {
	written := c.Sources[s.Name]
	kind, ok := sourceTypes[written.Type]
	if !ok {
		return fmt.Errorf("the type %q is not one of %s", written.Type, strings.Join(slices.Sorted(maps.Keys(sourceTypes)), ", "))
	}
	if err := written.CheckKeys(strings.Fields(kind.needed), strings.Fields(kind.optional)); err != nil {
		return err
	}
	settings, err := c.Settings(written)
	if err != nil {
		return err
	}
	settings.Warn, s.lookback, s.secrets = warn, settings.Lookback, []string{settings.Password, settings.Token}
	s.live = settings.URL != ""
	// A change to what is read, or how, starts again from the look-back. No secret goes into this, even hashed.
	s.settings = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendln(nil, written.Type, sqldb.Redact(settings.URL), settings.User, settings.Query, written.Path,
		settings.Projects, settings.DAGs, settings.Lookback, settings.Zone, settings.Table, written.Encoding, settings.AllMessages)))
	s.connector, err = kind.connect(settings)
	return s.forUser(err)
}

// forUser keeps the source's secrets out of an error. Readers name their remedies as flags, which here are keys.
func (s *Source) forUser(err error) error {
	if err != nil && strings.Contains(err.Error(), " --") {
		err = fmt.Errorf("%w (for a source, write the flag as a key: ca_cert, columns, date_order and so on)", err)
	}
	return secret.Hide(err, s.secrets...)
}

// Check tries the source's connection, and says what it found.
func (s *Source) Check(ctx context.Context) (string, error) {
	if s.Err != nil {
		return "", s.Err
	}
	found, err := s.connector.Check(ctx)
	return found, s.forUser(err)
}
