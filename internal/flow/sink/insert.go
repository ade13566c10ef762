package sink

import (
	"context"
	"database/sql"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"makespan/internal/record"
	"makespan/internal/sqldb"
)

// batchSize keeps a statement well within MySQL's max_allowed_packet.
const batchSize = 1 << 20

// An inserter sends batches of rows, and halves any that is refused until it has the rows at fault.
type inserter struct {
	*load
	json     *record.JSONWriter
	reject   rejecter
	mostRows int
	// full is the statement for mostRows, once it has been needed.
	full *sql.Stmt
}

func (l *load) insertAll(ctx context.Context, parts partList, reject rejecter) error {
	deferred, err := l.ask(ctx, l.sql().deferred, l.name)
	if len(deferred) > 0 {
		err = l.exec(ctx, "SET CONSTRAINTS "+strings.Join(deferred, ", ")+" IMMEDIATE")
	}
	if err != nil {
		return err
	}
	in := &inserter{load: l, json: record.NewJSONWriter(l.fields), reject: reject, mostRows: mostRows(l.conn.Dialect, len(l.fields))}
	defer in.close()
	var batch []record.Row
	held := 0
	if err := parts.eachRow(ctx, func(row record.Row, size int) error {
		if err := l.checkRounding(row); err != nil {
			return reject(row, err)
		}
		if batch, held = append(batch, row), held+size; len(batch) < in.mostRows && held < batchSize {
			return nil
		}
		err := in.insert(ctx, batch)
		batch, held = batch[:0], 0
		return err
	}); err != nil {
		return err
	}
	return in.insert(ctx, batch)
}

func mostRows(d sqldb.Dialect, columns int) int {
	switch d {
	case sqldb.Postgres:
		return 10_000
	case sqldb.SQLite: // Its driver takes time by the square of the parameters.
		return max(256/columns, 1)
	}
	return min(max(d.MostParameters()/columns, 1), 1000) // the most in SQL Server's VALUES
}

func (in *inserter) close() {
	if in.full != nil {
		_ = in.full.Close()
	}
}

func (in *inserter) insert(ctx context.Context, rows []record.Row) error {
	if len(rows) == 0 {
		return nil
	}
	if err := in.exec(ctx, in.sql().savepoint); err != nil {
		return err
	}
	refusal := in.send(ctx, rows)
	if refusal == nil {
		return in.exec(ctx, in.sql().release)
	} else if !blamesRow(refusal) {
		return refusal
	}
	if err := in.exec(ctx, in.sql().rollBack, in.sql().release); err != nil {
		return fmt.Errorf("%w; the load could not go on after that: %w", refusal, err)
	}
	if len(rows) == 1 {
		return in.reject(rows[0], refusal)
	}
	if err := in.insert(ctx, rows[:len(rows)/2]); err != nil {
		return err
	}
	return in.insert(ctx, rows[len(rows)/2:])
}

func (in *inserter) send(ctx context.Context, rows []record.Row) (err error) {
	if in.conn.Dialect == sqldb.Postgres {
		return in.copyIn(ctx, in.copyText(rows))
	}
	args := make([]any, 0, len(rows)*len(in.columns))
	for _, row := range rows {
		for i, v := range row {
			args = append(args, in.argument(i, v))
		}
	}
	if len(rows) < in.mostRows {
		_, err = in.conn.ExecContext(ctx, in.statement(len(rows)), args...)
		return err
	}
	if in.full == nil {
		if in.full, err = in.conn.PrepareContext(ctx, in.statement(len(rows))); err != nil {
			return err
		}
	}
	_, err = in.full.ExecContext(ctx, args...)
	return err
}

func (in *inserter) statement(rows int) string {
	tuples, places := make([]string, rows), make([]string, len(in.columns))
	for i := range tuples {
		for j := range places {
			places[j] = in.conn.Dialect.Placeholder(i*len(places) + j + 1)
		}
		tuples[i] = "(" + strings.Join(places, ",") + ")"
	}
	return "INSERT INTO " + in.quoted + " (" + in.columnList() + ") VALUES " + strings.Join(tuples, ",")
}

// flat returns a list as JSON, and any other value as it is.
func (in *inserter) flat(field int, v record.Value) record.Value {
	if v.Kind != record.List {
		return v
	}
	text, _ := in.json.AppendValue(nil, field, v) // Encode checked it.
	return record.Value{Kind: record.JSON, Text: string(text)}
}

func (in *inserter) argument(field int, v record.Value) any {
	d, column := in.conn.Dialect, &in.columns[field]
	switch v = in.flat(field, v); {
	case v.Kind == record.Null && d == sqldb.SQLServer && column.Kind == record.Binary:
		return []byte(nil) // A bare NULL is sent as text, which it will not convert.
	case v.Kind == record.Null || v.Kind == record.Binary:
	case column.Kind == record.Binary:
		v.Kind = record.Binary
	case column.Kind == record.Text:
		return v.Text
	case v.Kind == record.Float && (v.Text == "NaN" || (d != sqldb.SQLite && strings.HasSuffix(v.Text, "Infinity"))):
		return v.Text // As a float it would become NULL, or fail the whole statement.
	case d == sqldb.SQLite && (v.Kind == record.Instant || (v.Kind == record.Float && column.Origin.Type == "TEXT")):
		return v.Text // It would lose its zone, or digits.
	}
	return d.Bind(v)
}

var copyEscapes = strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`, "\r", `\r`)

func (in *inserter) copyText(rows []record.Row) string {
	var text strings.Builder
	for _, row := range rows {
		for i, v := range row {
			if i > 0 {
				text.WriteByte('\t')
			}
			switch v, column := in.flat(i, v), in.columns[i].Kind; {
			case v.Kind == record.Null:
				text.WriteString(`\N`)
			case v.Kind == record.Binary || column == record.Binary:
				text.WriteString(`\\x` + hex.EncodeToString([]byte(v.Text)))
			case v.Kind == record.Bool && column.IsNumber():
				text.WriteString(v.AsInteger().Text)
			case v.Kind == record.Timestamp && column == record.Instant:
				text.WriteString(v.Text + "Z") // as on the other databases, whatever the server's zone
			default:
				_, _ = copyEscapes.WriteString(&text, v.Text)
			}
		}
		text.WriteByte('\n')
	}
	return text.String()
}

func (l *load) copyIn(ctx context.Context, text string) error {
	return l.conn.Postgres(ctx, func(conn *pgconn.PgConn) error {
		_, err := conn.CopyFrom(ctx, strings.NewReader(text), "COPY "+l.quoted+" ("+l.columnList()+") FROM STDIN")
		return err
	})
}
