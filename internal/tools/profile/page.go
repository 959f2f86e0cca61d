package profile

import (
	"bufio"
	"embed"
	"fmt"
	"html/template"
	"io"
	"time"
)

//go:embed page
var pageFiles embed.FS

// pageRow is a row of the page's timeline. Its times are nanoseconds from the profile's start.
type pageRow struct {
	Name    string  `json:"name"`
	Heading bool    `json:"heading,omitempty"`
	Spans   []int64 `json:"spans,omitempty"`  // start, length, label, parts, busy, size and estimated, for each
	Memory  []int64 `json:"memory,omitempty"` // time and bytes, for each step
}

type pageLabel struct {
	Name     string `json:"name"`
	Category string `json:"category"`
	Line     int    `json:"line"`
	Place    string `json:"place"`
	Function string `json:"function"`
}

type pageTimeline struct {
	Rows   []pageRow   `json:"rows"`
	Labels []pageLabel `json:"labels"`
}

// pageSamples bounds the memory curves of all processes together.
const pageSamples = 50_000

// WritePage writes the profile as one HTML file that needs no other.
func (p *Profile) WritePage(w io.Writer) error {
	page, err := template.New("report.html").Funcs(template.FuncMap{
		"duration": duration, "size": size,
		"percent": func(part, whole time.Duration) string {
			return fmt.Sprintf("%.1f", 100*float64(part)/float64(max(whole, 1)))
		},
	}).ParseFS(pageFiles, "page/report.html")
	if err != nil {
		return err
	}
	style, _ := pageFiles.ReadFile("page/report.css") // they are embedded
	script, _ := pageFiles.ReadFile("page/timeline.js")
	view := p.timeline.view(PageSpans)
	out := bufio.NewWriter(w)
	err = page.Execute(out, map[string]any{
		"Profile": p, "Columns": Columns, "Timeline": p.pageTimeline(&view), "Grain": view.grain,
		"Style": template.CSS(style), "Script": template.JS(script),
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

func (p *Profile) pageTimeline(view *timeline) pageTimeline {
	first, _ := p.bounds()
	spans := make([][]int64, len(view.tracks))
	for _, s := range view.spans {
		estimated := int64(0)
		if s.estimated {
			estimated = 1
		}
		spans[s.track] = append(spans[s.track], int64(s.start-first), int64(s.length), int64(s.label), int64(s.parts), int64(s.busy), int64(s.size), estimated)
	}
	page, tracks := pageTimeline{Rows: []pageRow{}}, view.tracksOf()
	for _, process := range p.Processes {
		if len(p.Processes) > 1 {
			page.Rows = append(page.Rows, pageRow{Name: process.Name(), Heading: true})
		}
		for _, d := range process.Devices {
			row := pageRow{Name: fmt.Sprintf("device %d memory", d.Number)}
			for at, bytes := range d.memory.coarsened(max(pageSamples/len(p.Processes), 64)).steps {
				row.Memory = append(row.Memory, int64(at-first), int64(bytes))
			}
			if len(row.Memory) > 0 {
				row.Memory = append(row.Memory, int64(process.ended-first), 0)
				page.Rows = append(page.Rows, row)
			}
		}
		for _, id := range tracks[process] {
			page.Rows = append(page.Rows, pageRow{Name: view.tracks[id].String(), Spans: spans[id]})
		}
	}
	for _, l := range view.labels {
		page.Labels = append(page.Labels, pageLabel{l.String(), l.category.String(), l.line.ID, l.line.Place, l.line.Function})
	}
	return page
}
