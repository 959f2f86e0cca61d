// Package hostwatch shows the checker what the host does: its accesses to marked memory, and the calls that order
// its threads and tasks.
//
// The program's own code is rewritten to probe each access, and calls of the C library and of libomp are rebound.
// Page protection would make a marked byte's neighbours thousands of times slower, and would fail their system calls.
package hostwatch

/*
#cgo CFLAGS: -fno-strict-aliasing
#include <execinfo.h>
#include "marks.h"
*/
import "C"

import (
	"cmp"
	"fmt"
	"iter"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"ferry/internal/core/addr"
	_ "ferry/internal/device/cpu"  // openmp.c calls a region as that device does
	_ "ferry/internal/host/libomp" // and libomp through its table
)

// Plane is one kind of mark. A Granule has a bit for each of its bytes in each.
type Plane uint

// The planes.
const (
	Stale    Plane = C.PLANE_STALE    // a kernel has changed the device's copy; the host's write takes the mark away
	Incoming Plane = C.PLANE_INCOMING // a copy that nobody has waited for changes it
	InUse    Plane = C.PLANE_IN_USE   // such a copy reads or writes it
	BlockEnd Plane = C.PLANE_BLOCK_END
)

// Granule is how many bytes share a word of marks.
const Granule = 8

const (
	addressMask = 1<<C.ADDRESS_BITS - 1
	unitBytes   = 1 << C.UNIT_BITS
)

var state = C.host_state()

// Start reserves the marks. Nothing else here may be used before it has succeeded.
var Start = sync.OnceValue(func() error {
	const marksBytes, summaryBytes = (addressMask + 1) / Granule * 4, (addressMask+1)/unitBytes + 4096
	pages, err := unix.MmapPtr(-1, 0, nil, marksBytes+summaryBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	if err == nil {
		err = unix.Madvise(addr.Host(pages).Bytes(marksBytes+summaryBytes), unix.MADV_DONTDUMP)
	}
	if err != nil {
		return fmt.Errorf("reserving addresses for the checker, which needs `ulimit -v` unlimited: %w", err)
	}
	state.marks, state.summary = (*C.uint32_t)(pages), (*C.uint8_t)(unsafe.Add(pages, marksBytes))
	var frame unsafe.Pointer
	C.backtrace(&frame, 1) // the first call loads the unwinder, which a probe must not do
	C.host_watch_stack(0)
	return nil
})

func marksOf(address addr.Host) *atomic.Uint32 {
	return (*atomic.Uint32)(unsafe.Add(unsafe.Pointer(state.marks), address&addressMask/Granule*4))
}

// summaryOf returns the word that holds a unit's byte, and the byte's place in it.
func summaryOf(address addr.Host) (*atomic.Uint32, uint) {
	unit := address & addressMask / unitBytes
	return (*atomic.Uint32)(unsafe.Add(unsafe.Pointer(state.summary), unit&^3)), uint(unit&3) * 8
}

// At returns the marks of the granule that holds an address.
func (p Plane) At(address addr.Host) uint8 { return uint8(marksOf(address).Load() >> p) }

// SetEach is Set for the granules from an address on.
func (p Plane) SetEach(begin addr.Host, bytes []uint8) {
	words := unsafe.Slice(marksOf(begin), len(bytes))
	for i := range words {
		if bytes[i]&^uint8(words[i].Load()>>(p&31)) != 0 {
			p.Set(begin+addr.Host(i*Granule), bytes[i])
		}
	}
}

// Set marks some bytes of the granule that holds an address.
func (p Plane) Set(address addr.Host, bytes uint8) {
	if p.At(address)&bytes == bytes {
		return
	}
	marksOf(address).Or(uint32(bytes) << p)
	if summary, shift := summaryOf(address); summary.Load()>>shift&C.SOME_MARK == 0 {
		summary.Or(C.SOME_MARK << shift)
	}
}

// Unset undoes Set.
func (p Plane) Unset(address addr.Host, bytes uint8) {
	if p.At(address)&bytes != 0 {
		marksOf(address).And(^(uint32(bytes) << p))
	}
}

// Within returns the bytes of a granule that lie in a range.
func Within(granule, begin, end addr.Host) uint8 {
	return 0xff << (max(begin, granule) - granule) & (0xff >> (granule + Granule - min(end, granule+Granule)))
}

// Marked yields each granule of a range that has marks there, and those marks.
func (p Plane) Marked(begin, end addr.Host) iter.Seq2[addr.Host, uint8] {
	claim := uint32(C.SOME_MARK)
	if p == BlockEnd {
		claim = C.SOME_BLOCK_END
	}
	return func(yield func(addr.Host, uint8) bool) {
		for unit := begin &^ (unitBytes - 1); unit < end; unit += unitBytes {
			if summary, shift := summaryOf(unit); summary.Load()>>shift&claim == 0 {
				continue
			}
			for granule := max(unit, begin&^(Granule-1)); granule < min(unit+unitBytes, end); granule += Granule {
				if bytes := p.At(granule) & Within(granule, begin, end); bytes != 0 && !yield(granule, bytes) {
					return
				}
			}
		}
	}
}

// First returns the first marked byte of a range, or 0.
func (p Plane) First(begin, end addr.Host) addr.Host {
	for granule, bytes := range p.Marked(begin, end) {
		return granule + addr.Host(bits.TrailingZeros8(bytes))
	}
	return 0
}

// Fill marks a whole range.
func (p Plane) Fill(begin, end addr.Host) {
	for granule := begin &^ (Granule - 1); granule < end; granule += Granule {
		p.Set(granule, Within(granule, begin, end))
	}
}

// Clear takes the marks from a range.
func (p Plane) Clear(begin, end addr.Host) {
	for granule, bytes := range p.Marked(begin, end) {
		p.Unset(granule, bytes)
	}
}

// EndWithFunction lets the marks from an address on end with their function, if they are on a stack.
func EndWithFunction(address addr.Host) { C.host_watch_stack(C.uintptr_t(address)) }

// Sighting is the host's access to marked bytes of one granule.
type Sighting struct {
	Granule  addr.Host
	Contents [Granule]byte // before the access
	Writes   bool
	Frames   []addr.Host // return addresses, from the access outwards
	marks    uint32
}

// Met returns the bytes whose marks in a plane forbade the access.
func (s *Sighting) Met(p Plane) uint8 { return uint8(s.marks >> p) }

// Sightings returns those since the last call. One thread at a time calls it.
func Sightings() (all []Sighting) {
	if pending := (*uint32)(&state.pending); atomic.LoadUint32(pending) == 0 || atomic.SwapUint32(pending, 0) == 0 {
		return nil
	}
	for i := range state.slots {
		slot := &state.slots[i]
		if atomic.LoadUint32((*uint32)(&slot.ready)) == 0 {
			continue
		}
		s := Sighting{Granule: addr.Host(slot.granule), Contents: *(*[Granule]byte)(unsafe.Pointer(&slot.contents)), Writes: bool(slot.writes), marks: uint32(slot.marks)}
		s.Frames = []addr.Host{addr.Host(slot.origin)}
		frames := addr.Array[addr.Host](addr.Of(&slot.frames), len(slot.frames))
		if own := slices.Index(frames, s.Frames[0]); own >= 0 {
			s.Frames = slices.Clone(frames[own:])
		}
		all = append(all, s)
		atomic.StoreUint32((*uint32)(&slot.ready), 0)
		atomic.StoreUintptr((*uintptr)(unsafe.Pointer(&slot.origin)), 0)
	}
	slices.SortFunc(all, func(x, y Sighting) int {
		return cmp.Or(cmp.Compare(x.Granule, y.Granule), slices.Compare(x.Frames, y.Frames))
	})
	return all
}
