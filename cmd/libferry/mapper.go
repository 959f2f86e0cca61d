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
	"ferry/internal/spin"
)

// mostKeptComponents bounds a list that is kept for the next mapper, at 10 MiB.
const mostKeptComponents = 1 << 18

var spareLists spin.Stack[C.components]

func (host) Expand(items []abi.Item, mapper abi.HostAddr, item abi.Item) []abi.Item {
	list := spareLists.Pop()
	if list == nil {
		list = new(C.components)
	}
	*list = C.expand_mapper(*list, C.uintptr_t(mapper), C.uintptr_t(item.Base), C.uintptr_t(item.Begin),
		C.int64_t(item.Size), C.int64_t(item.Type), C.uintptr_t(item.Name))
	items = append(items, unsafe.Slice((*abi.Item)(unsafe.Pointer(list.items)), list.count)...)
	if list.count = 0; list.capacity > mostKeptComponents {
		C.free(unsafe.Pointer(list.items))
	} else {
		spareLists.Push(list)
	}
	return items
}

//export ferryHostIsFull
func ferryHostIsFull() {
	check(fmt.Errorf("listing a mapper's components: host: %w", device.ErrOutOfMemory))
}
