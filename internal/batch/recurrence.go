package batch

import (
	"errors"
	"fmt"
	"time"

	"github.com/robfig/cron/v3"

	"makespan/internal/simulate"
	"makespan/internal/timeline"
)

// Recurrence is when a job is due.
type Recurrence struct {
	text string
	zone *time.Location
	spec *cron.SpecSchedule
}

// NewRecurrence reads a cron expression, which may have seconds first.
func NewRecurrence(text string, zone *time.Location) (*Recurrence, error) {
	spec, err := parseCron(text)
	if err != nil {
		return nil, err
	}
	r := &Recurrence{text, zone, spec}
	if !r.After(timeline.At(time.Now())).Known() {
		return nil, errors.New("that time never comes")
	}
	return r, nil
}

func (r *Recurrence) String() string { return fmt.Sprint(r.text, " ", r.zone) }

// After returns the first time due after an instant. A job for every hour goes by elapsed time. For any other, a time
// that the clocks skip is due as they change, and one that comes twice is due the first time.
func (r *Recurrence) After(at timeline.Instant) timeline.Instant {
	const everyHour = 1<<24 - 1
	local := at.Time().In(r.zone)
	if r.spec.Hour&everyHour == everyHour {
		return timeline.At(r.spec.Next(local))
	}
	_, offset := local.Zone()
	for wall := r.spec.Next(at.Time().Add(time.Duration(offset) * time.Second)); !wall.IsZero(); wall = r.spec.Next(wall) {
		due := simulate.TimeOfDay(wall.Hour()*60+wall.Minute()).On(wall.Year(), wall.Month(), wall.Day(), r.zone)
		if due.Time().In(r.zone).Hour() == wall.Hour() {
			due = due.Add(timeline.Millis(wall.Second()) * timeline.Second)
		}
		if due > at {
			return due
		}
	}
	return timeline.NoTime
}
