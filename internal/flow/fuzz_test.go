package flow_test

import (
	"encoding/base64"
	"reflect"
	"testing"

	"makespan/internal/flow"
	"makespan/internal/record"
)

// A share holds the same division as a checkpoint.
func FuzzShareRoundTrips(f *testing.F) {
	f.Add([]byte(`{"Index":1,"Count":2,"Division":{"cuts":"AQIBNw==","records":9}}`))
	f.Fuzz(func(t *testing.T, document []byte) {
		share, err := flow.ParseShare(":" + base64.StdEncoding.EncodeToString(document))
		if err != nil {
			return
		}
		if again, err := flow.ParseShare(share.String()); err != nil || !reflect.DeepEqual(again, share) || share.Division.Partitions() < 1 {
			t.Errorf("%+v came back as %+v: %v", share, again, err)
		}
	})
}

func FuzzRowsOfWorkingFilesRoundTrip(f *testing.F) {
	f.Add(record.AppendBinary(nil, record.Row{{Kind: record.Text, Text: "é"}, {}, record.ListOf(&[]record.Row{{{Kind: record.Integer, Text: "7"}}})}))
	f.Fuzz(func(t *testing.T, data []byte) {
		row, _, err := record.ReadBinary(string(data))
		if err != nil {
			return
		}
		if again, rest, err := record.ReadBinary(string(record.AppendBinary(nil, row))); err != nil || rest != "" || !reflect.DeepEqual(again, row) {
			t.Errorf("%v came back as %v and %q: %v", row, again, rest, err)
		}
	})
}
