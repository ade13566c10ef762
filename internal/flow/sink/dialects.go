package sink

import "makespan/internal/sqldb"

// dialectSQL is what differs between databases. An empty statement is not needed there. Queries about a table take the
// arguments that load.ask gives.
type dialectSQL struct {
	begin, savepoint, rollBack, release string
	// takeTurn makes two loads of a table wait for each other, where anyRow and DELETE would not.
	takeTurn, anyRow string
	// find returns a row if the table exists, with the reason if it has no transactions.
	find string
	// required lists the columns that need a value, unless a trigger might give one.
	required string
	// cascades lists the other tables that a DELETE would change.
	cascades string
	// deferred lists the table's own constraints that would wait for the commit, when no row could be blamed.
	deferred            string
	clock, tableOptions string
}

const savepoint, rollBack, release = "SAVEPOINT makespan", "ROLLBACK TO SAVEPOINT makespan", "RELEASE SAVEPOINT makespan"

var dialects = [...]dialectSQL{
	sqldb.Postgres: {
		begin:     "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL client_encoding = 'UTF8'; SET LOCAL idle_in_transaction_session_timeout = 0",
		savepoint: savepoint, rollBack: rollBack, release: release,
		takeTurn: "SELECT pg_advisory_xact_lock(hashtext('makespan'), CAST(CAST(to_regclass($1) AS oid) AS int))",
		anyRow:   "SELECT 1 FROM %s LIMIT 1",
		find:     "SELECT NULL WHERE to_regclass($1) IS NOT NULL",
		required: `SELECT attname FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0 AND attnotnull AND NOT atthasdef AND attidentity = ''
			AND NOT EXISTS (SELECT 1 FROM pg_trigger WHERE tgrelid = attrelid AND NOT tgisinternal)`,
		cascades: "SELECT CAST(conrelid AS regclass) FROM pg_constraint WHERE confrelid = to_regclass($1) AND conrelid <> confrelid AND confdeltype IN ('c', 'n', 'd')",
		deferred: "SELECT format('%s.%I', CAST(connamespace AS regnamespace), conname) FROM pg_constraint WHERE conrelid = to_regclass($1) AND condeferred AND confrelid <> conrelid",
		clock:    "timestamptz",
	},
	sqldb.MySQL: {
		begin:     "START TRANSACTION",
		savepoint: savepoint, rollBack: rollBack, // A savepoint takes the place of the last with its name.
		anyRow: "SELECT 1 FROM %s LIMIT 1 LOCK IN SHARE MODE",
		find: `SELECT CASE WHEN t.engine IS NULL THEN 'it is a view, whose tables may have no transactions'
				WHEN e.transactions <> 'YES' THEN CONCAT('its engine, ', t.engine, ', has no transactions') END
			FROM information_schema.tables t LEFT JOIN information_schema.engines e ON e.engine = t.engine WHERE t.table_name = ? AND t.table_schema = COALESCE(?, DATABASE())`,
		required: `SELECT column_name FROM information_schema.columns c WHERE table_name = ? AND table_schema = COALESCE(?, DATABASE())
			AND is_nullable = 'NO' AND column_default IS NULL AND extra = '' AND data_type <> 'enum'
			AND NOT EXISTS (SELECT 1 FROM information_schema.triggers WHERE event_object_schema = c.table_schema AND event_object_table = c.table_name)`,
		cascades: `SELECT table_name FROM information_schema.referential_constraints WHERE referenced_table_name = ? AND unique_constraint_schema = COALESCE(?, DATABASE())
			AND delete_rule IN ('CASCADE', 'SET NULL') AND (constraint_schema, table_name) <> (unique_constraint_schema, referenced_table_name)`,
		clock: "DATETIME", tableOptions: " ENGINE = InnoDB DEFAULT CHARSET = utf8mb4",
	},
	sqldb.SQLServer: {
		begin:     "SET XACT_ABORT OFF; BEGIN TRANSACTION",
		savepoint: "SAVE TRANSACTION makespan", rollBack: "ROLLBACK TRANSACTION makespan",
		anyRow: "SELECT TOP 1 1 FROM %s WITH (UPDLOCK, HOLDLOCK)",
		find:   "SELECT NULL WHERE OBJECT_ID(@p1) IS NOT NULL",
		required: `SELECT name FROM sys.columns WHERE object_id = OBJECT_ID(@p1) AND is_nullable = 0 AND is_identity = 0 AND is_computed = 0 AND default_object_id = 0
			AND generated_always_type = 0 AND TYPE_NAME(system_type_id) <> 'timestamp' AND NOT EXISTS (SELECT 1 FROM sys.triggers WHERE parent_id = OBJECT_ID(@p1))`,
		cascades: "SELECT OBJECT_NAME(parent_object_id) FROM sys.foreign_keys WHERE referenced_object_id = OBJECT_ID(@p1) AND delete_referential_action > 0",
		clock:    "datetime2",
	},
	sqldb.SQLite: {
		begin:     "BEGIN IMMEDIATE",
		savepoint: savepoint, rollBack: rollBack, release: release,
		anyRow:   "SELECT 1 FROM %s LIMIT 1",
		find:     "SELECT NULL FROM pragma_table_info(?, COALESCE(?, 'main')) LIMIT 1",
		required: `SELECT name FROM pragma_table_info(?, COALESCE(?, 'main')) WHERE "notnull" AND dflt_value IS NULL AND NOT (pk = 1 AND upper(type) = 'INTEGER')`,
		clock:    "TEXT",
	},
}
