package mapping

import (
	"math/bits"

	"ferry/internal/core/addr"
	"ferry/internal/core/memory"
)

const (
	// A mapping of this size starts on a boundary that suits a GPU's memory transactions.
	coalescedBytes = 1024
	leastAlignment = 16
)

// AlignmentFor returns the most that anything in size bytes can need or gain from.
func AlignmentFor(size uintptr) uintptr {
	if size >= memory.MaxAlignment {
		return memory.MaxAlignment
	}
	return max(uintptr(1)<<bits.Len(uint(size-1)), leastAlignment)
}

// Placement says where a mapping may start: skew bytes after a multiple of alignment. The types
// are unknown, so it keeps whatever alignment the range and its origin have on the host.
func (m *Mapping) Placement() (alignment, skew uintptr) {
	return placement(m.Begin, m.Origin, m.Size())
}

func placement(begin, origin addr.Host, size uintptr) (alignment, skew uintptr) {
	lowestBit := func(a addr.Host) uintptr { return uintptr(a & -a) }
	alignment = max(min(max(lowestBit(origin), lowestBit(begin)), AlignmentFor(size)), addr.PointerSize)
	skew = uintptr(begin) & (alignment - 1)
	if size >= coalescedBytes {
		alignment = memory.MaxAlignment
	}
	return alignment, skew
}
