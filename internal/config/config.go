// Package config reads makespan.yaml strictly: an unknown key is an error.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"makespan/internal/batch"
	"makespan/internal/history"
	"makespan/internal/timeline"
)

// The usual names of the file and the store.
const (
	DefaultPath  = "makespan.yaml"
	DefaultStore = "makespan.db"
)

// Config is the whole file.
type Config struct {
	Store    Value `yaml:"store"`
	Timezone Value `yaml:"timezone"`
	// Retention is how long runs are kept after they end. The default is for ever.
	Retention Value               `yaml:"retention"`
	Export    *Export             `yaml:"export"`
	Sources   map[string]*Source  `yaml:"sources"`
	Channels  map[string]*Channel `yaml:"channels"`
	// Alerts is nil when the default rules apply.
	Alerts  *[]Rule               `yaml:"alerts"`
	Servers map[string]PlanServer `yaml:"servers"`
	Jobs    map[string]*Job       `yaml:"jobs"`
	// PublicURL is the dashboard's address, for links in alerts.
	PublicURL Value     `yaml:"public_url"`
	Dashboard Dashboard `yaml:"dashboard"`

	// Path is where the file is; empty if there is none.
	Path string `yaml:"-"`
	Text []byte `yaml:"-"`
}

// Export is where each sync writes what has changed.
type Export struct {
	Dir    Value `yaml:"dir"`
	Format Value `yaml:"format"`
}

// Load reads a file. For "" it reads DefaultPath, and returns the defaults if that does not exist.
func Load(path string) (*Config, error) {
	text, err := readFile(cmp.Or(path, DefaultPath))
	if path == "" && errors.Is(err, fs.ErrNotExist) {
		return &Config{}, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading the configuration: %w", err)
	}
	c := &Config{}
	if err = c.parse(text); err != nil {
		return nil, fmt.Errorf("%s: %w", cmp.Or(path, DefaultPath), err)
	}
	c.Path, c.Text = cmp.Or(path, DefaultPath), text
	return c, nil
}

func (c *Config) parse(text []byte) error {
	if err := decode(text, c); err != nil {
		return err
	}
	for name, source := range c.Sources {
		if source == nil || source.Type == "" {
			return fmt.Errorf("sources.%s needs a type", name)
		}
		if name == batch.Source && len(c.Jobs) > 0 {
			return fmt.Errorf("sources.%s has the name that the jobs' own runs have; give it another", name)
		}
	}
	for name, channel := range c.Channels {
		if err := cmp.Or(channel, &Channel{}).check(); err != nil {
			return fmt.Errorf("channels.%s: %w", name, err)
		}
	}
	if c.Export != nil && c.Export.Dir == "" {
		return errors.New("export needs a dir")
	}
	return nil
}

// checkKeys refuses a struct that lacks a needed key, or has one that is not needed, optional or common to all types.
func checkKeys(what string, written any, needed, optional []string, common ...string) error {
	value, taken := reflect.ValueOf(written), slices.Concat(needed, optional)
	for i := range value.NumField() {
		switch key, set := value.Type().Field(i).Tag.Get("yaml"), !value.Field(i).IsZero(); {
		case !set && slices.Contains(needed, key):
			return fmt.Errorf("%s needs %s", what, key)
		case set && !slices.Contains(common, key) && !slices.Contains(taken, key):
			return fmt.Errorf("%s has no key %s; it takes %s", what, key, strings.Join(taken, ", "))
		}
	}
	return nil
}

// Resolver returns something to read the file's values with.
func (c *Config) Resolver() *Resolver { return &Resolver{folder: filepath.Dir(c.Path)} }

// StoreAddress returns the path or URL of the store.
func (c *Config) StoreAddress() (string, error) {
	r := c.Resolver()
	address := cmp.Or(r.Text("store", c.Store), DefaultStore)
	if !history.IsURL(address) {
		address = r.beside(strings.TrimPrefix(address, "sqlite:"))
	}
	return address, r.Err
}

// Zone returns the zone in which times are shown; nil when none is set.
func (c *Config) Zone() (*time.Location, error) {
	r := c.Resolver()
	zone := r.Zone("timezone", c.Timezone)
	return zone, r.Err
}

// KeepFrom returns the instant before which runs are not kept, which is NoTime without a retention.
func (c *Config) KeepFrom(now time.Time) (timeline.Instant, error) {
	r := c.Resolver()
	retention := r.Duration("retention", c.Retention)
	switch {
	case r.Err != nil || retention == 0:
		return timeline.NoTime, r.Err
	case retention < 24*time.Hour:
		// Whoever writes 6m for six months must not lose everything.
		return timeline.NoTime, errors.New("retention must be at least a day; write it in days, as in 400d")
	}
	return timeline.At(now.Add(-retention)), nil
}

// ExportTo returns the folder and format of the export after each sync; an empty folder for none.
func (c *Config) ExportTo() (folder, format string, err error) {
	if c.Export == nil {
		return "", "", nil
	}
	r := c.Resolver()
	folder, format = r.Path("export.dir", c.Export.Dir), r.Text("export.format", c.Export.Format)
	if format != "" && format != "parquet" && format != "csv" {
		return "", "", errors.New("export.format must be parquet or csv")
	}
	return folder, format, r.Err
}
