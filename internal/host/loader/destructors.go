package loader

import (
	"debug/elf"
	"unsafe"

	"ferry/internal/abi"
)

// SkipDestructors empties the list of functions that the loader calls when the object ends.
func (o Object) SkipDestructors() error {
	var entry elf.Dyn64
	for at := o.dynamic; abi.At[elf.Dyn64](at).Tag != int64(elf.DT_NULL); at += abi.HostAddr(unsafe.Sizeof(entry)) {
		if abi.At[elf.Dyn64](at).Tag == int64(elf.DT_FINI_ARRAYSZ) {
			return o.Store(at+abi.HostAddr(unsafe.Offsetof(entry.Val)), 0)
		}
	}
	return nil
}
