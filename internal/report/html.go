package report

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"net/url"
	"strings"
	"sync"

	"makespan/internal/phrase"
	"makespan/internal/timeline"
)

// WebTop is the length of rankings on a web page, which has room for more and can sort them.
const WebTop = 30

//go:embed assets/page.html assets/*.css assets/*.js
var assets embed.FS

// Site is what a page of the dashboard has around it.
type Site struct {
	Title      string
	Menu, Tabs []Link
	// Banner is said on every page.
	Banner string
	// Slider, if set, chooses the threads of a prediction.
	Slider *Slider
}

// Link leads to another page.
type Link struct {
	Text, Address string
	Current       bool
}

// Slider is a form with one number.
type Slider struct {
	Hidden      url.Values
	Value, Most int
}

type webPage struct {
	Verdict  []string
	Sections []*section
}

type section struct {
	Title, Remark string
	Blocks        []block
}

// A block has one of its parts set.
type block struct {
	Text, Strong, Code string
	Indented           bool
	Table              *webTable
	Tiles              []tile
	Chart              *chart
	Heat               *heat
	Timeline           *timelineFigure
}

type tile struct {
	Figure, Label string
	Trouble       bool
}

func (w *webPage) add(b block) {
	if len(w.Sections) == 0 {
		w.Sections = []*section{{}}
	}
	last := w.Sections[len(w.Sections)-1]
	last.Blocks = append(last.Blocks, b)
}

func (w *webPage) addLead(sentence string) {
	if len(w.Sections) == 0 {
		w.Verdict = append(w.Verdict, sentence)
	} else {
		w.add(block{Strong: sentence})
	}
}

func (w *webPage) addCode(line string) {
	if line == "" {
		return
	}
	if len(w.Sections) > 0 {
		if blocks := w.Sections[len(w.Sections)-1].Blocks; len(blocks) > 0 && blocks[len(blocks)-1].Code != "" {
			blocks[len(blocks)-1].Code += "\n" + line
			return
		}
	}
	w.add(block{Code: line})
}

type webTable struct {
	// Cards is set for a list of things to open, which a narrow screen shows one above the other.
	Cards  bool
	Header []webCell
	Rows   [][]webCell
}

type webCell struct{ Class, Text, Address, Label string }

func newTable(alignment string, header []string, rows [][]string, empty []bool, links []string) *webTable {
	cells := func(row []string, link string) (cells []webCell) {
		for i := range len(alignment) {
			c := webCell{Class: alignment[i : i+1]}
			if i < len(row) {
				c.Text = phrase.OneLine(row[i])
			}
			if alignment[i] == 'n' {
				c.Address = link
			} else if len(links) > 0 && i < len(header) {
				c.Label = header[i]
			}
			if !empty[i] {
				cells = append(cells, c)
			}
		}
		return cells
	}
	t := &webTable{Cards: len(links) > 0}
	if header != nil {
		t.Header = cells(header, "")
	}
	for i, row := range rows {
		link := ""
		if i < len(links) {
			link = links[i]
		}
		t.Rows = append(t.Rows, cells(row, link))
	}
	return t
}

type kit struct {
	template *template.Template
	Style    template.CSS
	Script   template.JS
	Policy   string
}

// The style and script are in each page, and its policy allows those two alone.
var webKit = sync.OnceValue(func() (k kit) {
	read := func(names ...string) (text, hash string) {
		for _, name := range names {
			data, _ := assets.ReadFile("assets/" + name) // It is embedded.
			text += string(data)
		}
		sum := sha256.Sum256([]byte(text))
		return text, "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	style, styleHash := read("page.css")
	script, scriptHash := read("layout.js", "draw.js", "timeline.js", "page.js")
	k.Style, k.Script = template.CSS(style), template.JS(script) //nolint:gosec // They are our own.
	k.Policy = strings.Join([]string{"default-src 'none'", "style-src " + styleHash, "script-src " + scriptHash, "img-src data:", "connect-src 'self'", "form-action 'self'", "base-uri 'none'"}, "; ")
	k.template = template.Must(template.ParseFS(assets, "assets/page.html"))
	return k
})

// ContentSecurityPolicy is that of every web page.
func ContentSecurityPolicy() string { return webKit().Policy }

func (p *page) writeHTML(w io.Writer) error {
	title := "Report"
	if p.Site != nil {
		title = phrase.OneLine(p.Site.Title)
	} else if len(p.web.Verdict) > 0 {
		title = p.web.Verdict[0]
	}
	buffered := bufio.NewWriter(w)
	if err := webKit().template.Execute(buffered, map[string]any{
		"Kit": webKit(), "Site": p.Site, "Title": title, "Page": p.web, "Zone": p.Zone.String(), "Version": p.Version, "Made": phrase.Clock(timeline.At(p.Now), p.Zone),
	}); err != nil {
		return err
	}
	return buffered.Flush()
}
