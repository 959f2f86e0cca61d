// Package capture stores chosen launches of a running program, for replay. Whatever goes wrong with that, the program
// goes on as it would have.
package capture

import (
	"cmp"
	"fmt"
	"sync"
	"sync/atomic"

	"ferry/internal/core/event"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
	"ferry/internal/host/settings"
	"ferry/internal/tools/debuginfo"
	"ferry/internal/tools/diagnose"
	"ferry/internal/tools/recording"
)

type recorder struct {
	runtime *offload.Runtime
	chosen  settings.Record
	warn    func(diagnose.Report)
	kernels sync.Map // symbol to *kernel
	steps   event.Local[step]
	gate    gate
	store   store // for whoever has closed the gate
}

type kernel struct {
	recording.Kernel
	isWanted bool
	launches atomic.Uint64
}

// step is what the recorder remembers during one operation.
type step struct {
	kernel    *kernel
	number    uint64
	hasClosed bool // the gate
	isRunning bool
	snapshot  *snapshot
}

// Start begins recording, if the settings ask for it. It is called before the runtime's first use.
func Start(runtime *offload.Runtime, chosen settings.Record, warn func(diagnose.Report)) {
	if chosen.Folder == "" {
		return
	}
	r := &recorder{runtime: runtime, chosen: chosen, warn: warn, steps: event.NewLocal[step](), store: newStore(chosen)}
	r.gate.patience = patience
	runtime.StayInStep()
	runtime.KeepApart()
	event.Listen(r.listen)
}

func (r *recorder) listen(e *event.Event) {
	if e.Operation == nil {
		return
	}
	switch s := r.steps.Of(e.Operation); {
	case e.Kind == event.Begun:
		r.begin(s, e.Operation)
	case e.Kind == event.Launching && s.hasClosed:
		var err error
		s.snapshot, err = r.before(s, e)
		r.tell(s, "is not recorded", err)
		s.isRunning = true
		r.gate.run()
	case e.Kind == event.Enqueued && s.isRunning:
		s.isRunning = false
		if s.snapshot != nil {
			r.tell(s, "is recorded without its result", s.snapshot.after(&r.gate))
		}
	case e.Kind == event.Ended:
		if s.hasClosed {
			r.gate.open()
		}
		r.gate.leave()
		if s.kernel != nil && e.Operation.Failed && !s.hasClosed {
			r.warn(diagnose.Report{
				Kind: "record", What: fmt.Sprintf("the kernel at %v failed in its launch %d", s.kernel.Kernel, s.number),
				Fix: fmt.Sprintf("to record that one, give --kernel %s:%d --launch %d", s.kernel.File, s.kernel.Line, s.number),
			})
		}
		*s = step{}
	}
}

func (r *recorder) begin(s *step, op *event.Operation) {
	r.gate.enter()
	if op.Construct != event.Target {
		return
	}
	s.kernel = r.kernelOf(op)
	if s.number = s.kernel.launches.Add(1); s.number != r.chosen.Launch || !s.kernel.isWanted {
		return
	}
	if s.hasClosed = r.gate.close(); !s.hasClosed {
		r.tell(s, "is not recorded", fmt.Errorf("another recorded kernel has run for %v, and may be waiting for this one", patience))
	}
}

func (r *recorder) kernelOf(op *event.Operation) *kernel {
	found, known := r.kernels.Load(op.Kernel)
	if !known {
		at := diagnose.Construct{Kind: event.Target, Site: op.Plan.Site, Caller: op.Caller}.Location()
		_, line, _ := debuginfo.ParseKernel(op.Kernel)
		k := recording.Kernel{Symbol: op.Kernel, File: at.File, Line: cmp.Or(at.Line, line), OpenACC: op.Plan.Site&request.OpenACC != 0}
		found, _ = r.kernels.LoadOrStore(op.Kernel, &kernel{Kernel: k, isWanted: k.Matches(r.chosen.Kernel)})
	}
	return found.(*kernel)
}

func (r *recorder) tell(s *step, outcome string, cause error) {
	if cause != nil {
		r.warn(diagnose.Report{
			Kind: "record", What: fmt.Sprintf("launch %d of the kernel at %v %s", s.number, s.kernel.Kernel, outcome), Details: []string{cause.Error()},
		})
	}
}
