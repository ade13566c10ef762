package airflow

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"makespan/internal/timeline"
)

// skew is how far the clocks of a scheduler and a worker may differ before an order of events means something.
const skew timeline.Millis = 500

var taskStates = map[string]timeline.State{
	"": timeline.Queued, "none": timeline.Queued, "scheduled": timeline.Queued, "queued": timeline.Queued,
	"running": timeline.Running, "restarting": timeline.Running,
	"deferred": timeline.Held, "up_for_reschedule": timeline.Held,
	"success": timeline.Succeeded,
	// An instance that is up for retry shows the attempt that failed.
	"failed": timeline.Failed, "up_for_retry": timeline.Failed,
	"skipped": timeline.Skipped, "upstream_failed": timeline.Skipped, "removed": timeline.Skipped,
}

func (t *instance) id() string {
	if t.mapIndex == notMapped {
		return t.task
	}
	return t.task + "[" + strconv.Itoa(int(t.mapIndex)) + "]"
}

func (t *instance) lastSeen() timeline.Instant { return max(t.scheduled, t.queued, t.start, t.end) }

// resumed reports whether the task was queued again after it started, as a deferred or rescheduled one is.
func (t *instance) resumed() bool { return t.start.Known() && t.queued > t.start.Add(skew) }

// doubts are the instances whose figures need a word of explanation.
type doubts struct{ unsaved, retriedSince, unknownState, suspended, resumed, sensors, skippedLate tally }

// inDeclaredOrder takes instances that are sorted by task, and puts the tasks in the order that the scheduler
// created them, which is the one in which it starts those of equal priority.
func inDeclaredOrder(instances []*instance) []*instance {
	var tasks [][]*instance
	for from := 0; from < len(instances); {
		to := from + 1
		for to < len(instances) && instances[to].task == instances[from].task {
			to++
		}
		tasks, from = append(tasks, instances[from:to]), to
	}
	slices.SortStableFunc(tasks, func(a, b []*instance) int { return bytes.Compare(a[0].created[:], b[0].created[:]) })
	return slices.Concat(tasks...)
}

func (b *builder) addTasks(instances []*instance) {
	b.run.Tasks, b.sources = make([]timeline.Task, 0, len(instances)), make([]*instance, 0, len(instances))
	var d doubts
	for _, t := range inDeclaredOrder(instances) {
		first := int32(len(b.run.Tasks))
		for _, try := range b.earlierTries(t, &d) {
			b.addTask(try, fmt.Sprintf("%s#%d", t.id(), try.try), &d)
			b.run.SetMessage(len(b.run.Tasks)-1, fmt.Sprintf("attempt %d, after which it was tried again", try.try))
		}
		last := int32(len(b.run.Tasks))
		b.addTask(t, t.id(), &d)
		if t.state == "up_for_retry" {
			b.run.SetMessage(int(last), "it is waiting to be tried again")
		}
		if t.state != "removed" {
			b.chains[t.task] = append(b.chains[t.task], chain{first, last})
		}
	}
	b.warnOf(d.unsaved, "had earlier attempts that were not saved, so their time shows as waiting; save .../taskInstances/TASK/tries beside it as tries-TASK.json")
	b.warnOf(d.retriedSince, "has saved tries that are later than the task instances; they were left out")
	b.warnOf(d.unknownState, "has a state that is not known")
	b.warnOf(d.suspended, "is deferred or waiting to be rescheduled; its time on a worker so far is not recorded, and counts as none")
	b.warnOf(d.resumed, "was deferred or rescheduled; its time off any worker cannot be told apart, and counts as work")
	b.warnOf(d.sensors, "is a sensor; if it was deferred or rescheduled, its recorded time is not its time on a worker")
	b.warnOf(d.skippedLate, "ran before it was skipped; that time counts as work, but not as an execution")
	if d.resumed.count > 0 {
		b.caveat("Work and parallelism include time that deferred or rescheduled tasks spent off any worker.")
	}
}

// earlierTries returns the saved attempts before an instance's own, in order and each once.
func (b *builder) earlierTries(t *instance, d *doubts) []*instance {
	tries := slices.Clone(b.tries[t.key()])
	if slices.ContainsFunc(tries, func(try *instance) bool { return try.try > t.try }) {
		d.retriedSince.add(t)
	}
	tries = slices.DeleteFunc(tries, func(try *instance) bool { return try.try >= t.try || try.try == 0 })
	slices.SortStableFunc(tries, func(x, y *instance) int {
		return cmp.Or(cmp.Compare(x.try, y.try), cmp.Compare(y.lastSeen(), x.lastSeen()))
	})
	tries = slices.CompactFunc(tries, func(x, y *instance) bool { return x.try == y.try })
	if len(tries) < int(t.try)-1 {
		d.unsaved.add(t)
	}
	return tries
}

func (b *builder) addTask(t *instance, id string, d *doubts) {
	task, labeller := timeline.NewTask(), &b.labeller
	task.ID, task.Name, task.Type = labeller.ID(id), labeller.Of(t.task), labeller.OfKnown(t.operator)
	task.Group, task.Server = labeller.OfKnown(t.pool), labeller.OfKnown(t.hostname)
	task.State, task.Attempt, task.Slots, task.Priority = taskStates[t.state], t.try, t.slots, t.priority
	task.Ready, task.Start, task.End = t.scheduled.Or(t.queued), t.start, t.end
	if t.version > 0 {
		task.Revision = labeller.Of(strconv.Itoa(int(t.version)))
	}
	// Airflow leaves an earlier attempt's times in place until it has new ones.
	switch task.State {
	case timeline.Queued:
		task.Start, task.End = timeline.NoTime, timeline.NoTime
		if t.state != "scheduled" && t.state != "queued" {
			task.Ready = timeline.NoTime
		}
	case timeline.Running:
		task.End = timeline.NoTime
	case timeline.Held:
		task.End = timeline.NoTime
		d.suspended.add(t)
	case timeline.Skipped:
		if t.state == "skipped" && task.Ready.Known() && t.start.Known() && t.end > t.start {
			d.skippedLate.add(t)
		} else {
			task.Ready, task.Start, task.End = timeline.NoTime, t.end, t.end
		}
	case timeline.Unknown:
		d.unknownState.add(t)
	}
	switch {
	case !worked(&task):
	case t.resumed():
		d.resumed.add(t)
	case strings.Contains(t.operator, "Sensor"):
		d.sensors.add(t)
	}
	if task.Start.Known() && task.Ready > task.Start {
		task.Ready = timeline.NoTime
	}
	b.run.Tasks, b.sources = append(b.run.Tasks, task), append(b.sources, t)
}

// worked reports whether a task spent time on a worker, which empty operators and tasks marked by hand do not.
func worked(task *timeline.Task) bool {
	return task.Start.Known() && (task.State == timeline.Running || task.End > task.Start.Add(1))
}
