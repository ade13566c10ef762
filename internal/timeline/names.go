package timeline

import "slices"

// State is how far a run or task got.
type State uint8

// The states of runs and tasks.
const (
	Unknown State = iota
	Queued
	Running
	Succeeded
	Failed
	Cancelled
	Skipped
	Held
	Lost
)

var stateNames = []string{"unknown", "queued", "running", "succeeded", "failed", "cancelled", "skipped", "held", "lost"}

func (s State) String() string { return stateNames[s] }

// MarshalText writes the state's name.
func (s State) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// Unfinished reports whether the state is expected to change.
func (s State) Unfinished() bool { return s == Queued || s == Running || s == Held }

// Faulty reports whether the state is a failure of any sort.
func (s State) Faulty() bool { return s == Failed || s == Lost }

// ParseState is the inverse of State.String.
func ParseState(name string) (State, bool) { return parse[State](stateNames, name) }

// Kind is the part that a task plays in its run.
type Kind uint8

// The kinds of task. Work and Validation are normally leaves; the others hold further tasks.
const (
	Work Kind = iota
	Validation
	Call
	Iterator
	Loop
)

var kindNames = []string{"work", "validation", "call", "iterator", "loop"}

func (k Kind) String() string { return kindNames[k] }

// ParseKind is the inverse of Kind.String.
func ParseKind(name string) (Kind, bool) { return parse[Kind](kindNames, name) }

// Trigger is what started a run.
type Trigger uint8

// The triggers of a run.
const (
	UnknownTrigger Trigger = iota
	Scheduled
	API
	Manual
	// Parent is a task of another job, which answers for it.
	Parent
)

var triggerNames = []string{"unknown", "scheduled", "api", "manual", "parent"}

func (t Trigger) String() string { return triggerNames[t] }

// MarshalText writes the trigger's name.
func (t Trigger) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// ParseTrigger is the inverse of Trigger.String.
func ParseTrigger(name string) (Trigger, bool) { return parse[Trigger](triggerNames, name) }

// Condition is the outcome that a task needs of one that it depends on.
type Condition uint8

// The conditions of a dependency.
const (
	OnSuccess Condition = iota
	OnFailure
	OnEnd
)

var conditionNames = []string{"succeeded", "failed", "ended"}

func (c Condition) String() string { return conditionNames[c] }

// MetBy reports whether a task that ended in the state satisfies the condition.
func (c Condition) MetBy(s State) bool {
	return c == OnEnd || (s != Skipped && (c == OnFailure) == s.Faulty())
}

// ParseCondition is the inverse of Condition.String.
func ParseCondition(name string) (Condition, bool) { return parse[Condition](conditionNames, name) }

func parse[T ~uint8](names []string, name string) (T, bool) {
	i := slices.Index(names, name)
	return T(max(i, 0)), i >= 0
}
