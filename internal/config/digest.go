package config

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"strings"
)

// digestOf identifies a job as it is written. Servers match runs to definitions by it, so it must outlast an upgrade.
func digestOf(name string, job any) string {
	text, _ := json.Marshal([]any{name, setKeys(reflect.ValueOf(job))}) // It holds only text and booleans.
	return fmt.Sprintf("%.6x", sha256.Sum256(text))
}

// setKeys turns each struct into a map of the YAML keys that are set. An empty list or variable is set.
func setKeys(v reflect.Value) any {
	keys := map[string]any{}
	switch v = reflect.Indirect(v); v.Kind() {
	case reflect.Invalid:
	case reflect.Map:
		for key, value := range v.Seq2() {
			keys[key.String()] = setKeys(value)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			switch key, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); {
			case value.IsZero():
			case field.Anonymous:
				maps.Copy(keys, setKeys(value).(map[string]any))
			default:
				keys[key] = setKeys(value)
			}
		}
	default:
		return v.Interface()
	}
	return keys
}
