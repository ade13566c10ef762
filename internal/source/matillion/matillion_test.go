package matillion

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"makespan/internal/source"
	"makespan/internal/timeline"
)

// describe spells a run out, so that runs compare equal whatever their labels' numbers.
func describe(run *timeline.Run) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%+v %q\n", run.Header, run.Warnings)
	for i, task := range run.Tasks {
		name := run.Labels.Text
		fmt.Fprintln(&text, task.ID, task.Parent, name(task.Job), name(task.Name), name(task.Type), name(task.Revision), name(task.Lock),
			task.Kind, task.State, int64(task.Start), int64(task.End), task.Rows, run.Messages[int32(i)])
	}
	return text.String()
}

// readInChunks is read with a chosen size of chunk.
func readInChunks(history []byte, size int) (runs []string, err error) {
	in, err := source.NewInput("test", bytes.NewReader(history), source.Options{})
	if err != nil {
		return nil, err
	}
	splitter, decoder := newSplitter(in, 1), decoder{}
	splitter.size = size
	var decoded []*chunk
	err = splitter.each(func(c *chunk) error {
		c.parts, c.err = decoder.chunk(c)
		close(c.decoded)
		decoded = append(decoded, c)
		return nil
	})
	if err != nil {
		return nil, err
	}
	chunks := make(chan *chunk, len(decoded))
	for _, c := range decoded {
		chunks <- c
	}
	close(chunks)
	err = emitInOrder(chunks, in.Checked("test", func(run *timeline.Run) error {
		runs = append(runs, describe(run))
		return nil
	}))
	return runs, err
}

func example(t testing.TB) []byte {
	history, err := os.ReadFile("../../../examples/matillion-synthetic.json")
	if err != nil {
		t.Fatal(err)
	}
	// A failure whose message looks like the boundary between two tasks.
	return bytes.ReplaceAll(history, []byte(`"state":"SUCCESS","rowCount":64000`),
		[]byte(`"state":"FAILED","other":[{"a":1},{"b":"},{"}],"note":"},{\"taskID\":1},{","rowCount":64000`))
}

func TestAnyLayoutAndChunkSizeGiveTheSameRuns(t *testing.T) {
	history := example(t)
	want, err := readInChunks(history, len(history)+1)
	if err != nil || len(want) != 5 {
		t.Fatalf("%d runs: %v", len(want), err)
	}
	var parsed []map[string]any
	if err := json.Unmarshal(history, &parsed); err != nil {
		t.Fatal(err)
	}
	sorted, _ := json.MarshalIndent(parsed, "", "\t")
	var lines bytes.Buffer
	for _, run := range parsed {
		if err := json.NewEncoder(&lines).Encode(run); err != nil {
			t.Fatal(err)
		}
	}
	loose := bytes.ReplaceAll(bytes.ReplaceAll(history, []byte(`"rowCount":-1`), []byte(`"rowCount":null`)), []byte(`,"endTime"`), []byte(`.0,"endTime"`))
	for name, layout := range map[string][]byte{"as written": history, "sorted keys": sorted, "lines": lines.Bytes(), "nulls and decimals": loose} {
		for size := 64; size < 2*len(layout); size += size/3 + 1 {
			got, err := readInChunks(layout, size)
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Fatalf("%s in chunks of %d: %v\n%s", name, size, err, diff)
			}
		}
	}
}

func TestEveryTruncationIsCutShort(t *testing.T) {
	history := bytes.TrimSpace(example(t))
	for length := 1; length < len(history); length += 997 {
		if _, err := readInChunks(history[:length], 4096); !errors.Is(err, source.ErrCutShort) {
			t.Fatalf("%d bytes: %v", length, err)
		}
	}
}

func TestASyntaxErrorGivesItsPlaceInTheFile(t *testing.T) {
	history := example(t)
	at := bytes.LastIndex(history, []byte(`"parentID":`)) + len(`"parentID":`)
	history[at] = '?'
	if _, err := readInChunks(history, 4096); err == nil || !strings.Contains(err.Error(), fmt.Sprintf("at byte %d ", at+1)) {
		t.Errorf("byte %d: %v", at+1, err)
	}
}

func TestLimits(t *testing.T) {
	const head = `{"id":1,"jobName":"j","tasks":[],"x":`
	for history, want := range map[string]string{
		head + strings.Repeat("[", 20_000):                   "nested deeper than the limit",
		head + `"` + strings.Repeat("x", maxRecord+1) + `"}`: "larger than the limit of 32 MB",
	} {
		if _, err := readInChunks([]byte(history), chunkSize); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func FuzzChunksAgree(f *testing.F) {
	f.Add([]byte(`[{"id":1,"jobName":"j","tasks":[{"taskID":1,"parentID":2,"startTime":5},{"taskID":2,"parentID":1}]},{"id":2,"jobName":"j","tasks":[]}]`))
	f.Fuzz(func(t *testing.T, history []byte) {
		whole, wholeErr := readInChunks(history, len(history)+64)
		split, splitErr := readInChunks(history, 32)
		if wholeErr == nil && splitErr == nil && len(whole) != len(split) {
			t.Errorf("%d runs whole, %d in chunks", len(whole), len(split))
		}
	})
}
