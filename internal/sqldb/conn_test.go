package sqldb_test

import (
	"fmt"
	"testing"

	"makespan/internal/sqldb"
	"makespan/internal/sqldb/sqldbtest"
)

func TestValuesAndFieldsOfAConnection(t *testing.T) {
	for _, test := range []struct {
		address       func(testing.TB) string
		columns, row  string
		fields, texts string
	}{
		{
			sqldbtest.Postgres, `n numeric(30,2), b bytea, t timestamptz, w timestamp, d date, c char(3) COLLATE "C"`,
			`12345678901234567890.10, '\x00ff', '2025-03-01 02:00:00.25+05:30', '2025-03-01 02:00', 'infinity', 'a'`,
			`[integer integer] [decimal numeric] [binary bytea] [instant timestamp with time zone] [timestamp timestamp without time zone] [date date] [text bpchar"C"] `,
			`"1" "12345678901234567890.10" "\x00\xff" "2025-02-28T20:30:00.25Z" "2025-03-01T02:00:00" "infinity" "a  " `,
		},
		{
			sqldbtest.MariaDB, `n decimal(30,2), b varbinary(4), t timestamp(3), u bigint unsigned, d date, c char(3) COLLATE latin1_bin`,
			`12345678901234567890.10, x'00ff', '2025-03-01 02:00:00.25', 18446744073709551615, '0000-00-00', 'é'`,
			`[integer INTbinary] [decimal DECIMALbinary] [binary VARBINARYbinary] [instant TIMESTAMPbinary] [integer UNSIGNED BIGINTbinary] [date DATEbinary] [text CHARlatin1_bin] `,
			`"1" "12345678901234567890.10" "\x00\xff" "2025-03-01T02:00:00.25Z" "18446744073709551615" "0000-00-00" "é" `,
		},
		{sqldbtest.SQLite, `t datetime, b blob, f real`, `'2025-03-01 02:00', x'', 0.1`, `[null INT] [null DATETIME] [null BLOB] [null REAL] `, `"1" "2025-03-01 02:00" "" "0.1" `},
	} {
		address := test.address(t)
		database, _ := sqldb.Parse(address)
		table := database.Dialect.Quote("a\"b`.c")
		sqldbtest.Writer(t, address)("CREATE TABLE t (id int PRIMARY KEY, "+test.columns+")", "INSERT INTO t VALUES (1, "+test.row+")", "CREATE TABLE "+table+" (x int)")
		conn, err := database.Connect(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		if _, err := conn.All(t.Context(), "DELETE FROM "+table); err == nil {
			t.Errorf("%s let a reader write", database.Dialect)
		}
		relation, err := conn.Describe(t.Context(), "t", "")
		if err != nil {
			t.Fatal(err)
		}
		rows, err := conn.All(t.Context(), "SELECT "+relation.Selected("r")+" FROM "+relation.From+" AS r")
		if err != nil {
			t.Fatal(err)
		}
		fields, texts := "", ""
		for i, f := range relation.Fields {
			fields, texts = fields+fmt.Sprintf("[%s %s%s] ", f.Kind, f.Origin.Type, f.Origin.Collation), texts+fmt.Sprintf("%q ", rows[0][i].Text)
		}
		if fields != test.fields || texts != test.texts || fmt.Sprint(relation.Key) != "[0]" {
			t.Errorf("%s: key %v\n%s\n%s", database.Dialect, relation.Key, fields, texts)
		}
	}
}
