package timeline

// Remedies say how each change is made in one scheduler, as a sentence or two. One with no words is never advised.
type Remedies struct {
	SeparateRuns    string
	OverlapSteps    string
	ConcurrentLoops string
	EvenLoops       string
	MoreThreads     string
	BetterOrder     string
	BatchExecutions string
	LessValidation  string
	FasterComponent string
	SplitTask       string
	BiggerWarehouse string
	// WarehouseTypes are the values of Task.Type whose time is spent in the warehouse.
	WarehouseTypes []string

	AvoidTransactions string
	AvoidUpdates      string
	FasterStaging     string
}

var plainRemedies = Remedies{
	SeparateRuns:      "Start the runs at different times, or start each when the one before it ends.",
	OverlapSteps:      "Run the two groups of steps as parallel branches.",
	ConcurrentLoops:   "Run the loops at the same time.",
	EvenLoops:         "Divide the work so that every loop gets about as much.",
	MoreThreads:       "Raise the number of tasks that may run at once.",
	BetterOrder:       "Give the tasks at the head of the longest chains the highest priority.",
	BatchExecutions:   "Handle all the items in one execution.",
	FasterComponent:   "Tune this component before any other.",
	SplitTask:         "Split the task by a key, such as a range of ids, into tasks that run at the same time.",
	AvoidTransactions: "Keep only the statements that must commit together inside the transaction.",
	AvoidUpdates:      "Where it changes many rows, insert into a new table instead of updating or deleting in place.",
}

// Words returns the scheduler's remedies, or plain ones if it has none of its own.
func (s Scheduler) Words() *Remedies {
	if s.Remedies == nil {
		return &plainRemedies
	}
	return s.Remedies
}
