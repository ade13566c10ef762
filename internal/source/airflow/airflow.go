// Package airflow reads Apache Airflow's task instances from replies of its REST API, v1 or v2.
//
// The decode functions each turn one kind of reply into values, and assemble makes runs of those values.
// Neither knows about files.
package airflow

import (
	"context"
	"errors"
	"fmt"

	"makespan/internal/source"
	"makespan/internal/timeline"
)

// Scheduler describes Airflow. Its scheduler sleeps for a second between rounds, and a round takes a little more.
var Scheduler = timeline.Scheduler{Name: "airflow", Handover: 1200, Tick: timeline.Second, Order: timeline.ByPriority, RerunsKeepID: true, Remedies: &remedies}

// Format reads a saved taskInstances reply, along with the other replies saved in its folder.
var Format = source.Format{
	Scheduler: Scheduler, Title: "an Airflow taskInstances reply", Recognises: recognises, Folder: entryPoints, Read: read,
}

func recognises(in *source.Input) bool { return kindOf(in.Head) != otherKind }

func read(ctx context.Context, in *source.Input, emit source.Emit) error {
	saved, err := folderOf(in)
	if err != nil {
		return err
	}
	if kind := kindOf(in.Head); kind != instancesKind {
		return saved.notARun(kind)
	}
	pages, err := readPages(in)
	if err != nil {
		return err
	}
	if areTries(in.Path, pages) {
		return saved.notARun(triesKind)
	}
	pages = saved.withOtherPages(pages)
	err = assemble(ctx, pages, saved.background(pages), emit)
	if errors.Is(err, errNoInstances) {
		return source.NotHistory(err)
	}
	return err
}

// notARun answers a reply that holds no run. Beside task instances that is no error, so that `folder/*.json` works.
func (f *folder) notARun(kind kind) error {
	if kind == errorKind {
		return source.NotHistory(fmt.Errorf("%w; check the address and credentials, and download it again", refusal(f.in.Head)))
	}
	if name := f.firstRunFile(); name != "" && kind != instanceKind {
		f.in.Warnf("%s is %s, not a run; it is read along with %s", f.in.Name, kind, name)
		return nil
	}
	return source.NotHistory(fmt.Errorf("it is %s, not a run; give the reply of .../dagRuns/RUN/taskInstances, or the folder that holds it", kind))
}
