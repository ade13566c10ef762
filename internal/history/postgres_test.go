package history

import (
	"net/url"
	"strings"
	"testing"

	"makespan/internal/sqldb/sqldbtest"
)

func TestAStoreThatOpensTakesAnyText(t *testing.T) {
	address := sqldbtest.Postgres(t)
	exec := sqldbtest.Writer(t, address)
	for name, c := range map[string]struct {
		server, client string
		opens          bool
	}{
		"bytes":     {"SQL_ASCII", "SQL_ASCII", true},
		"latin":     {"LATIN1", "LATIN1", true},
		"converted": {"LATIN1", "UTF8", false},
		"multibyte": {"EUC_JP", "EUC_JP", false},
	} {
		other, err := url.Parse(address)
		if err != nil {
			t.Fatal(err)
		}
		other.Path += "_" + name
		exec("CREATE DATABASE "+other.Path[1:]+" TEMPLATE template0 LOCALE 'C' ENCODING '"+c.server+"'",
			"ALTER DATABASE "+other.Path[1:]+" SET client_encoding = '"+c.client+"'")
		store, err := Open(t.Context(), other.String(), Options{Create: true})
		if err != nil {
			if c.opens || !strings.Contains(err.Error(), "cannot hold all text") {
				t.Errorf("%s: %v", name, err)
			}
			continue
		}
		if _, err := store.NewWriter().Flush(t.Context(), &Cursor{Source: "s", Position: Storable("…\x00😀")}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		_ = store.Close()
	}
}
