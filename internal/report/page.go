// Package report writes analyses for people and for programs.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"makespan/internal/phrase"
	"makespan/internal/timeline"
)

// width is the most columns that a line of text takes.
const width = 110

// Options are common to all reports.
type Options struct {
	// Version is that of this program, and Now is when the report was made.
	Version string
	Now     time.Time
	// Zone is the one in which text shows times. JSON is always in UTC.
	Zone *time.Location
	// Styled adds terminal styles to text.
	Styled bool
	// HTML makes a web page of it, which is whole in itself unless it is one of a Site's.
	HTML bool
	Site *Site
}

// page collects a report: as lines that are safe for a terminal, or as the blocks of a web page.
type page struct {
	Options
	text strings.Builder
	web  webPage
}

func (p *page) writeTo(w io.Writer) error {
	if p.HTML {
		return p.writeHTML(w)
	}
	_, err := io.WriteString(w, p.text.String())
	return err
}

func (p *page) raw(line string) {
	if p.HTML {
		p.web.addCode(line)
		return
	}
	p.text.WriteString(strings.TrimRight(line, " "))
	p.text.WriteByte('\n')
}

func (p *page) styled(style ansi.Style, text string) string {
	if !p.Styled {
		return text
	}
	return style.Styled(text)
}

// heading starts a section, with a remark beside its title.
func (p *page) heading(title, remark string) {
	if p.HTML {
		p.web.Sections = append(p.web.Sections, &section{Title: title, Remark: phrase.OneLine(remark)})
		return
	}
	p.raw("")
	if remark != "" {
		remark = "  " + phrase.OneLine(remark)
	}
	p.raw(p.styled(ansi.Style{}.Bold(), title) + remark)
}

// lead writes a sentence of the verdict.
func (p *page) lead(sentence string) {
	if p.HTML {
		p.web.addLead(phrase.OneLine(sentence))
		return
	}
	p.raw(p.styled(ansi.Style{}.Bold(), phrase.OneLine(sentence)))
}

// note writes a sentence under a heading, wrapped at spaces.
func (p *page) note(format string, args ...any) { p.indented("  ", fmt.Sprintf(format, args...)) }

func (p *page) indented(indent, text string) {
	if p.HTML {
		p.web.add(block{Text: phrase.OneLine(text), Indented: len(indent) > 2})
		return
	}
	line := indent[1:]
	for word := range strings.FieldsSeq(phrase.OneLine(text)) {
		if len(line) >= len(indent) && ansi.StringWidth(line)+1+ansi.StringWidth(word) > width {
			p.raw(line)
			line = indent[1:]
		}
		line += " " + word
	}
	p.raw(line)
}

// table writes aligned rows. Alignment has a letter a column: l for left, r for right, b for a bar, and n for a name,
// which is left-aligned and shortened to fit the page. A header, if not nil, comes first. On a web page, each row's name
// leads to its link.
func (p *page) table(alignment string, header []string, rows [][]string, links ...string) {
	if len(rows) == 0 {
		return
	}
	// A column with nothing in it is left out.
	empty := make([]bool, len(alignment))
	for i := range empty {
		empty[i] = !slices.ContainsFunc(rows, func(row []string) bool { return row[i] != "" })
	}
	if p.HTML {
		p.web.add(block{Table: newTable(alignment, header, rows, empty, links)})
		return
	}
	if header != nil {
		rows = append([][]string{header}, rows...)
	}
	widths, used := make([]int, len(alignment)), 0
	for _, row := range rows {
		for i, cell := range row {
			row[i] = phrase.OneLine(cell)
			widths[i] = max(widths[i], ansi.StringWidth(row[i]))
		}
	}
	for _, w := range widths {
		used += 2 + w
	}
	if name := strings.IndexByte(alignment, 'n'); name >= 0 && used > width {
		widths[name] = min(widths[name], max(30, widths[name]-(used-width)))
	}
	for r, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			if empty[i] {
				continue
			}
			cell = phrase.ShortenName(cell, widths[i])
			padding := strings.Repeat(" ", max(0, widths[i]-ansi.StringWidth(cell)))
			if alignment[i] == 'r' {
				line.WriteString("  " + padding + cell)
			} else {
				line.WriteString("  " + cell + padding)
			}
		}
		if r == 0 && header != nil {
			p.raw(p.styled(ansi.Style{}.Faint(), strings.TrimRight(line.String(), " ")))
		} else {
			p.raw(line.String())
		}
	}
}

func (p *page) madeBy() []string {
	return []string{"Report", fmt.Sprintf("makespan %s, %s", p.Version, phrase.Clock(timeline.At(p.Now), p.Zone))}
}

// leftOut says what a shortened list does not show.
func (p *page) leftOut(shown, all int, noun, worth string) {
	if shown < all && p.Site != nil {
		p.note("… and %s%s", phrase.Count(all-shown, "more "+noun), worth)
	} else if shown < all {
		p.note("… and %s%s; --top 0 lists all", phrase.Count(all-shown, "more "+noun), worth)
	}
}

// writeJSON writes one value, on one line unless indented.
func writeJSON(w io.Writer, value any, indented bool) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	if indented {
		encoder.SetIndent("", "  ")
	}
	return encoder.Encode(value)
}
