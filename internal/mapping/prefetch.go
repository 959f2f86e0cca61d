package mapping

import "unsafe"

// prefetch starts to load *p into the cache. In a large table, misses are the largest cost.
func prefetch[T any](p *T) { prefetchBytes(unsafe.Pointer(p), unsafe.Sizeof(*p)) }

//go:noescape
func prefetchBytes(p unsafe.Pointer, size uintptr)
