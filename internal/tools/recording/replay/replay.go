// Package replay runs recorded launches with no application. It asks the core what a front would, so every device,
// report and tool works as it does for a program.
package replay

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ianlancetaylor/demangle"

	"ferry/internal/core/event"
	"ferry/internal/core/offload"
	"ferry/internal/host/spin"
	"ferry/internal/tools/diagnose"
	"ferry/internal/tools/recording"
)

type replayer struct {
	thread       *offload.Thread
	conventionOf func(version int) offload.Convention
	options      recording.Options
	out          io.Writer
	texts        texts

	grid  recording.Grid // of the last launch
	began time.Duration
}

// Run replays the launches that the options name, and reports whether each gave its recorded result.
func Run(t *offload.Thread, conventionOf func(version int) offload.Convention, options recording.Options, out io.Writer) (same bool, err error) {
	launches, _, err := recording.Find(options.Folder, options.Kernel)
	if err != nil {
		return false, err
	}
	for _, l := range launches {
		if err := l.Verify(); err != nil {
			return false, recording.Refuse(l.Folder, err)
		}
	}
	r := &replayer{thread: t, conventionOf: conventionOf, options: options, out: out}
	event.Listen(func(e *event.Event) {
		if e.Kind == event.Launching {
			r.grid, r.began = recording.Grid{Teams: e.Launch.Teams, Threads: e.Launch.Threads}, spin.Now()
		}
	})
	var differing, unknown int
	for _, l := range launches {
		r.print("launch %d of the kernel at %v", l.Number, l.Kernel)
		differs, err := r.replay(l)
		if err != nil {
			r.printDoubts(l)
			return false, err
		}
		if differs {
			differing++
		} else if l.After == nil {
			unknown++
		}
	}
	summary := fmt.Sprintf("ferry replay: %s, %d with a different result", recording.Count(len(launches), "launch"), differing)
	if unknown > 0 {
		summary += fmt.Sprintf(", %d with none to compare", unknown)
	}
	r.print("%s", summary)
	return differing == 0, nil
}

func (r *replayer) print(format string, values ...any) {
	fmt.Fprintln(r.out, diagnose.Printable(fmt.Sprintf(format, values...)))
}

func (r *replayer) printDoubts(l *recording.Launch) {
	for _, doubt := range l.Doubts {
		r.print("  note: %s", doubt)
	}
	if l.Stray != "" {
		r.print("  note: %s points to memory that is not recorded, which matters if the kernel follows it", l.Stray)
	}
	if l.Static != "" {
		r.print("  note: functions' static variables, such as %s, are not recorded", demangle.Filter(l.Static, demangle.NoParams))
	}
}

func (r *replayer) replay(l *recording.Launch) (differs bool, err error) {
	if l.After == nil {
		r.print("  recorded: %s; it has no result", describeRun(l.Device, l.Grid))
	} else {
		r.print("  recorded: %s, %s", describeRun(l.Device, l.Grid), describeTime(l.Took))
	}
	s, err := r.stage(l)
	if err != nil {
		return false, err
	}
	result, fastest := newComparison(r.options), time.Duration(0)
	runs := 0
	for ; runs < r.options.Repeat && result.first == nil; runs++ {
		if err := s.restore(); err != nil {
			return false, err
		}
		if err := s.launch(r.options); err != nil {
			return false, err
		}
		took := spin.Now() - r.began
		if fastest = min(cmp.Or(fastest, took), took); l.After != nil {
			if err := s.compare(result); err != nil {
				return false, err
			}
		}
	}
	info := s.device.Info
	r.print("  replayed: %s, %s (the fastest of %s)", describeRun(recording.Device{Kind: info.Kind, Name: info.Name}, r.grid), describeTime(fastest), recording.Count(runs, "run"))
	if r.options.Teams > 0 && l.Clauses.OneTeam {
		r.print("  note: the region has no teams construct, so --teams does not apply")
	}
	if l.After == nil {
		r.print("  result:   the kernel ended, with nothing to compare")
	} else {
		r.print("  result:   %s", strings.Join(result.lines(len(l.Blocks), l.Bytes()), "\n            "))
	}
	if result.first != nil && runs > 1 {
		r.print("  note: that was run %d, and the runs before it gave the recorded result", runs)
	}
	if result.first != nil {
		r.printDoubts(l)
	}
	return result.first != nil, s.strike()
}

func describeRun(d recording.Device, grid recording.Grid) string {
	if grid.String() == "" {
		return d.String()
	}
	return d.String() + ", " + grid.String()
}

func describeTime(t time.Duration) string {
	if t < time.Millisecond {
		return fmt.Sprintf("%.1f us", t.Seconds()*1e6)
	}
	return fmt.Sprintf("%.2f ms", t.Seconds()*1e3)
}
