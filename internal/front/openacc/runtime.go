// Package openacc is the OpenACC runtime: the current device, async queues, data clauses and the
// acc_* routines. It shares each device's present table with OpenMP.
//
// A queue here is the tasks that were started with one async value, and not a device's queue. A turn is one
// directive's use of a queue.
package openacc

import (
	"sync"
	"sync/atomic"

	"ferry/internal/core/offload"
)

// Runtime is the OpenACC state of one process.
type Runtime struct {
	offload *offload.Runtime
	warn    func(error)
	initial func() (choice, error)
	// inherited is the first thread's choice of device, which serves each thread that makes none.
	inherited atomic.Pointer[choice]
	queues    sync.Map // *offload.Device to *queues
	warned    sync.Map // DeviceType to nothing
}

// New returns a runtime that reads its settings when it first needs a device. defaultDevice gives
// OpenMP's default device, which is also OpenACC's unless a setting chooses another.
func New(r *offload.Runtime, getenv func(string) string, defaultDevice func() int, warn func(error)) *Runtime {
	runtime := &Runtime{offload: r, warn: warn}
	runtime.initial = sync.OnceValues(func() (choice, error) { return runtime.readSettings(getenv, defaultDevice) })
	return runtime
}

// Thread is the OpenACC state of one host thread, which alone may use it.
type Thread struct {
	runtime      *Runtime
	offload      *offload.Thread
	chosen       *choice
	defaultAsync Async
	spare        []*Region
	scratch      list
}

// NewThread returns the state for a host thread.
func (r *Runtime) NewThread(t *offload.Thread) *Thread {
	return &Thread{runtime: r, offload: t, defaultAsync: firstDefault}
}
