package report

import (
	"io"

	"makespan/internal/source/tasktable"
	"makespan/internal/timeline"
)

// TaskTable writes runs as CSV, with a row for each task.
func TaskTable(w io.Writer, runs []*timeline.Run) error {
	writer := tasktable.NewWriter(w)
	for _, run := range runs {
		if err := writer.Write(run); err != nil {
			return err
		}
	}
	return writer.Flush()
}
