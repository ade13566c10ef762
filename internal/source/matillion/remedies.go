package matillion

import "makespan/internal/timeline"

var remedies = timeline.Remedies{
	SeparateRuns:    "Move the schedules apart, or call the jobs in turn from one orchestration job: a transformation job runs once at a time, even across environments.",
	OverlapSteps:    "Connect the two groups as parallel branches of the orchestration job, and join them with an And.",
	ConcurrentLoops: "Set the iterator's Concurrency to Concurrent, and give the variables that it sets the Copied behaviour.",
	EvenLoops:       "Choose iteration values that divide the rows evenly, splitting the largest and grouping the smallest.",
	MoreThreads:     "Move to an instance with more vCPUs (a run gets 2 threads for each), and turn on Multiple Environment Connections so that the threads do not queue for one connection.",
	BatchExecutions: "Replace the repeated calls with one that handles every row, table or file, such as one transformation over all the values or one load with a file pattern.",
	LessValidation:  "Use fewer components in the transformation jobs, since each is validated on every call: merge consecutive Filters into one with several conditions, and likewise Calculators.",
	FasterComponent: "Tune this component first, starting from its query's plan in the warehouse or from its source.",
	SplitTask:       "Split the work by a key, and run the parts from a concurrent iterator or as parallel branches.",
	BiggerWarehouse: "Scale up the warehouse that the environment uses, at least while these transformations run.",
	WarehouseTypes:  []string{"EXECUTE_COMPONENT"},

	AvoidTransactions: "Remove the Begin, Commit and Rollback components, or move out whatever need not commit together.",
	AvoidUpdates:      "Where it changes many rows, append or use Rewrite Table instead of Table Update or Delete Rows.",
	FasterStaging:     "Find whether the source, the instance or the upload is the slow part; if it is the instance's CPU, set Compression Type to None in the Load Options.",
}
