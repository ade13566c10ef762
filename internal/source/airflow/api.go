package airflow

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"strings"
	"time"

	"makespan/internal/source"
	"makespan/internal/source/rest"
	"makespan/internal/timeline"
)

const (
	prefixV1, prefixV2 = "/api/v1", "/api/v2"
	everyRun           = "/dags/~/dagRuns"
)

// api makes the calls of either version of the REST API.
type api struct {
	client                   *rest.Client
	address, prefix, version string
	date                     timeline.Instant // of the latest reply, if the server says
}

func get[T any](ctx context.Context, a *api, path string, decode func([]byte) (T, error)) (value T, err error) {
	err = a.client.Get(ctx, a.prefix+path, func(reply rest.Reply) error {
		text, err := io.ReadAll(io.LimitReader(reply.Body, maxReply))
		if err != nil {
			return err
		}
		if !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
			return errors.New("the reply is not from Airflow's API, and may be a login or error page; check the address")
		}
		a.date = reply.Date
		value, err = decode(text)
		return err
	})
	return value, err
}

// escape also escapes the + and : of run ids, which some proxies would alter.
func escape(name string) string { return strings.ReplaceAll(url.QueryEscape(name), "+", "%20") }

func dagPath(dag string) string { return "/dags/" + escape(dag) }

func runPath(key runKey) string { return dagPath(key.dag) + "/dagRuns/" + escape(key.id) }

// queryTime ends in Z, as Airflow fails on a time with no zone.
func queryTime(at timeline.Instant) string { return at.Time().UTC().Format(time.RFC3339) }

// link returns the run's page in the web interface.
func (a *api) link(key runKey) string {
	if a.prefix == prefixV1 {
		return a.address + dagPath(key.dag) + "/grid?dag_run_id=" + escape(key.id)
	}
	return a.address + dagPath(key.dag) + "/runs/" + escape(key.id)
}

func (a *api) readVersion(ctx context.Context) (err error) {
	a.version, err = get(ctx, a, "/version", func(reply []byte) (string, error) {
		var body struct{ Version string }
		if json.Unmarshal(reply, &body) != nil || body.Version == "" {
			return "", errors.New("the reply holds no version of Airflow; check the address")
		}
		return source.SafeMessage(body.Version), nil
	})
	return err
}

// ping tells whether runs can be listed at all.
func (a *api) ping(ctx context.Context) error {
	_, err := get(ctx, a, everyRun+"?limit=1", decodeRunList)
	return err
}

func (a *api) dags(ctx context.Context) ([]string, error) {
	return list(ctx, a, "/dags?order_by=dag_id", func(id string) string { return id }, func(reply []byte) (ids []string, err error) {
		var body struct {
			DAGs []struct {
				ID string `json:"dag_id"`
			}
		}
		err = json.Unmarshal(reply, &body)
		for _, dag := range body.DAGs {
			ids = append(ids, dag.ID)
		}
		return ids, err
	})
}

func decodeRunList(reply []byte) ([]dagRun, error) { return decodeDagRuns(reply, time.UTC) }

func (a *api) dagRuns(ctx context.Context, filter string) ([]dagRun, error) {
	return list(ctx, a, everyRun+"?order_by=id&"+filter, func(run dagRun) runKey { return run.key }, decodeRunList)
}

func (a *api) dagRun(ctx context.Context, key runKey) (dagRun, error) {
	return get(ctx, a, runPath(key), func(reply []byte) (dagRun, error) {
		runs, err := decodeRunList(reply)
		if err != nil || len(runs) != 1 || runs[0].key != key {
			return dagRun{}, cmp.Or(err, errors.New("the reply is not the run that was asked for"))
		}
		return runs[0], nil
	})
}

func decodeInstanceList(reply []byte) ([]*instance, error) {
	pages, err := decodePages(reply, time.UTC)
	if err != nil {
		return nil, err
	}
	if pages[0].unusable > 0 {
		return nil, fmt.Errorf("a task instance cannot be used: %s", pages[0].firstFault)
	}
	return pages[0].instances, nil
}

// instances lists those of a run, or with ~ for its DAG and id, of every run.
func (a *api) instances(ctx context.Context, key runKey, filter url.Values) ([]*instance, error) {
	query := url.Values{}
	maps.Copy(query, filter)
	// The default order is not unique. API v1 has no other, and refuses parameters that it does not know.
	if a.prefix == prefixV2 {
		query.Set("order_by", "id")
	}
	return list(ctx, a, runPath(key)+"/taskInstances?"+query.Encode(), (*instance).key, decodeInstanceList)
}

func (a *api) tries(ctx context.Context, t *instance) ([]*instance, error) {
	path := runPath(t.run) + "/taskInstances/" + escape(t.task)
	if t.mapIndex != notMapped {
		path += fmt.Sprint("/", t.mapIndex)
	}
	return get(ctx, a, path+"/tries", decodeInstanceList)
}

func (a *api) pools(ctx context.Context) ([]pool, error) {
	return list(ctx, a, "/pools?order_by=id", func(p pool) string { return p.Name }, decodePoolList)
}
