// Package abi reads the structures that clang passes to an offload runtime, in every supported
// version, as plain Go values.
package abi

import (
	"strconv"
	"unsafe"
)

// HostAddr is an address in the program's own memory.
type HostAddr uintptr

// DeviceAddr is an address that a kernel can follow.
type DeviceAddr uintptr

// PointerSize is the size of a pointer on the host and on every device.
const PointerSize = 8

func (a HostAddr) String() string   { return "0x" + strconv.FormatUint(uint64(a), 16) }
func (a DeviceAddr) String() string { return "0x" + strconv.FormatUint(uint64(a), 16) }

// Pointer returns a as a pointer. The memory is the program's, so the collector has no say in it.
func (a HostAddr) Pointer() unsafe.Pointer { return *(*unsafe.Pointer)(unsafe.Pointer(&a)) }

// Bytes returns the size bytes at a, without copying them. Those at a null pointer keep their
// length, so that a copy faults there as at any other bad address, and is not quietly empty.
func (a HostAddr) Bytes(size uintptr) []byte {
	slice := struct {
		data             unsafe.Pointer
		length, capacity uintptr
	}{a.Pointer(), size, size}
	return *(*[]byte)(unsafe.Pointer(&slice))
}

// Text returns a copy of the C string at a, or "" for a null pointer.
func (a HostAddr) Text() string {
	if a == 0 {
		return ""
	}
	length := HostAddr(0)
	for *At[byte](a + length) != 0 {
		length++
	}
	return string(a.Bytes(uintptr(length)))
}

// At returns the T at a.
func At[T any](a HostAddr) *T { return (*T)(a.Pointer()) }

// Array returns the count Ts at a, or nil for a null pointer.
func Array[T any](a HostAddr, count int) []T {
	if a == 0 {
		return nil
	}
	return unsafe.Slice(At[T](a), count)
}

// AddressOf returns the address of *p. Go moves stacks, so p is forced onto the heap; the caller
// keeps it alive for as long as the address is in use.
func AddressOf[T any](p *T) HostAddr {
	if escape.never {
		escape.sink = p
	}
	return HostAddr(unsafe.Pointer(p))
}

var escape struct {
	never bool
	sink  any
}
