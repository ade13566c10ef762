package sink

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"

	"makespan/internal/record"
	"makespan/internal/sqldb"
)

type converter func(text string) (parquet.Value, error)

// mostParquetDigits is as many as Arrow's widest decimal has.
const mostParquetDigits = 76

func parquetType(s *shape) (parquet.Node, converter) {
	switch kind := s.kind(); {
	case kind == record.Bool:
		return parquet.Leaf(parquet.BooleanType), func(text string) (parquet.Value, error) { return parquet.BooleanValue(text == "true"), nil }
	case kind == record.Integer && s.beyondInt64:
		return parquet.Uint(64), func(text string) (parquet.Value, error) {
			n, err := strconv.ParseUint(text, 10, 64)
			return parquet.Int64Value(int64(n)), err
		}
	case kind == record.Integer:
		return parquet.Int(64), func(text string) (parquet.Value, error) {
			n, err := strconv.ParseInt(text, 10, 64)
			return parquet.Int64Value(n), err
		}
	case kind == record.Float:
		return parquet.Leaf(parquet.DoubleType), func(text string) (parquet.Value, error) {
			f, err := strconv.ParseFloat(text, 64)
			return parquet.DoubleValue(f), err
		}
	case kind == record.Decimal && !s.unlimited() && !s.notPlain && s.precision() <= mostParquetDigits:
		return parquetDecimal(s.precision(), s.fraction)
	case kind == record.Date:
		return parquet.Date(), func(text string) (parquet.Value, error) {
			at, err := time.Parse(time.DateOnly, text)
			return parquet.Int32Value(int32(at.Unix() / (24 * 60 * 60))), err
		}
	case kind.IsTime() && s.fraction <= 6:
		return parquet.TimestampAdjusted(parquet.Microsecond, kind == record.Instant), countingTime(time.Time.UnixMicro)
	case kind.IsTime() && !s.distant:
		return parquet.TimestampAdjusted(parquet.Nanosecond, kind == record.Instant), countingTime(time.Time.UnixNano)
	case kind == record.Binary:
		return parquet.Leaf(parquet.ByteArrayType), asBytes
	case kind == record.JSON:
		return parquet.JSON(), asBytes
	}
	return parquet.String(), asBytes
}

func asBytes(text string) (parquet.Value, error) { return parquet.ByteArrayValue([]byte(text)), nil }

func countingTime(count func(time.Time) int64) converter {
	return func(text string) (parquet.Value, error) {
		at, err := time.Parse(sqldb.TimestampLayout, strings.TrimSuffix(text, "Z"))
		return parquet.Int64Value(count(at)), err
	}
}

func parquetDecimal(precision, scale int) (parquet.Node, converter) {
	unscaled := func(text string) string {
		whole, fraction, _ := strings.Cut(text, ".")
		return whole + fraction + strings.Repeat("0", scale-len(fraction))
	}
	switch {
	case precision <= 9:
		return parquet.Decimal(scale, precision, parquet.Int32Type), func(text string) (parquet.Value, error) {
			n, err := strconv.ParseInt(unscaled(text), 10, 32)
			return parquet.Int32Value(int32(n)), err
		}
	case precision <= 18:
		return parquet.Decimal(scale, precision, parquet.Int64Type), func(text string) (parquet.Value, error) {
			n, err := strconv.ParseInt(unscaled(text), 10, 64)
			return parquet.Int64Value(n), err
		}
	}
	size := 16
	if precision > 38 {
		size = 32
	}
	modulus := new(big.Int).Lsh(big.NewInt(1), uint(8*size))
	return parquet.Decimal(scale, precision, parquet.FixedLenByteArrayType(size)), func(text string) (parquet.Value, error) {
		n, ok := new(big.Int).SetString(unscaled(text), 10)
		if !ok {
			return parquet.Value{}, fmt.Errorf("%q is not a decimal", text)
		}
		// The remainder is the two's complement.
		return parquet.FixedLenByteArrayValue(n.Mod(n, modulus).FillBytes(make([]byte, size))), nil
	}
}
