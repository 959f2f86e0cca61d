package isolated

// #include "protocol.h"
import "C"

import "ferry/internal/core/addr"

// What a checker needs beyond the device's interface.

// ShadowOf returns the address of the byte that shadows another, for View and Discard. It starts as 0.
func ShadowOf(address addr.Device) addr.Device { return address + span }

// Scratch returns 512 KiB that the worker finds at SCRATCH_OFFSET.
func (d *Device) Scratch() addr.Host { return d.view + C.SCRATCH_OFFSET }

// Reserve returns addresses of device memory, however many more than the machine could fill.
func (d *Device) Reserve(size uintptr) (addr.Device, error) { return d.global.take(size) }

// Routine returns the address of one of the worker's own functions, or 0.
func (d *Device) Routine(name string) (addr.Device, error) {
	address, _, err := d.askMain(C.FIND_ROUTINE, 0, 0, name)
	return addr.Device(address), err
}

// SetRunner makes the worker pass every later request through one of its routines.
func (d *Device) SetRunner(routine addr.Device) { d.control().runner = C.uintptr_t(routine) }
