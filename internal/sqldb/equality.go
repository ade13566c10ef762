package sqldb

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/shopspring/decimal"

	"makespan/internal/record"
)

// typed is whichever of the two gives the key its type.
func (k *keyColumn) typed() record.Field {
	if k.native {
		return k.field
	}
	return k.column
}

func onPostgres(k *keyColumn) {
	switch k.sentAs = k.column.Origin.Type; {
	case k.native:
		k.sentAs = k.field.Origin.Type
		if collation := k.field.Origin.Collation; collation != "" && k.column.Origin.Collation == "" {
			k.left += " COLLATE " + collation
		}
	case k.kind == record.Integer:
		k.sentAs = "bigint"
	case k.kind.IsTime() && k.column.Kind == record.Instant:
		k.sentAs = "timestamptz"
	case k.kind.IsTime():
		k.sentAs = "timestamp"
	}
}

func onMySQL(k *keyColumn) {
	typed := k.typed()
	switch k.sentAs = "VARCHAR CHARACTER SET utf8mb4"; {
	case k.kind == record.Integer && typed.Unsigned:
		k.sentAs = "BIGINT UNSIGNED"
	case k.kind == record.Integer:
		k.sentAs = "BIGINT"
	case k.kind == record.Decimal:
		k.sentAs = fmt.Sprintf("DECIMAL(65, %d)", typed.Scale)
	case k.kind == record.Float:
		k.sentAs = "DOUBLE"
	case k.kind.IsTime():
		k.sentAs = "DATETIME(6)"
	case k.kind == record.Binary:
		k.right = "UNHEX(%s)"
	case typed.Origin.Type == "TIME":
		k.sentAs = "TIME(6)"
	case k.column.Kind == record.Binary:
		k.right = "CONVERT(%s USING " + charsetOf(typed.Origin.Collation) + ")"
	case k.column.Origin.Collation != "binary":
		collation := k.column.Origin.Collation
		if k.native && outranks(k.field.Origin.Collation, collation) {
			collation = k.field.Origin.Collation
			k.left = fmt.Sprintf("CONVERT(%s USING %s) COLLATE %s", k.left, charsetOf(collation), collation)
		}
		converted := "CONVERT(%s USING " + charsetOf(collation) + ")"
		if k.right = converted + " COLLATE " + collation; charsetOf(collation) != "utf8mb4" {
			// What the character set lacks becomes a question mark, which would match one.
			k.guard = "CAST(CONVERT(" + converted + " USING utf8mb4) AS BINARY) = CAST(%s AS BINARY)"
		}
	}
}

func charsetOf(collation string) string {
	charset, _, _ := strings.Cut(collation, "_")
	return charset
}

// outranks reports whether MySQL compares two columns by the first one's collation.
func outranks(a, b string) bool {
	if charsetOf(a) == charsetOf(b) {
		return strings.HasSuffix(a, "_bin") && !strings.HasSuffix(b, "_bin")
	}
	breadth := func(collation string) int {
		switch charset := charsetOf(collation); {
		case charset == "ascii":
			return 0
		case slices.Contains([]string{"utf8mb4", "utf16", "utf16le", "utf32"}, charset):
			return 3
		case slices.Contains([]string{"utf8", "utf8mb3", "ucs2"}, charset):
			return 2
		}
		return 1
	}
	return a != "binary" && breadth(a) > breadth(b)
}

func onSQLServer(k *keyColumn) {
	typed := k.typed()
	name := typed.Origin.Type
	switch {
	case k.kind == record.Binary:
		k.right = "CONVERT(varbinary(8000), %s, 2)"
		return
	case k.kind == record.Integer:
		name = "bigint"
	case k.kind == record.Decimal && typed.Scale == 0 && strings.HasSuffix(name, "MONEY"):
		name = "decimal(38, 4)"
	case k.kind == record.Decimal:
		name = fmt.Sprintf("decimal(38, %d)", typed.Scale)
	case k.kind.IsTime() && !k.native:
		name = "datetime2"
	case k.kind.IsTime():
		// The old types round to their own precision, and refuse more digits than they hold.
		k.right = "CAST(TRY_CAST(%s AS datetime2) AS " + name + ")"
		return
	case k.column.Origin.Collation != "" && k.kind == record.Text:
		collated := "%s COLLATE " + k.column.Origin.Collation
		if k.right = "CAST(" + collated + " AS nvarchar(4000))"; IsNarrowText(k.column) {
			// Compared with nvarchar, the column would be converted and lose its index.
			k.right = "CAST(" + collated + " AS varchar(8000))"
			k.guard = "CAST(CAST(" + k.right + " AS nvarchar(4000)) AS varbinary(8000)) = CAST(%s AS varbinary(8000))"
		}
		return
	case k.kind == record.Text && strings.Contains(name, "CHAR"):
		name = "nvarchar(4000)"
	}
	k.right = "TRY_CAST(%s AS " + name + ")"
}

// onSQLite applies affinities itself, since the keys are no column and have none.
func onSQLite(k *keyColumn) {
	const asNumber = "CASE WHEN %s = CAST(%s AS NUMERIC) THEN CAST(%s AS NUMERIC) ELSE %s END"
	switch column := affinityOf(k.column); {
	case column == record.Decimal:
		k.right = asNumber
	case k.native && affinityOf(k.field) == record.Decimal && (column == record.Text || k.column.Origin.Type != ""):
		k.left = strings.ReplaceAll(asNumber, "%s", k.left)
	case column == record.Text && !k.native:
		k.right = "iif(typeof(%s) = 'blob', %s, CAST(%s AS TEXT))"
	}
}

// affinityOf returns Decimal for any numeric affinity, Text, or Binary for none.
func affinityOf(f record.Field) record.Kind {
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(f.Origin.Type, part) })
	}
	switch {
	case has("INT"):
		return record.Decimal
	case has("CHAR", "CLOB", "TEXT"):
		return record.Text
	case has("BLOB") || f.Origin.Type == "":
		return record.Binary
	}
	return record.Decimal
}

// convert returns a key's value as it is sent, or NULL if no value of the column can equal it.
func (k *keyColumn) convert(d Dialect, v record.Value) record.Value {
	switch {
	case v.Kind == record.Null || v.Kind == record.List:
		return record.Value{}
	case v.Kind == record.Bool && k.kind != record.Bool && k.kind != record.Text:
		v = v.AsInteger()
	case v.Kind == record.Instant && d == Postgres && !k.native, v.Kind.IsTime() && d != Postgres:
		v.Text = strings.Replace(strings.TrimSuffix(v.Text, "Z"), "T", " ", 1)
	case v.Kind == record.Float && d == MySQL && k.native && k.field.Origin.Type == "FLOAT":
		single, _ := strconv.ParseFloat(v.Text, 32)
		v.Text = floatText(single, 64)
	}
	switch {
	case d == SQLite:
		return forSQLite(v)
	case k.native:
		return v
	case k.kind.IsNumber():
		return k.asNumber(v)
	case k.kind == record.Binary:
		v.Kind = record.Binary
	case !utf8.ValidString(v.Text) || (d == Postgres && strings.Contains(v.Text, "\x00")):
		return record.Value{}
	case k.column.Kind == record.Instant && d == Postgres && v.Kind.IsTime():
		if v.Kind == record.Date {
			v.Text += " 00:00"
		}
		v.Text += "Z"
	case !v.Kind.IsTime():
		v.Kind = record.Text
	}
	return v
}

func forSQLite(v record.Value) record.Value {
	switch {
	case !v.Kind.IsNumber():
	case v.Text == "NaN":
		return record.Value{}
	case strings.HasSuffix(v.Text, "Infinity"):
		v.Text = strings.Replace(v.Text, "Infinity", "9e999", 1)
	}
	return v
}

// asNumber keeps a database from rounding or clipping a key into one that matches.
func (k *keyColumn) asNumber(v record.Value) record.Value {
	if _, err := strconv.ParseInt(v.Text, 10, 64); err == nil && v.Kind == record.Integer && !k.column.Unsigned {
		return v
	}
	number, err := decimal.NewFromString(strings.TrimSpace(v.Text))
	if err != nil || math.Abs(float64(number.Exponent())) > 400 {
		return record.Value{}
	}
	fits := (*big.Int).IsInt64
	if k.column.Unsigned {
		fits = (*big.Int).IsUint64
	}
	switch {
	case k.kind == record.Integer && (!number.IsInteger() || !fits(number.BigInt())):
		return record.Value{}
	case k.kind == record.Decimal && k.column.Precision > 0 && !number.Equal(number.Truncate(int32(k.column.Scale))):
		return record.Value{}
	}
	return record.Value{Kind: k.kind, Text: number.String()}
}
