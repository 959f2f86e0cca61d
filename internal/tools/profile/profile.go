// Package profile reads the logs that package recorder writes, and gives a table, findings, a trace
// and a page. Its memory follows the program's sites and live mappings, not the length of the run.
//
// A site is a construct's place in the program. A finding is one kind of waste, for one variable on one line.
// A track is a thread's or a queue's row in the timeline, and a span is one piece of work on it.
package profile

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"ferry/internal/tools/debuginfo"
	"ferry/internal/tools/profile/eventlog"
)

// Profile is what some processes did.
type Profile struct {
	Runs      []Run
	Processes []*Process
	Notes     []string // what the reader must know to trust the rest

	lines       map[lineKey]*Line
	findings    map[findingKey]*Finding
	timeline    timeline
	reports     []report
	rankFolders int                 // the highest rank that has a folder, plus 1
	instances   map[lineKey][]*Line // the lines that differ only in their instance
	objects     map[string]*debuginfo.Object
}

// New returns an empty profile.
func New() *Profile {
	return &Profile{
		lines: map[lineKey]*Line{}, findings: map[findingKey]*Finding{}, objects: map[string]*debuginfo.Object{},
		instances: map[lineKey][]*Line{},
		timeline:  timeline{limit: TraceSpans, labelIDs: map[label]int32{}},
	}
}

// Process is one process that loaded the runtime.
type Process struct {
	Rank          int // -1 outside a parallel job
	PID           uint64
	Host, Program string
	Devices       []*Device
	Totals

	ranks          int // of its job, or 0
	timedAll       bool
	finding        time.Duration // its devices
	hashing        time.Duration
	started, ended time.Duration // since 1970
	threads        map[uint64]int32
}

// Name tells the process from the profile's others.
func (p *Process) Name() string {
	if p.Rank >= 0 {
		return fmt.Sprintf("rank %d on %s", p.Rank, p.Host)
	}
	return fmt.Sprintf("%s (pid %d)", filepath.Base(p.Program), p.PID)
}

// Device is one device as one process used it.
type Device struct {
	Number     uint64
	Kind, Name string
	Peak       uint64 // bytes of mappings and allocations

	memory           series
	opening, loading time.Duration
	kernels, loose   uint64 // those timed, and those of them whose time includes their launch
	peakAt           time.Duration
	peakLine         *Line // whose allocation first reached the peak
}

// Totals is the cost of some operations.
type Totals struct {
	Calls         uint64
	Sent, Fetched uint64        // bytes
	Launch        time.Duration // to hand kernels to a GPU and to learn of their end
	Overhead      time.Duration

	work            [eventlog.WorkKinds]time.Duration
	laps, estimated uint64
}

// KernelTime is the device's time in kernels.
func (t *Totals) KernelTime() time.Duration { return t.work[eventlog.Kernel] }

// CopyTime is the device's time in copies and fills.
func (t *Totals) CopyTime() time.Duration {
	return t.work[eventlog.Sending] + t.work[eventlog.Fetching] + t.work[eventlog.Rewriting]
}

// Time is all that the operations cost.
func (t *Totals) Time() time.Duration { return t.KernelTime() + t.CopyTime() + t.Launch + t.Overhead }

// IsEstimated reports whether some of the device's times come from a sample.
func (t *Totals) IsEstimated() bool { return t.estimated > 0 }

func (t *Totals) add(other *Totals) {
	t.Calls, t.Sent, t.Fetched, t.Overhead = t.Calls+other.Calls, t.Sent+other.Sent, t.Fetched+other.Fetched, t.Overhead+other.Overhead
	t.Launch, t.laps, t.estimated = t.Launch+other.Launch, t.laps+other.laps, t.estimated+other.estimated
	for kind := range t.work {
		t.work[kind] += other.work[kind]
	}
}

type lineKey struct {
	Place     string // "file:line", or what is known without -g
	Construct string
	instance  string // the function, mangled if possible, where it is one of a template's
}

// Line is the constructs of one kind on one line of the source. Each instantiation of a template has its own.
type Line struct {
	lineKey
	Totals
	ID       int
	Function string
	Short    string // Place less its folders, after the Function if other instantiations ran too

	grid        grid
	ahead       aheadSaving
	sharedPlace bool
}

// where names the line in a sentence.
func (l *Line) where() string {
	if l.sharedPlace {
		return l.Place + " in " + l.Function
	}
	return l.Place
}

// Lines returns the table's rows, costliest first.
func (p *Profile) Lines() []*Line {
	var lines []*Line
	for _, line := range p.lines {
		if line.Calls > 0 {
			lines = append(lines, line)
		}
	}
	slices.SortFunc(lines, func(x, y *Line) int { return cmp.Or(cmp.Compare(y.Time(), x.Time()), cmp.Compare(x.ID, y.ID)) })
	return lines
}

// Total sums the table.
func (p *Profile) Total() *Totals {
	var total Totals
	for _, process := range p.Processes {
		total.add(&process.Totals)
	}
	return &total
}

// bounds returns when the first runtime started and when the last record was made.
func (p *Profile) bounds() (first, last time.Duration) {
	for i, process := range p.Processes {
		if i == 0 || process.started < first {
			first = process.started
		}
		last = max(last, process.ended)
	}
	return first, last
}

// Title names the program and the processes.
func (p *Profile) Title() string {
	title := "a program"
	if len(p.Runs) > 0 {
		title = printable(strings.Join(p.Runs[0].Command, " "))
	} else if len(p.Processes) > 0 {
		title = filepath.Base(p.Processes[0].Program)
	}
	switch {
	case len(p.Processes) > 1:
		return fmt.Sprintf("%s, %d processes", title, len(p.Processes))
	case len(p.Processes) == 1 && p.Processes[0].Rank >= 0:
		return title + ", " + p.Processes[0].Name()
	}
	return title
}

// mostNotes keeps a job of many ranks from burying its table.
const mostNotes = 20

func (p *Profile) note(format string, values ...any) {
	switch text := printable(fmt.Sprintf(format, values...)); {
	case slices.Contains(p.Notes, text):
	case len(p.Notes) < mostNotes:
		p.Notes = append(p.Notes, text)
	case len(p.Notes) == mostNotes:
		p.Notes = append(p.Notes, "further notes are left out")
	}
}
