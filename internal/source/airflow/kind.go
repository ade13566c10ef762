package airflow

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"

	"github.com/go-faster/jx"

	"makespan/internal/source"
)

// kind is which call a reply answers, in the words of a message.
type kind string

const (
	otherKind     kind = "no reply of Airflow's API"
	instancesKind kind = "Airflow's list of task instances"
	instanceKind  kind = "a single Airflow task instance"
	triesKind     kind = "Airflow's list of one task's tries"
	dagRunsKind   kind = "Airflow's summary of DAG runs"
	tasksKind     kind = "Airflow's list of a DAG's tasks"
	poolsKind     kind = "Airflow's list of pools"
	detailsKind   kind = "Airflow's description of a DAG"
	errorKind     kind = "an error reply from Airflow"
)

// kindOf judges a reply, which may be cut short, by its outermost keys: nested ones can be anything that a DAG's
// author wrote. Tries look like task instances here.
func kindOf(head []byte) kind {
	has := map[string]bool{}
	d := jx.DecodeBytes(bytes.TrimLeft(head, "[ \t\r\n"))
	_ = d.ObjBytes(func(d *jx.Decoder, key []byte) error {
		if has[string(key)] = true; has["task_instances"] {
			return io.EOF
		}
		return d.Skip()
	})
	switch {
	case has["task_instances"]:
		return instancesKind
	case has["dag_id"] && has["task_id"]:
		return instanceKind
	case has["dag_runs"] || has["dag_run_id"]:
		return dagRunsKind
	case has["tasks"] && bytes.Contains(head, []byte(`"downstream_task_ids"`)):
		return tasksKind
	case has["pools"]:
		return poolsKind
	case has["dag_id"] && (has["max_active_tasks"] || has["fileloc"]):
		return detailsKind
	case has["detail"] && (len(has) == 1 || has["title"]), has["error"] && len(has) == 1 && bytes.Contains(head, []byte("Airflow")):
		return errorKind
	}
	return otherKind
}

// expect says what a reply is, unless it is of the kind wanted.
func expect(reply []byte, want kind) error {
	got := kindOf(reply)
	switch got {
	case want:
		return nil
	case errorKind:
		return refusal(reply)
	}
	return cmp.Or(source.JSONFault(reply, 0), fmt.Errorf("it is %s, not %s", got, want))
}

// refusal quotes an error reply.
func refusal(reply []byte) error {
	var texts struct{ Detail, Title, Error string }
	var invalid struct{ Detail []struct{ Msg string } }
	// The detail is text, null or a list, so one of these fails and leaves it empty.
	_, _ = json.Unmarshal(reply, &texts), json.Unmarshal(reply, &invalid)
	if len(invalid.Detail) > 0 {
		texts.Detail = invalid.Detail[0].Msg
	}
	return fmt.Errorf("it is %s, %.200q", errorKind, source.SafeMessage(cmp.Or(texts.Detail, texts.Title, texts.Error)))
}
