// Package addr keeps host and device addresses apart as types, and reads the program's memory.
package addr

import (
	"strconv"
	"unsafe"
)

// Host is an address in the program's own memory.
type Host uintptr

// Device is an address that a kernel can follow.
type Device uintptr

// PointerSize is the size of a pointer on the host and on every device.
const PointerSize = 8

func (a Host) String() string   { return "0x" + strconv.FormatUint(uint64(a), 16) }
func (a Device) String() string { return "0x" + strconv.FormatUint(uint64(a), 16) }

// Pointer returns a as a pointer. The memory is the program's, so the collector has no say in it.
func (a Host) Pointer() unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&a)) }

// Bytes returns the size bytes at a, without copying them. Those at a null pointer keep their
// length, so that a copy faults there as at any other bad address, and is not quietly empty.
func (a Host) Bytes(size uintptr) []byte {
	slice := struct {
		data             unsafe.Pointer
		length, capacity uintptr
	}{a.Pointer(), size, size}
	return *(*[]byte)(unsafe.Pointer(&slice))
}

// Text returns a copy of the C string at a, or "" for a null pointer.
func (a Host) Text() string {
	if a == 0 {
		return ""
	}
	length := Host(0)
	for *At[byte](a + length) != 0 {
		length++
	}
	return string(a.Bytes(uintptr(length)))
}

// At returns the T at a.
func At[T any](a Host) *T { return (*T)(a.Pointer()) }

// Array returns the count Ts at a, or nil for a null pointer.
func Array[T any](a Host, count int) []T {
	if a == 0 {
		return nil
	}
	return unsafe.Slice(At[T](a), count)
}

// Of returns the address of *p. Go moves stacks, so p is forced onto the heap; the caller
// keeps it alive for as long as the address is in use.
func Of[T any](p *T) Host {
	if escape.never {
		escape.sink = p
	}
	return Host(unsafe.Pointer(p))
}

var escape struct {
	never bool
	sink  any
}
