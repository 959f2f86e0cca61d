package profile

import (
	"bufio"
	"embed"
	"fmt"
	"html/template"
	"io"
	"strings"
	"time"
)

//go:embed page
var pageFiles embed.FS

// pageScripts make one module. Each uses only what the ones before it define.
var pageScripts = []string{"words.js", "data.js", "view.js", "pixels.js", "draw.js", "describe.js", "choice.js", "input.js", "sort.js"}

func embedded(names ...string) (text []byte) {
	for _, name := range names {
		part, _ := pageFiles.ReadFile("page/" + name)
		text = append(text, part...)
	}
	return text
}

// pageBar is some totals as a bar. Its parts are percentages of the longest bar in its table.
type pageBar struct {
	Total                 Figure
	Kernels, Copies, Rest string
}

func barOf(t *Totals, longest time.Duration) pageBar {
	percent := func(part time.Duration) string {
		return fmt.Sprintf("%.1f", 100*float64(part)/float64(max(longest, 1)))
	}
	return pageBar{
		timeFigure(t.Time(), t.IsEstimated()),
		percent(t.KernelTime()), percent(t.CopyTime()), percent(t.Time() - t.KernelTime() - t.CopyTime()),
	}
}

// spanCategory is that of the spans that hold a finding's waste.
func spanCategory(f *Finding) category {
	if f.pattern == allocatedAgain {
		return hostCall
	}
	return category(f.pattern.direction)
}

func highestPeak(process *Process) (bytes uint64) {
	for _, d := range process.Devices {
		bytes = max(bytes, d.Peak)
	}
	return bytes
}

// WritePage writes the profile as one HTML file that needs no other.
func (p *Profile) WritePage(w io.Writer) error {
	first, _ := p.bounds()
	page, err := template.New("report.html").Funcs(template.FuncMap{
		"duration": duration, "size": size, "bar": barOf, "spanCategory": spanCategory, "highestPeak": highestPeak,
		"isReport": func(remark string) bool { return strings.Contains(remark, "\n") },
		"peak":     func(d *Device) string { return d.describePeak(first) },
	}).ParseFS(pageFiles, "page/report.html")
	if err != nil {
		return err
	}
	var longestLine, longestProcess time.Duration
	for _, line := range p.lines {
		longestLine = max(longestLine, line.Time())
	}
	for _, process := range p.Processes {
		longestProcess = max(longestProcess, process.Time())
	}
	view := p.timeline.view(PageSpans)
	out := bufio.NewWriter(w)
	err = page.Execute(out, map[string]any{
		"Profile": p, "Columns": Columns, "KernelColumns": KernelColumns, "Timeline": p.pageTimeline(&view), "Grain": view.grain,
		"LongestLine": longestLine, "LongestProcess": longestProcess,
		"Style": template.CSS(embedded("report.css")), "Script": template.JS(embedded(pageScripts...)),
	})
	if err != nil {
		return err
	}
	return out.Flush()
}
