package sqldb

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/golang-sql/civil"
	mssql "github.com/microsoft/go-mssqldb"
)

func (c *Conn) sqlServerPlan(ctx context.Context, query string, args []any) (accesses []access, err error) {
	if _, err := c.ExecContext(ctx, "SET SHOWPLAN_XML ON"); err != nil {
		return nil, err
	}
	defer func() {
		// Left on, it would answer every later query with a plan.
		if _, off := c.ExecContext(ctx, "SET SHOWPLAN_XML OFF"); off != nil {
			c.hangUp()
			err = cmp.Or(err, off)
		}
	}()
	var document string
	if err := c.QueryRowContext(ctx, withLiterals(query, args)).Scan(&document); err != nil {
		return nil, err
	}
	return readShowplan(document)
}

var sqlServerParameter = regexp.MustCompile(`(?s)'[^']*'|"[^"]*"|\[(?:[^\]]|\]\])*\]|--[^\n]*|/\*.*?\*/|@p\d+\b`)

// withLiterals writes arguments into a query, each of its own type. With parameters it would be a call of
// sp_executesql, which SHOWPLAN_XML does not run and so cannot be relied on to plan; variables would hide the values.
func withLiterals(query string, args []any) string {
	return sqlServerParameter.ReplaceAllStringFunc(query, func(token string) string {
		n, err := strconv.Atoi(strings.TrimPrefix(token, "@p"))
		if err != nil || n < 1 || n > len(args) {
			return token
		}
		quoted := "'" + strings.ReplaceAll(fmt.Sprint(args[n-1]), "'", "''") + "'"
		switch v := args[n-1].(type) {
		case nil:
			return "NULL"
		case int64, int:
			return fmt.Sprintf("CAST(%d AS bigint)", v)
		case bool:
			return "CAST(" + quoted + " AS bit)"
		case float64:
			return "CAST(" + quoted + " AS float)"
		case []byte:
			return fmt.Sprintf("0x%x", v)
		case civil.DateTime:
			return "CAST(" + quoted + " AS datetime2)"
		case time.Time:
			return v.Format("CAST('2006-01-02T15:04:05.9999999-07:00' AS datetimeoffset)")
		case mssql.VarChar:
			return quoted
		}
		return "N" + quoted
	})
}

var convertedColumn = regexp.MustCompile(`CONVERT_IMPLICIT\([^\[@]*\[[^@]`)

func readShowplan(document string) (accesses []access, err error) {
	decoder := xml.NewDecoder(strings.NewReader(document))
	// It is UTF-8 by now, whatever it says.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	var operator func(string) string
	converts := false
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		element, _ := token.(xml.StartElement)
		attributes := slices.Clone(element.Attr)
		attribute := func(name string) string {
			if i := slices.IndexFunc(attributes, func(a xml.Attr) bool { return a.Name.Local == name }); i >= 0 {
				return attributes[i].Value
			}
			return ""
		}
		switch element.Name.Local {
		case "RelOp":
			operator = attribute
		case "PlanAffectingConvert":
			converts = converts || attribute("ConvertIssue") == "Seek Plan"
		case "ScalarOperator":
			converts = converts || (operator != nil && readsTable(operator("PhysicalOp")) && convertedColumn.MatchString(attribute("ScalarString")))
		case "Object":
			if alias := strings.Trim(attribute("Alias"), "[]"); operator != nil && readsTable(operator("PhysicalOp")) && alias != keysAlias {
				a := access{alias: alias, Plan: Plan{Scans: strings.HasSuffix(operator("PhysicalOp"), "Scan"), Index: strings.Trim(attribute("Index"), "[]")}}
				rows, _ := strconv.ParseFloat(operator("EstimateRows"), 64)
				repeats, _ := strconv.ParseFloat(operator("EstimateRebinds"), 64)
				// A key lookup fetches rows that a seek has already counted.
				if attribute("TableReferenceId") != "-1" {
					a.Rows = rows * (1 + repeats)
				}
				accesses = append(accesses, a)
			}
		}
	}
	if operator == nil {
		return nil, errors.New("the server gave no plan")
	}
	return append(accesses, access{Plan: Plan{Converts: converts}}), nil
}

func readsTable(operator string) bool {
	return operator == "Table Scan" || strings.HasSuffix(operator, "Index Scan") || strings.HasSuffix(operator, "Index Seek")
}
