package cli

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"makespan/internal/alert"
)

func TestDeliveriesDoNotWaitForAStuckLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, stdout := io.Pipe()
		defer reader.Close()
		var stderr strings.Builder
		s := &syncer{console: console{stdout: stdout, stderr: &stderr}, said: map[string]string{}}
		sent := alert.Delivery{Channel: "ops", Sent: 1}
		for range 3 {
			s.noteDelivery(sent, nil)
		}
		go func() { _, _ = io.Copy(io.Discard, reader) }()
		synctest.Wait()
		if s.noteDelivery(sent, nil); !strings.Contains(stderr.String(), "while nothing read it: 2") {
			t.Errorf("once it is read again: %q", stderr.String())
		}
	})
}
