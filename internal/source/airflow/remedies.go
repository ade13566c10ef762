package airflow

import "makespan/internal/timeline"

var remedies = timeline.Remedies{
	SeparateRuns:    "Move the schedules apart, or set max_active_runs to 1.",
	OverlapSteps:    "Remove the dependency between the two groups of tasks.",
	MoreThreads:     "Raise whichever limit binds: the pool's slots, the DAG's max_active_tasks, or parallelism.",
	BetterOrder:     "Give these tasks, and those that lead to them, a higher priority_weight, with weight_rule set to absolute.",
	BatchExecutions: "Map the task over batches of items, or handle them all in one task.",
	FasterComponent: "Tune this task before any other.",
	SplitTask:       "Split the task by a key with dynamic task mapping (expand).",
	AvoidUpdates:    "Where it changes many rows, overwrite a partition instead of updating or deleting in place.",
}
