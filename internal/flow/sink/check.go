package sink

import (
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"makespan/internal/record"
)

var errNotJSON = errors.New("it is not valid JSON")

// checkRow returns the first fault in a row or its lists, with the field's name.
func checkRow(fields []record.Field, row record.Row, check func(*record.Field, record.Value) error) error {
	for i, v := range row {
		err := check(&fields[i], v)
		for _, item := range v.Rows() {
			if err == nil {
				err = checkRow(fields[i].Fields, item, check)
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", fields[i].Name, err)
		}
	}
	return nil
}

func checkText(_ *record.Field, v record.Value) error {
	switch {
	case (v.Kind == record.Text || v.Kind == record.JSON) && !utf8.ValidString(v.Text):
		return record.ErrNotUTF8
	case v.Kind == record.JSON && !json.Valid([]byte(v.Text)):
		return errNotJSON
	}
	return nil
}
