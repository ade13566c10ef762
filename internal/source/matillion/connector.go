package matillion

import (
	"context"
	"errors"

	"makespan/internal/phrase"
	"makespan/internal/source"
	"makespan/internal/source/rest"
)

type connector struct {
	client   *Client
	patterns []project
}

// NewConnector returns a connector for the projects that match any GROUP/PROJECT pattern, or with none, for all.
// The options' zone is only the first guess at the server's: a wrong one loses nothing.
func NewConnector(connection rest.Connection, projects []string, options source.Options) (source.Connector, error) {
	patterns, err := parsePatterns(projects)
	if err != nil {
		return nil, err
	}
	client, err := NewClient(connection, options)
	if err != nil {
		return nil, err
	}
	return &connector{client, patterns}, nil
}

func (c *connector) Check(ctx context.Context) (string, error) {
	projects, _, err := c.discover(ctx)
	if err != nil {
		return "", err
	}
	groups := map[string]bool{}
	for _, p := range projects {
		groups[p.group] = true
	}
	return phrase.Count(len(projects), "project") + " in " + phrase.Count(len(groups), "group"), nil
}

func (c *connector) Sync(ctx context.Context, pull source.Pull) error {
	projects, now, err := c.discover(ctx)
	if len(projects) == 0 {
		return err
	}
	return errors.Join(err, newSyncer(c.client, pull, now.Or(pull.Now)).run(ctx, projects))
}
