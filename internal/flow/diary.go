package flow

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"makespan/internal/phrase"
	"makespan/internal/secret"
	"makespan/internal/timeline"
)

// Scheduler is the traits of the runs that flows record.
var Scheduler = timeline.Scheduler{Name: "flow", Handover: 100}

// A diary is the run as the history will have it.
type diary struct {
	mutex    sync.Mutex
	run      *timeline.Run
	labeller timeline.Labeller
	shared   bool
}

func newDiary(name string) *diary {
	run := timeline.NewRun(Scheduler)
	run.Name, run.Start = name, timeline.At(time.Now())
	run.ID = run.Start.Time().Format("20060102-150405-") + strings.ToLower(rand.Text()[:4])
	run.Caveat = "A partition's steps take turns, a batch at a time; each is shown as one task of its total time."
	return &diary{run: run}
}

func stateAfter(err error) timeline.State {
	switch {
	case err == nil:
		return timeline.Succeeded
	case errors.Is(err, context.Canceled):
		return timeline.Cancelled
	}
	return timeline.Failed
}

func messageOf(err error) string {
	if stateAfter(err) != timeline.Failed {
		return ""
	}
	return phrase.Shorten(secret.Mask(err.Error()), 1000)
}

func (d *diary) add(name string, parent int32, from, to time.Time, rows int64, err error) int32 {
	task := timeline.NewTask()
	task.ID, task.Name, task.Parent, task.State = timeline.TaskID(len(d.run.Tasks)+1), d.labeller.Of(name), parent, stateAfter(err)
	if task.Start, task.End = timeline.At(from), timeline.At(to); err == nil {
		task.Rows = rows
	}
	d.run.SetMessage(len(d.run.Tasks), messageOf(err))
	d.run.Tasks = append(d.run.Tasks, task)
	return int32(len(d.run.Tasks) - 1)
}

// task does and records a piece of work that is no partition's.
func (d *diary) task(name string, work func() (rows int64, err error)) error {
	began := time.Now()
	rows, err := work()
	d.add(name, timeline.None, began, time.Now(), rows, err)
	return err
}

func (d *diary) partition(n int, began time.Time, reading effort, stages []stage, lanes [][]effort, err error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	ended := time.Now()
	d.shared = len(lanes) > 1
	parent := d.add(fmt.Sprint("partition ", n+1), timeline.None, began, ended, timeline.NoRows, err)
	d.run.Tasks[parent].Kind = timeline.Call
	failed, _ := errors.AsType[stageError](err)
	step := func(name string, at time.Time, e effort) time.Time {
		var failure error
		if name == failed.stage {
			failure = failed.error
		}
		d.add(name, parent, at, at.Add(min(e.time, ended.Sub(at))), e.rows, failure)
		return at.Add(min(e.time, ended.Sub(at)))
	}
	if read := step(readStage, began, reading); len(lanes) == 1 {
		began = read
	}
	for _, efforts := range lanes {
		at := began
		for i, s := range stages {
			at = step(s.name, at, efforts[i])
		}
		step(writeStage, at, efforts[len(stages)])
	}
}

func (d *diary) close(threads int, err error) *timeline.Run {
	d.run.End, d.run.State, d.run.Message, d.run.Labels = timeline.At(time.Now()), stateAfter(err), messageOf(err), d.labeller.Labels()
	// Where threads share a partition, its reading goes on beside them.
	if d.run.Threads = threads; d.shared {
		d.run.Threads = 0
	}
	return d.run
}
