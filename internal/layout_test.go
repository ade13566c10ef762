package internal_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A package may import only those in later layers, and those of its own family.
var layers = [][]string{
	{"cli"},
	{"web"},
	{"app"},
	{"report", "config"},
	{"batch"},
	{"flow", "alert"},
	{"notify", "queue"},
	{"history"},
	{"advice", "capacity"},
	{"simulate"},
	{"profile"},
	{"dispatch"},
	{"hostload"},
	{"source"},
	{"table", "sqldb", "phrase"},
	{"timeline", "secret", "record", "voice"},
}

// Libraries that only one package may know.
var reserved = map[string]string{
	"github.com/spf13/":           "cli",
	"github.com/goccy/go-yaml":    "config",
	"github.com/riverqueue/river": "queue",
}

func layerOf(family string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, family) })
}

// faultOf says what is wrong with an import in a package below internal/, or nothing.
func faultOf(importer, imported string) string {
	family, _, _ := strings.Cut(importer, "/")
	if layerOf(family) < 0 {
		return "is in no layer"
	}
	for prefix, owner := range reserved {
		if strings.HasPrefix(imported, prefix) && family != owner {
			return "imports " + imported + ", which is for " + owner + " alone"
		}
	}
	path, ours := strings.CutPrefix(imported, "makespan/internal/")
	other, _, _ := strings.Cut(path, "/")
	if ours && other != family && layerOf(other) <= layerOf(family) {
		return "imports " + path + ", which is not below it"
	}
	return ""
}

func TestImportsPointDown(t *testing.T) {
	files := 0
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		files++
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if fault := faultOf(filepath.ToSlash(filepath.Dir(path)), imported); fault != "" {
				t.Errorf("%s %s", path, fault)
			}
		}
		return nil
	})
	if err != nil || files == 0 {
		t.Fatalf("read %d files: %v", files, err)
	}
}

func TestLayerCheckFindsFaults(t *testing.T) {
	for _, wrong := range [][2]string{
		{"timeline", "makespan/internal/profile"},
		{"source/matillion", "makespan/internal/app"},
		{"config", "makespan/internal/report"},
		{"app", "github.com/spf13/pflag"},
		{"util", "fmt"},
	} {
		if faultOf(wrong[0], wrong[1]) == "" {
			t.Errorf("%s may import %s", wrong[0], wrong[1])
		}
	}
}
