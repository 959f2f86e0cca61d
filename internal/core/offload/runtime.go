// Package offload runs constructs on devices.
//
// Each construct or routine becomes an operation, which one state machine takes from its list of items
// to its end (operation.go). Its thread waits for it, or it is a task that goes on after the call has
// returned (schedule.go), or the thread runs ahead of it because nobody could tell (ahead.go). An
// operation states its effects, and one function says from them how far it may overlap the ones before
// it (effects.go).
//
// Lock order: Runtime.lock, Device.lock, ahead.lock, variables.lock or a taskQueue's lock, then those of
// the table, the timings, the workspaces and the pools. A taskQueue's lock is held across the driver calls
// that enqueue a task, and across the listeners that hear of them. ahead.lock is held across waits for
// short kernels. No other is held across a kernel, a mapper function or the loading of an image.
package offload

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/internal/device/image"
	"ferry/internal/device/jit"
	"ferry/internal/host/settings"
	"ferry/internal/host/spin"
)

// Host is what the runtime needs from the process around it.
type Host interface {
	// Policy returns what OMP_TARGET_OFFLOAD says.
	Policy() (disabled, mandatory bool)
	// Warn tells the user of something that does not stop the program.
	Warn(error)
	// Loaded is called after an image is loaded, so that the host can later tell exit from dlclose.
	Loaded()
	// Opening is called before a device is opened: the last moment for a listener to hear all of it.
	Opening()
	// Aside returns a way to do a step in the background that neither fork nor exit cuts short.
	Aside() func(step func() error) error
}

// Runtime is the offload state of one process.
type Runtime struct {
	// OnOpen, if set, is called once a device has been opened.
	OnOpen func()

	settings settings.Settings
	kinds    []device.Kind
	host     Host
	compiler *jit.Compiler

	lock       sync.Mutex
	libraries  []*Library
	threads    []*Thread
	early      *Device // the GPU that was started before the devices were chosen
	isChoosing bool
	generation atomic.Uint64 // changes with libraries
	requires   atomic.Uint64
	inStep     atomic.Bool
	gap        uintptr      // see KeepApart
	lent       atomic.Int64 // see lend

	census       census
	exitDeadline func() time.Duration

	choose   func() *selection
	selected atomic.Pointer[selection]
}

// New returns a runtime that chooses its devices among kinds, whose GPUs come first.
func New(s settings.Settings, kinds []device.Kind, host Host) *Runtime {
	r := &Runtime{settings: s, kinds: slices.Clone(kinds), host: host, compiler: jit.New(s.JIT)}
	for i, kind := range r.kinds {
		if kind.Target != image.X86 {
			r.kinds[i].Find = sync.OnceValues(kind.Find)
		}
	}
	r.generation.Store(1)
	r.exitDeadline = sync.OnceValue(func() time.Duration { return spin.Now() + exitPatience })
	r.choose = sync.OnceValue(r.selectDevices)
	return r
}

// Devices returns the devices by number. The first call fixes them, and opens none.
func (r *Runtime) Devices() []*Device { return r.selection().devices }

func (r *Runtime) selection() *selection {
	s := r.selected.Load()
	if s == nil {
		// Asking starts the host's runtime, which counts the devices for an OMPT tool. That must not
		// happen from inside choose.
		r.host.Policy()
		s = r.choose()
		r.selected.Store(s)
	}
	return s
}

// HostNumber is omp_initial_device.
const HostNumber = -1

// Device returns the device of that number, or nil for the host.
func (r *Runtime) Device(number int) (*Device, error) {
	s := r.selection()
	switch {
	case s.failure != nil:
		return nil, s.failure
	case number >= 0 && number < len(s.devices):
		return s.devices[number], nil
	case number == len(s.devices) || number == HostNumber || s.disabled:
		return nil, nil
	}
	return nil, &BadDeviceError{Number: number, Devices: len(s.devices)}
}

// StayInStep makes each operation from now on end on the thread that began it, before its call returns.
func (r *Runtime) StayInStep() { r.inStep.Store(true) }

// KeepApart leaves a gap after each block of device memory, so that the end of one is never the start of another.
// It is called before any is allocated.
func (r *Runtime) KeepApart() { r.gap = 1 }

// Require records a program's requires directives.
func (r *Runtime) Require(requirements request.Requirements) { r.requires.Or(uint64(requirements)) }

// NeedsUnifiedMemory reports whether a registered library requires unified_shared_memory.
func (r *Runtime) NeedsUnifiedMemory() bool {
	return request.Requirements(r.requires.Load())&request.UnifiedSharedMemory != 0
}

// fallBack decides what becomes of a construct that no device can run. Nil means the host runs it.
func (r *Runtime) fallBack(cause *NoDeviceError, told *sync.Once) error {
	if _, mandatory := r.host.Policy(); mandatory {
		stop := *cause
		stop.Outcome = Stops
		return &stop
	}
	told.Do(func() { r.host.Warn(cause) })
	return nil
}
