package mapping

import "unsafe"

// lead is how many constructs ahead a prefetch must be to hide a miss of both the cache and the TLB.
const lead = 3

// prefetch starts to load *p into the cache. In a large table, misses are the largest cost.
func prefetch[T any](p *T) { prefetchBytes(unsafe.Pointer(p), unsafe.Sizeof(*p)) }

//go:noescape
func prefetchBytes(p unsafe.Pointer, size uintptr)
