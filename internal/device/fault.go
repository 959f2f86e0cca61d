package device

import (
	"fmt"

	"ferry/internal/abi"
)

// AddressFault is the error of a device that knows roughly where a kernel's bad access went.
type AddressFault struct {
	// The access fell in the Span bytes from Address: AMD's driver reports only the page.
	Address abi.DeviceAddr
	Span    uintptr
	Reason  string
}

func (f *AddressFault) Error() string {
	return fmt.Sprintf("memory fault in the page at %v: %s", f.Address, f.Reason)
}
