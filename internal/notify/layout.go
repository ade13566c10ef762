package notify

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"makespan/internal/phrase"
)

const (
	mostInFull   = 5
	mostDetails  = 10
	longestTitle = 250
	listCommand  = "makespan alerts list"
)

// passage is part of a message in plain text, which each channel dresses in its own markup. It is never empty, and
// no line is blank.
type passage struct {
	heading string
	lines   []string
	link    string
}

func (p passage) plain() []string {
	var lines []string
	if p.heading != "" {
		lines = append(lines, p.heading)
	}
	lines = append(lines, p.lines...)
	if p.link != "" {
		lines = append(lines, "Link: "+p.link)
	}
	return lines
}

func plainText(passages []passage) string {
	var paragraphs []string
	for _, p := range passages {
		paragraphs = append(paragraphs, strings.Join(p.plain(), "\n"))
	}
	return strings.Join(paragraphs, "\n\n")
}

// squeeze divides the room that each of a user's texts is given.
type squeeze int

const (
	roomy    squeeze = 1
	tightest squeeze = 64
)

func (s squeeze) line(text string, size int) string { return cut(oneLine(text), size/int(s)) }

// layOut returns the fullest telling of the alerts that fits. Only the channel can say what does, as it must measure
// after escaping.
func layOut(alerts []Alert, fits func([]passage) bool) []passage {
	var tell func(squeeze) []passage
	if len(alerts) == 1 {
		tell = func(s squeeze) []passage { return inFull(alerts, s) }
	} else {
		if len(alerts) <= mostInFull {
			if passages := inFull(alerts, roomy); fits(passages) {
				return passages
			}
		}
		tell = digestOf(alerts).passages
	}
	for s := roomy; ; s *= 2 {
		if passages := tell(s); s == tightest || fits(passages) {
			return passages
		}
	}
}

func anySize([]passage) bool { return true }

func titleOf(alerts []Alert) string {
	if len(alerts) == 1 {
		return alerts[0].heading(roomy)
	}
	return digestOf(alerts).title()
}

func inFull(alerts []Alert, s squeeze) []passage {
	var passages []passage
	for _, alert := range alerts {
		passages = append(passages, alert.passage(s))
	}
	return passages
}

// Lines returns the alert as plain text that is safe to print, beginning with its title.
func (a Alert) Lines() []string { return a.passage(roomy).plain() }

func (a Alert) heading(s squeeze) string { return cmp.Or(s.line(a.Title, longestTitle), "Alert") }

func (a Alert) passage(s squeeze) passage {
	p := passage{heading: a.heading(s)}
	add := func(label, text string) {
		if text != "" {
			p.lines = append(p.lines, label+text)
		}
	}
	add("Where: ", a.where(s))
	add("When: ", clock(a.At))
	add("Component: ", s.line(a.Component, 200))
	add("Error: ", cutMiddle(oneLine(a.Error), 800/int(s)))
	for _, detail := range firstOf(a.Details, mostDetails) {
		add("", s.line(detail, 400))
	}
	if more := len(a.Details) - mostDetails; more > 0 {
		add("Left out: ", phrase.Count(more, "more detail"))
	}
	// Part of a command or of a link would lead somewhere else, so each is whole or absent.
	command := strings.TrimSpace(clean(a.Command))
	if len(command) > 600/int(s) || strings.Contains(command, "\n") {
		command = listCommand
	}
	add("Command: ", command)
	if link := webLink(a.Link); len(link) <= longestLink/int(s) {
		p.link = link
	}
	return p
}

func (a Alert) where(s squeeze) string {
	var parts []string
	for _, part := range [][2]string{{"source", a.Source}, {"project", a.Project}, {"environment", a.Environment}, {"job", a.Job}, {"run", a.Run}} {
		if name := s.line(part[1], 120); name != "" {
			parts = append(parts, part[0]+" "+name)
		}
	}
	return strings.Join(parts, ", ")
}

func clock(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.Format(phrase.ClockLayout)
}

// Severities are those of an alert, the worst first.
var Severities = []string{"critical", "error", "warning", "info"}

// rank is the alert's place in Severities. An unknown severity counts as an error.
func (a Alert) rank() int {
	if rank := slices.Index(Severities, a.Severity); rank >= 0 {
		return rank
	}
	return slices.Index(Severities, "error")
}

// fingerprint is the same whenever the same alerts are sent.
func fingerprint(alerts []Alert) string {
	hash := sha256.New()
	for _, alert := range alerts {
		fmt.Fprintf(hash, "%q", alert.ID)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}
