package isolated

// #include "protocol.h"
import "C"

import (
	"debug/elf"
	"errors"
	"fmt"
	"syscall"

	"ferry/internal/core/addr"
	"ferry/internal/device"
)

const (
	// The bits of a page fault's error code.
	wasWrite = 1 << 1
	wasFetch = 1 << 4
	// generalProtection is the code of a signal that names no address.
	generalProtection = 0x80
	// redZone is how far below the stack pointer a function may reach.
	redZone = 128
)

// lastWords returns why the worker is gone.
func (d *Device) lastWords() error {
	record := &d.control().fault
	switch signal := syscall.Signal(record.signal); {
	case d.control().refusal[0] != 0:
		return fmt.Errorf("the worker process failed at %s", C.GoString(&d.control().refusal[0]))
	case signal == 0:
		return errors.New("the worker process ended: a kernel called exit, or the process was killed, perhaps for lack of memory")
	case signal != syscall.SIGSEGV && signal != syscall.SIGBUS:
		return device.Fault(device.ErrKernelFault, fmt.Errorf("the kernel was ended by a signal: %v", signal))
	case record.code == generalProtection:
		return device.Fault(device.ErrBadAccess, errors.New("the kernel followed a pointer that is misaligned or no address at all"))
	}
	fault := &device.AddressFault{Address: addr.Device(record.address), Span: 1, Reason: "nothing is there", Code: d.innermostCode(record)}
	fault.InStack = record.stack_pointer-redZone <= record.address && record.address < record.stack_top
	switch {
	case record.processor_error&wasWrite != 0:
		fault.Access = device.Wrote
	case record.processor_error&wasFetch == 0:
		fault.Access = device.Read
	}
	return fault
}

// innermostCode returns the last instruction that the faulting thread ran in any image, or 0.
func (d *Device) innermostCode(record *C.worker_fault) uint64 {
	for depth, frame := range record.frames {
		address := addr.Device(frame) - addr.Device(min(depth, 1)) // a return address is past its call
		for key := range d.modules.Range {
			if m := key.(*Module); m.holdsCode(address) {
				return m.origin(uint64(address - m.Bias))
			}
		}
	}
	return 0
}

func (m *Module) holdsCode(address addr.Device) bool {
	for _, segment := range m.Image.ELF.Progs {
		if segment.Type == elf.PT_LOAD && segment.Flags&elf.PF_X != 0 && uint64(address-m.Bias)-segment.Vaddr < segment.Memsz {
			return true
		}
	}
	return false
}

func (m *Module) origin(address uint64) uint64 {
	if m.Origin == nil {
		return address
	}
	return m.Origin(address)
}
