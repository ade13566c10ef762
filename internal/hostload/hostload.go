// Package hostload reads how busy hosts' CPU, memory and disks were, from perfmon, sysstat and Prometheus.
package hostload

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding"

	"makespan/internal/source"
	"makespan/internal/table"
	"makespan/internal/timeline"
)

// Limits on what is read.
const (
	// MaxReply is the most bytes in a Prometheus reply, which is held in memory.
	MaxReply = 256 << 20
	// MaxPoints is the most readings kept, over all hosts.
	MaxPoints = 20_000_000
)

// Period is how far back load says something about a host: two months.
const Period = 61 * timeline.Day

// headSize holds the header of a perfmon log with thousands of counters.
const headSize = 1 << 20

// Resource is something that a host can run out of.
type Resource uint8

// The resources. Disk is the busiest one at each moment.
const (
	CPU Resource = iota
	Memory
	Disk
)

// Resources lists them all.
var Resources = [...]Resource{CPU, Memory, Disk}

func (r Resource) String() string { return [...]string{"cpu", "memory", "disk"}[r] }

// MarshalText writes the resource's name.
func (r Resource) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// Point is the share of a resource that was in use over an interval.
type Point struct {
	From, To timeline.Instant
	Percent  float64
}

// Host is the load on one machine.
type Host struct {
	Name string
	// SQLServer is set for a host with SQL Server's counters. Its memory is full by design, and is left out.
	SQLServer bool
	// Load holds each resource's points in order, without overlaps. What was not measured has none.
	Load [len(Resources)][]Point
}

// Options supply what files lack.
type Options struct {
	// Zone is that of times whose file does not settle it. Without it, such a file is refused.
	Zone *time.Location
	// Encoding is that of text without a byte order mark. The default is UTF-8.
	Encoding encoding.Encoding
	// From and To bound what a server is asked for: by default, the Period up to now. Files are read whole.
	From, To time.Time
	// DateOrder is that of a perfmon log that a spreadsheet has saved again, where its dates do not show it.
	DateOrder table.DateOrder
	// Memory is the bytes installed, by host.
	Memory map[string]int64
}

// Read returns the hosts, by name, in files and on Prometheus servers. A spec is a path, a URL, or for a saved
// Prometheus reply, RESOURCE=PATH.
func Read(ctx context.Context, specs []string, options Options) (hosts []Host, warnings []string, err error) {
	c := newCollector(options)
	for _, spec := range specs {
		if strings.Contains(spec, "://") {
			err = c.query(ctx, spec)
		} else {
			err = c.readFile(ctx, spec)
		}
		if err == nil {
			err = c.endInput()
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", c.input, err)
		}
	}
	hosts = c.finish()
	return hosts, c.warnings, nil
}

func (c *collector) readFile(ctx context.Context, spec string) error {
	var measures *Resource
	for _, resource := range Resources {
		if path, ok := strings.CutPrefix(spec, resource.String()+"="); ok {
			spec, measures = path, &resource
			break
		}
	}
	c.input = spec
	file, err := os.Open(spec)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer file.Close()
	return c.read(ctx, file, measures)
}

func (c *collector) read(ctx context.Context, file io.Reader, measures *Resource) error {
	in, err := source.NewInput(c.input, file, source.Options{Encoding: c.Encoding})
	if err != nil {
		return err
	}
	text := bufio.NewReaderSize(source.Cancellable(ctx, in), headSize)
	head, err := text.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	switch head = slices.Clone(head); {
	case len(bytes.TrimSpace(head)) == 0:
		return errors.New("it is empty; check that the export succeeded")
	case bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")):
		return c.readSavedReply(text, measures)
	case measures != nil:
		return fmt.Errorf("%s= is only for a saved Prometheus reply, which this is not", measures)
	case bytes.Contains(bytes.ToUpper(head), []byte(perfmonMark)):
		return c.readPerfmon(text, head)
	case bytes.Contains(head, []byte(sadfMark)):
		return c.readSadf(text)
	case resavedSadf.Match(head):
		return errors.New("it is the output of sadf -d, but has been edited or saved again; give it as sadf wrote it, with semicolons")
	}
	return errors.New("it is not a perfmon CSV or TSV file, the output of sadf -d or a Prometheus reply; " +
		"convert a .blg with relog -f csv and an sa file with sadf -d, and for UTF-16 without a mark add --encoding")
}
