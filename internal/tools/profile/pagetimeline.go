package profile

import (
	"fmt"
	"time"
)

// pageTimeline is what page/data.js reads. Its times are nanoseconds from the profile's start.
type pageTimeline struct {
	Rows      []pageRow   `json:"rows"`
	Labels    []pageLabel `json:"labels"`
	LabelSets []string    `json:"labelSets"` // of merged spans: hexadecimal, with a bit for each label
}

// pageRow is a process's heading, a track, or a device's memory.
type pageRow struct {
	Name     string    `json:"name"`
	Process  int       `json:"process"`
	IsThread bool      `json:"isThread,omitempty"`
	Total    string    `json:"total,omitempty"` // of a heading
	Spans    [][]int64 `json:"spans,omitempty"`
	Memory   []int64   `json:"memory,omitempty"` // time and bytes, for each step
	Peak     *pagePeak `json:"peak,omitempty"`
}

type pagePeak struct {
	Device uint64        `json:"device"`
	At     time.Duration `json:"at"`
	Bytes  uint64        `json:"bytes"`
	Label  pageLabel     `json:"label"`
}

type pageLabel struct {
	Name     string `json:"name"`
	Category string `json:"category"`
	Line     int    `json:"line"`
	Short    string `json:"short"`
	Place    string `json:"place"`
	Function string `json:"function"`
}

func newPageLabel(name, category string, line *Line) pageLabel {
	return pageLabel{name, category, line.ID, line.Short, line.Place, line.Function}
}

// pageSamples bounds the memory curves of all processes together.
const pageSamples = 50_000

func (p *Profile) pageTimeline(view *timeline) pageTimeline {
	first, _ := p.bounds()
	page, tracks := pageTimeline{Rows: []pageRow{}, Labels: []pageLabel{}}, view.tracksOf()
	spans := page.encodeSpans(view, first)
	for i, process := range p.Processes {
		if len(p.Processes) > 1 {
			page.Rows = append(page.Rows, pageRow{Name: process.Name(), Process: i, Total: timeFigure(process.Time(), process.IsEstimated()).Text})
		}
		for _, d := range process.Devices {
			if d.Peak == 0 {
				continue
			}
			row := pageRow{
				Name: fmt.Sprintf("device %d memory", d.Number), Process: i,
				Peak: &pagePeak{d.Number, d.peakAt - first, d.Peak, newPageLabel(d.describePeak(first), "memory", d.peakLine)},
			}
			for at, bytes := range d.memory.coarsened(max(pageSamples/len(p.Processes), 64)).steps {
				row.Memory = append(row.Memory, int64(at-first), int64(bytes))
			}
			row.Memory = append(row.Memory, int64(process.ended-first), 0)
			page.Rows = append(page.Rows, row)
		}
		for _, id := range tracks[process] {
			page.Rows = append(page.Rows, pageRow{Name: view.tracks[id].String(), Process: i, IsThread: view.tracks[id].device == nil, Spans: spans[id]})
		}
	}
	for _, l := range view.labels {
		page.Labels = append(page.Labels, newPageLabel(l.String(), l.category.String(), l.line))
	}
	return page
}

// encodeSpans returns each track's spans as lists of numbers. To keep the page small, a start counts
// from the one before it, and a list's last zeros are left out.
func (page *pageTimeline) encodeSpans(view *timeline, first time.Duration) [][][]int64 {
	tracks, starts, sets := make([][][]int64, len(view.tracks)), make([]time.Duration, len(view.tracks)), map[string]int{}
	for _, s := range view.spans {
		var estimated int64
		if s.estimated {
			estimated = 1
		}
		fields := []int64{int64(s.start - first - starts[s.track]), int64(s.length), int64(s.label), int64(s.size), int64(s.sent), int64(s.fetched), estimated}
		starts[s.track] = s.start - first
		if s.mixture != nil {
			set := s.mixture.labels.Text(16)
			if _, known := sets[set]; !known {
				sets[set], page.LabelSets = len(sets), append(page.LabelSets, set)
			}
			fields = append(fields, int64(s.parts), int64(s.busy), int64(sets[set]))
			for _, busy := range s.mixture.work {
				fields = append(fields, int64(busy))
			}
		}
		for len(fields) > 3 && fields[len(fields)-1] == 0 {
			fields = fields[:len(fields)-1]
		}
		tracks[s.track] = append(tracks[s.track], fields)
	}
	return tracks
}

// describePeak says how high the device's memory rose, how long after first, and on which line.
func (d *Device) describePeak(first time.Duration) string {
	return fmt.Sprintf("peak %s at %s, reached by %s", size(d.Peak), duration(d.peakAt-first), d.peakLine.Short)
}
