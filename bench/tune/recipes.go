package main

import (
	"testing"

	"makespan/internal/sqldb/sqldbtest"
)

// A recipe takes statistics on 300 keys, and then adds 8% more rows under many new keys. The source has 5,000 of those.
type recipe struct {
	name    string
	address func(testing.TB) string
	build   []string
	analyse string
}

var recipes = []recipe{
	{"PostgreSQL", sqldbtest.Postgres, []string{
		"CREATE TABLE stale WITH (autovacuum_enabled = false) AS SELECT g id, 1000000 + g % 300 k, md5(g::text) txt FROM generate_series(1, 2000000) g",
		"CREATE INDEX ON stale (k)",
		"VACUUM ANALYZE stale",
		"INSERT INTO stale SELECT 2000000 + g, g % 40000, md5(g::text) FROM generate_series(1, 160000) g",
		"CREATE TABLE customer AS SELECT g id, g * 7919 % 40000 k, g % 10 region FROM generate_series(1, 5000) g",
	}, "ANALYZE stale"},
	{"MariaDB", sqldbtest.MariaDB, []string{
		"CREATE TABLE stale (id int PRIMARY KEY, k int NOT NULL, txt char(32), KEY (k)) STATS_AUTO_RECALC = 0",
		"INSERT INTO stale SELECT seq, 1000000 + seq % 300, md5(seq) FROM seq_1_to_1000000",
		"ANALYZE TABLE stale",
		"INSERT INTO stale SELECT 1000000 + seq, seq % 20000, md5(seq) FROM seq_1_to_80000",
		"CREATE TABLE customer AS SELECT seq id, seq * 7919 % 20000 k, seq % 10 region FROM seq_1_to_5000",
	}, "ANALYZE TABLE stale"},
	{"SQLite", sqldbtest.SQLite, []string{
		"CREATE TABLE stale (id integer PRIMARY KEY, k int, txt text)",
		"WITH RECURSIVE s (g) AS (SELECT 1 UNION ALL SELECT g + 1 FROM s WHERE g < 1000000) INSERT INTO stale SELECT g, 1000000 + g % 300, hex(randomblob(16)) FROM s",
		"CREATE INDEX stale_k ON stale (k)",
		"ANALYZE",
		"WITH RECURSIVE s (g) AS (SELECT 1 UNION ALL SELECT g + 1 FROM s WHERE g < 80000) INSERT INTO stale SELECT 1000000 + g, g % 20000, hex(randomblob(16)) FROM s",
		"CREATE TABLE customer AS SELECT id, id * 7919 % 20000 k, id % 10 region FROM stale WHERE id <= 5000",
	}, "ANALYZE"},
}
