package flow

import (
	"context"
	"fmt"
	"slices"

	"makespan/internal/flow/sink"
	"makespan/internal/sqldb"
)

// An input is the source or a secondary.
type input struct {
	// owner begins the words for one of its tables.
	owner    string
	database *sqldb.Database
	relation *sqldb.Relation
}

func (r *runner) inputs() []input {
	inputs := []input{{"the source's own", r.source.database, r.source.Relation}}
	for _, s := range r.stages {
		if s.lookup != nil {
			inputs = append(inputs, input{"a secondary's", s.lookup.database, s.lookup.secondary})
		}
	}
	return inputs
}

// checkOverlap refuses to change a table that the flow reads, where that loses rows or has them read again.
// A flow that is not spread may append to one, since all its reading is done by then.
func (r *runner) checkOverlap(ctx context.Context, c connections) error {
	d := r.Destination
	var harm string
	switch {
	case d.Table != "" && d.Mode == sink.Replace:
		harm = "whose rows replace would delete"
	case d.Table != "" && r.Share != nil:
		harm = "so one share would read what another has added"
	default:
		return nil
	}
	conn, err := c.to(ctx, d.Database, sqldb.Any)
	if err != nil && d.Database.Dialect == sqldb.SQLite {
		return nil // A file that cannot be read is no input, and may be yet to be made.
	} else if err != nil {
		return fmt.Errorf("destination: %w", err)
	}
	written, err := conn.Identify(ctx, d.Table)
	if err != nil {
		return fmt.Errorf("destination: %w", d.Database.Explain(err))
	}
	for _, in := range r.inputs() {
		if len(written) == 0 || in.database.Dialect != d.Database.Dialect {
			continue
		}
		if conn, err = c.to(ctx, in.database, sqldb.Any); err != nil {
			return err
		}
		read, err := conn.TablesRead(ctx, in.relation)
		if err != nil {
			return in.database.Explain(err)
		}
		if slices.Contains(read, written[0]) {
			return fmt.Errorf("the destination is %s table, %s; write to another", in.owner, harm)
		}
	}
	return nil
}
