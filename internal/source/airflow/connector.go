package airflow

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"makespan/internal/phrase"
	"makespan/internal/source"
	"makespan/internal/source/rest"
)

type connector struct {
	connection rest.Connection
	// Airflow 2 takes the password with each request, and Airflow 3 gives a token for it.
	v1, v2   *rest.Client
	patterns []string
	options  source.Options
}

// NewConnector returns a connector for the DAGs that match any of the patterns, or with none, for all.
// The connection's URL is that of the web interface, with or without /api/v1 or /api/v2.
func NewConnector(connection rest.Connection, dags []string, options source.Options) (source.Connector, error) {
	for _, pattern := range dags {
		if _, err := path.Match(pattern, ""); err != nil || pattern == "" {
			return nil, fmt.Errorf("the DAG %q must be an id, or a pattern where * stands for any text", pattern)
		}
	}
	connection.URL = strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(connection.URL, "/"), prefixV1), prefixV2)
	client, err := rest.NewClient(connection)
	if err != nil {
		return nil, err
	}
	return &connector{connection, client, client.LoggingInAt("/auth/token"), slices.Sorted(slices.Values(dags)), options}, nil
}

func matches(pattern, dag string) bool {
	matched, _ := path.Match(pattern, dag)
	return matched
}

func (c *connector) wants(dag string) bool {
	return len(c.patterns) == 0 || slices.ContainsFunc(c.patterns, func(pattern string) bool { return matches(pattern, dag) })
}

// connect finds which API the server has. It does so every time, as servers are upgraded.
func (c *connector) connect(ctx context.Context) (*api, error) {
	a := &api{client: c.v1, address: c.connection.URL, prefix: prefixV2}
	err := a.readVersion(ctx)
	switch {
	case rest.StatusOf(err).Code == http.StatusNotFound:
		a.prefix = prefixV1
		return a, a.readVersion(ctx)
	case rest.RefusesCredentials(err) && c.v1 != c.v2:
		a.client = c.v2
		return a, a.readVersion(ctx)
	}
	a.client = c.v2
	return a, err
}

func (c *connector) Check(ctx context.Context) (string, error) {
	a, err := c.connect(ctx)
	if err != nil {
		return "", c.explain(err)
	}
	dags, err := a.dags(ctx)
	if err == nil {
		err = a.ping(ctx)
	}
	if err != nil {
		return "", c.explain(err)
	}
	for _, pattern := range c.patterns {
		if !slices.ContainsFunc(dags, func(dag string) bool { return matches(pattern, dag) }) {
			c.options.Warnf("no Airflow DAG matches %q", pattern)
		}
	}
	dags = slices.DeleteFunc(dags, func(dag string) bool { return !c.wants(dag) })
	return fmt.Sprintf("Airflow %s, %s", a.version, phrase.Count(len(dags), "DAG")), nil
}

func (c *connector) Sync(ctx context.Context, pull source.Pull) error {
	a, err := c.connect(ctx)
	if err == nil {
		err = newSyncer(c, a, pull).run(ctx)
	}
	return c.explain(err)
}

func (c *connector) explain(err error) error {
	switch {
	case rest.RefusesCredentials(err) && c.connection.Token != "":
		return fmt.Errorf("%w; check the token, which may have expired", err)
	case rest.RefusesCredentials(err):
		return fmt.Errorf("%w; check the password of user %q, and on Airflow 2 that basic authentication is enabled", err, c.connection.User)
	case rest.StatusOf(err).Code == http.StatusForbidden:
		return fmt.Errorf("%w; give the user the Viewer role", err)
	}
	return err
}
