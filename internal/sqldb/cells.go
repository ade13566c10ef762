package sqldb

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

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
