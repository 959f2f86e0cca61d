// Package request is what a front asks of the core, in no compiler's terms: the items of a construct,
// the launch of a kernel, and the entries of a library.
package request

import (
	"ferry/internal/core/addr"
)

// MapType is the set of flags of one list item. They have the bits that clang gives them, so that no
// construct pays for translating its items.
type MapType uint64

// The flags of a MapType.
const (
	To MapType = 1 << iota
	From
	Always
	Delete
	PointerAndObject // Base is the address of a pointer, to be attached to the item
	KernelParameter
	ReturnParameter // use_device_ptr, use_device_addr: the device address goes back in Base
	Private
	Literal // Base is a value, not an address
	Implicit
	Close
	_
	Present
	Hold   // ompx_hold: the structured reference count
	Attach // Base is the address of a pointer of Size bytes; nothing is mapped
	NullIfAbsent

	// Expanded is Ferry's own: the item has a mapper, whose components follow the construct's items.
	Expanded MapType = 1 << 40
	// Counting and Restoring are Ferry's own, for an Attach item of OpenACC: it raises the pointer's
	// attachment counter, or gives a detached pointer the host's value again.
	Counting      MapType = 1 << 41
	Restoring     MapType = 1 << 42
	NonContiguous MapType = 1 << 44

	memberOfShift = 48
)

// Has reports whether t has any of flags.
func (t MapType) Has(flags MapType) bool { return t&flags != 0 }

// Parent returns the index of the item that this one is a member of, or -1. It has 16 bits, so it
// holds for a construct's own items but not for a mapper's components.
func (t MapType) Parent() int { return int(t>>memberOfShift) - 1 }

// IsCapture reports whether the item is a variable that a lambda captured by reference.
func (t MapType) IsCapture() bool {
	const capture = PointerAndObject | Literal | Implicit
	return t&capture == capture
}

// Item is one list item of a construct. Its layout is that of a mapper's pushed component.
type Item struct {
	Base, Begin addr.Host
	Size        uintptr
	Type        MapType
	Name        Name
}

// End returns the address after the item's last byte.
func (i *Item) End() addr.Host { return i.Begin + addr.Host(i.Size) }

// Origin returns the address that the program indexes the item from: p, for p[10:5].
func (i *Item) Origin() addr.Host {
	if i.Type.Has(PointerAndObject|Attach) && !i.Type.Has(Literal) {
		return *addr.At[addr.Host](i.Base)
	}
	return i.Base
}

// Items is a construct's list items, in whatever form its front has them. It holds only during the call.
type Items interface {
	// Append appends them all. Whatever an item expands to comes after the construct's own items.
	Append([]Item) []Item
	// ReadSole reads the item of a construct that has just one, with nothing to expand.
	ReadSole(*Item) bool
	// Return hands the program the device address of a ReturnParameter item.
	Return(i int, address addr.Device)
}

// inherited is what a mapper's components take from the item that it expands.
const inherited = Always | Close | Hold | Delete

// Adopt makes components stand for the item whose mapper gave them.
func (i *Item) Adopt(components []Item) {
	i.Type |= Expanded
	for c := range components {
		components[c].Type = components[c].Type&^(KernelParameter|ReturnParameter) | i.Type&inherited
	}
	// A mapper knows the variable only by its own parameter.
	if len(components) > 0 && uintptr(components[0].Begin-i.Begin) < i.Size {
		components[0].Name = i.Name
	}
}
