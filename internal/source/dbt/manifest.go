package dbt

import (
	"context"
	"crypto/md5" //nolint:gosec // dbt chose it, to name projects.
	"encoding/hex"
	"slices"

	"github.com/go-faster/jx"

	"makespan/internal/source"
)

// A manifest is a project's graph. Nodes are numbered in the order that they are first mentioned.
type manifest struct {
	invocation, project string
	ids                 []string
	numbers             map[string]int32
	parents             graph
	defined             []bool // its parents are known: it is neither disabled nor merely mentioned
	packages            map[string]bool
}

// linkedSections are the parts of a manifest whose entries can depend on others.
var linkedSections = []string{"nodes", "unit_tests", "exposures", "metrics", "semantic_models", "saved_queries", "functions"}

func decodeManifest(ctx context.Context, in *source.Input) (*manifest, error) {
	m := &manifest{numbers: map[string]int32{}, packages: map[string]bool{}}
	var projectHash string
	err := eachDocument(ctx, in, func(d *jx.Decoder) error {
		return fields(d, func(d *jx.Decoder, key []byte) error {
			switch {
			case string(key) == "metadata":
				return texts(d, map[string]*string{"invocation_id": &m.invocation, "project_name": &m.project, "project_id": &projectHash})
			case slices.Contains(linkedSections, string(key)):
				return fields(d, m.decodeNode)
			}
			return d.Skip()
		})
	})
	// Before dbt 1.6 the project's name was given only as a hash.
	for name := range m.packages {
		if hash := md5.Sum([]byte(name)); m.project == "" && hex.EncodeToString(hash[:]) == projectHash { //nolint:gosec // As above.
			m.project = name
		}
	}
	return m, err
}

func (m *manifest) decodeNode(d *jx.Decoder, id []byte) error {
	node := m.number(id)
	var enabled string
	err := fields(d, func(d *jx.Decoder, key []byte) error {
		switch string(key) {
		case "config":
			return field(d, "enabled", func(d *jx.Decoder) error { return text(d, &enabled) })
		case "depends_on":
			return field(d, "nodes", func(d *jx.Decoder) error { return m.decodeParents(d, node) })
		}
		return d.Skip()
	})
	// The tests of a disabled model stay in the manifest, but lose their parents.
	m.defined[node] = enabled != "false"
	return err
}

func (m *manifest) decodeParents(d *jx.Decoder, node int32) error {
	return items(d, func(d *jx.Decoder) error {
		if d.Next() != jx.String {
			return d.Skip()
		}
		id, err := d.StrBytes()
		parent := m.number(id)
		m.parents[node] = append(m.parents[node], parent)
		return err
	})
}

func (m *manifest) number(id []byte) int32 {
	node, ok := m.numbers[string(id)]
	if !ok {
		node = int32(len(m.ids))
		m.ids, m.parents, m.defined = append(m.ids, string(id)), append(m.parents, nil), append(m.defined, false)
		m.numbers[m.ids[node]], m.packages[packageOf(m.ids[node])] = node, true
	}
	return node
}

// describes reports whether the manifest can be of the invocation's project. Sharing nodes is not enough, as unrelated
// projects install the same packages.
func (m *manifest) describes(v *invocation) bool {
	if v.id != "" && v.id == m.invocation {
		return true
	}
	return !slices.ContainsFunc(v.results, func(r result) bool { return !m.packages[packageOf(r.id)] })
}

func (m *manifest) hasHooks() bool {
	return slices.ContainsFunc(m.ids, func(id string) bool { return resourceType(id) == "operation" })
}
