package profile

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// The terminal gets this much. The page has everything.
const (
	shownLines    = 20
	shownKernels  = 10
	shownFindings = 10
	widestLine    = 60
)

// Columns names the figures of Totals.Figures.
var Columns = []string{"calls", "kernels", "launch", "copies", "sent", "fetched", "overhead"}

const launchColumn = 2

// Figure is a cell of the table, and the number that it sorts by.
type Figure struct {
	Text  string
	Value uint64
}

// Figures returns the totals as the table shows them. A time that rests on a sample has a tilde.
func (t *Totals) Figures() []Figure {
	return []Figure{
		{count(t.Calls), t.Calls}, timeFigure(t.KernelTime(), t.IsEstimated()), timeFigure(t.Launch, t.IsEstimated()), timeFigure(t.CopyTime(), t.IsEstimated()),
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
func (t *Totals) Cells() []string { return texts(t.Figures()) }

func texts(figures []Figure) (cells []string) {
	for _, figure := range figures {
		cells = append(cells, figure.Text)
	}
	return cells
}

// Remarks returns what Ferry reported, the notes, the devices' start, and how their times were taken. Only
// a report has several lines.
func (p *Profile) Remarks() []string {
	remarks := slices.Concat(p.reportRemarks(), p.Notes, p.startRemarks(), p.launchRemarks())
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
		rows = append(rows, append([]string{"total", ""}, p.Total().Cells()...))
		for i := 0; p.Total().Launch == 0 && i < len(rows); i++ { // only a GPU has launches
			rows[i] = slices.Delete(rows[i], 2+launchColumn, 3+launchColumn)
		}
		text.WriteString("\n")
		writeRows(&text, rows, 2)
		writeKernels(&text, p.Kernels())
		writeFindings(&text, p.Findings())
	}
	for _, remark := range p.Remarks() {
		fmt.Fprintf(&text, "note: %s\n", strings.ReplaceAll(remark, "\n", "\n  "))
	}
	return text.String()
}

// writeRows aligns some columns of words to the left, and the figures after them to the right.
func writeRows(text *strings.Builder, rows [][]string, words int) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for i := range words {
		widths[i] = -widths[i]
	}
	for _, row := range rows {
		fmt.Fprintf(text, "%*s", widths[0], row[0])
		for i := 1; i < len(row); i++ {
			fmt.Fprintf(text, "  %*s", widths[i], row[i])
		}
		text.WriteString("\n")
	}
	text.WriteString("\n")
}

func writeKernels(text *strings.Builder, kernels []*Line) {
	if len(kernels) == 0 {
		return
	}
	rows := [][]string{append([]string{"kernel"}, KernelColumns...)}
	for _, line := range kernels[:min(len(kernels), shownKernels)] {
		rows = append(rows, append([]string{ending(line.Short, widestLine)}, texts(line.KernelFigures())...))
	}
	writeRows(text, rows, 1)
}

func writeFindings(text *strings.Builder, findings []*Finding) {
	for _, f := range findings[:min(len(findings), shownFindings)] {
		fmt.Fprintf(text, "%s: %s\n  estimated saving: %s\n  fix: %s\n", f.Kind(), f.What(), f.Gain(), f.Fix())
	}
	switch {
	case len(findings) == 0:
		text.WriteString("No waste found.\n")
	case len(findings) > shownFindings:
		fmt.Fprintf(text, "%d smaller findings are in the report.\n", len(findings)-shownFindings)
	}
	text.WriteString("\n")
}
