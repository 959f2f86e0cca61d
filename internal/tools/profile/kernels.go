package profile

import (
	"cmp"
	"slices"
	"time"

	"ferry/internal/tools/profile/eventlog"
)

// grid is how a line's kernels were launched on GPUs.
type grid struct {
	launches                  uint64
	time                      time.Duration
	teams, threads, registers extent
}

// extent is the least and the most of some numbers. Zero is unknown.
type extent struct{ least, most uint64 }

func (e *extent) include(n uint64) {
	if n > 0 {
		e.least, e.most = min(cmp.Or(e.least, n), n), max(e.most, n)
	}
}

func (e *extent) figure() Figure {
	switch e.most {
	case 0:
		return Figure{"unknown", 0}
	case e.least:
		return Figure{count(e.most), e.most}
	}
	return Figure{count(e.least) + " to " + count(e.most), e.most}
}

// isGPU is false for the devices that choose their own teams and run a kernel within its launch.
func (d *Device) isGPU() bool { return d.Kind != "cpu" && d.Kind != "isolated" && d.Kind != "" }

func (d *Device) hidesLaunches() bool { return d.loose > d.kernels/2 }

func (d *Device) countKernel(op *operation, work *eventlog.Record) {
	if !d.isGPU() {
		return
	}
	g := &op.line.grid
	g.launches, g.time = g.launches+1, g.time+work.Duration
	g.teams.include(work.Size)
	g.threads.include(work.Count)
	g.registers.include(op.registers)
	if work.Flags&(eventlog.Estimated|eventlog.Failed) == 0 {
		if d.kernels++; work.Flags&eventlog.Tight == 0 {
			d.loose++
		}
	}
}

// Kernels returns the lines whose kernels ran on a GPU, the longest in all first.
func (p *Profile) Kernels() []*Line {
	lines := slices.DeleteFunc(p.Lines(), func(line *Line) bool { return line.grid.launches == 0 })
	slices.SortStableFunc(lines, func(x, y *Line) int { return cmp.Compare(y.grid.time, x.grid.time) })
	return lines
}

// KernelColumns names the figures of Line.KernelFigures.
var KernelColumns = []string{"mean", "teams", "threads", "registers"}

// KernelFigures describes the kernel of one of Profile.Kernels.
func (l *Line) KernelFigures() []Figure {
	g := &l.grid
	return []Figure{timeFigure(g.time/time.Duration(g.launches), l.IsEstimated()), g.teams.figure(), g.threads.figure(), g.registers.figure()}
}
