package cli

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"makespan/internal/report"
)

// outputFlags say where a result goes, and in which format.
type outputFlags struct {
	format, path string
	formats      []string // the first is the default
}

func (f *outputFlags) registerFormat(flags *pflag.FlagSet, formats ...string) {
	f.formats = formats
	flags.StringVar(&f.format, "format", "", "`format` of the result: "+strings.Join(formats, ", ")+" (default "+formats[0]+")")
}

func (f *outputFlags) register(flags *pflag.FlagSet, formats ...string) {
	f.registerFormat(flags, formats...)
	flags.StringVarP(&f.path, "output", "o", "", "write to a `file`, whose extension implies the format")
}

var formatOfExtension = map[string]string{
	".txt": "text", ".json": "json", ".jsonl": "json", ".csv": "csv", ".html": "html", ".htm": "html",
	// No command writes these, so they are refused, where text under such a name would mislead.
	".xlsx": "xlsx", ".xls": "xls", ".pdf": "pdf", ".png": "png", ".svg": "svg", ".docx": "docx", ".parquet": "parquet",
}

// resolve settles the format, and refuses to write over an input.
func (f *outputFlags) resolve(inputs []string) error {
	f.format = cmp.Or(f.format, formatOfExtension[strings.ToLower(filepath.Ext(f.path))], f.formats[0])
	if !slices.Contains(f.formats, f.format) {
		return usagef("the format %q is not one of %s", f.format, strings.Join(f.formats, ", "))
	}
	if f.path == "-" {
		f.path = ""
	}
	if existing, err := os.Stat(f.path); err == nil {
		for _, path := range inputs {
			if input, err := os.Stat(path); err == nil && os.SameFile(existing, input) {
				return usagef("-o %s would overwrite an input", f.path)
			}
		}
	}
	return nil
}

func (f *outputFlags) options(c console, zone *time.Location) report.Options {
	_, styled := terminal(c.stdout)
	// Of Windows' consoles, only Windows Terminal is sure to understand styles.
	capable := os.Getenv("TERM") != "dumb" && (os.Getenv("TERM") != "" || os.Getenv("WT_SESSION") != "")
	return report.Options{Version: Version(), Now: time.Now(), Zone: zone, HTML: f.format == "html", Styled: styled && capable && f.path == "" && os.Getenv("NO_COLOR") == ""}
}

// write leaves an existing file as it was unless the whole result is ready.
func (f *outputFlags) write(c console, result func(io.Writer) error) error {
	if f.path == "" {
		return result(c.stdout)
	}
	var whole bytes.Buffer
	if err := result(&whole); err != nil {
		return err
	}
	if err := os.WriteFile(f.path, whole.Bytes(), 0o666); err != nil { //nolint:gosec // As for a redirection, the umask decides.
		return fmt.Errorf("writing the result: %w", err)
	}
	return nil
}
