package timeline

import (
	"syscall"
	"unsafe"
)

// RoomFor returns an empty slice with room for many tasks. It asks for huge pages, since mapping small ones
// is a tenth of the time of a large profile.
func RoomFor(count int) []Task {
	tasks := make([]Task, 0, count)
	if size := count * int(unsafe.Sizeof(Task{})); size >= 8<<20 {
		memory := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(tasks))), size) //nolint:gosec // The bytes are never read or written.
		_ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE)                             // only advice
	}
	return tasks
}
