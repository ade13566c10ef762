package config

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"

	"makespan/internal/flow"
	"makespan/internal/sqldb"
)

type flowFile struct {
	Name     Value `yaml:"name"`
	Database Value `yaml:"database"`
	Source   struct {
		Database     Value  `yaml:"database"`
		Table        Value  `yaml:"table"`
		Query        Value  `yaml:"query"`
		Key          Values `yaml:"key"`
		PartitionKey Value  `yaml:"partition_key"`
	} `yaml:"source"`
	Steps []struct {
		Compose *flowJoin    `yaml:"compose"`
		Merge   *flowJoin    `yaml:"merge"`
		Filter  Value        `yaml:"filter"`
		Convert *flowConvert `yaml:"convert"`
	} `yaml:"steps"`
	Destination struct {
		File     Value  `yaml:"file"`
		Database Value  `yaml:"database"`
		Table    Value  `yaml:"table"`
		Mode     string `yaml:"mode"`
	} `yaml:"destination"`
	PartitionKey Value  `yaml:"partition_key"`
	Threads      Value  `yaml:"threads"`
	BatchSize    Value  `yaml:"batch_size"`
	Lookup       string `yaml:"lookup"`
	MaxRejects   Value  `yaml:"max_rejects"`
	Rejects      Value  `yaml:"rejects"`
}

type flowJoin struct {
	Database  Value            `yaml:"database"`
	Table     Value            `yaml:"table"`
	Query     Value            `yaml:"query"`
	Match     map[string]Value `yaml:"match"`
	Columns   Values           `yaml:"columns"`
	As        Value            `yaml:"as"`
	Join      string           `yaml:"join"`
	Prefix    Value            `yaml:"prefix"`
	Lookup    string           `yaml:"lookup"`
	BatchSize Value            `yaml:"batch_size"`
}

type flowConvert struct {
	Unpack Value       `yaml:"unpack"`
	Prefix Value       `yaml:"prefix"`
	Set    assignments `yaml:"set"`
	Keep   Values      `yaml:"keep"`
	Drop   Values      `yaml:"drop"`
}

// assignments keep the order in which they were written.
type assignments [][2]Value

func (a *assignments) UnmarshalYAML(node ast.Node) error {
	mapping, ok := node.(ast.MapNode)
	if !ok {
		return fmt.Errorf("line %d: set takes fields and their formulas, as in {total: net + tax}", node.GetToken().Position.Line)
	}
	for pairs := mapping.MapRange(); pairs.Next(); {
		var pair [2]Value
		if err := cmp.Or(pair[0].UnmarshalYAML(pairs.Key()), pair[1].UnmarshalYAML(pairs.Value())); err != nil {
			return err
		}
		*a = append(*a, pair)
	}
	return nil
}

// The limits of a flow's settings.
const (
	MostFlowThreads = 256
	mostBatchSize   = 1_000_000
	mostRejects     = 100_000
)

// LoadFlow reads a flow file. It may lack a destination, which only running needs.
func LoadFlow(path string) (*flow.Flow, error) {
	text, err := readFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the flow: %w", err)
	}
	r := flowReader{Resolver: &Resolver{folder: filepath.Dir(path)}, databases: map[string]*sqldb.Database{}}
	if r.Err = decode(text, &r.flowFile); r.Err == nil {
		f := r.flow(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
		r.checkFiles(path, f)
		if f.Digest = fmt.Sprintf("%x", sha256.Sum256(text)); r.Err == nil {
			return f, nil
		}
	}
	return nil, fmt.Errorf("%s: %w", path, r.Err)
}

type flowReader struct {
	*Resolver
	flowFile
	// databases are shared by address, so that steps on one database share its connections.
	databases map[string]*sqldb.Database
}

func (r *flowReader) flow(stem string) *flow.Flow {
	setting := func(key string, v Value, most int) int {
		if v == "auto" {
			return 0
		}
		return r.Count(key, v, 1, most)
	}
	f := &flow.Flow{
		Name: cmp.Or(r.Text("name", r.Name), stem), Threads: setting("threads", r.Threads, MostFlowThreads), BatchSize: setting("batch_size", r.BatchSize, mostBatchSize),
		MostRejects: r.Count("max_rejects", r.MaxRejects, 0, mostRejects), Rejects: cmp.Or(r.Path("rejects", r.Rejects), r.beside(stem+".rejects.jsonl")),
		Source: flow.Source{
			Table: r.table("source", r.Source.Database, r.Source.Table, r.Source.Query), Key: r.Texts("source.key", r.Source.Key),
			PartitionKey: r.Text("partition_key", cmp.Or(r.Source.PartitionKey, r.PartitionKey)),
		},
		Destination: r.destination(), WorkFolder: r.beside("." + stem + ".partial"),
	}
	if file := f.Destination.File; file != "" {
		f.WorkFolder = filepath.Join(filepath.Dir(file), "."+filepath.Base(file)+".partial")
	}
	for i, w := range r.Steps {
		key, step, parts := fmt.Sprintf("step %d:", i+1), flow.Step{}, 0
		if w.Compose != nil {
			step.Join, parts = r.join(key+" compose", w.Compose, "as"), parts+1
			step.Join.As = cmp.Or(step.Join.As, step.Join.Name)
			if step.Join.As == "" {
				r.fail(key, "a compose of a query needs as, the name of its list")
			}
		}
		if w.Merge != nil {
			step.Join, parts = r.join(key+" merge", w.Merge, "join", "prefix"), parts+1
		}
		if w.Filter != "" {
			step.Filter, parts = r.Text(key+" filter", w.Filter), parts+1
		}
		if w.Convert != nil {
			step.Convert, parts = r.convert(key+" convert", w.Convert), parts+1
		}
		if f.Steps = append(f.Steps, step); parts != 1 {
			r.fail(key, "it must be one of compose, merge, filter and convert")
		}
	}
	return f
}

// checkFiles refuses a flow that would write over a file that it needs.
func (r *flowReader) checkFiles(path string, f *flow.Flow) {
	used := [][2]string{{"the flow file", path}}
	for address := range r.databases {
		if file, ok := strings.CutPrefix(address, "sqlite:"); ok {
			for _, journal := range []string{"", "-wal", "-shm", "-journal"} {
				used = append(used, [2]string{"a database of the flow", realPath(file) + journal})
			}
		}
	}
	for _, written := range [][2]string{{"destination.file", f.Destination.File}, {"rejects", f.Rejects}} {
		for _, other := range used {
			if written[1] != "" && isOneFile(written[1], other[1]) {
				r.fail(written[0], "is also %s; name another file", other[0])
			}
		}
		used = append(used, written)
	}
}

func isOneFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return realPath(a) == realPath(b) || os.SameFile(first, second)
}

// realPath is where a file is or would be made, once every link on the way is followed.
func realPath(path string) string {
	const mostLinks = 40
	path, _ = filepath.Abs(path)
	for range mostLinks {
		folder := filepath.Dir(path)
		if resolved, err := filepath.EvalSymlinks(folder); err == nil {
			folder = resolved
		}
		target, err := os.Readlink(path)
		if err != nil {
			return filepath.Join(folder, filepath.Base(path))
		}
		if path = target; !filepath.IsAbs(target) {
			path = filepath.Join(folder, target)
		}
	}
	return path
}

func (r *flowReader) database(key string, own Value) *sqldb.Database {
	address := r.Text("database", cmp.Or(own, r.Database))
	if path, ok := strings.CutPrefix(address, "sqlite:"); ok {
		address = "sqlite:" + r.beside(path)
	}
	if r.databases[address] == nil {
		var err error
		if r.databases[address], err = sqldb.Parse(address); address == "" {
			r.fail(key, "needs a database, of its own or at the top of the file")
		} else if err != nil {
			r.fail(key, "has a database that cannot be used: %w", err)
		}
	}
	return r.databases[address]
}

func (r *flowReader) table(key string, database, table, query Value) flow.Table {
	if (table == "") == (query == "") {
		r.fail(key, "needs either a table or a query")
	}
	return flow.Table{Database: r.database(key, database), Name: r.Text(key+" table", table), Query: r.Text(key+" query", query)}
}

func (r *flowReader) join(key string, w *flowJoin, own ...string) *flow.Join {
	r.Err = cmp.Or(r.Err, checkKeys(key, *w, []string{"match"}, append(strings.Fields("table query database columns lookup batch_size"), own...)))
	j := &flow.Join{
		Table: r.table(key, w.Database, w.Table, w.Query), Columns: r.Texts(key+" columns", w.Columns), As: r.Text(key+" as", w.As), Prefix: r.Text(key+" prefix", w.Prefix),
		Outer: w.Join == "outer" || w.Join == "left", Lookup: flow.Lookup(cmp.Or(w.Lookup, r.Lookup, string(flow.Auto))), BatchSize: r.Count(key+" batch_size", w.BatchSize, 1, mostBatchSize),
	}
	for _, column := range slices.Sorted(maps.Keys(w.Match)) {
		j.Match = append(j.Match, flow.Match{Column: column, Field: r.Text(key+" match", w.Match[column])})
	}
	switch {
	case len(j.Match) == 0:
		r.fail(key, "needs a match, such as {customer_id: id}")
	case w.Join != "" && w.Join != "inner" && !j.Outer:
		r.fail(key, "join must be inner or outer")
	case !slices.Contains([]flow.Lookup{flow.Auto, flow.Index, flow.Scan, flow.InList}, j.Lookup):
		r.fail("lookup", "must be auto, index, scan or in-list")
	}
	return j
}

func (r *flowReader) convert(key string, w *flowConvert) *flow.Convert {
	c := &flow.Convert{Unpack: r.Text(key, w.Unpack), Prefix: r.Text(key, w.Prefix), Keep: r.Texts(key, w.Keep), Drop: r.Texts(key, w.Drop)}
	for _, pair := range w.Set {
		c.Set = append(c.Set, flow.Assignment{Field: string(pair[0]), Formula: r.Text(key+" set", pair[1])})
	}
	if len(c.Keep) > 0 && len(c.Drop) > 0 {
		r.fail(key, "takes keep or drop, and not both")
	}
	return c
}

func (r *flowReader) destination() flow.Destination {
	w := r.Destination
	d := flow.Destination{File: r.Path("destination.file", w.File), Table: r.Text("destination.table", w.Table), Mode: w.Mode}
	switch {
	case d.File != "" && (d.Table != "" || w.Database != ""):
		r.Err = cmp.Or(r.Err, errors.New("the destination is a file or a table, and not both"))
	case d.Mode != "" && d.Mode != "append" && d.Mode != "replace":
		r.fail("destination.mode", "must be append or replace")
	case d.Table != "":
		d.Database = r.database("destination", w.Database)
	}
	return d
}
