package sqldb

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/stdlib"

	"makespan/internal/record"
)

var kindsByOID = map[uint32]record.Kind{
	pgtype.BoolOID: record.Bool, pgtype.Int2OID: record.Integer, pgtype.Int4OID: record.Integer, pgtype.Int8OID: record.Integer,
	pgtype.NumericOID: record.Decimal, pgtype.Float4OID: record.Float, pgtype.Float8OID: record.Float, pgtype.ByteaOID: record.Binary,
	pgtype.DateOID: record.Date, pgtype.TimestampOID: record.Timestamp, pgtype.TimestamptzOID: record.Instant, pgtype.JSONOID: record.JSON, pgtype.JSONBOID: record.JSON,
}

// Postgres lends the connection's own protocol. The connection stays of use after an error from the server.
func (c *Conn) Postgres(ctx context.Context, use func(*pgconn.PgConn) error) error {
	return c.Raw(func(driver any) error {
		conn := driver.(*stdlib.Conn).Conn().PgConn()
		err := use(conn)
		if conn.TxStatus() == 'E' && c.restart != "" && !conn.IsClosed() {
			c.access, _ = Any, conn.Exec(ctx, c.restart).Close() // The next query fails if this did.
		}
		return err
	})
}

// textBlock is how much text is allocated at once, so that a value needs no allocation of its own.
const textBlock = 32 << 10

// eachOfPostgres takes values as the server writes them, which for most kinds is already their text.
func (c *Conn) eachOfPostgres(ctx context.Context, query string, args []any, use func(record.Row) error) error {
	parameters := make([][]byte, len(args))
	for i, arg := range args {
		if arg != nil {
			parameters[i] = fmt.Append([]byte{}, arg)
		}
	}
	return c.Postgres(ctx, func(conn *pgconn.PgConn) (err error) {
		result := conn.ExecParams(ctx, query, parameters, nil, nil, nil)
		var kinds []record.Kind
		for _, field := range result.FieldDescriptions() {
			kinds = append(kinds, cmp.Or(kindsByOID[field.DataTypeOID], record.Text))
		}
		row, block, size := make(record.Row, len(kinds)), strings.Builder{}, 256
		for err == nil && result.NextRow() {
			for i, raw := range result.Values() {
				if raw == nil {
					row[i] = record.Value{}
					continue
				}
				if block.Cap()-block.Len() < len(raw) {
					block, size = strings.Builder{}, min(2*size, textBlock)
					block.Grow(max(size, len(raw)))
				}
				block.Write(raw)
				row[i] = postgresValue(kinds[i], block.String()[block.Len()-len(raw):])
			}
			err = use(row)
		}
		_, closing := result.Close()
		return cmp.Or(err, closing)
	})
}

func postgresValue(kind record.Kind, text string) record.Value {
	switch kind {
	case record.Bool:
		text = strconv.FormatBool(text == "t")
	case record.Binary:
		bytes, _ := hex.DecodeString(strings.TrimPrefix(text, `\x`))
		text = string(bytes)
	case record.Date, record.Timestamp, record.Instant:
		switch {
		case len(text) < len(time.DateOnly) || text[4] != '-' || strings.HasSuffix(text, "BC"):
			kind = record.Text
		case kind == record.Instant:
			kind, text = postgresInstant(text)
		default:
			text = strings.Replace(text, " ", "T", 1)
		}
	}
	return record.Value{Kind: kind, Text: text}
}

func postgresInstant(text string) (record.Kind, string) {
	offset := len(text) - strings.LastIndexAny(text, "+-")
	at, err := time.Parse(time.DateTime+"-07:00:00"[:min(offset, 9)], text)
	if err != nil {
		return record.Text, text
	}
	return timeText(record.Instant, at)
}
