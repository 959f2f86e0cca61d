package llvm

/*
#include <stdlib.h>
#include "mapper.h"
*/
import "C"

import (
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/core/request"
)

// expand appends the components that a mapper gives an item. It lends the mapper the unused end of items, which
// is enough once the construct has run before.
func expand(items []request.Item, mapper addr.Host, item request.Item) []request.Item {
	room := items[len(items):cap(items)]
	list := C.expand_mapper((*C.component)(unsafe.Pointer(unsafe.SliceData(room))), C.size_t(len(room)), C.uintptr_t(mapper),
		C.uintptr_t(item.Base), C.uintptr_t(item.Begin), C.int64_t(item.Size), C.int64_t(item.Type), C.uintptr_t(item.Name))
	if list.allocated == nil {
		return items[:len(items)+int(list.count)]
	}
	defer C.free(unsafe.Pointer(list.allocated))
	return append(items, unsafe.Slice((*request.Item)(unsafe.Pointer(list.allocated)), list.count)...)
}
