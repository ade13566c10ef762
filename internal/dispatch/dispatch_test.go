package dispatch_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"makespan/internal/dispatch"
	"makespan/internal/timeline/timelinetest"
)

// Whatever is made ready, ended or resized, no limit is broken and no thread idles while a task could use it.
func TestDispatchIsSafeAndWastesNothing(t *testing.T) {
	timelinetest.Check(t, func(t *rapid.T) {
		number := func(from, to int32) int32 { return rapid.Int32Range(from, to).Draw(t, "n") }
		servers := []dispatch.Server{{Groups: []int32{0}}, {Groups: []int32{0, 1}}, {Groups: []int32{2}}}
		tasks, quotas, threads := make([]dispatch.Task, 40), []int32{1, 2}, make([]int32, len(servers))
		for i := range tasks {
			tasks[i] = dispatch.Task{Group: number(0, 2), Quota: number(dispatch.NoQuota, 1), Slots: 1}
		}
		d, free := dispatch.New(tasks, servers, 3, quotas), slices.Clone(quotas)
		var waiting []int32
		running := make([][]int32, len(servers))
		for next := int32(0); int(next) < len(tasks); {
			switch server := int(number(0, 2)); number(0, 3) {
			case 0:
				threads[server] = number(0, 3)
				d.SetThreads(server, threads[server])
			case 1:
				if len(running[server]) > 0 {
					task := running[server][0]
					if d.Done(server, task); tasks[task].Quota != dispatch.NoQuota {
						free[tasks[task].Quota]++
					}
					running[server] = running[server][1:]
				}
			default:
				d.Ready(next, int64(number(0, 9)))
				waiting, next = append(waiting, next), next+1
			}
			couldTake := func(server int, task int32) bool {
				return len(running[server]) < int(threads[server]) && slices.Contains(servers[server].Groups, tasks[task].Group) &&
					(tasks[task].Quota == dispatch.NoQuota || free[tasks[task].Quota] > 0)
			}
			for server := range servers {
				for task, ok := d.Next(server); ok; task, ok = d.Next(server) {
					at := slices.Index(waiting, task)
					if at < 0 || !couldTake(server, task) {
						t.Fatalf("server %d took %+v", server, tasks[task])
					}
					if waiting, running[server] = slices.Delete(waiting, at, at+1), append(running[server], task); tasks[task].Quota != dispatch.NoQuota {
						free[tasks[task].Quota]--
					}
				}
			}
			for server := range servers {
				if at := slices.IndexFunc(waiting, func(task int32) bool { return couldTake(server, task) }); at >= 0 {
					t.Fatalf("server %d idles while %+v waits", server, tasks[waiting[at]])
				}
			}
		}
	})
}

func TestAWideTaskIsNotOvertaken(t *testing.T) {
	d := dispatch.New([]dispatch.Task{{Quota: dispatch.NoQuota, Slots: 1}, {Quota: dispatch.NoQuota, Slots: 5}, {Quota: dispatch.NoQuota, Slots: 1}}, []dispatch.Server{{Groups: []int32{0}}}, 1, nil)
	d.SetThreads(0, 3)
	for task := range int32(3) {
		d.Ready(task, int64(task))
	}
	var order []int32
	for task, ok := d.Next(0); ok; task, ok = d.Next(0) {
		if _, second := d.Next(0); second {
			t.Errorf("another task started beside %d", task)
		}
		d.Done(0, task)
		order = append(order, task)
	}
	if !slices.Equal(order, []int32{0, 1, 2}) {
		t.Error(order)
	}
}
