package isolated

// #include <string.h>
// #include "protocol.h"
import "C"

import (
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/device"
	"ferry/internal/device/cpu"
)

type queue struct {
	device.ImmediateQueue
	device  *Device
	failure error
}

// reach returns the program's view of a range that a copy names.
func (q *queue) reach(address addr.Device, size uintptr) addr.Host {
	if q.failure == nil && size > 0 && !q.device.Holds(address, size) {
		q.failure = &device.AddressFault{Address: address, Span: 1, Reason: "a copy names memory that is not the device's"}
	}
	return q.device.View(address)
}

func (q *queue) move(to, from addr.Host, size uintptr) error {
	if q.failure != nil {
		return q.failure
	}
	return cpu.Move(to, from, size)
}

func (q *queue) CopyIn(to addr.Device, from addr.Host, size uintptr) error {
	return q.move(q.reach(to, size), from, size)
}

func (q *queue) CopyOut(to addr.Host, from addr.Device, size uintptr) error {
	return q.move(to, q.reach(from, size), size)
}

func (q *queue) CopyWithin(to, from addr.Device, size uintptr) error {
	return q.move(q.reach(to, size), q.reach(from, size), size)
}

func (q *queue) Fill(to addr.Device, value byte, size uintptr) error {
	if view := q.reach(to, size); q.failure == nil {
		C.memset(view.Pointer(), C.int(value), C.size_t(size))
	}
	return q.failure
}

func (q *queue) Launch(launch *device.Launch) error {
	if q.failure == nil {
		q.failure = q.device.Run(launch, nil)
	}
	return q.failure
}

func (q *queue) Poll() (bool, error) { return q.failure == nil, q.failure }

// Run runs a kernel. The context is for the device's runner, which may need no launch.
func (d *Device) Run(launch *device.Launch, context []byte) error {
	c, err := d.takeChannel()
	if err != nil {
		return err
	}
	if copy(addr.Of(&c.text).Bytes(uintptr(len(c.text))), context); launch != nil {
		err = cpu.Describe(unsafe.Pointer(&c.call), launch)
	}
	if err == nil {
		err = d.ask(c, C.RUN_KERNEL)
	}
	if err == nil {
		d.idle.Push(c)
	}
	return err
}
