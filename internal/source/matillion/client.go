package matillion

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"makespan/internal/source"
	"makespan/internal/source/rest"
	"makespan/internal/timeline"
)

// Client reads task history from a Matillion ETL instance. It only ever sends GET requests.
type Client struct {
	api     *rest.Client
	user    string
	options source.Options
}

// NewClient returns a client for the instance at the connection's URL, with or without /rest/v1.
func NewClient(connection rest.Connection, options source.Options) (*Client, error) {
	connection.URL = strings.TrimSuffix(strings.TrimRight(connection.URL, "/"), "/rest/v1") + "/rest/v1"
	api, err := rest.NewClient(connection)
	if err != nil {
		return nil, err
	}
	options.Encoding = nil
	return &Client{api: api, user: connection.User, options: options}, nil
}

// Run returns the run with an id, finished or not.
func (c *Client) Run(ctx context.Context, id string) (*timeline.Run, error) {
	found, err := c.lookUp(ctx, id)
	const advice = "check its ID under Project > Task History"
	var status *rest.StatusError
	switch {
	case errors.As(err, &status) && status.Code == http.StatusInternalServerError:
		return nil, fmt.Errorf("%w; if the instance is healthy, run %s may not exist: %s", err, id, advice)
	case errors.As(err, &status) && (status.Code == http.StatusNotFound || status.Code == http.StatusBadRequest):
		return nil, fmt.Errorf("run %s was not found (%w); %s", id, err, advice)
	case err == nil && found == nil:
		return nil, fmt.Errorf("run %s was not found; %s", id, advice)
	}
	return found, err
}

func (c *Client) lookUp(ctx context.Context, id string) (found *timeline.Run, err error) {
	err = c.runs(ctx, "/task/id/"+url.PathEscape(id), func(run *timeline.Run) error {
		if run.ID == id {
			found = run
		}
		return nil
	})
	return found, err
}

// zoneMargin widens every window: the API's filters take times in the server's zone, which is not known.
const zoneMargin = 15 * timeline.Hour

// Ended emits the runs of a project that ended from one instant to another, and some on either side.
func (c *Client) Ended(ctx context.Context, group, project string, from, to timeline.Instant, emit source.Emit) error {
	return c.endedIn(ctx, group, project, window{from.Add(-zoneMargin), to.Add(zoneMargin)}, emit)
}

func (c *Client) endedIn(ctx context.Context, group, project string, w window, emit source.Emit) error {
	const layout = "date/2006-01-02/time/15:04"
	return c.runs(ctx, projectPath(group, project)+"/task/filter/by/end/range/"+
		w.from.Time().Format(layout)+"/to/"+w.to.Time().Format(layout), emit)
}

// Running emits the runs of a project that are running or queued.
func (c *Client) Running(ctx context.Context, group, project string, emit source.Emit) error {
	return c.runs(ctx, projectPath(group, project)+"/task/running", emit)
}

func projectsPath(group string) string { return "/group/name/" + url.PathEscape(group) + "/project" }

func projectPath(group, project string) string {
	return projectsPath(group) + "/name/" + url.PathEscape(project)
}

func (c *Client) runs(ctx context.Context, path string, emit source.Emit) error {
	return c.explain(c.api.Get(ctx, path, func(reply rest.Reply) error {
		in, err := source.NewInput(reply.URL, reply.Body, c.options)
		if err != nil {
			return err
		}
		return source.ReadInput(ctx, in, []source.Format{Format}, func(run *timeline.Run) error {
			if run.State == timeline.Running && !run.End.Known() {
				run.Seen = max(run.Seen, reply.Date)
			}
			return emit(run)
		})
	}))
}

func (c *Client) explain(err error) error {
	if status := (*rest.StatusError)(nil); errors.As(err, &status) {
		switch status.Code {
		case http.StatusUnauthorized:
			return fmt.Errorf("%w; check the password of user %q, and that the user has the API privilege", err, c.user)
		case http.StatusForbidden:
			return fmt.Errorf("%w; give user %q the API privilege and access to the project", err, c.user)
		}
	}
	return err
}
