// Package isolated runs x86-64 images in a worker process. Host addresses mean nothing there and
// device addresses mean nothing on the host, so a mapping bug faults as it would on a GPU.
//
// Device memory is a sparse file that both processes map, at different addresses. A copy is a plain
// memmove in the program, and only loading and launching involve the worker.
package isolated

// #include "host.h"
import "C"

import (
	"errors"
	"fmt"
	"os"
	"sync"

	"ferry/internal/core/addr"
	"ferry/internal/device"
	"ferry/internal/device/cpu"
	"ferry/internal/device/image"
	"ferry/internal/host/descriptor"
	"ferry/internal/host/outside"
	"ferry/internal/host/spin"
)

// Kind is the isolated back end. Each Find gives a new device, with a worker of its own.
var Kind = device.Kind{
	Name:      "isolated",
	Target:    image.X86,
	OnRequest: true,
	Find:      func() ([]device.Device, error) { return []device.Device{New()}, nil },
}

// Device is one worker and its memory.
type Device struct {
	*addressSpace
	info device.Info
	// streams are the program's ends of the pipes that are the worker's standard output and error.
	streams [2]*descriptor.Kept

	mainLock sync.Mutex // one request at a time goes to the worker's main channel
	idle     spin.Stack[channel]
	modules  sync.Map // the set of loaded *Module
}

// New returns a device that is not yet open.
func New() *Device {
	processors, _ := cpu.Kind.Find() // it cannot fail
	info := processors[0].Info()
	info.Kind, info.Name, info.ReachesHost, info.Unpooled = "isolated", "worker process", false, false
	return &Device{info: info}
}

// Info describes the device.
func (d *Device) Info() device.Info { return d.info }

// Runs reports whether the image is for x86-64.
func (*Device) Runs(i *image.Image) bool { return i.Target == image.X86 && i.Bitcode == nil }

// Open starts the worker.
func (d *Device) Open(config device.Config) (err error) {
	if outside.HasValgrind() {
		return errors.New("valgrind cannot reserve the terabytes of addresses that the isolated device needs; use `--device cpu`")
	}
	if d.addressSpace, err = newAddressSpace(); err != nil {
		return err
	}
	control := d.control()
	control.base, control.stack_bytes = C.uintptr_t(d.base), C.uintptr_t(max(config.StackBytes, usualStackBytes()))
	control.number, control.devices = C.int32_t(config.Number), C.int32_t(config.Devices)
	C.isolated_prepare(&control.main)
	if err = d.startWorker(); err != nil {
		return fmt.Errorf("starting the isolated device's worker: %w", err)
	}
	if config.AwaitDebugger {
		fmt.Fprintf(os.Stderr, "ferry: note: device %d waits for a debugger; in another terminal, run: gdb -p %s\n", config.Number, C.GoString(&control.process[0]))
		_, _, err = d.askMain(C.AWAIT_DEBUGGER, 0, 0, "")
	}
	return err
}

// Covers reports whether an address is the device's.
func (d *Device) Covers(address addr.Device) bool {
	return d.addressSpace != nil && d.Holds(address, 1)
}

// Alloc returns memory that costs nothing until it is touched.
func (d *Device) Alloc(space device.Space, size uintptr) (addr.Device, error) {
	if size > d.info.Memory {
		return 0, device.ErrOutOfMemory
	}
	return d.zoneOf(space).take(size)
}

// Free gives a block's pages back to the system.
func (d *Device) Free(space device.Space, block addr.Device) error {
	return d.zoneOf(space).give(block, d.Discard)
}

// NewQueue returns a queue whose work is complete when each call returns.
func (d *Device) NewQueue() (device.Queue, error) { return &queue{device: d}, nil }
