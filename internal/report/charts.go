package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"makespan/internal/phrase"
	"makespan/internal/profile"
)

const (
	chartRows = 4
	barWidth  = 40
)

var (
	rising   = []rune(" ▁▂▃▄▅▆▇█")
	widening = []rune(" ▏▎▍▌▋▊▉█")
)

// eighths draws as much of a cell as is filled, where 1 is all of it.
func eighths(blocks []rune, filled float64) rune {
	return blocks[int(math.Round(8*min(max(filled, 0), 1)))]
}

// areaChart draws values from 0 to top, above an axis with a label at each end.
func (p *page) areaChart(values []float64, top int, from, to string) {
	if len(values) == 0 || top == 0 {
		return
	}
	if p.HTML {
		p.areaFigure(values, top, from, to)
		return
	}
	rows, margin := min(top, chartRows), len(strconv.Itoa(top))
	for row := rows - 1; row >= 0; row-- {
		label := ""
		if level := top * (row + 1); level%rows == 0 {
			label = strconv.Itoa(level / rows)
		}
		var line strings.Builder
		for _, value := range values {
			line.WriteRune(eighths(rising, value*float64(rows)/float64(top)-float64(row)))
		}
		p.raw(fmt.Sprintf("  %*s │%s", margin, label, line.String()))
	}
	p.raw(fmt.Sprintf("  %*s └%s", margin, "0", strings.Repeat("─", len(values))))
	p.raw(fmt.Sprintf("  %*s  %s%*s", margin, "", from, max(len(values)-utf8.RuneCountInString(from), len(to)+1), to))
}

// bar is a cell of a column of bars.
func (p *page) bar(share float64) string {
	if p.HTML {
		return fmt.Sprintf("%.1f%%", 100*share)
	}
	var line strings.Builder
	for cell := range barWidth {
		line.WriteRune(eighths(widening, share*barWidth-float64(cell)))
	}
	return strings.TrimRight(line.String(), " ")
}

// histogram draws the buckets up to the last one in use, and the empty ones above it as one row.
func (p *page) histogram(parallelism profile.Parallelism) {
	last, tallest := 0, int64(0)
	for level, samples := range parallelism.Histogram {
		if samples > 0 {
			last, tallest = level, max(tallest, samples)
		}
	}
	var rows [][]string
	for level, samples := range parallelism.Histogram[:min(last+1, profile.TopBucket)+1] {
		label := strconv.Itoa(level)
		if level == profile.TopBucket {
			label += "+"
		} else if level > last {
			label += fmt.Sprintf("-%d+", profile.TopBucket)
		}
		rows = append(rows, []string{label, phrase.Number(samples), phrase.Percent(samples, parallelism.Samples), p.bar(phrase.Fraction(samples, tallest))})
	}
	p.table("rrrb", []string{"at once", "samples", "share"}, rows)
}
