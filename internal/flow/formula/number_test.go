package formula

import (
	"flag"
	"fmt"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"makespan/internal/record"
)

func TestArithmeticAgreesWithBig(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	numbers := rapid.OneOf(
		rapid.Map(rapid.Int64(), func(n int64) record.Value { return value(record.Integer, fmt.Sprint(n)) }),
		rapid.Map(rapid.Uint64(), func(n uint64) record.Value { return value(record.Integer, fmt.Sprint(n)) }),
		rapid.Map(rapid.StringMatching(`-?(0|[1-9][0-9]{0,24})\.[0-9]{1,24}`), func(s string) record.Value { return value(record.Decimal, s) }),
	)
	fields := []record.Field{{Name: "a"}, {Name: "b"}}
	rat := func(text string) *big.Rat { r, _ := new(big.Rat).SetString(text); return r }
	rapid.Check(t, func(rt *rapid.T) {
		for range 10 {
			row := record.Row{numbers.Draw(rt, "a"), numbers.Draw(rt, "b")}
			a, b := rat(row[0].Text), rat(row[1].Text)
			run := func(text string) *big.Rat {
				got, err := mustCompile(t, text, fields).Value(row)
				if err != nil {
					rt.Fatalf("%s: %v", text, err)
				}
				return rat(got.Text)
			}
			wants := map[string]*big.Rat{
				"a + b": new(big.Rat).Add(a, b), "a - b": new(big.Rat).Sub(a, b), "a * b": new(big.Rat).Mul(a, b),
				"abs(a)": new(big.Rat).Abs(a), "round(a, 2)": rat(a.FloatString(2)), "a - (" + row[0].Text + ")": new(big.Rat),
				"a < b ? -1 : a == b ? 0 : 1": big.NewRat(int64(a.Cmp(b)), 1),
			}
			if b.Sign() != 0 {
				exact := new(big.Rat).Quo(a, b)
				whole := new(big.Rat).SetInt(new(big.Int).Quo(exact.Num(), exact.Denom()))
				wants["a % b"] = new(big.Rat).Sub(a, whole.Mul(whole, b))
				miss := new(big.Rat).Sub(run("a / b"), exact)
				if miss.Abs(miss).Mul(miss, rat("1e19")).Cmp(exact.Abs(exact)) > 0 {
					rt.Fatalf("a / b = %s", run("a / b").FloatString(60))
				}
			}
			for text, want := range wants {
				if got := run(text); got.Cmp(want) != 0 {
					rt.Fatalf("%s = %s; want %s", text, got, want)
				}
			}
			if want, _ := a.Float64(); toFloat(decode(row[0])) != want {
				rt.Fatalf("float(a) is not %v", want)
			}
		}
	})
}
