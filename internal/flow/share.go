package flow

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"makespan/internal/flow/sink"
)

// ShareVariable is the environment variable in which a batch server gives a flow its share.
const ShareVariable = "MAKESPAN_SHARE"

// mostSharedPartitions keeps a share's text short enough for a variable.
const mostSharedPartitions = 1000

// A Share is every Count-th partition of a division that several runs agree on, from the Index-th.
type Share struct {
	Index, Count int
	Division     Division
}

// String is the share's name, a colon, and the rest.
func (s Share) String() string {
	text, _ := json.Marshal(s)
	return fmt.Sprintf("%d of %d:%s", s.Index+1, s.Count, base64.StdEncoding.EncodeToString(text))
}

// ParseShare is the inverse of Share.String.
func ParseShare(text string) (*Share, error) {
	_, encoded, _ := strings.Cut(text, ":")
	s := new(Share)
	if data, err := base64.StdEncoding.DecodeString(encoded); err != nil || json.Unmarshal(data, s) != nil || s.Index < 0 || s.Index >= s.Count {
		return nil, errors.New(ShareVariable + " is not a share of a flow")
	}
	return s, nil
}

// Divide cuts a flow's source into shares, which together hold each record once.
func Divide(ctx context.Context, f *Flow, count int) (shares []Share, err error) {
	if f.Destination.Table != "" && f.Destination.Mode != sink.Append {
		return nil, errors.New("a flow that is spread writes a table only with mode: append, since its parts cannot replace one together")
	}
	c := connections{}
	defer c.close()
	source, err := describeSource(ctx, c, f)
	if err != nil {
		return nil, fmt.Errorf("source: %w", err)
	}
	if source.by < 0 {
		return nil, errors.New("a flow that is spread needs a key or a partition_key")
	}
	division, err := source.divide(ctx, c, count*cmp.Or(f.Threads, defaultThreads(f)), mostSharedPartitions)
	for i := range count {
		shares = append(shares, Share{i, count, division})
	}
	return shares, err
}

// within returns the flow as a share runs it, with files of its own.
func (s Share) within(f Flow) *Flow {
	part := fmt.Sprintf(".part-%d-of-%d", s.Index+1, s.Count)
	for _, path := range []*string{&f.Destination.File, &f.Rejects, &f.WorkFolder} {
		if extension := filepath.Ext(*path); *path != "" {
			*path = strings.TrimSuffix(*path, extension) + part + extension
		}
	}
	f.Name += part
	return &f
}

// partitions is how many of the division's are the share's.
func (s Share) partitions() int { return (s.Division.Partitions() - s.Index + s.Count - 1) / s.Count }

// removeOtherSpreads deletes the parts that the flow wrote when it had another number of shares, whose records would
// otherwise be read twice.
func (s Share) removeOtherSpreads(file string) error {
	name, extension := filepath.Base(file), filepath.Ext(file)
	part := regexp.MustCompile("^" + regexp.QuoteMeta(strings.TrimSuffix(name, extension)) + `\.part-\d+-of-(\d+)` + regexp.QuoteMeta(extension) + "$")
	entries, err := os.ReadDir(filepath.Dir(file))
	for _, entry := range entries {
		if found := part.FindStringSubmatch(entry.Name()); found != nil && found[1] != strconv.Itoa(s.Count) {
			if failure := os.Remove(filepath.Join(filepath.Dir(file), entry.Name())); !errors.Is(failure, fs.ErrNotExist) {
				err = cmp.Or(err, failure)
			}
		}
	}
	return err
}
