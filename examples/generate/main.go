// Generate writes the synthetic Matillion history in this folder's parent. Every name and time in it is invented.
// It plays a nightly job on an instance with 4 threads a run, where a transformation runs once at a time.
//
//	go run ./examples/generate > examples/matillion-synthetic.json
package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

const top = "Nightly load"

// A step is a component, or a group of steps that run in series or side by side.
type step struct {
	kind, job, name string
	seconds         float64
	rows            int64
	lock            string
	together        bool
	steps           []step
}

func series(steps ...step) step   { return step{steps: steps} }
func together(steps ...step) step { return step{steps: steps, together: true} }

func work(job, name string, seconds float64, rows int64) step {
	return step{kind: "EXECUTE_ORCHESTRATION", job: job, name: name, seconds: seconds, rows: rows}
}

func start(job string) step {
	return step{kind: "VALIDATE_ORCHESTRATION", job: job, name: "Start", seconds: 0.004, rows: -1}
}

func call(job string, steps ...step) step {
	return step{kind: "VALIDATE_ORCHESTRATION", job: top, name: job, rows: -1, steps: append([]step{start(job)}, steps...)}
}

func transformation(job string, seconds float64, rows int64, views ...string) step {
	s := step{kind: "VALIDATE_ORCHESTRATION", job: top, name: job, rows: -1, lock: job}
	for _, view := range views {
		s.steps = append(s.steps, step{kind: "CREATE_VIEW", job: job, name: view, seconds: 3.5})
	}
	s.steps = append(s.steps, step{kind: "EXECUTE_COMPONENT", job: job, name: "Write table", seconds: seconds, rows: rows})
	return s
}

func nightly() step {
	const extract = "Extract"
	regions := step{kind: "GENERATE_ITERATIONS", job: top, name: "Each region", rows: -1}
	for _, size := range []float64{1, 0.8, 3.4, 0.6, 1.1, 0.9} {
		body := transformation("Regional sales", 38*size, int64(400_000*size), "Orders", "Filter region", "Aggregate")
		regions.steps = append(regions.steps, step{kind: "UPDATE_VARIABLES", job: top, name: body.name, rows: -1, steps: []step{body}})
	}
	return series(start(top),
		call(extract, together(
			work(extract, "Query customers", 55, 210_000), work(extract, "Query products", 30, 18_000),
			work(extract, "Query stock", 70, 950_000), work(extract, "Query returns", 48, 64_000),
			work(extract, "Query web sessions", 85, 5_200_000), work(extract, "Query orders", 170, 3_100_000))),
		together(
			transformation("Customer dimension", 62, 210_000, "Customers", "Latest address", "Rename"),
			transformation("Product dimension", 21, 18_000, "Products", "Join categories"),
			transformation("Stock levels", 44, 950_000, "Stock", "Rank")),
		regions,
		transformation("Sales summary", 40, 12_000, "Regional sales", "Join products", "Aggregate"),
		work(top, "Refresh grants", 3, -1))
}

type task struct {
	TaskID        int    `json:"taskID"`
	ParentID      int    `json:"parentID"`
	Type          string `json:"type"`
	JobName       string `json:"jobName"`
	JobRevision   int    `json:"jobRevision"`
	ComponentName string `json:"componentName"`
	State         string `json:"state"`
	RowCount      int64  `json:"rowCount"`
	StartTime     int64  `json:"startTime"`
	EndTime       int64  `json:"endTime"`
	Message       string `json:"message"`
}

type run struct {
	id                int
	kind, environment string
	start, end        int64
	threads           resource
	tasks             []*task
}

type event struct {
	at int64
	do func()
}

type instance struct {
	now    int64
	events []event
	locks  map[string]*resource
	random *rand.Rand
}

func (in *instance) after(millis int64, do func()) {
	in.events = append(in.events, event{in.now + millis, do})
}

// handover lets the few milliseconds pass that the scheduler takes between steps.
func (in *instance) handover(do func()) { in.after(2+in.random.Int64N(9), do) }

type resource struct {
	free    int
	waiting []func()
}

func (r *resource) take(then func()) {
	if r.free == 0 {
		r.waiting = append(r.waiting, then)
		return
	}
	r.free--
	then()
}

func (r *resource) release() {
	if r.free++; len(r.waiting) > 0 {
		next := r.waiting[0]
		r.waiting = r.waiting[1:]
		r.take(next)
	}
}

func (in *instance) play(r *run, s step, parent int, done func()) {
	if s.kind == "" {
		in.playAll(r, s, parent, done)
		return
	}
	t := &task{len(r.tasks) + 1, parent, s.kind, s.job, 12, s.name, "SUCCESS", s.rows, in.now, 0, ""}
	r.tasks = append(r.tasks, t)
	held := &r.threads
	if len(s.steps) > 0 {
		held = cmp.Or(in.locks[s.lock], &resource{free: 1})
		if s.lock != "" {
			in.locks[s.lock] = held
		}
	}
	finish := func() {
		t.EndTime = in.now
		held.release()
		in.handover(done)
	}
	held.take(func() {
		in.handover(func() {
			if len(s.steps) > 0 {
				in.playAll(r, s, t.TaskID, finish)
				return
			}
			t.StartTime = in.now
			in.after(1+int64(1000*s.seconds*(0.88+0.24*in.random.Float64())), finish)
		})
	})
}

func (in *instance) playAll(r *run, s step, parent int, done func()) {
	switch left := len(s.steps); {
	case left == 0:
		done()
	case s.together:
		for _, each := range s.steps {
			in.play(r, each, parent, func() {
				if left--; left == 0 {
					done()
				}
			})
		}
	default:
		in.play(r, s.steps[0], parent, func() { in.playAll(r, series(s.steps[1:]...), parent, done) })
	}
}

func main() {
	night := func(day, minute int) int64 { return time.Date(2025, 3, day, 2, minute, 0, 0, time.UTC).UnixMilli() }
	runs := []*run{
		{id: 4101, kind: "SCHEDULE_ORCHESTRATION", environment: "PROD", start: night(3, 0)},
		{id: 4108, kind: "SCHEDULE_ORCHESTRATION", environment: "PROD", start: night(4, 0)},
		{id: 4115, kind: "SCHEDULE_ORCHESTRATION", environment: "PROD", start: night(5, 0)},
		{id: 4121, kind: "RUN_ORCHESTRATION", environment: "TEST", start: night(6, -2)},
		{id: 4122, kind: "SCHEDULE_ORCHESTRATION", environment: "PROD", start: night(6, 0)},
	}
	in := &instance{locks: map[string]*resource{}, random: rand.New(rand.NewPCG(1, 2))}
	for _, r := range runs {
		r.threads.free = 4
		in.after(r.start, func() { in.play(r, nightly(), -1, func() { r.end = in.now }) })
	}
	for len(in.events) > 0 {
		slices.SortStableFunc(in.events, func(a, b event) int { return cmp.Compare(a.at, b.at) })
		next := in.events[0]
		in.now, in.events = next.at, in.events[1:]
		next.do()
	}
	var records []string
	for _, r := range slices.Backward(runs) {
		tasks, err := json.Marshal(r.tasks)
		if err != nil {
			log.Fatal(err)
		}
		records = append(records, fmt.Sprintf(`{"id":%d,"type":%q,"groupName":"Examples","projectName":"Synthetic shop","versionName":"default",`+
			`"jobName":"Nightly load","environmentName":%q,"state":"SUCCESS","enqueuedTime":%d,"startTime":%d,"endTime":%d,"message":null,"tasks":%s}`,
			r.id, r.kind, r.environment, r.start-12, r.start, r.end, strings.ReplaceAll(string(tasks), `{"taskID"`, "\n "+`{"taskID"`)))
	}
	fmt.Printf("[%s]\n", strings.Join(records, ",\n"))
}
