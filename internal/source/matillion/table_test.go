package matillion

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"makespan/internal/profile"
	"makespan/internal/source"
	"makespan/internal/source/tasktable"
	"makespan/internal/timeline"
	"makespan/internal/timeline/timelinetest"
)

func figures(t *testing.T, text []byte) (lines []string, err error) {
	reader := source.Reader{Formats: []source.Format{Format, tasktable.Format(Table)}, Stdin: bytes.NewReader(text)}
	err = reader.Read(t.Context(), "-", func(run *timeline.Run) error {
		p := profile.Summarise(run, profile.Options{})
		lines = append(lines, fmt.Sprint(p.ID, " ", p.Tasks, p.Leaves, p.Work, p.Validation, p.Parallelism.Peak))
		return nil
	})
	slices.Sort(lines)
	return lines, err
}

// detail copies a history into a table with the given columns, last task first.
func detail(t *testing.T, history []byte, columns string) []byte {
	var runs []struct {
		ID    json.Number
		Tasks []map[string]any
	}
	decoder := json.NewDecoder(bytes.NewReader(history))
	decoder.UseNumber()
	if err := decoder.Decode(&runs); err != nil {
		t.Fatal(err)
	}
	text := []byte("id," + columns)
	for _, run := range runs {
		for _, task := range slices.Backward(run.Tasks) {
			text = fmt.Append(text, "\n", run.ID)
			for column := range strings.SplitSeq(columns, ",") {
				text = fmt.Appendf(text, `,"%v"`, task[column])
			}
		}
	}
	return text
}

func checkDetail(t *testing.T, history []byte) {
	const basic = "componentName,state,startTime,endTime,jobRevision"
	want, err := figures(t, history)
	if err != nil {
		t.Fatal(err)
	}
	for _, columns := range []string{basic + ",type,jobName,taskID,parentID", basic + ",type,jobName", basic + ",type"} {
		if got, err := figures(t, detail(t, history, columns)); !slices.Equal(got, want) {
			t.Errorf("%s: %v\n got %q\nwant %q", columns, err, got, want)
		}
	}
	if _, err := figures(t, detail(t, history, basic)); err == nil || !strings.Contains(err.Error(), "export the taskID and parentID") {
		t.Errorf("without types: %v", err)
	}
}

func TestWarehouseDetailHasTheSameWork(t *testing.T) { checkDetail(t, example(t)) }

func TestWarehouseDetailOfTheRealSample(t *testing.T) {
	history, err := os.ReadFile(timelinetest.Sample(t, "matillion/metl_history_6_runs.json"))
	if err != nil {
		t.Fatal(err)
	}
	checkDetail(t, history)
}

func TestACallWhoseRowsAreMissingIsRefused(t *testing.T) {
	_, err := figures(t, []byte("id,type,componentName,state,startTime,endTime\n1,VALIDATE_ORCHESTRATION,Sales,SUCCESS,1740794400000,1740794460000\n"))
	if err == nil || !strings.Contains(err.Error(), "cannot be told apart") {
		t.Error(err)
	}
}
