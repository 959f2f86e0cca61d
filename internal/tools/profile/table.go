package profile

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

// The terminal gets this much. The page has everything.
const (
	shownLines    = 20
	shownFindings = 10
	widestLine    = 60
)

// Columns names the figures of Totals.Figures.
var Columns = []string{"calls", "kernels", "copies", "sent", "fetched", "overhead"}

// Figure is a cell of the table, and the number that it sorts by.
type Figure struct {
	Text  string
	Value uint64
}

// Figures returns the totals as the table shows them. A time that rests on a sample has a tilde.
func (t *Totals) Figures() []Figure {
	return []Figure{
		{count(t.Calls), t.Calls}, timeFigure(t.KernelTime(), t.IsEstimated()), timeFigure(t.CopyTime(), t.IsEstimated()),
		{size(t.Sent), t.Sent}, {size(t.Fetched), t.Fetched}, timeFigure(t.Overhead, false),
	}
}

func timeFigure(d time.Duration, estimated bool) Figure {
	if estimated && d != 0 {
		return Figure{"~" + duration(d), uint64(d)}
	}
	return Figure{duration(d), uint64(d)}
}

// Cells returns the texts of the figures.
func (t *Totals) Cells() (cells []string) {
	for _, figure := range t.Figures() {
		cells = append(cells, figure.Text)
	}
	return cells
}

// Remarks returns the notes, and how the device's times were taken.
func (p *Profile) Remarks() []string {
	remarks := append([]string(nil), p.Notes...)
	var hashing time.Duration
	for _, process := range p.Processes {
		hashing += process.hashing
	}
	total := p.Total()
	if hashing > max(total.Time()/10, 10*time.Millisecond) {
		remarks = append(remarks, fmt.Sprintf("recording and hashing transfers took %s, which the timeline shows and the table leaves out", duration(hashing)))
	}
	if total.Calls == 0 {
		remarks = append(remarks, "nothing was offloaded; `ferry doctor PROGRAM` shows the program's device images")
	} else if total.IsEstimated() {
		remarks = append(remarks, fmt.Sprintf("~ the device timed %s of %s kernels and copies, and the other, short ones are estimated; --time-all times each",
			count(total.laps-total.estimated), count(total.laps)))
	}
	return remarks
}

// Summary returns the table and the findings for a terminal.
func (p *Profile) Summary() string {
	var text strings.Builder
	fmt.Fprintf(&text, "ferry: profile of %s\n", p.Title())
	if lines := p.Lines(); len(lines) > 0 {
		rows := [][]string{append([]string{"line", "construct"}, Columns...)}
		var rest Totals
		for i, line := range lines {
			if i < shownLines {
				rows = append(rows, append([]string{ending(line.Short, widestLine), line.Construct}, line.Cells()...))
			} else {
				rest.add(&line.Totals)
			}
		}
		if rest.Calls > 0 {
			rows = append(rows, append([]string{fmt.Sprintf("%d more", len(lines)-shownLines), ""}, rest.Cells()...))
		}
		writeRows(&text, append(rows, append([]string{"total", ""}, p.Total().Cells()...)))
		writeFindings(&text, p.Findings())
	}
	for _, remark := range p.Remarks() {
		fmt.Fprintf(&text, "note: %s\n", remark)
	}
	return text.String()
}

// writeRows aligns two columns of words to the left, and the figures after them to the right.
func writeRows(text *strings.Builder, rows [][]string) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	text.WriteString("\n")
	for _, row := range rows {
		fmt.Fprintf(text, "%-*s  %-*s", widths[0], row[0], widths[1], row[1])
		for i := 2; i < len(row); i++ {
			fmt.Fprintf(text, "  %*s", widths[i], row[i])
		}
		text.WriteString("\n")
	}
	text.WriteString("\n")
}

func writeFindings(text *strings.Builder, findings []*Finding) {
	for _, f := range findings[:min(len(findings), shownFindings)] {
		fmt.Fprintf(text, "%s: %s\n  estimated saving: %s, %s\n  fix: %s\n", f.Kind(), f.What(), duration(f.Saving), size(f.Bytes), f.Fix())
	}
	switch {
	case len(findings) == 0:
		text.WriteString("No waste found.\n")
	case len(findings) > shownFindings:
		fmt.Fprintf(text, "%d smaller findings are in the report.\n", len(findings)-shownFindings)
	}
	text.WriteString("\n")
}
