package main

/*
#include <stdlib.h>
#include "constructs.h"
*/
import "C"

import (
	"fmt"
	"unsafe"

	"ferry/internal/abi"
	"ferry/internal/device"
)

// Expand lends the mapper the unused end of items, which is enough once the construct has run before.
func (host) Expand(items []abi.Item, mapper abi.HostAddr, item abi.Item) []abi.Item {
	room := items[len(items):cap(items)]
	list := C.expand_mapper((*C.component)(unsafe.Pointer(unsafe.SliceData(room))), C.size_t(len(room)), C.uintptr_t(mapper),
		C.uintptr_t(item.Base), C.uintptr_t(item.Begin), C.int64_t(item.Size), C.int64_t(item.Type), C.uintptr_t(item.Name))
	if list.allocated == nil {
		return items[:len(items)+int(list.count)]
	}
	defer C.free(unsafe.Pointer(list.allocated))
	return append(items, unsafe.Slice((*abi.Item)(unsafe.Pointer(list.allocated)), list.count)...)
}

//export ferryHostIsFull
func ferryHostIsFull() {
	check(fmt.Errorf("listing a mapper's components: host: %w", device.ErrOutOfMemory))
}
