package loader

import (
	"debug/elf"
	"unsafe"

	"ferry/internal/core/addr"
)

// SkipDestructors empties the list of functions that the loader calls when the object ends.
func (o Object) SkipDestructors() error {
	var entry elf.Dyn64
	for at := o.dynamic; addr.At[elf.Dyn64](at).Tag != int64(elf.DT_NULL); at += addr.Host(unsafe.Sizeof(entry)) {
		if addr.At[elf.Dyn64](at).Tag == int64(elf.DT_FINI_ARRAYSZ) {
			return o.Store(at+addr.Host(unsafe.Offsetof(entry.Val)), 0)
		}
	}
	return nil
}
