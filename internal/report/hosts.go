package report

import (
	"fmt"
	"slices"
	"strings"

	"makespan/internal/capacity"
	"makespan/internal/hostload"
	"makespan/internal/phrase"
	"makespan/internal/timeline"
)

var resourceTitles = [...]string{hostload.CPU: "CPU", hostload.Memory: "memory", hostload.Disk: "disk"}

// hostsVerdict says what limits the batch, and which hosts could take some of it.
func hostsVerdict(r *capacity.HostReport) []string {
	if r.DatabaseBound {
		return []string{fmt.Sprintf("The database is the limit: jobs with %.0f%% of the work ran with it at %d%% or more, so more threads will not help.",
			100*r.DatabaseShare, capacity.Target)}
	}
	bound := map[capacity.Bottleneck]int{}
	for _, job := range r.Jobs {
		bound[job.Bound]++
	}
	first := "The metrics do not show what limits the batch."
	if judged := len(r.Jobs) - bound[capacity.BoundUnknown]; judged > 0 {
		first = fmt.Sprintf("Of %s listed, %d can be judged: %d bound by compute, %d by the database and %d by neither.",
			phrase.Count(len(r.Jobs), "job"), judged, bound[capacity.BoundByCompute], bound[capacity.BoundByDatabase], bound[capacity.BoundByNeither])
	}
	var spare []string
	for _, host := range r.Hosts {
		if host.Basis == capacity.LimitFirstStep {
			spare = append(spare, host.Name)
		}
	}
	if len(spare) == 0 {
		return []string{first}
	}
	if len(spare) > 3 {
		spare = append(spare[:2], phrase.Count(len(spare)-2, "other host"))
	}
	return []string{first, fmt.Sprintf("There is room for batch work on %s, where the history shows none.", phrase.List(spare))}
}

func (p *page) hosts(r *capacity.HostReport) {
	p.heading("Hosts over the mean day", fmt.Sprintf("a mark an hour from 00:00 %s; a dot is not measured", r.Zone))
	p.heatMap(r.Hosts)
	var rows [][]string
	for _, host := range r.Hosts {
		for _, row := range hostRows(host) {
			if rows = append(rows, row); p.HTML {
				row[0], row[2] = host.Name, ""
			}
		}
	}
	p.table("nllrl", []string{"host", "", " 0     6     12    18", "highest", "each thread adds"}, rows)
	p.heading("Room for batch work", fmt.Sprintf("quiet is an hour or more with CPU, memory and disk under %d%%", capacity.Target))
	for _, host := range r.Hosts {
		p.note("%s", hostRoom(host))
		if host.Limit != nil {
			p.indented("    ", hostLimit(host))
		}
	}
	p.jobBounds(r)
}

func hostRows(host capacity.HostProfile) (rows [][]string) {
	for _, resource := range host.Resources {
		cost := ""
		if c := resource.Cost; c != nil && c.Clear {
			cost = fmt.Sprintf("%.1f%% ± %.1f", c.Percent, 2*c.StandardError)
		}
		rows = append(rows, []string{
			"", resourceTitles[resource.Resource], hourlyLine(resource.Percent, 100), fmt.Sprintf("%.0f%%", highestHour(resource.Percent)), cost,
		})
	}
	if most := highestHour(host.Threads); most > 0 {
		rows = append(rows, []string{"", "threads", hourlyLine(host.Threads, most), fmt.Sprintf("%.1f", most), ""})
	}
	if len(rows) > 0 {
		rows[0][0] = host.Name
	}
	return rows
}

func highestHour(hours capacity.Hourly) (highest float64) {
	for _, value := range hours {
		if value != nil {
			highest = max(highest, *value)
		}
	}
	return highest
}

func hourlyLine(hours capacity.Hourly, top float64) string {
	var line strings.Builder
	for _, value := range hours {
		switch {
		case value == nil:
			line.WriteRune('·')
		case *value == 0:
			line.WriteRune(' ')
		default:
			line.WriteRune(eighths(rising, max(*value/top, 1.0/8)))
		}
	}
	return "│" + line.String() + "│"
}

func minutesOfDay(start, minutes int) string {
	if minutes == 24*60 {
		return "all day"
	}
	end := start + minutes
	return fmt.Sprintf("%02d:%02d-%02d:%02d", start/60, start%60, end/60%24, end%60)
}

func hostRoom(host capacity.HostProfile) string {
	if len(host.Resources) == 0 {
		return host.Name + " has too few readings to tell."
	}
	var quiet, unknown []string
	for _, stretch := range host.Quiet {
		quiet = append(quiet, minutesOfDay(stretch.StartMinute, stretch.Minutes))
	}
	for _, resource := range host.Unknown {
		unknown = append(unknown, resourceTitles[resource])
	}
	text := host.Name
	if host.Database {
		text += " (the database; its memory is no evidence)"
	}
	if len(quiet) == 0 {
		text += " shows no quiet stretch"
	} else {
		text += " is quiet " + phrase.List(quiet)
	}
	if host.Candidate {
		text += ", so it is a candidate"
	} else if len(unknown) > 0 {
		text += ", but nothing is known of its " + phrase.List(unknown)
	}
	// Two calendar months can be this short, and captures have gaps.
	if host.Measured < 56*timeline.Day {
		text += fmt.Sprintf("; from only %s of readings, not two months", phrase.Duration(host.Measured))
	}
	return text + "."
}

func hostLimit(host capacity.HostProfile) string {
	limit := host.Limit[:]
	var spells []string
	for start, threads := range limit {
		if threads == limit[(start+23)%24] {
			continue
		}
		hours := slices.IndexFunc(slices.Concat(limit[start:], limit), func(other int) bool { return other != threads })
		spells = append(spells, fmt.Sprintf("%d at %s", threads, minutesOfDay(60*start, 60*hours)))
	}
	if len(spells) == 0 {
		spells = []string{fmt.Sprintf("%d all day", limit[0])}
	}
	title := "Most threads"
	if host.Database {
		title += " over all servers"
	}
	seen := fmt.Sprintf("; the most seen is %d", host.MostThreads)
	basis := map[capacity.LimitBasis]string{
		capacity.LimitFitted:       "Fitted to its load" + seen,
		capacity.LimitExtrapolated: "Assumed: that load keeps rising in a straight line" + seen,
		capacity.LimitSeen:         "Assumed: the metrics do not show all that a thread adds" + seen,
		capacity.LimitFirstStep:    "Assumed: a first step, to be measured",
	}[host.Basis]
	return fmt.Sprintf("%s: %s. %s.", title, phrase.List(spells), basis)
}

func (p *page) jobBounds(r *capacity.HostReport) {
	if len(r.Jobs) == 0 {
		return
	}
	p.heading("What binds each job", fmt.Sprintf("mean load while it ran, and the share of its work at %d%% or more", capacity.Target))
	evidence := func(e *capacity.LoadEvidence) string {
		if e == nil {
			return ""
		}
		return fmt.Sprintf("%s %.0f%% (%.0f%%)", resourceTitles[e.Resource], e.Percent, 100*e.AtTarget)
	}
	var rows [][]string
	for _, job := range r.Jobs {
		bound := string(job.Bound)
		if job.Reason != "" {
			bound += ": " + job.Reason
		}
		rows = append(rows, []string{phrase.Job(job.Job), evidence(job.Server), evidence(job.Database), bound})
	}
	p.table("nlll", []string{"job", "server", "database", "bound by"}, rows)
	p.leftOut(len(rows), r.JobCount, "job", "")
	p.note("The load is the whole host's, whoever caused it. A job bound by neither may still wait on one core or a lock.")
}
