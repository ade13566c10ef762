package sink

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"makespan/internal/record"
)

func TestTextFormatsKeepValues(t *testing.T) {
	fields := []record.Field{{Name: "=v", Fields: idOnly}}
	rows, wantJSON, wantCSV := []record.Row{}, "", "'=v\n"
	for _, c := range []struct {
		value     record.Value
		json, csv string
	}{
		{record.Value{}, `null`, ``},
		{text(""), `""`, `""`},
		{text("é,\"\n\\x"), `"é,\"\n\\x"`, "\"é,\"\"\n\\x\""},
		{text("=1+1"), `"=1+1"`, `'=1+1`},
		{integer("18446744073709551615"), `18446744073709551615`, `18446744073709551615`},
		{value(record.Decimal, "-0.10"), `-0.10`, `-0.10`},
		{value(record.Decimal, "-.5"), `-0.5`, `-.5`},
		{value(record.Float, "1e+300"), `1e+300`, `1e+300`},
		{value(record.Float, "-Infinity"), `"-Infinity"`, `-Infinity`},
		{value(record.Decimal, "NaN"), `"NaN"`, `NaN`},
		{value(record.Bool, "true"), `true`, `true`},
		{value(record.Binary, "\xff\x00"), `"/wA="`, `/wA=`},
		{value(record.JSON, "[1.10,\n \"a b\"]"), `[1.10,"a b"]`, `"[1.10,""a b""]"`},
		{list(), `[]`, `[]`},
		{list(record.Row{integer(1)}, record.Row{{}}), `[{"id":1},{"id":null}]`, `"[{""id"":1},{""id"":null}]"`},
	} {
		rows, wantJSON, wantCSV = append(rows, record.Row{c.value}), wantJSON+`{"=v":`+c.json+"}\n", wantCSV+c.csv+"\n"
	}
	rows = append([]record.Row{{text("a\xff")}, {list(record.Row{text("\xff")})}, {value(record.JSON, "{")}}, rows...)
	for name, want := range map[string]string{"a.ndjson": wantJSON, "a.CSV": wantCSV} {
		o := toFile(t, name, fields)
		reasons := publish(t, o, rows...)
		same(t, want, contents(t, o.File))
		same(t, 3, len(reasons))
		same(t, "=v: id: the text is not valid UTF-8", reasons[1])
	}
}

func TestRejectedRowIsStillJSON(t *testing.T) {
	data, err := record.NewJSONWriter(idOnly).Append(nil, record.Row{text("\xff")})
	fails(t, err, "UTF-8")
	same(t, `{"id":{"base64":"/w=="}}`, string(data))
}

func openParquet(t *testing.T, path string) *parquet.File {
	t.Helper()
	data := contents(t, path)
	file, err := parquet.OpenFile(strings.NewReader(data), int64(len(data)))
	must(t, err)
	return file
}

func TestParquetTypes(t *testing.T) {
	decimal := func(precision, scale int) record.Field {
		return record.Field{Kind: record.Decimal, Precision: precision, Scale: scale}
	}
	var fields []record.Field
	var types, values []string
	rows := make([]record.Row, 2)
	for i, c := range []struct {
		field      record.Field
		a, b       record.Value
		kind, want string
	}{
		{decimal(5, 2), value(record.Decimal, "-1.5"), record.Value{}, "DECIMAL(5,2)", "-150"},
		{decimal(18, 0), value(record.Decimal, "7"), record.Value{}, "DECIMAL(18,0)", "7"},
		{decimal(30, 1), value(record.Decimal, "-0.2"), record.Value{}, "DECIMAL(30,1)", strings.Repeat("\xff", 15) + "\xfe"},
		{decimal(0, 0), value(record.Decimal, "1.10"), record.Value{}, "STRING", "1.10"},
		{record.Field{Kind: record.Date}, value(record.Date, "1969-12-31"), record.Value{}, "DATE", "-1"},
		{record.Field{Kind: record.Instant}, value(record.Instant, "1970-01-01T00:00:01.5Z"), record.Value{}, "TIMESTAMP(isAdjustedToUTC=true,unit=MICROS)", "1500000"},
		{record.Field{}, value(record.Timestamp, "1970-01-01T00:00:00.0000001"), record.Value{}, "TIMESTAMP(isAdjustedToUTC=false,unit=NANOS)", "100"},
		{record.Field{}, integer(1), integer("18446744073709551615"), "INT(64,false)", "1"},
		{record.Field{}, integer(1), value(record.Float, "0.5"), "DOUBLE", "1"},
		{record.Field{}, integer("9007199254740993"), value(record.Float, "0.5"), "STRING", "9007199254740993"},
		{record.Field{}, integer(12), value(record.Decimal, "0.5"), "DECIMAL(3,1)", "120"},
		{record.Field{}, text(""), integer(1), "STRING", ""},
	} {
		c.field.Name = fmt.Sprint(99-i, " a.b,c")
		fields, types, values = append(fields, c.field), append(types, c.field.Name+c.kind), append(values, c.want)
		rows[0], rows[1] = append(rows[0], c.a), append(rows[1], c.b)
	}
	notNumber, notDate := make(record.Row, len(fields)), make(record.Row, len(fields))
	notNumber[0], notDate[4] = value(record.Decimal, "NaN"), text("infinity")
	o := toFile(t, "a.parquet", fields)
	same(t, 2, len(publish(t, o, append(rows, notNumber, notDate)...)))
	file, read := openParquet(t, o.File), make([]parquet.Row, 1)
	_, err := file.RowGroups()[0].Rows().ReadRows(read)
	must(t, err)
	for i, f := range file.Schema().Fields() {
		same(t, types[i], f.Name()+f.Type().String())
		same(t, values[i], read[0][i].String())
	}
}

func TestParquetNestsLists(t *testing.T) {
	type leaf struct {
		ID *int64 `parquet:"id"`
	}
	type item struct {
		Name   string `parquet:"name,optional"`
		Leaves []leaf `parquet:"leaves,list,optional"`
	}
	type top struct {
		Items []item `parquet:"items,list,optional"`
		ID    int64  `parquet:"id,optional"`
	}
	items := []record.Field{{Name: "name"}, {Name: "leaves", Kind: record.List, Fields: idOnly}}
	o := toFile(t, "a.parquet", []record.Field{{Name: "items", Kind: record.List, Fields: items}, idOnly[0]})
	publish(t, o,
		record.Row{list(record.Row{text("a"), list(record.Row{integer(5)}, record.Row{{}})}, record.Row{text("b"), list()}), integer(1)},
		record.Row{list(), integer(2)})
	got, err := parquet.ReadFile[top](o.File)
	must(t, err)
	same(t, []top{{[]item{{"a", []leaf{{new(int64(5))}, {}}}, {"b", []leaf{}}}, 1}, {[]item{}, 2}}, got)
	must(t, os.Remove(o.File))
	publish(t, o)
	same(t, int64(0), openParquet(t, o.File).NumRows())
}

// BenchmarkEncodeJSONLines encodes 100,000 rows with 1.15 million nested ones.
func BenchmarkEncodeJSONLines(b *testing.B) {
	nested := []record.Field{{Name: "id"}, {Name: "customer_id"}, {Name: "status"}, {Name: "amount"}}
	s := open(b, toFile(b, "a.jsonl", []record.Field{{Name: "id"}, {Name: "name"}, {Name: "orders", Kind: record.List, Fields: nested}}))
	rows := make([]record.Row, 100_000)
	for i := range rows {
		items := make([]record.Row, 11+i%2)
		for j := range items {
			items[j] = record.Row{integer(i*12 + j), integer(i), text("dispatched"), value(record.Decimal, "1234.50")}
		}
		rows[i] = record.Row{integer(i), text(fmt.Sprint("Customer ", i)), list(items...)}
	}
	for b.Loop() {
		for i := 0; i < len(rows); i += 1000 {
			s.Encode(rows[i:i+1000], nil)
		}
	}
}
