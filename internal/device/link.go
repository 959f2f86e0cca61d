package device

import "ferry/internal/core/addr"

// Linkable is a Module that can use the functions and variables of other modules. Load points its
// image's references at the host's symbols, and leaves null those that the host lacks.
type Linkable interface {
	// Slot returns the word at an address of the image.
	Slot(address uint64) addr.Device
	// SetSlot changes such a word. It is called before Start.
	SetSlot(address uint64, value addr.Device) error
	// Redirect makes the image's code use the variable at an address in place of its own. Where it
	// cannot change every use, it changes none. It too is called before Start.
	Redirect(name string, to addr.Device) (done bool, err error)
}
