package matillion

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"makespan/internal/source"
	"makespan/internal/source/rest"
	"makespan/internal/timeline"
)

// A project is what history is kept by. In a pattern, both names are for path.Match.
type project struct{ group, name string }

func (p project) String() string { return p.group + "/" + p.name }

func parsePatterns(texts []string) ([]project, error) {
	var patterns []project
	for _, text := range texts {
		group, name, _ := strings.Cut(text, "/")
		_, groupErr := path.Match(group, "")
		_, nameErr := path.Match(name, "")
		if group == "" || name == "" || groupErr != nil || nameErr != nil {
			return nil, fmt.Errorf("the project %q must look like GROUP/PROJECT, where * stands for any text", text)
		}
		patterns = append(patterns, project{group, name})
	}
	if len(patterns) == 0 {
		return []project{{"*", "*"}}, nil
	}
	return patterns, nil
}

// matches lets * stand for a slash too, which in a name is a character like any other.
func matches(pattern, name string) bool {
	matched, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
	return matched || pattern == name
}

func (p project) covers(other project) bool {
	return matches(p.group, other.group) && matches(p.name, other.name)
}

// discover returns the wanted projects and the server's time. With an error, it still returns those that it could list.
func (c *connector) discover(ctx context.Context) (projects []project, now timeline.Instant, err error) {
	groups, now, err := c.client.groups(ctx)
	if err != nil {
		return nil, now, err
	}
	for _, group := range groups {
		if !slices.ContainsFunc(c.patterns, func(pattern project) bool { return matches(pattern.group, group) }) {
			continue
		}
		names, _, listErr := c.client.names(ctx, projectsPath(group))
		err = errors.Join(err, listErr)
		for _, name := range names {
			if found := (project{group, name}); slices.ContainsFunc(c.patterns, func(pattern project) bool { return pattern.covers(found) }) {
				projects = append(projects, found)
			}
		}
	}
	if err != nil {
		return projects, now, err
	}
	if len(projects) == 0 {
		return nil, now, fmt.Errorf("user %q can see no project that matches %v; check the names and the user's access", c.client.user, c.patterns)
	}
	for _, pattern := range c.patterns {
		if !slices.ContainsFunc(projects, pattern.covers) {
			c.client.options.Warnf("no Matillion project matches %q", pattern)
		}
	}
	return projects, now, nil
}

func (c *Client) groups(ctx context.Context) ([]string, timeline.Instant, error) {
	return c.names(ctx, "/group")
}

func (c *Client) names(ctx context.Context, path string) (names []string, date timeline.Instant, err error) {
	err = c.api.Get(ctx, path, func(reply rest.Reply) error {
		text, err := io.ReadAll(io.LimitReader(reply.Body, maxRecord))
		if date = reply.Date; err != nil || (json.Unmarshal(text, &names) == nil && names != nil) {
			return err
		}
		names = nil
		var envelope struct{ Msg string }
		if json.Unmarshal(text, &envelope) == nil && envelope.Msg != "" {
			return fmt.Errorf("the server answered %q; check the user's API privilege", source.SafeMessage(envelope.Msg))
		}
		return errors.New("the reply is not a list of names, and may be a login or error page; check the address")
	})
	return names, date, c.explain(err)
}
