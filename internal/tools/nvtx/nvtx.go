// Package nvtx shows each construct to NVIDIA's tools as a range, under the user's names.
package nvtx

// #include "nvtx.h"
import "C"

import (
	"fmt"
	"runtime"
	"strings"
	"sync"

	"ferry/internal/core/event"
	"ferry/internal/host/loader"
	"ferry/internal/tools/diagnose"
)

// Connect starts giving ranges to the tool whose library is at path.
func Connect(path string) error {
	library, err := loader.Open(path)
	if err != nil {
		return fmt.Errorf("constructs get no NVTX ranges: NVTX_INJECTION64_PATH: %w", err)
	}
	if initialize := library.Symbol("InitializeInjectionNvtx2"); initialize != 0 && C.nvtx_connect(C.uintptr_t(initialize)) {
		event.Listen(new(ranges).hear)
	}
	return nil
}

type ranges struct {
	names sync.Map // diagnose.Construct to *C.char
}

// hear opens a range on the thread that calls the driver, which is how a tool tells what is inside it. That is one
// range for a construct that its thread waits for, and otherwise one for each piece of work that enters a queue.
func (r *ranges) hear(e *event.Event) {
	switch e.Kind {
	case event.Begun:
		if e.Operation.Pace == event.Waited {
			C.nvtx_push(r.name(e.Operation))
		}
	case event.Ended:
		if e.Operation.Pace == event.Waited {
			C.nvtx_pop()
		}
	case event.Sending, event.Launching, event.Rewriting, event.Fetching:
		if e.Operation.Pace != event.Waited {
			runtime.LockOSThread()
			C.nvtx_push(r.name(e.Operation))
		}
	case event.Enqueued:
		if e.Operation.Pace != event.Waited {
			C.nvtx_pop()
			runtime.UnlockOSThread()
		}
	case event.Unloaded: // another library can take its addresses
		r.names.Clear()
	default:
	}
}

func (r *ranges) name(op *event.Operation) *C.char {
	construct := diagnose.Construct{Kind: op.Construct, Kernel: op.Kernel, Site: op.Plan.Site, Caller: op.Caller}
	name, known := r.names.Load(construct)
	if !known {
		name, _ = r.names.LoadOrStore(construct, C.CString(strings.TrimPrefix(construct.String(), "the ")))
	}
	return name.(*C.char)
}
