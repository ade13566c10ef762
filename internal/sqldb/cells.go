package sqldb

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/golang-sql/civil"
	mssql "github.com/microsoft/go-mssqldb"

	"makespan/internal/record"
)

// TimestampLayout is the text of a record.Timestamp. An instant adds Z.
const TimestampLayout = "2006-01-02T15:04:05.999999999"

var kindsByTypeName = func() map[string]record.Kind {
	kinds := map[string]record.Kind{}
	for kind, names := range map[record.Kind]string{
		record.Integer:   "TINYINT SMALLINT MEDIUMINT INT BIGINT YEAR BIT",
		record.Decimal:   "DECIMAL NUMERIC MONEY SMALLMONEY",
		record.Float:     "FLOAT DOUBLE REAL",
		record.Binary:    "BINARY VARBINARY TINYBLOB BLOB MEDIUMBLOB LONGBLOB IMAGE GEOMETRY GEOGRAPHY HIERARCHYID VECTOR",
		record.Date:      "DATE",
		record.Timestamp: "DATETIME DATETIME2 SMALLDATETIME",
		record.Instant:   "TIMESTAMP DATETIMEOFFSET",
		record.JSON:      "JSON",
	} {
		for name := range strings.FieldsSeq(names) {
			kinds[name] = kind
		}
	}
	return kinds
}()

// kindOf is for the databases other than PostgreSQL.
func (d Dialect) kindOf(typeName string) record.Kind {
	switch {
	case d == SQLite:
		return record.Null
	case d == SQLServer && typeName == "BIT":
		return record.Bool
	}
	return cmp.Or(kindsByTypeName[strings.TrimPrefix(typeName, "UNSIGNED ")], record.Text)
}

// A cell turns what a driver returns into a value.
type cell struct {
	value    *record.Value
	kind     record.Kind
	typeName string
}

func (c *cell) Scan(source any) error {
	kind, text := c.kind, ""
	switch v := source.(type) {
	case nil:
		kind = record.Null
	case int64:
		kind, text = record.Integer, strconv.FormatInt(v, 10)
	case uint64:
		kind, text = record.Integer, strconv.FormatUint(v, 10)
	case float32:
		kind, text = record.Float, floatText(float64(v), 32)
	case float64:
		bits := 64
		if c.typeName == "REAL" && kind == record.Float {
			bits = 32
		}
		kind, text = record.Float, floatText(v, bits)
	case bool:
		kind, text = record.Bool, strconv.FormatBool(v)
	case string:
		kind, text = cmp.Or(kind, record.Text), v
	case time.Time:
		kind, text = timeText(kind, v)
	case []byte:
		kind, text = c.bytesText(v)
	default:
		return fmt.Errorf("a value of the type %s cannot be read", c.typeName)
	}
	*c.value = record.Value{Kind: kind, Text: text}
	return nil
}

func floatText(f float64, bits int) string {
	switch size := math.Abs(f); {
	case math.IsInf(f, 0):
		return strings.NewReplacer("+", "", "Inf", "Infinity").Replace(fmt.Sprint(f))
	case size == 0 || (size >= 1e-4 && size < 1e15):
		return strconv.FormatFloat(f, 'f', -1, bits)
	}
	return strconv.FormatFloat(f, 'e', -1, bits)
}

func timeText(kind record.Kind, at time.Time) (record.Kind, string) {
	switch kind {
	case record.Date:
		return kind, at.Format(time.DateOnly)
	case record.Instant:
		return kind, at.UTC().Format(TimestampLayout) + "Z"
	case record.Text:
		return kind, at.Format("15:04:05.999999999")
	}
	return record.Timestamp, at.Format(TimestampLayout)
}

func (c *cell) bytesText(v []byte) (record.Kind, string) {
	var id mssql.UniqueIdentifier
	switch {
	case c.kind == record.Null:
		return record.Binary, string(v)
	case c.typeName == "UNIQUEIDENTIFIER" && id.Scan(v) == nil:
		return record.Text, strings.ToLower(id.String())
	case c.typeName == "BIT":
		return record.Integer, new(big.Int).SetBytes(v).String()
	case c.kind == record.Integer || c.kind == record.Decimal:
		return c.kind, withoutZeroFill(string(v))
	case c.kind.IsTime():
		// MySQL allows dates that no calendar has.
		if at, err := time.Parse(time.DateTime[:min(len(v), len(time.DateTime))], string(v)); err == nil {
			return timeText(c.kind, at)
		}
		return record.Text, string(v)
	}
	return c.kind, string(v)
}

func withoutZeroFill(number string) string {
	for len(number) > 1 && number[0] == '0' && number[1] != '.' {
		number = number[1:]
	}
	return number
}

// Bind returns a value as the argument of a query.
func (d Dialect) Bind(v record.Value) any {
	switch {
	case v.Kind == record.Null:
		return nil
	case d == Postgres && v.Kind == record.Binary:
		return `\x` + hex.EncodeToString([]byte(v.Text))
	case d == Postgres:
		return v.Text
	}
	switch v.Kind {
	case record.Bool:
		return v.Text == "true"
	case record.Integer:
		if n, err := strconv.ParseInt(v.Text, 10, 64); err == nil {
			return n
		} else if n, err := strconv.ParseUint(v.Text, 10, 64); err == nil && d == MySQL {
			return n
		}
	case record.Float:
		f, _ := strconv.ParseFloat(v.Text, 64)
		return f
	case record.Binary:
		return append([]byte{}, v.Text...)
	case record.Timestamp, record.Instant:
		return d.bindTime(v)
	}
	return v.Text
}

func (d Dialect) bindTime(v record.Value) any {
	wall := strings.TrimSuffix(v.Text, "Z")
	at, err := time.Parse(TimestampLayout, wall)
	switch {
	case d != SQLServer || err != nil:
		return strings.Replace(wall, "T", " ", 1)
	case v.Kind == record.Timestamp:
		return civil.DateTimeOf(at)
	}
	return at
}

// BindFor is Bind for a value that is compared with a column. SQL Server would convert a varchar column, and lose its
// index, to compare it with text sent as Unicode; only text that a varchar might not hold is sent so.
func (d Dialect) BindFor(column record.Field, v record.Value) any {
	if d == SQLServer && v.Kind == record.Text && IsNarrowText(column) && isASCII(v.Text) {
		return mssql.VarChar(v.Text)
	}
	return d.Bind(v)
}

// IsNarrowText reports whether a column of SQL Server is text that is not Unicode.
func IsNarrowText(column record.Field) bool {
	return column.Origin != nil && (column.Origin.Type == "VARCHAR" || column.Origin.Type == "CHAR")
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > 127 })
}
