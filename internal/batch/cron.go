package batch

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/robfig/cron/v3"
)

var (
	cronParser  = cron.NewParser(cron.SecondOptional | cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor)
	notANumber  = regexp.MustCompile(`^failed to parse int from (.*?): strconv.*`)
	untilSunday = regexp.MustCompile(`^(\w+)-(7|sun)(?:/([1-9]\d*))?$`)
	weekdays    = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}
)

// bothDays is the library's mark on a day field which means that the other must match too.
const bothDays = 1 << 63

// parseCron reads an expression as a crontab means it, where the library would not.
func parseCron(text string) (*cron.SpecSchedule, error) {
	fields := strings.Fields(strings.ToLower(text))
	switch {
	case strings.Contains(text, "TZ="):
		return nil, errors.New("give its zone as timezone")
	case slices.Contains(fields, "@every"):
		return nil, errors.New("@every is not supported; write */5 * * * * for every five minutes")
	case slices.Contains(fields, "@reboot"):
		return nil, errors.New("@reboot is not supported; leave out cron, and have the machine call makespan batch run when it starts")
	}
	starred := false
	if last := len(fields) - 1; last >= 4 {
		starred = fields[last-2][0] == '*' || fields[last][0] == '*'
		fields[last] = sundayAsZero(fields[last])
	}
	parsed, err := cronParser.Parse(strings.Join(fields, " "))
	if err != nil {
		return nil, errors.New(notANumber.ReplaceAllString(err.Error(), `"$1" is not a number, or three letters for a month or weekday in its place`))
	}
	spec := parsed.(*cron.SpecSchedule)
	if starred {
		spec.Dom |= bothDays // The library leaves it off for */2.
	}
	return spec, nil
}

// sundayAsZero rewrites a list of weekdays for the library, whose week ends on Saturday.
func sundayAsZero(field string) string {
	parts := strings.Split(field, ",")
	for i, part := range parts {
		if part == "7" || part == "7-7" {
			parts[i] = "0"
		}
		m := untilSunday.FindStringSubmatch(parts[i])
		if m == nil {
			continue
		}
		from, err := strconv.Atoi(m[1])
		if err != nil {
			from = slices.Index(weekdays, m[1])
		}
		step, _ := strconv.Atoi(cmp.Or(m[3], "1"))
		if from < 0 || from > 6 || (from == 0 && m[2] == "sun") {
			continue
		}
		if parts[i] = fmt.Sprintf("%d-6/%d", from, step); (7-from)%step == 0 {
			parts[i] += ",0"
		}
	}
	return strings.Join(parts, ",")
}
