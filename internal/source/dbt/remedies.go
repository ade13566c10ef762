package dbt

import "makespan/internal/timeline"

var remedies = timeline.Remedies{
	MoreThreads:     "Raise threads in profiles.yml, or pass --threads.",
	BetterOrder:     "dbt has no priorities, so hold back what can wait with a `-- depends_on: {{ ref(...) }}` comment that names these models. That only approximates the order that is priced.",
	FasterComponent: "Tune this node's SQL first, or make the model incremental.",
	SplitTask:       "Split the model into several that can build at the same time and a view that unites them, or make it incremental.",
	BiggerWarehouse: "Run the build, or only these models, on a larger warehouse.",
	WarehouseTypes:  []string{"model", "snapshot", "test"},
}
