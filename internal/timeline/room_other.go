//go:build !linux

package timeline

// RoomFor returns an empty slice with room for many tasks.
func RoomFor(count int) []Task { return make([]Task, 0, count) }
