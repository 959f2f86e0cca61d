package mapping

import (
	"syscall"
	"unsafe"
)

const (
	firstChunk   = 8
	largestChunk = 8 << 20
	hugePage     = 2 << 20
)

// arena hands out Ts from chunks that double in size. A large table is reached at random, where
// misses of the TLB cost as much as those of the cache, so its chunks ask for huge pages.
type arena[T any] struct {
	unused []T
	last   int
}

func (a *arena[T]) take() *T {
	if len(a.unused) == 0 {
		size := int(unsafe.Sizeof(a.unused[0]))
		a.last = min(max(2*a.last, firstChunk), largestChunk/size)
		a.unused = make([]T, a.last)
		if a.last*size >= hugePage {
			bytes := unsafe.Slice((*byte)(unsafe.Pointer(&a.unused[0])), a.last*size)
			skipped := int(-uintptr(unsafe.Pointer(&bytes[0])) % uintptr(syscall.Getpagesize()))
			_ = syscall.Madvise(bytes[skipped:], syscall.MADV_HUGEPAGE) // only advice
		}
	}
	item := &a.unused[0]
	a.unused = a.unused[1:]
	return item
}
