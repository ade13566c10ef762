package hostload

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"makespan/internal/source"
	"makespan/internal/timeline"
)

// reply is Prometheus's answer to a range query.
type reply struct {
	Status, Error string
	Warnings      []string
	Data          struct {
		ResultType string
		Result     []struct {
			Metric map[string]string
			Values []sample
		}
	}
}

type sample struct {
	at    timeline.Instant
	value float64
}

func (s *sample) UnmarshalJSON(text []byte) error {
	first, second, _ := strings.Cut(string(text), ",")
	const punctuation = "[]\" \t\r\n"
	seconds, badTime := strconv.ParseFloat(strings.Trim(first, punctuation), 64)
	value, badValue := strconv.ParseFloat(strings.Trim(second, punctuation), 64)
	s.at, s.value = timeline.Instant(math.Round(seconds*1000)), value
	return errors.Join(badTime, badValue)
}

var errLargeReply = fmt.Errorf("it is larger than the limit of %d MB; ask for a shorter period or a longer step", MaxReply>>20)

func decodeReply(text io.Reader) (*reply, error) {
	var r reply
	decoder := json.NewDecoder(source.Limited(text, MaxReply, errLargeReply))
	switch err := decoder.Decode(&r); {
	case err != nil:
		return nil, fmt.Errorf("reading a Prometheus reply: %w", err)
	case decoder.More():
		return nil, errors.New("it holds more than one reply; give each its own file and --metrics")
	case r.Status == "error":
		return nil, fmt.Errorf("the query failed: %.300s", r.Error)
	case r.Data.ResultType != "matrix":
		return nil, errors.New("it is not the reply to a range query; use /api/v1/query_range")
	}
	return &r, nil
}

func (c *collector) readSavedReply(text io.Reader, measures *Resource) error {
	r, err := decodeReply(text)
	if err != nil {
		return err
	}
	if measures == nil {
		return errors.New("a Prometheus reply does not say what it measures; write --metrics cpu=FILE, memory=FILE or disk=FILE")
	}
	highest, seen := 0.0, map[string]bool{}
	for _, result := range r.Data.Result {
		instance := result.Metric["instance"]
		switch name := result.Metric["__name__"]; {
		case strings.HasSuffix(name, "_total") || strings.HasSuffix(name, "_bytes"):
			return fmt.Errorf("%s is a raw metric; query the share in use, as docs/host-metrics.md shows", name)
		case seen[Key(instance)] && *measures != Disk:
			return fmt.Errorf("it has several series for %q; aggregate the query by (instance)", instance)
		}
		seen[Key(instance)] = true
		for _, s := range result.Values {
			if s.value > highest && !math.IsInf(s.value, 0) {
				highest = s.value
			}
		}
	}
	// A fraction can overshoot 1 a little, but not this far.
	const highestFraction = 1.5
	switch {
	case highest > 100*highestFraction:
		return fmt.Errorf("%g is not a share of the %s; query a fraction from 0 to 1", highest, measures)
	case highest > highestFraction:
		c.warn("its values reach %.3g, so they are read as percentages in use", highest)
		return c.addReply(r, *measures, 1)
	}
	return c.addReply(r, *measures, 100)
}

func (c *collector) addReply(r *reply, resource Resource, toPercent float64) error {
	for _, warning := range r.Warnings {
		c.warn("%.300s", warning)
	}
	for _, result := range r.Data.Result {
		if result.Metric["instance"] == "" {
			return errors.New("a series has no instance label to name its host; aggregate the query by (instance)")
		}
		to := series{c.host(result.Metric["instance"]), resource}
		for _, s := range result.Values {
			if err := c.add(to, Point{timeline.NoTime, s.at, s.value * toPercent}); err != nil {
				return err
			}
		}
	}
	return nil
}
