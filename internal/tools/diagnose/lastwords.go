package diagnose

import (
	"fmt"

	"ferry/internal/core/offload"
	"ferry/internal/core/request"
)

// judgeLastWords words the failure of a kernel that Ferry's device runtime ended.
func judgeLastWords(words *request.LastWords, d *offload.Device) finding {
	found := finding{kind: "kernel-fault", did: "failed on " + onDevice(d), detail: words.Text}
	switch words.Failure {
	case request.AssertFailed:
		found.detail = "it failed an assertion: " + words.Text
	case request.Aborted:
		found.detail = "it called abort"
	case request.LocalsDoNotFit:
		found.did = "ran out of shared stack on " + onDevice(d)
		found.detail = fmt.Sprintf("a variable or task that other threads can reach needs %s, and the device's heap is full", Bytes(uintptr(words.Amount)))
		found.fix = "set LIBOMPTARGET_HEAP_SIZE to more bytes, or build with -O2, which keeps most variables off the heap"
	case request.Stopped:
		found.did = "came to a stop statement on " + onDevice(d)
		if words.Text == "" {
			found.detail = fmt.Sprintf("its code was %d", words.Amount)
		}
	case request.Unsupported:
		found.kind, found.detail = "unsupported", "it needs "+words.Text
		found.fix = "change that part of the region, or run with FERRY_DEVICE=cpu"
	case request.Failed:
	}
	if words.File != "" {
		found.detail = fmt.Sprintf("at %s:%d: %s", words.File, words.Line, found.detail)
	}
	return found
}
