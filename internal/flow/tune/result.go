package tune

import "makespan/internal/timeline"

// Basis says how far a figure can be trusted.
type Basis string

// The bases.
const (
	Measured  Basis = "measured"
	Estimated Basis = "estimated"
	Predicted Basis = "predicted"
	Assumed   Basis = "assumed"
	Unknown   Basis = "unknown"
)

// Figure is a number with its basis.
type Figure struct {
	Value float64 `json:"value"`
	Basis Basis   `json:"basis"`
}

// Result is what was found, and what to set.
type Result struct {
	Flow       string    `json:"flow"`
	Load       bool      `json:"load"`
	SourceRows *Figure   `json:"source_rows"`
	Lookups    []*Lookup `json:"lookups"`
	// PartitionKey is nil when no column fits; PartitionFormula is then SQL for one that would.
	PartitionKey     *string     `json:"partition_key"`
	PartitionFormula string      `json:"partition_formula,omitempty"`
	PartitionsWanted int         `json:"partitions_wanted"`
	PartitionKeys    []Candidate `json:"partition_keys"`
	// PartitionRows is how many rows the candidates were counted in.
	PartitionRows  int   `json:"partition_rows"`
	PartitionBasis Basis `json:"partition_basis"`
	// Threads is for all nodes together.
	Threads      int     `json:"threads"`
	ThreadsBasis Basis   `json:"threads_basis"`
	Nodes        int     `json:"nodes"`
	ThreadTrials []Trial `json:"thread_trials"`
	// DefaultBatchSize is one size for every lookup, as Pega has it.
	DefaultBatchSize int        `json:"default_batch_size"`
	Before           Prediction `json:"before"`
	After            Prediction `json:"after"`
	Warnings         []string   `json:"warnings"`
}

// Verdict is what losing the index means.
type Verdict string

// The verdicts.
const (
	Kept      Verdict = "kept"
	Harmful   Verdict = "harmful"
	Right     Verdict = "right"
	Undecided Verdict = "undecided"
	Untried   Verdict = "untried"
)

// Lookup is what was found about one secondary.
type Lookup struct {
	// Table is the table's name, or the step's for a query.
	Table    string   `json:"table"`
	Step     int      `json:"step"`
	Columns  []string `json:"columns"`
	KeysFrom string   `json:"keys_from"`
	// IndexLostAt is the shortest list that is answered by a scan, among those up to LongestTried.
	IndexLostAt  *int    `json:"index_lost_at"`
	LongestTried int     `json:"longest_tried"`
	Verdict      Verdict `json:"verdict"`
	BatchSize    int     `json:"batch_size"`
	TableRows    *Figure `json:"table_rows"`
	// RowsPerKey is what lookups returned, and PlannedRowsPerKey what the planner expects.
	RowsPerKey        *Figure  `json:"rows_per_key"`
	PlannedRowsPerKey *Figure  `json:"planned_rows_per_key"`
	Causes            []Cause  `json:"causes"`
	Timings           []Timing `json:"timings"`
	Notes             []string `json:"notes"`
}

// Cause is a likely reason for a scan. Its cure is SQL that is never run.
type Cause struct {
	Name string   `json:"cause"`
	Why  string   `json:"why"`
	Cure []string `json:"cure,omitempty"`
}

// UnicodeCause is the one that is cured in the JDBC URL.
const UnicodeCause = "unicode-parameters"

// Timing is the cost of one batch size on a warm cache.
type Timing struct {
	BatchSize int  `json:"batch_size"`
	Scans     bool `json:"scans"`
	// PerRecord is in microseconds.
	PerRecord *Figure `json:"us_per_record"`
}

// Candidate is a column as a partition key.
type Candidate struct {
	Column string `json:"column"`
	Values int    `json:"values"`
	// Nulls and Largest are shares of the rows.
	Nulls   float64 `json:"null_share"`
	Largest float64 `json:"largest_share"`
	// Fault is empty if it fits.
	Fault string `json:"fault,omitempty"`
}

// Trial is the measured throughput of some threads, against that of one.
type Trial struct {
	Threads int     `json:"threads"`
	SpeedUp float64 `json:"speed_up"`
}

// Prediction is the time that all of a run's lookups would take.
type Prediction struct {
	BatchSize int `json:"batch_size"`
	Threads   int `json:"threads"`
	// Database is on one connection, and Elapsed on the threads. Each is nil unless its parts were timed.
	Database *timeline.Millis `json:"database_ms"`
	Elapsed  *timeline.Millis `json:"elapsed_ms"`
	Basis    Basis            `json:"basis"`
	// Queries and Scans are 0 when the source's rows are not known.
	Queries int `json:"queries"`
	Scans   int `json:"scans"`
}
