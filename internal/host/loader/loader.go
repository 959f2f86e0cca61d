// Package loader is the dynamic loader as Ferry uses it. Every function here takes the loader's
// lock, which a thread in the program's own dlopen may hold, so callers hold no lock of theirs.
package loader

/*
#cgo LDFLAGS: -ldl
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <stdlib.h>

// The error is thread-local, and a goroutine can change threads between two calls.
static void *open_or_explain(const char *path, int flags, const char **error) {
  void *handle = dlopen(path, flags);
  *error = handle ? NULL : dlerror();
  return handle;
}

static struct link_map *map_at(uintptr_t address, Dl_info *info) {
  struct link_map *map = NULL;
  return dladdr1((void *)address, info, (void **)&map, RTLD_DL_LINKMAP) ? map : NULL;
}

static uintptr_t dynamic_section(void *handle) {
  struct link_map *map = NULL;
  return dlinfo(handle, RTLD_DI_LINKMAP, &map) ? 0 : (uintptr_t)map->l_ld;
}
*/
import "C"

import (
	"errors"
	"unsafe"

	"ferry/internal/core/addr"
)

// Library is a handle from Open.
type Library struct {
	handle unsafe.Pointer
}

// Object is a program or library in memory.
type Object struct {
	Path    string    // empty for the program itself
	Bias    addr.Host // what its symbols' values are relative to
	header  addr.Host
	dynamic addr.Host
}

// Open loads a library, with its symbols kept to itself. An empty path gives the global scope.
func Open(path string) (Library, error) { return open(path, C.RTLD_NOW) }

// Reopen returns a handle of an object that is already loaded.
func (o Object) Reopen() (Library, error) { return open(o.Path, C.RTLD_LAZY|C.RTLD_NOLOAD) }

func open(path string, flags C.int) (Library, error) {
	text := C.CString(path)
	defer C.free(unsafe.Pointer(text))
	var explanation *C.char
	handle := C.open_or_explain(text, flags, &explanation)
	if handle == nil {
		return Library{}, errors.New(C.GoString(explanation))
	}
	return Library{handle}, nil
}

// Close gives the handle back.
func (l Library) Close() { C.dlclose(l.handle) }

// Symbol returns the address of a symbol in the library or those that it needs, or 0.
func (l Library) Symbol(name string) addr.Host {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	return addr.Host(C.dlsym(l.handle, text))
}

// Object returns the library's place in memory.
func (l Library) Object() Object {
	object, _ := ObjectAt(addr.Host(C.dynamic_section(l.handle))) // an open library is always found
	return object
}

// AwaitOpens returns when no other thread is inside dlopen.
func AwaitOpens() { ObjectAt(0) }

// ObjectAt returns the object that holds an address.
func ObjectAt(address addr.Host) (Object, bool) {
	var info C.Dl_info
	linkMap := C.map_at(C.uintptr_t(address), &info)
	if linkMap == nil {
		return Object{}, false
	}
	return Object{
		Path: C.GoString(linkMap.l_name), Bias: addr.Host(linkMap.l_addr),
		header: addr.Host(info.dli_fbase), dynamic: addr.Host(unsafe.Pointer(linkMap.l_ld)),
	}, true
}
