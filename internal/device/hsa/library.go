package hsa

/*
#include <stdint.h>
#include <stdlib.h>

typedef uintptr_t word;

// Every argument of the functions in api.go travels in one integer register or stack word.
static word ferry_hsa_call(word function, word a, word b, word c, word d, word e, word f, word g, word h) {
	return ((word (*)(word, word, word, word, word, word, word, word))function)(a, b, c, d, e, f, g, h);
}

struct handles {
	word count, list[256];
};

int ferry_hsa_collect(word handle, struct handles *handles) {
	if (handles->count < sizeof handles->list / sizeof handle)
		handles->list[handles->count++] = handle;
	return 0;
}
*/
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/device"
	"ferry/internal/host/loader"
)

const libraryName = "libhsa-runtime64.so.1"

// A function is one entry point of the runtime.
type function struct {
	name    string
	arity   int
	address addr.Host
}

var functions []*function

func declare(name string, arity int) *function {
	f := &function{name: name, arity: arity}
	functions = append(functions, f)
	return f
}

func openLibrary() error {
	library, err := loader.Open(libraryName)
	if err != nil { // ROCm's folder is often not on the loader's path
		var inROCm error
		if library, inROCm = loader.Open(filepath.Join(cmp.Or(os.Getenv("ROCM_PATH"), "/opt/rocm"), "lib", libraryName)); inROCm != nil {
			return fmt.Errorf("%w: %w", device.ErrNoDriver, err)
		}
	}
	for _, f := range functions {
		if f.address = library.Symbol(f.name); f.address == 0 {
			return fmt.Errorf("%s has no %s; Ferry needs ROCm 5.2 or later", libraryName, f.name)
		}
	}
	return nil
}

func cString(text string) *byte { return &append([]byte(text), 0)[0] }

// value calls a function that cannot fail.
func (f *function) value(args ...uintptr) uintptr {
	if len(args) != f.arity {
		panic(fmt.Sprintf("%s takes %d arguments, not %d", f.name, f.arity, len(args)))
	}
	var a [8]C.word
	for i, arg := range args {
		a[i] = C.word(arg)
	}
	return uintptr(C.ferry_hsa_call(C.word(f.address), a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]))
}

// call calls a function that returns a status. An argument may be uintptr(unsafe.Pointer(p)).
//
//go:uintptrescapes
func (f *function) call(args ...uintptr) error { return f.callInPlace(args...) }

// callInPlace is call without its allocation. An address of Go's memory must come from addr.Of.
func (f *function) callInPlace(args ...uintptr) error {
	if result := status(f.value(args...)); result != 0 {
		return fmt.Errorf("%s: %w", f.name, result)
	}
	return nil
}

// collect calls one of the iterating functions, and returns the handles that it visits.
func (f *function) collect(owner ...uintptr) ([]uintptr, error) {
	handles := (*C.struct_handles)(C.calloc(1, C.sizeof_struct_handles))
	defer C.free(unsafe.Pointer(handles))
	err := f.call(append(owner, uintptr(C.ferry_hsa_collect), uintptr(unsafe.Pointer(handles)))...)
	var list []uintptr
	for _, handle := range handles.list[:handles.count] {
		list = append(list, uintptr(handle))
	}
	return list, err
}

// A query reads the attributes of one object. It keeps its first error.
type query struct {
	get    *function
	object uintptr
	err    error
}

func attribute[T any](q *query, name uintptr) T {
	var value T
	if err := q.get.call(q.object, name, uintptr(unsafe.Pointer(&value))); q.err == nil {
		q.err = err
	}
	return value
}

func (q *query) number(name uintptr) int { return int(attribute[uint32](q, name)) }

func (q *query) text(name uintptr) string {
	value := attribute[[256]byte](q, name)
	return C.GoString((*C.char)(unsafe.Pointer(&value)))
}

// A status is an hsa_status_t other than success.
type status uint32

func (s status) Error() string {
	var text addr.Host
	if statusString.call(uintptr(s), uintptr(unsafe.Pointer(&text))) != nil {
		return fmt.Sprintf("status %#x", uint32(s))
	}
	return text.Text()
}

func isOutOfMemory(err error) bool {
	return errors.Is(err, status(statusOutOfResources)) || errors.Is(err, status(statusInvalidAllocation))
}
