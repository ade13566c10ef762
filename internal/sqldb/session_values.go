package sqldb

import (
	"database/sql"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
	mssql "github.com/microsoft/go-mssqldb"
)

// WallTime is what a clock showed, in a zone that the database does not record. Its location means nothing.
type WallTime struct{ time.Time }

// Decimal is an exact number, written with a point.
type Decimal string

func (s *Session) values(rows *sql.Rows) Rows {
	return func(yield func([]any, error) bool) {
		types, err := rows.ColumnTypes()
		values, targets, typeNames := make([]any, len(types)), make([]any, len(types)), make([]string, len(types))
		for i := range types {
			targets[i], typeNames[i] = &values[i], types[i].DatabaseTypeName()
		}
		for err == nil && rows.Next() {
			if err = rows.Scan(targets...); err != nil {
				break
			}
			for i, value := range values {
				values[i] = s.value(typeNames[i], value)
			}
			if !yield(values, nil) {
				return
			}
		}
		if err == nil {
			err = rows.Err()
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// value gives what a driver returned the type that it has in Rows.
func (s *Session) value(typeName string, value any) any {
	switch v := value.(type) {
	case time.Time:
		switch typeName {
		case "TIMESTAMPTZ", "DATETIMEOFFSET":
			return v
		case "TIME":
			return v.Sub(time.Date(v.Year(), v.Month(), v.Day(), 0, 0, 0, 0, v.Location()))
		}
		return WallTime{v}
	case float32:
		shortest, _ := strconv.ParseFloat(strconv.FormatFloat(float64(v), 'g', -1, 32), 64)
		return shortest
	case string:
		return s.textValue(typeName, v)
	case []byte:
		var id mssql.UniqueIdentifier
		switch {
		case typeName == "UNIQUEIDENTIFIER" && id.Scan(v) == nil:
			return id.String()
		case typeName == "BIT":
			return Decimal(new(big.Int).SetBytes(v).String())
		case typeName == "" || typeName == "BYTEA" || typeName == "IMAGE" || strings.HasSuffix(typeName, "BINARY") || strings.HasSuffix(typeName, "BLOB"):
			return v
		}
		return s.textValue(typeName, string(v))
	}
	return value
}

func (s *Session) textValue(typeName, text string) any {
	switch typeName {
	case "NUMERIC", "DECIMAL", "MONEY", "SMALLMONEY":
		return Decimal(text)
	case "INTERVAL":
		var interval pgtype.Interval
		if interval.Scan(text) == nil && interval.Months == 0 {
			return time.Duration(interval.Days)*24*time.Hour + time.Duration(interval.Microseconds)*time.Microsecond
		}
	case "TIMESTAMP", "TIMESTAMPTZ", "DATETIME", "DATE":
		if strings.HasSuffix(text, "infinity") || strings.HasPrefix(text, "0000-00-00") {
			return nil
		}
		// Only MySQL writes real times as text, and its TIMESTAMP is an instant shown in the session's offset.
		if at, err := time.ParseInLocation(time.DateTime, text, s.offset); err == nil && typeName == "TIMESTAMP" {
			return at
		} else if err == nil {
			return WallTime{at}
		}
	}
	return text
}
