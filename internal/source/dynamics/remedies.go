package dynamics

import "makespan/internal/timeline"

var remedies = timeline.Remedies{
	SeparateRuns:    "Move the jobs' start times apart.",
	OverlapSteps:    "Remove the constraint between the two groups of batch tasks.",
	MoreThreads:     "Raise Maximum batch threads on the servers of this job's batch group, or add a server to the group, while CPU, memory and disk stay under 80%.",
	BetterOrder:     "Put these tasks in a batch group with threads of its own, or hold the shorter ones back with constraints.",
	BatchExecutions: "Bundle more records into each batch task.",
	FasterComponent: "Trace this batch class, and tune its slowest queries first.",
	SplitTask:       "Have the job create several batch tasks, each with a bundle of records; many standard jobs have a setting for the number of threads or helpers.",
	AvoidUpdates:    "Where it changes many rows, use set-based update_recordset and delete_from instead of a row at a time.",
}
