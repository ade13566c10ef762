package dbt

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/go-faster/jx"

	"makespan/internal/source"
	"makespan/internal/timeline"
)

// An invocation is what one run_results.json says.
type invocation struct {
	id, generatedAt, elapsed string
	arguments
	results    []result
	hasResults bool
	positions  int // in the list of results, used or not
	faults     faults
}

var errNoResults = errors.New(`it has no list of "results"; expected dbt's ` + resultsFile)

// decodeInvocations reads one file of results, or several that were joined.
func decodeInvocations(ctx context.Context, in *source.Input) ([]*invocation, error) {
	var all []*invocation
	err := eachDocument(ctx, in, func(d *jx.Decoder) error {
		return items(d, func(d *jx.Decoder) error {
			all = append(all, &invocation{})
			return all[len(all)-1].decode(d, in.Options)
		})
	})
	if err != nil {
		return nil, err
	}
	for _, each := range all {
		switch {
		case !each.hasResults:
			return nil, errNoResults
		case each.positions > timeline.MaxTasks:
			return nil, timeline.ErrTooManyTasks
		case each.positions > 0 && len(each.results) == 0:
			return nil, fmt.Errorf("none of its results can be used: %s", each.faults[0])
		case cmp.Or(each.id, each.generatedAt) == "":
			return nil, errors.New("it has neither an invocation_id nor a generated_at to tell it from other runs; give the file as dbt wrote it")
		}
	}
	return all, nil
}

func (v *invocation) decode(d *jx.Decoder, options source.Options) error {
	return fields(d, func(d *jx.Decoder, key []byte) error {
		switch string(key) {
		case "metadata":
			return texts(d, map[string]*string{"invocation_id": &v.id, "generated_at": &v.generatedAt})
		case "generated_at":
			return text(d, &v.generatedAt)
		case "elapsed_time":
			return text(d, &v.elapsed)
		case "args":
			return v.arguments.decode(d)
		case "results":
			if v.hasResults = d.Next() == jx.Array; v.hasResults {
				return v.decodeResults(d, options)
			}
		}
		return d.Skip()
	})
}

func (v *invocation) decodeResults(d *jx.Decoder, options source.Options) error {
	first := map[string]int{}
	return d.Arr(func(d *jx.Decoder) error {
		if v.positions++; v.positions > timeline.MaxTasks {
			return d.Skip()
		}
		var written writtenResult
		if err := written.decode(d); err != nil {
			return err
		}
		r := written.result(v.positions, &v.faults)
		if !options.KeepsMessage(r.state) {
			r.message = ""
		}
		at, repeated := first[r.id]
		switch {
		case r.id == "":
			v.faults.add(&r, "no unique_id", "left out")
			return nil
		case repeated && v.results[at].start == r.start && v.results[at].held == r.held && v.results[at].state == r.state:
			v.faults.add(&r, "the unique_id and times of another", "counted once")
			return nil
		case repeated:
			v.faults.add(&r, "the unique_id of another", "counted as a further execution, without dependencies")
		default:
			first[r.id] = len(v.results)
		}
		v.results = append(v.results, r)
		return nil
	})
}

// faults counts what is wrong with results, by kind, in the order met.
type faults []fault

type fault struct {
	what, outcome, first string
	count                int
}

func (f *faults) add(r *result, what, outcome string) {
	for i := range *f {
		if (*f)[i].what == what {
			(*f)[i].count++
			return
		}
	}
	first := fmt.Sprint("result ", r.position)
	if r.id != "" {
		first += fmt.Sprintf(", %.200q", r.id)
	}
	*f = append(*f, fault{what, outcome, first, 1})
}

func (f fault) String() string {
	if f.count == 1 {
		return fmt.Sprintf("1 result has %s (%s); %s", f.what, f.first, f.outcome)
	}
	return fmt.Sprintf("%d results have %s (first: %s); %s", f.count, f.what, f.first, f.outcome)
}
