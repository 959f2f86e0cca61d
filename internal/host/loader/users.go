package loader

/*
#define _GNU_SOURCE
#include <link.h>
#include <stdint.h>

unsigned long long loader_additions(void);
void loader_visit_objects(uintptr_t visitor);
*/
import "C"

import (
	"bytes"
	"debug/elf"
	"path/filepath"
	"runtime/cgo"
	"strings"
	"sync"
	"sync/atomic"

	"ferry/internal/core/addr"
)

// loaded is an object as the loader lists it. Its memory holds only during the visit.
type loaded struct {
	path     string
	bias     addr.Host
	segments []elf.Prog64
}

// visitLoaded calls visit for each object in the process. It does not wait for a dlopen, so an object
// may not be relocated yet.
func visitLoaded(visit func(loaded)) {
	handle := cgo.NewHandle(visit)
	defer handle.Delete()
	C.loader_visit_objects(C.uintptr_t(handle))
}

//export ferryVisitObject
func ferryVisitObject(visitor uintptr, path *C.char, bias, segments uintptr, count int) {
	cgo.Handle(visitor).Value().(func(loaded))(loaded{C.GoString(path), addr.Host(bias), addr.Array[elf.Prog64](addr.Host(segments), count)})
}

// All returns the objects in the process. The caller must be inside the loader, as a constructor is.
func All() (all []Object) {
	var places []addr.Host
	visitLoaded(func(o loaded) {
		for _, segment := range o.segments {
			if elf.ProgType(segment.Type) == elf.PT_DYNAMIC && segment.Flags&uint32(elf.PF_W) != 0 { // the kernel's own has none
				places = append(places, o.bias+addr.Host(segment.Vaddr))
			}
		}
	})
	for _, place := range places {
		if object, found := ObjectAt(place); found {
			all = append(all, object)
		}
	}
	return all
}

// Users looks for code, other than Ferry's, that uses a library. Whether such code links to the library
// or opens it later, it holds the library's name.
type Users struct {
	name      string
	exist     atomic.Bool
	additions atomic.Uint64 // the loader's count at the last search

	searching sync.Mutex
	searched  map[place]bool
}

type place struct {
	path string
	bias addr.Host
}

// UsersOf returns a search for the library whose file name starts with name. An empty name has no users.
func UsersOf(name string) *Users { return &Users{name: name, searched: map[place]bool{}} }

// Exist reports whether any has been loaded. It reads each object once, and does not wait for a dlopen.
func (u *Users) Exist() bool {
	if u.name == "" || u.exist.Load() {
		return u.name != ""
	}
	if additions := uint64(C.loader_additions()); additions != u.additions.Load() {
		u.searching.Lock()
		defer u.searching.Unlock()
		visitLoaded(u.search)
		u.additions.Store(additions)
	}
	return u.exist.Load()
}

// ownData tells Ferry's own object from the others.
var ownData byte

func (u *Users) search(o loaded) {
	file := filepath.Base(o.path)
	// The driver's own parts name each other.
	if u.searched[place{o.path, o.bias}] || u.exist.Load() || strings.HasPrefix(file, u.name) || strings.HasPrefix(file, "libnvidia-") {
		return
	}
	u.searched[place{o.path, o.bias}] = true
	var constant [][]byte
	for _, segment := range o.segments {
		begin, flags := o.bias+addr.Host(segment.Vaddr), elf.ProgFlag(segment.Flags)
		switch {
		case elf.ProgType(segment.Type) != elf.PT_LOAD:
		case uint64(addr.Of(&ownData)-begin) < segment.Memsz:
			return
		case flags&elf.PF_R != 0 && flags&elf.PF_W == 0:
			constant = append(constant, begin.Bytes(uintptr(segment.Filesz)))
		}
	}
	for _, contents := range constant {
		if bytes.Contains(contents, []byte(u.name)) {
			u.exist.Store(true)
		}
	}
}
