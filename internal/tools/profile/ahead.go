package profile

import (
	"fmt"
	"slices"
	"time"

	"ferry/internal/tools/profile/eventlog"
)

const (
	// mostAhead is the work that running ahead leaves in a queue at most, and so the longest kernel that it leaves.
	mostAhead = time.Millisecond
	// kernelGap is what a GPU takes between two kernels that are both in its queue.
	kernelGap = time.Microsecond
	// A saving is a finding from this many kernels and this share of the table's time.
	fewestWaits  = 100
	leastWorthIn = 20
)

var waitedFor = &pattern{
	kind: "needless-wait", direction: eventlog.Kernel,
	what: "the host waited for %s short kernels that returned nothing to it, above all at %s",
	fix:  "run with `ferry run --run-ahead`, or set FERRY_RUN_AHEAD=on",
}

// aheadSaving is what running ahead would do for one line.
type aheadSaving struct {
	left  uint64 // the kernels that it would not wait for
	saved time.Duration
}

// aheadModel replays a device's operations as if the host had run ahead. The host saves its wait for each
// kernel that it leaves, and pays for what is still in the queue when it next has to wait.
type aheadModel struct {
	backlog time.Duration // the work in the queue when the last operation returned
	at      time.Duration // which was then
	last    *Line         // that left work there
}

// follow takes the next operation to end. Profiling is the part of it that the profiler took.
func (m *aheadModel) follow(op *operation, ended, profiling time.Duration) {
	waited, work := time.Duration(op.handOver.Count), op.totals.KernelTime()+op.totals.CopyTime()
	isLeft := op.handOver.Flags&eventlog.Unnoticed != 0 && work <= mostAhead
	if op.handOver.Kind == 0 {
		if work == 0 && op.changes == 0 {
			return // it only changed counts, which waits for nothing
		}
		waited = work
	}
	m.backlog, m.at = max(m.backlog-max(ended-waited-profiling-m.at, 0), 0), ended
	allowed := time.Duration(0)
	if isLeft {
		op.line.ahead.left++
		op.line.ahead.saved += waited
		m.backlog, m.last, allowed = m.backlog+work+kernelGap, op.line, mostAhead
	}
	if m.backlog > allowed {
		m.last.ahead.saved -= m.backlog - allowed
		m.backlog = allowed
	}
}

// waiting sums what running ahead would save, under the line that would save most.
func (p *Profile) waiting() *Finding {
	f := &Finding{findingKey: findingKey{pattern: waitedFor}}
	for _, line := range p.Lines() {
		f.Count, f.Saving = f.Count+line.ahead.left, f.Saving+line.ahead.saved
		if line.ahead.left > 0 && (f.Line == nil || line.ahead.saved > f.Line.ahead.saved) {
			f.Line = line
		}
	}
	f.Saving = max(f.Saving, 0)
	return f
}

func (p *Profile) isWorthRunningAhead(f *Finding) bool {
	return f.Count >= fewestWaits && f.Saving >= p.Total().Time()/leastWorthIn && !p.timedAll()
}

func (p *Profile) timedAll() bool {
	return slices.ContainsFunc(p.Processes, func(process *Process) bool { return process.timedAll })
}

// launchRemarks says how far the launch column holds, and what running ahead would save if that is no finding.
func (p *Profile) launchRemarks() (remarks []string) {
	if slices.ContainsFunc(p.Processes, func(process *Process) bool { return slices.ContainsFunc(process.Devices, (*Device).hidesLaunches) }) {
		remarks = append(remarks, "the kernels' times include their launches, which makes short ones look some microseconds longer")
	}
	switch f := p.waiting(); {
	case p.Total().Launch == 0 || p.isWorthRunningAhead(f):
	case p.timedAll():
		remarks = append(remarks, "--time-all slows each launch; profile without it to see what launches cost and what running ahead would save")
	case f.Count == 0:
		remarks = append(remarks, "running ahead would save nothing: each kernel is long, is not waited for, or could be noticed by the host")
	default:
		remarks = append(remarks, fmt.Sprintf("running ahead would save about %s", duration(f.Saving)))
	}
	return remarks
}
