package cli_test

import (
	"archive/zip"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

// A desk is a folder to work in, with a temporary folder of its own and a store that holds one run.
type desk struct{ *keptSite }

func newDesk(t *testing.T) desk {
	t.Parallel()
	d := desk{newKeptSite(t, "sqlite", "")}
	d.sh("rm makespan.yaml && mkdir tmp && makespan import tasks.csv")
	return d
}

func (d desk) write(name, text string) {
	d.must(os.WriteFile(filepath.Join(d.folder, name), []byte(text), 0o600))
}

// writeWorkbook writes one whose sheet is large enough to be unzipped to a temporary file.
func (d desk) writeWorkbook(name string, rows int) {
	const sheet = "xl/worksheets/sheet1.xml"
	row := func(cells ...string) string {
		return `<row><c t="str"><v>` + strings.Join(cells, `</v></c><c t="str"><v>`) + "</v></c></row>"
	}
	empty, err := excelize.NewFile().WriteToBuffer()
	d.must(err)
	parts, err := zip.NewReader(strings.NewReader(empty.String()), int64(empty.Len()))
	d.must(err)
	var zipped strings.Builder
	archive := zip.NewWriter(&zipped)
	for _, part := range parts.File {
		if part.Name != sheet {
			d.must(archive.Copy(part))
		}
	}
	text, err := archive.Create(sheet)
	d.must(err)
	padded := row("a", "2025-03-01T02:00:00Z", "2025-03-01T02:01:00Z") + strings.Repeat(" ", excelize.StreamChunkSize/rows)
	_, err = io.WriteString(text, "<worksheet><sheetData>"+row("task", "start", "end")+strings.Repeat(padded, rows)+"</sheetData></worksheet>")
	d.must(err)
	d.must(archive.Close())
	d.write(name, zipped.String())
}

func (d desk) command(args string) *exec.Cmd {
	return d.process("TMPDIR=$PWD/tmp exec makespan " + args)
}

func (d desk) start(process *exec.Cmd) {
	d.must(process.Start())
	d.Cleanup(func() { kill(process) })
}

func (d desk) find(pattern string) []string {
	paths, _ := filepath.Glob(filepath.Join(d.folder, pattern))
	return paths
}

// interruptOn presses Ctrl-C once there is a file that matches.
func (d desk) interruptOn(process *exec.Cmd, pattern string) {
	d.start(process)
	for deadline := time.Now().Add(time.Minute); len(d.find(pattern)) == 0; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			d.Fatalf("%s never came", pattern)
		}
	}
	d.must(process.Process.Signal(os.Interrupt))
}

func (d desk) expectCleanEnd(process *exec.Cmd, end, stderr string) {
	d.Helper()
	if err := process.Wait(); fmt.Sprint(err) != end || fmt.Sprint(process.Stderr) != stderr {
		d.Errorf("it ended with %v and %q, want %s and %q", err, process.Stderr, end, stderr)
	}
	if left := d.find("tmp/*"); len(left) > 0 {
		d.Errorf("it left %v", left)
	}
	d.expect("SELECT * FROM pragma_integrity_check", rows{{"integrity_check": "ok"}})
	d.expect("SELECT run FROM task_summary s WHERE tasks <> (SELECT count(*) FROM task_detail WHERE run_key = s.run_key)", nil)
	d.expect("makespan import tasks.csv --format json", rows{{"unchanged": "1"}})
}

func TestCtrlCWhileAWorkbookIsRead(t *testing.T) {
	for _, args := range []string{"profile large.xlsx -o report.txt", "import large.xlsx"} {
		t.Run(args, func(t *testing.T) {
			d := newDesk(t)
			d.writeWorkbook("large.xlsx", 100_000)
			process := d.command(args)
			d.interruptOn(process, "tmp/*/*")
			if d.expectCleanEnd(process, "signal: interrupt", ""); len(d.find("report.txt")) > 0 {
				t.Error("it wrote a report")
			}
		})
	}
}

func TestCtrlCWhileAnImportWaitsForInput(t *testing.T) {
	d := newDesk(t)
	process := d.command("import -")
	stdin, err := process.StdinPipe()
	d.must(err)
	d.start(process)
	// This is more than a pipe holds, so the program is reading by the time that it is written.
	_, err = io.WriteString(stdin, "task,start,end\n"+strings.Repeat("a,2025-03-01T02:00:00Z,2025-03-01T02:01:00Z\n", 30_000))
	d.must(err)
	d.must(process.Process.Signal(os.Interrupt))
	d.expectCleanEnd(process, "signal: interrupt", "")
	d.expect("SELECT run FROM task_summary", rows{{"run": "41"}})
}

func TestCtrlCDuringAFlow(t *testing.T) {
	d := newDesk(t)
	d.write("empty.db", "")
	d.write("out.csv", "as it was")
	d.write("flow.yaml", `{database: "sqlite:empty.db", destination: {file: out.csv},
  source: {query: "WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 20000000) SELECT n FROM s"}}`)
	process := d.command("flow run flow.yaml")
	d.interruptOn(process, ".out.csv.partial/*")
	d.expectCleanEnd(process, "exit status 1", "makespan: flow.yaml: stopped\n")
	d.expect("SELECT state FROM task_summary WHERE source = 'flow'", rows{{"state": "cancelled"}})
	if out := d.sh("cat out.csv"); out != "as it was" {
		t.Errorf("the destination is %.20q", out)
	}
	// Its working folder is kept for the next run, which removes it.
	d.write("flow.yaml", `{database: "sqlite:empty.db", destination: {file: out.csv}, source: {query: SELECT 1 AS n}}`)
	if d.sh("makespan flow run flow.yaml"); len(d.find(".*")) > 0 {
		t.Errorf("it left %v", d.find(".*"))
	}
}

func TestAClosedPipeEndsACommandQuietly(t *testing.T) {
	for _, args := range []string{"profile large.xlsx --all --format csv", "import tasks.csv", "runs"} {
		t.Run(args, func(t *testing.T) {
			d := newDesk(t)
			if strings.Contains(args, "large.xlsx") {
				d.writeWorkbook("large.xlsx", 1000)
			}
			reader, writer, err := os.Pipe()
			d.must(err)
			defer writer.Close()
			d.must(reader.Close())
			process := d.command(args)
			process.Stdout = writer
			d.start(process)
			d.expectCleanEnd(process, "signal: "+syscall.SIGPIPE.String(), "")
		})
	}
}
