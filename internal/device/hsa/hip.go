package hsa

// #include <stdint.h>
// static int call_hip(uintptr_t function, uintptr_t argument) { return ((int (*)(uintptr_t))function)(argument); }
import "C"

import (
	"fmt"
	"slices"
	"sync/atomic"

	"ferry/internal/core/addr"
	"ferry/internal/device"
	"ferry/internal/host/loader"
)

// HIP's streams are beyond HSA, so Ferry puts no work in them, and only asks the program's own HIP whether they are idle.
const hipErrorNotReady = 600

var (
	hipLibraries   = []string{"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"}
	hipStreamQuery atomic.Uintptr
)

func findHIP() uintptr {
	for _, name := range hipLibraries {
		if hipStreamQuery.Load() != 0 {
			break
		}
		if library, err := (loader.Object{Path: name}).Reopen(); err == nil {
			hipStreamQuery.Store(uintptr(library.Symbol("hipStreamQuery")))
		}
	}
	return hipStreamQuery.Load()
}

func (g *gpu) Handles() (_, _ uintptr) {
	g.ordinal.Store(int32(slices.Index(g.agents, g.agent)))
	return uintptr(addr.Of(&g.ordinal)), 0
}

func (*gpu) NewStream() (uintptr, error) { return 0, nil }

func (*gpu) QueueIn(uintptr) device.Queue { return nil }

func (*gpu) IsIdle(stream uintptr) (bool, error) {
	query := findHIP()
	if query == 0 {
		return true, nil // nothing can have put work there
	}
	code := C.call_hip(C.uintptr_t(query), C.uintptr_t(stream))
	if code != 0 && code != hipErrorNotReady {
		return false, fmt.Errorf("hipStreamQuery failed with HIP's error %d", code)
	}
	return code == 0, nil
}
