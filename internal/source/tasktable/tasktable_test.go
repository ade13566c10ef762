package tasktable_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"makespan/internal/profile"
	"makespan/internal/source"
	"makespan/internal/source/tasktable"
	"makespan/internal/table"
	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

func read(text string, options source.TableOptions) (runs []*timeline.Run, err error) {
	reader := source.Reader{
		Options: source.Options{Table: options}, Stdin: strings.NewReader(text),
		Formats: []source.Format{{Scheduler: timelinetest.Scheduler, Recognises: func(*source.Input) bool { return false }}, tasktable.Format()},
	}
	err = reader.Read(context.Background(), "-", func(run *timeline.Run) error {
		runs = append(runs, run)
		return nil
	})
	return runs, err
}

// brief gives each task's name and times in seconds from 2025-03-13 02:00, then the warnings; or else the error.
func brief(runs []*timeline.Run, err error) string {
	if err != nil {
		return err.Error()
	}
	origin := timeline.At(time.Date(2025, 3, 13, 2, 0, 0, 0, time.UTC))
	var parts []string
	for _, run := range runs {
		for i, task := range run.Tasks {
			parts = append(parts, fmt.Sprintf("%s %g-%g", run.Labels.Text(task.Name), float64(task.Start-origin)/1000, float64(run.EndOf(int32(i))-origin)/1000))
		}
		parts = append(parts, run.Warnings...)
	}
	return strings.Join(parts, "; ")
}

func TestAFileAsPeopleSaveItReadsLikeACleanOne(t *testing.T) {
	for name, text := range map[string]string{
		"clean":         "task,start,end\na,2025-03-13T02:00:00Z,2025-03-13T02:01:19.5Z\nb,2025-03-13T02:02:00Z,2025-03-13T02:02:00Z\n",
		"semicolons":    "sep=;\r\nTask Name;Start Time;Duration (s)\r\na;13.03.2025 02:00:00;79,5\r\n;;\r\nb;13.03.2025 02:02:00;0\r\n",
		"title":         "\uFEFF\"Nightly load, start to end\n\nSTEP\tSTARTED_AT\tCOMPLETE\n----\t-----\t---\na\t1741831200\t1741831279.5\nb\t1741831320\t1741831320",
		"serials":       "name|begin|finish|rows\ra|45729.083333333336|45729.084253472222|NULL\rb|45729.084722222222|45729.084722222222|\r",
		"spaces":        "task, start, duration,\n\"a\", \"Mar 13, 2025 2:00:00 AM\", 1m 19.5s,\ntask, start, duration,\n b , 2025-03-13 02:02:00 , 00:00:00,\n",
		"ends and gaps": "task_id,start_date,end_date,duration_ms\na,2025-03-13 02:00:00,NULL,79500\nb,2025-03-13 02:02:00,2025-03-13 02:02:00,999\n",
	} {
		if got := brief(read(text, source.TableOptions{})); got != "a 0-79.5; b 120-120" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestWhatIsAmbiguousNamesTheColumnAndTheFlag(t *testing.T) {
	for _, c := range []struct {
		text, problem string
		settled       source.TableOptions
		want          string
	}{
		{"task,Start,end\na,03/04/2025 02:00:00,03/04/2025 02:00:01\n", `line 2: in column "Start", "03/04/2025" could have the day or the month first; add --date-order`,
			source.TableOptions{DateOrder: table.MonthFirst}, "a -777600--777599"},
		{"task,start,Elapsed\na,2025-03-13 02:00:00,79\n", `"Elapsed", "79" has no unit; add --duration-unit`, source.TableOptions{DurationUnit: time.Second}, "a 0-79"},
		{"task;start;duration_s\na;2025-03-13 02:00:00;1.234\n", "add --decimal", source.TableOptions{DecimalMark: ','}, "a 0-1234"},
		{"task,start,end\na,0,10\n", "add --time-unit", source.TableOptions{TimeUnit: time.Second}, "a -1.7418312e+09--1.74183119e+09"},
		{"task,start,fin\na,1741831200,1741831201\n", "no column for end (or duration); its columns are task, start, fin;", source.TableOptions{Columns: map[string]string{"end": "FIN"}}, "a 0-1"},
		{"task,start,start,end\na,x,1741831200,1741831201\n", "as in --column start=2", source.TableOptions{Columns: map[string]string{"start": "3"}}, "a 0-1"},
	} {
		if got := brief(read(c.text, source.TableOptions{})); !strings.Contains(got, c.problem) {
			t.Errorf("got %s, want %s", got, c.problem)
		}
		if got := brief(read(c.text, c.settled)); got != c.want {
			t.Errorf("settled: got %s, want %s", got, c.want)
		}
	}
}

func TestIDsThatASpreadsheetReformatted(t *testing.T) {
	const header, rest = "run;task;start;end\n", ";a;1741831200;1741831201\n"
	runs, err := read(header+"5637336590"+rest+"5,637,336,590"+rest+"5.637.336.590"+rest+"5637336590,0"+rest, source.TableOptions{})
	if err != nil || len(runs) != 1 || runs[0].ID != "5637336590" {
		t.Errorf("%d runs: %v", len(runs), err)
	}
	if got := brief(read(header+"5,63734E+09"+rest, source.TableOptions{})); !strings.Contains(got, "rounded by a spreadsheet") {
		t.Error(got)
	}
}

func TestALaterRowSettlesAnEarlierDate(t *testing.T) {
	got := brief(read("task,start,duration\na,12/03/2025 02:00:00,1s\nb,13/03/2025 02:00:00,1s\n", source.TableOptions{}))
	if got != "a -86400--86399; b 0-1" {
		t.Error(got)
	}
}

func TestNoRowIsDroppedSilently(t *testing.T) {
	const header, good = "task,start,end,rows\n", "a,1741831200,1741831201,1\n"
	for rows, want := range map[string]string{
		"b,soon,1741831201,\nc,later,1741831201,\n": `2 rows of the table were left out, the first on line 4: in column "start", "soon" is not a time`,
		"(2 rows affected)\n":                       "1 row of the table was left out, on line 4: the header has 4 cells and the row has 1",
		"b,c,1741831200,1741831201,1\n":             "the header has 4 cells and the row has 5",
		",1741831200,1741831201,1\n":                "the task has no name",
		"b,,1741831201,1\n":                         "there is no time",
		"b,1741831200,,1\n":                         "1 row of the table has no end, on line 4: counted as still running",
		"b,1741831200,1741831201,many\n":            `1 value in the table was ignored, on line 4: in column "rows", "many"`,
		"\"b,1741831200,1741831201,1\n" + good:      "line 4: a quote is opened and not closed",
		strings.Repeat("b,soon,soon,1\n", 3):        "3 of the 5 rows read cannot be used; on line 4",
		"b," + strings.Repeat("x", 2*table.MaxRow):  "line 4: the row is longer than the limit of 4 MB",
	} {
		if got := brief(read(header+good+good+rows, source.TableOptions{})); !strings.Contains(got, want) {
			t.Errorf("got %.200s\nwant %s", got, want)
		}
	}
}

func TestRowsAreSortedIntoRunsWithTheirParentsAndDependencies(t *testing.T) {
	runs, err := read(`run,job,task,start,end,state,parent,depends_on,message,attempt
1,j,all,1741831200,1741831209,Completed,,,,
2,j,solo,1741831200,1741831201,Error,0,,it broke,1
1,j,a,1741831200,1741831201,OK,all,,chatter,
2,j,solo,1741831202,1741831203,OK,,solo:failed,,2
1,j,b,1741831201,1741831209,OK,all,a | gone,,
`, source.TableOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, run := range runs {
		p := profile.Summarise(run, profile.Options{})
		got = append(got, fmt.Sprint(run.ID, run.State, p.Leaves, p.Work, run.Dependencies, run.Messages, run.Warnings))
	}
	want := []string{
		`1succeeded 2 9000 [{2 1 succeeded}] map[] [1 of the dependencies name no task of the run, such as "gone", and were ignored]`,
		"2succeeded 2 2000 [{1 0 failed}] map[0:it broke] []",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestWorkbooks(t *testing.T) {
	book := excelize.NewFile()
	clock, _ := book.NewStyle(&excelize.Style{NumFmt: 21})
	fill := func(sheet string) string {
		_, err := book.NewSheet(sheet)
		err = errors.Join(err, book.SetSheetRow(sheet, "B3", &[]any{"Task", "Start", "Duration"}),
			book.SetSheetRow(sheet, "B5", &[]any{"a", time.Date(2025, 3, 13, 2, 0, 0, 0, time.UTC), 79.0 / 86400}), book.SetCellStyle(sheet, "D5", "D5", clock))
		var saved bytes.Buffer
		if err := errors.Join(err, book.Write(&saved)); err != nil {
			t.Fatal(err)
		}
		return saved.String()
	}
	if err := book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}); err != nil {
		t.Fatal(err)
	}
	if got := brief(read(fill("Data"), source.TableOptions{})); got != "a 0-79" {
		t.Error(got)
	}
	two := fill("Copy")
	if got := brief(read(two, source.TableOptions{})) + brief(read(two, source.TableOptions{Sheet: "copy"})); !strings.HasSuffix(got, "choose one with --sheeta 0-79") {
		t.Error(got)
	}
}

func TestARunWrittenAndReadBackProfilesTheSame(t *testing.T) {
	timelinetest.Check(t, func(t *rapid.T) {
		run := timelinetest.Unruly(t)
		awkward := rapid.StringMatching(`([=|",:;\n' ]|é|NULL|failed){0,3}`)
		for i := range run.Labels {
			run.Labels[i] = awkward.Draw(t, "before") + run.Labels[i] + awkward.Draw(t, "after")
		}
		run.Scheduler, run.Origin = timelinetest.Scheduler, "standard input"
		if err := run.Validate(); err != nil {
			t.Fatal(err)
		}
		var text bytes.Buffer
		writer := tasktable.NewWriter(&text)
		if err := errors.Join(writer.Write(run), writer.Flush()); err != nil {
			t.Fatal(err)
		}
		back, err := read(text.String(), source.TableOptions{})
		if err != nil || len(back) != 1 {
			t.Fatalf("%d runs: %v\n%s", len(back), err, &text)
		}
		run.Warnings, back[0].Warnings = nil, nil
		want, _ := json.MarshalIndent(profile.Explain(run, nil, profile.Options{}), "", " ")
		got, _ := json.MarshalIndent(profile.Explain(back[0], nil, profile.Options{}), "", " ")
		if diff := cmp.Diff(string(want), string(got)); diff != "" {
			t.Fatalf("%s\n%s", diff, &text)
		}
	})
}

func FuzzTable(f *testing.F) {
	f.Add("run,task,start,end,id,parent,depends_on\n1,a,1741831200,1741831201,1,2,b:failed\n1,b,13/03/2025 02:00,,2,1,1\n")
	f.Fuzz(func(t *testing.T, text string) {
		runs, _ := read(text, source.TableOptions{})
		for _, run := range runs {
			if p := profile.Explain(run, runs, profile.Options{}); p.CriticalPath.Work+p.CriticalPath.Wait != p.Elapsed {
				t.Errorf("the path is %+v in %d ms", p.CriticalPath, p.Elapsed)
			}
		}
	})
}
