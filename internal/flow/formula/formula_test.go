package formula

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"makespan/internal/record"
)

var accountFields = []record.Field{{Name: "id", Kind: record.Integer}, {Name: "balance", Kind: record.Decimal}, {Name: "open", Kind: record.Bool}}

func value(kind record.Kind, text string) record.Value { return record.Value{Kind: kind, Text: text} }

func customer() (fields []record.Field, row record.Row) {
	add := func(field record.Field, v record.Value) { fields, row = append(fields, field), append(row, v) }
	typed := func(name string, kind record.Kind, text string) {
		add(record.Field{Name: name, Kind: kind}, value(kind, text))
	}
	typed("name", record.Text, " Zoë ")
	typed("country", record.Text, "GB")
	typed("odd name", record.Integer, "7")
	typed("big", record.Integer, "9223372036854775807")
	typed("ratio", record.Float, "0.1")
	typed("nan", record.Decimal, "NaN")
	typed("born", record.Date, "2025-03-01")
	typed("seen", record.Timestamp, "2025-03-01T02:00:00.25")
	typed("sent", record.Instant, "2025-03-01T02:00:00Z")
	typed("doc", record.JSON, `{"a":1}`)
	add(record.Field{Name: "balance", Kind: record.Decimal, Precision: 9, Scale: 2, Origin: &record.Origin{Type: "numeric"}}, value(record.Decimal, "100.50"))
	add(record.Field{Name: "huge", Kind: record.Integer, Unsigned: true}, value(record.Integer, "18446744073709551615"))
	add(record.Field{Name: "tiny", Kind: record.Integer, Origin: &record.Origin{Type: "TINYINT"}}, value(record.Integer, "1"))
	add(record.Field{Name: "ends", Kind: record.Date}, value(record.Text, "infinity"))
	add(record.Field{Name: "email", Kind: record.Text}, record.Value{})
	add(record.Field{Name: "age", Kind: record.Integer}, record.Value{})
	add(record.Field{Name: "lite_flag"}, value(record.Integer, "1"))
	add(record.Field{Name: "lite_time"}, value(record.Text, "2025-03-01 02:00:00"))
	add(record.Field{Name: "accounts", Kind: record.List, Fields: accountFields}, record.ListOf(&[]record.Row{
		{value(record.Integer, "1"), value(record.Decimal, "10.10"), value(record.Bool, "true")},
		{value(record.Integer, "2"), {}, {}},
		{value(record.Integer, "3"), value(record.Decimal, "9.20"), value(record.Bool, "false")},
	}))
	add(record.Field{Name: "empty", Kind: record.List, Fields: accountFields}, record.ListOf(nil))
	return fields, row
}

func show(v record.Value) string {
	text := v.Kind.String() + " " + v.Text
	for _, row := range v.Rows() {
		text += row[0].Text
	}
	return strings.TrimSuffix(text, " ")
}

func TestValue(t *testing.T) {
	fields, row := customer()
	for want, texts := range map[string][]string{
		"boolean true": {
			`len(accounts) > 0`, `country == "GB" && balance >= 100.50`, `0.1 + 0.2 == 0.3`, `"é" != "" && 1.000000000000000000001 > 1`,
			`huge == 18446744073709551615`, `huge > 18446744073709551614`, `big + 1 > big`, `-9223372036854775808 < -big`,
			`9007199254740993 > float(9007199254740992)`, `ratio == 0.1`, `nan > huge`, `balance in [100.5, 2]`, `1 < balance < 200`,
			`email == nil`, `nil != name`, `age > 1 || true`, `country in ["GB", nil]`, `country not in ["a"]`, `name matches "Z.ë"`,
			`born < seen`, `sent < seen`, `born == "2025-03-01"`, `sent == "2025-03-01T03:00:00+01:00"`, `born in ["2025-03-01"]`,
			`date(seen) == date("2025-03-01")`, `ends > born`, `ends > "2025-01-01"`, `born != "0000-00-00"`, `now() > sent`,
			`lite_flag == true`, `lite_flag && tiny`, `lite_time == sent`, `lite_time > date("2025-03-01")`,
			`any(accounts, .balance > 10)`, `none(empty, .open)`, `all(empty, .open)`, `one(accounts, .open)`, `hasPrefix(country, "G")`,
			`any(accounts, {let id = .id; any(accounts, .id > id + 1)})`, `3 in map(accounts, .id)`,
		},
		"boolean false": {`age > 1 && false`, `false && 1 / (big - big) > 1`, `all(accounts, .open)`, `any(accounts, .balance > 99)`, `age in []`},
		"null": {
			`age + 1`, `-age`, `email + "a"`, `upper(email)`, `len(email)`, `email != "a"`, `email == email`, `not (age > 1)`, `age > 1 && true`,
			`false || age > 1`, `email contains "a"`, `email in ["a"]`, `country not in ["a", nil]`, `sum(empty, .balance)`, `string(age)`,
			`max(map(empty, .id))`, `first(empty).id`, `accounts[9].id`, `all(accounts, .balance > 0)`, `round(age, 2)`, `date(email)`,
		},
		"integer 3":                        {`len(trim(name))`, `7 % 4`, `last(accounts).id`, `find(accounts, !.open).id`, `int("3.9")`, `month(born)`, `max(1, age, 3)`, `abs(-3)`, `age > 1 ? 2 : 3`},
		"integer 7":                        {`$env["odd name"]`, `age ?? 7`, `big * 7 - big * 7 + 7`, `count(accounts, .open) + 6`},
		"integer 18446744073709551615":     {`huge`, `true ? huge : nil`},
		"decimal 18446744073709551616":     {`huge + 1`, `2 ** 64`},
		"decimal 120.600":                  {`balance * 1.2`},
		"decimal 19.30":                    {`sum(accounts, .balance)`},
		"decimal 9.65":                     {`mean(map(accounts, .balance))`},
		"decimal 9.20":                     {`min(map(accounts, .balance))`},
		"decimal 3.5":                      {`7 / 2`},
		"decimal 0.66666666666666666667":   {`2 / 3`},
		"decimal -1.01":                    {`round(-1.005, 2)`},
		"decimal 100":                      {`floor(balance)`, `accounts[1].balance ?? 100`},
		"decimal NaN":                      {`nan + 1`},
		"float 0.30000000000000004":        {`ratio + 0.2`},
		"text ZOË":                         {`upper(trim(name))`, `upper(name[1:4])`},
		"text GB":                          {`email ?? country`, `replace(country, "", "x")`, `join(split("G,B", ","), "")`, `trimPrefix("xGB", "x")`, `replace("GX", "X", "B")`},
		"text GB 100.50":                   {`country + " " + string(balance)`},
		"date 2025-03-01":                  {`date(sent)`, `date(lite_time)`, `max(born, date("2020-01-01"))`},
		"timestamp 2025-03-02T02:00:00.25": {`seen + duration("24h")`},
		"instant 2025-03-01T02:00:00Z":     {`sent ?? sent`, `instant(lite_time)`},
		"list 1":                           {`filter(accounts, .open)`, `take(accounts, 1)`},
		"list 312":                         {`sortBy(accounts, .balance)`},
		"list 132":                         {`sortBy(accounts, .balance, "desc")`},
		"list 321":                         {`reverse(accounts)`},
		"JSON [10.10,null,9.20]":           {`map(accounts, .balance)`},
		`JSON ["a","b"]`:                   {`uniq(["b", "a", nil, "b"])`, `sort(["b", "a"])`},
	} {
		for _, text := range texts {
			f, err := Compile(text, fields)
			if err != nil {
				t.Errorf("%s: %v", text, err)
				continue
			}
			got, err := f.Value(row)
			if err != nil || show(got) != want {
				t.Errorf("%s = %s, %v; want %s", text, show(got), err, want)
			}
			if kind := f.Field().Kind; kind != record.Null && got.Kind != record.Null && kind != got.Kind {
				t.Errorf("%s promised %s and gave %s", text, kind, got.Kind)
			}
			if want == "null" || strings.HasPrefix(want, "boolean") {
				if holds, err := f.Holds(row); err != nil || holds != (want == "boolean true") {
					t.Errorf("%s holds: %v, %v", text, holds, err)
				}
			}
		}
	}
}

func TestCompileRefuses(t *testing.T) {
	fields, _ := customer()
	for text, want := range map[string]string{
		` `:                             "empty",
		`nme`:                           `no field "nme"; the fields are name, country`,
		`email == null`:                 "NULL is written nil",
		`any(accounts, .opn)`:           `no field "opn"; their fields are id, balance, open`,
		`accounts.id`:                   "to reach its rows",
		`country = "GB"`:                "compare with ==",
		`max(accounts, .balance)`:       "max(map(",
		"1 +\n":                         "unexpected",
		`country > 1`:                   "text cannot be compared with an integer",
		`balance in ["a"]`:              "cannot be compared",
		`doc == "a"`:                    "JSON cannot be compared",
		`name + 1`:                      "use string()",
		`born > "01/02/2025"`:           "not a date",
		`date("2025-01-01T10:00:00")`:   "drop the time",
		`first(accounts)`:               "a field cannot hold",
		`filter(accounts, .balance)`:    "needs true or false",
		`count(accounts)`:               "len gives",
		`sortBy(accounts, .id, "down")`: "asc",
		`median([1])`:                   "no function",
		`upper()`:                       "too few",
		`name matches "("`:              "regexp",
		`{a: 1}`:                        "cannot use",
		`1e-999999999`:                  "not a number",
	} {
		if _, err := Compile(text, fields); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: %v; want one line with %q", text, err, want)
		}
	}
}

func TestCompileCondition(t *testing.T) {
	fields, _ := customer()
	for text, ok := range map[string]bool{`len(accounts)`: false, `name`: false, `accounts`: false, `big`: false, `tiny`: true, `lite_flag`: true, `age > 1`: true} {
		if _, err := CompileCondition(text, fields); (err == nil) != ok {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestValueFails(t *testing.T) {
	fields, row := customer()
	for text, want := range map[string]string{
		`big + 1`:               "too big",
		`abs(-big - 1)`:         "too big",
		`balance / 0`:           "division by zero",
		`ratio / 0.0`:           "division by zero",
		`big % 0`:               "division by zero",
		`ratio * 1e308 * 1e308`: "out of a float's range",
		`big ** big`:            "too many digits",
		`lite_time > 1`:         "cannot be compared with the number 1",
		`lite_flag in ["1"]`:    "cannot be compared",
		`lite_flag + lite_time`: "not a number",
		`upper(lite_flag)`:      "not text",
		`!lite_time`:            "neither true nor false",
		`int(name)`:             "not a number",
		`name > born`:           "not a date",
	} {
		if _, err := mustCompile(t, text, fields).Value(row); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v; want %q", text, err, want)
		}
	}
	if _, err := mustCompile(t, `big > 1`, fields).Holds(nil); err == nil {
		t.Error("a short row gave no error")
	}
}

func TestField(t *testing.T) {
	fields, _ := customer()
	balance := fields[record.Index(fields, "balance")]
	balance.Name = ""
	for text, want := range map[string]record.Field{
		`balance`:                        balance,
		`balance * 2`:                    {Kind: record.Decimal},
		`take(sortBy(accounts, .id), 2)`: {Kind: record.List, Fields: accountFields},
		`lite_flag + 1`:                  {},
		`born ?? seen`:                   {},
		`email ?? name`:                  {Kind: record.Text},
	} {
		if diff := cmp.Diff(want, mustCompile(t, text, fields).Field()); diff != "" {
			t.Errorf("%s: %s", text, diff)
		}
	}
}

func TestConcurrentUse(t *testing.T) {
	f := mustCompile(t, `let n = id; sum([1, 2], # * n)`, accountFields)
	var group sync.WaitGroup
	for worker := range 4 {
		group.Go(func() {
			for range 500 {
				if got, err := f.Value(record.Row{value(record.Integer, fmt.Sprint(worker))}); err != nil || got.Text != fmt.Sprint(3*worker) {
					t.Errorf("worker %d got %s, %v", worker, got.Text, err)
				}
			}
		})
	}
	group.Wait()
}

func mustCompile(t testing.TB, text string, fields []record.Field) *Formula {
	t.Helper()
	f, err := Compile(text, fields)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return f
}

func BenchmarkHolds(b *testing.B) {
	fields, row := customer()
	for _, text := range []string{`len(accounts) > 0`, `country == "GB"`, `balance >= 100.50`, `balance > 100`, `seen > "2025-01-01"`, `sum(accounts, .balance) > 0`} {
		f := mustCompile(b, text, fields)
		b.Run(text, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if holds, err := f.Holds(row); !holds {
					b.Fatal(err)
				}
			}
		})
	}
}
