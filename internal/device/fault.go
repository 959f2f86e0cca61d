package device

import (
	"errors"
	"fmt"

	"ferry/internal/core/addr"
)

// ErrKernelFault is what an error matches when a kernel's own code caused it. Any call on the device
// may be the first to return it.
var ErrKernelFault = errors.New("a kernel faulted")

// ErrBadAccess is the ErrKernelFault of a kernel that followed a bad address.
var ErrBadAccess = fmt.Errorf("%w on a bad address", ErrKernelFault)

// Access is what an instruction did to memory.
type Access uint8

// The kinds of access.
const (
	Touched Access = iota // the device does not say
	Read
	Wrote
)

func (a Access) String() string { return [...]string{"touched", "read", "wrote"}[a] }

// AddressFault is the error of a device that knows roughly where a kernel's bad access went.
type AddressFault struct {
	// The access fell in the Span bytes from Address: AMD's driver reports only the page.
	Address addr.Device
	Span    uintptr
	Reason  string
	Access  Access
	// Code is the instruction's address in its x86-64 image, less the load bias, or 0.
	Code    uint64
	InStack bool // the address is in the thread's own frames, so they have outgrown its stack
}

func (f *AddressFault) Error() string {
	if f.Span == 1 {
		return fmt.Sprintf("memory fault at %v: %s", f.Address, f.Reason)
	}
	return fmt.Sprintf("memory fault in the page at %v: %s", f.Address, f.Reason)
}

func (*AddressFault) Unwrap() error { return ErrBadAccess }

// AddressSpace is a device that can tell its own addresses, even those of memory that it has freed.
type AddressSpace interface {
	Covers(addr.Device) bool
}

// Fault returns err, marked as ErrKernelFault or ErrBadAccess with its words unchanged.
func Fault(kind, err error) error { return marked{err, kind} }

type marked struct {
	error
	kind error
}

func (m marked) Unwrap() []error { return []error{m.error, m.kind} }
