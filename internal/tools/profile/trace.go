package profile

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"ferry/internal/tools/profile/eventlog"
)

// traceEvent is an entry of the Trace Event format. Its times are microseconds.
type traceEvent struct {
	Phase    string   `json:"ph"`
	Name     string   `json:"name"`
	Category string   `json:"cat,omitempty"`
	Process  int      `json:"pid"`
	Thread   int      `json:"tid"`
	Time     float64  `json:"ts"`
	Duration *float64 `json:"dur,omitempty"`
	Args     any      `json:"args"`
}

type spanArgs struct {
	Line      string  `json:"line"`
	Function  string  `json:"function,omitempty"`
	Bytes     uint64  `json:"bytes,omitempty"`
	Teams     uint64  `json:"teams,omitempty"`
	Threads   uint32  `json:"threads,omitempty"`
	Merged    uint64  `json:"merged,omitempty"`
	Busy      float64 `json:"busy_us,omitempty"`
	Estimated bool    `json:"estimated,omitempty"`
}

func microseconds(d time.Duration) float64 { return float64(d) / float64(time.Microsecond) }

// WriteTrace writes the timeline in the Trace Event format, with a track for each thread and queue.
func (p *Profile) WriteTrace(w io.Writer) error {
	out := bufio.NewWriter(w) // it keeps its first error for Flush
	encoder, separator := json.NewEncoder(out), ""
	emit := func(e traceEvent) {
		_, _ = out.WriteString(separator)
		_, separator = encoder.Encode(e), ","
	}
	_, _ = out.WriteString(`{"displayTimeUnit":"ns","traceEvents":[` + "\n")

	view, pids := p.timeline.view(TraceSpans), map[*Process]int{}
	first, _ := p.bounds()
	// Processes on different hosts can share a pid, and a viewer takes a tid that equals a pid as a main thread.
	tid := func(track int32) int { return len(p.Processes) + 1 + int(track) }
	tracks := view.tracksOf()
	for i, process := range p.Processes {
		pid := i + 1
		pids[process] = pid
		emit(traceEvent{Phase: "M", Name: "process_name", Process: pid, Args: map[string]string{"name": process.Name()}})
		for order, id := range tracks[process] {
			emit(traceEvent{Phase: "M", Name: "thread_name", Process: pid, Thread: tid(id), Args: map[string]string{"name": view.tracks[id].String()}})
			emit(traceEvent{Phase: "M", Name: "thread_sort_index", Process: pid, Thread: tid(id), Args: map[string]int{"sort_index": order}})
		}
		for _, d := range process.Devices {
			name := fmt.Sprintf("device %d memory", d.Number)
			for at, bytes := range d.memory.steps {
				emit(traceEvent{Phase: "C", Name: name, Process: pid, Time: microseconds(at - first), Args: map[string]uint64{"bytes": bytes}})
			}
		}
	}
	for i := range view.spans {
		s := &view.spans[i]
		e := describe(s, view.labels[s.label])
		e.Process, e.Thread, e.Time = pids[view.tracks[s.track].process], tid(s.track), microseconds(s.start-first)
		emit(e)
	}
	_, _ = out.WriteString("]}\n")
	return out.Flush()
}

func describe(s *span, l label) traceEvent {
	name, length := l.String(), microseconds(s.length)
	args := spanArgs{Line: l.line.Place, Function: l.line.Function, Estimated: s.estimated}
	switch {
	case s.parts > 1:
		name, args.Merged, args.Busy = "merged: "+name, s.parts, microseconds(s.busy)
	case l.category == category(eventlog.Kernel):
		args.Teams, args.Threads = s.size, s.threads
	case l.category != unfinished:
		args.Bytes = s.size
	}
	return traceEvent{Phase: "X", Name: name, Category: l.category.String(), Duration: &length, Args: args}
}
