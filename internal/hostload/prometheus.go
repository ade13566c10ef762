package hostload

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"makespan/internal/secret"
)

const (
	// step is also the range of the queries' rates, so that every moment is counted once.
	step = 5 * time.Minute
	// pagePoints keeps a reply small, and well under Prometheus's limit of 11,000 points a series.
	pagePoints   = 2016
	queryTimeout = 2 * time.Minute
)

// queries give the fraction in use, from node_exporter or windows_exporter.
var queries = [len(Resources)]string{
	CPU: `1 - avg by (instance) (sum by (instance, cpu) (rate(node_cpu_seconds_total{mode=~"idle|iowait"}[5m])))` +
		` or 1 - avg by (instance) (rate(windows_cpu_time_total{mode="idle"}[5m]))`,
	Memory: `max by (instance) (1 - node_memory_MemAvailable_bytes / node_memory_MemTotal_bytes` +
		` or 1 - windows_memory_available_bytes / windows_memory_physical_total_bytes` +
		` or 1 - windows_os_physical_memory_free_bytes / windows_cs_physical_memory_bytes)`,
	Disk: `max by (instance) (rate(node_disk_io_time_seconds_total[5m]))` +
		` or 1 - min by (instance) (rate(windows_logical_disk_idle_seconds_total[5m]))`,
}

// sqlServerQuery finds the hosts on which windows_exporter watches SQL Server.
const sqlServerQuery = `count by (instance) (windows_mssql_bufman_page_life_expectancy_seconds)`

// query asks a Prometheus server for the load of every host that it watches.
func (c *collector) query(ctx context.Context, address string) error {
	c.input = "the Prometheus server"
	server, err := url.Parse(address)
	if err != nil || server.Host == "" || (server.Scheme != "http" && server.Scheme != "https") {
		return errors.New("its address is not of the form http://HOST:9090; percent-encode a password's punctuation")
	}
	c.input = server.Scheme + "://" + server.Host
	to, from := c.To, c.From
	if to.IsZero() {
		to = time.Now()
	}
	if from.IsZero() {
		from = to.Add(-time.Duration(Period) * time.Millisecond)
	}
	for start := from.Truncate(step); !start.After(to); start = start.Add(pagePoints * step) {
		end := start.Add(min((pagePoints-1)*step, to.Sub(start)))
		if err := c.queryPage(ctx, server, start, end); err != nil {
			if password, _ := server.User.Password(); password != "" {
				return secret.Hide(err, password)
			}
			return err
		}
	}
	return nil
}

func (c *collector) queryPage(ctx context.Context, server *url.URL, start, end time.Time) error {
	for _, resource := range Resources {
		r, err := fetch(ctx, server, queries[resource], start, end)
		if err == nil {
			err = c.addReply(r, resource, 100)
		}
		if err != nil {
			return err
		}
	}
	r, err := fetch(ctx, server, sqlServerQuery, start, end)
	if err != nil {
		return err
	}
	for _, result := range r.Data.Result {
		c.host(result.Metric["instance"]).SQLServer = true
	}
	return nil
}

func fetch(ctx context.Context, server *url.URL, query string, start, end time.Time) (*reply, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	address, values := server.JoinPath("api/v1/query_range"), server.Query()
	values.Set("query", query)
	values.Set("start", strconv.FormatInt(start.Unix(), 10))
	values.Set("end", strconv.FormatInt(end.Unix(), 10))
	values.Set("step", strconv.Itoa(int(step.Seconds())))
	address.RawQuery = values.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, errors.New("its address cannot be requested")
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		// The outer error repeats the address, with whatever secrets it holds.
		return nil, errors.Unwrap(err)
	}
	defer response.Body.Close()
	r, err := decodeReply(response.Body)
	switch response.StatusCode {
	case http.StatusOK:
		return r, err
	case http.StatusUnauthorized, http.StatusForbidden:
		return nil, fmt.Errorf("it answered %s; give a user and password in the URL", response.Status)
	case http.StatusNotFound:
		return nil, fmt.Errorf("it answered %s; give the server's own address, without /api or /graph", response.Status)
	}
	return nil, errors.Join(fmt.Errorf("it answered %s", response.Status), err)
}
