package main

/*
#include <stdint.h>
static void call_back(uintptr_t function, uintptr_t object, uintptr_t data) {
  ((void (*)(uintptr_t, uintptr_t))function)(object, data);
}
*/
import "C"

import (
	"runtime/cgo"

	"ferry/internal/core/addr"
	"ferry/internal/core/offload"
	"ferry/internal/host/libomp"
)

// An omp_interop_t is a handle of an offload.Interop, and 0 is omp_interop_none.
func interopOf(object uintptr) *offload.Interop {
	if object == 0 {
		return nil
	}
	return cgo.Handle(object).Value().(*offload.Interop)
}

func newInterop(number C.int) uintptr {
	if number == -1 {
		number = C.int(libomp.DefaultDevice())
	}
	t := self()
	d := deviceAt(t, number)
	if d == nil {
		return 0
	}
	return uintptr(cgo.NewHandle(must(t.NewInterop(d))))
}

func useInterop(object uintptr) C.int {
	if object != 0 {
		check(self().Synchronize(interopOf(object)))
	}
	return status(object != 0)
}

func destroyInterop(object uintptr) C.int {
	if object != 0 {
		check(self().Destroy(interopOf(object)))
		cgo.Handle(object).Delete()
	}
	return status(object != 0)
}

//export ferry___tgt_interop_init
func ferry___tgt_interop_init(site uintptr, gtid C.int, object *uintptr, kind, number, count C.int, dependences uintptr) {
	defer guard()
	libomp.WaitFor(int(count), addr.Host(dependences))
	*object = newInterop(number)
}

//export ferry___tgt_interop_use
func ferry___tgt_interop_use(site uintptr, gtid C.int, object *uintptr, number, count C.int, dependences uintptr) {
	defer guard()
	libomp.WaitFor(int(count), addr.Host(dependences))
	useInterop(*object)
}

//export ferry___tgt_interop_destroy
func ferry___tgt_interop_destroy(site uintptr, gtid C.int, object *uintptr, number, count C.int, dependences uintptr) {
	defer guard()
	libomp.WaitFor(int(count), addr.Host(dependences))
	destroyInterop(*object)
	*object = 0
}

// dependencePack is how the OpenMP 6.0 entry points pass dependences.
type dependencePack struct {
	count, otherCount int32
	list, others      addr.Host
}

func waitForPack(address uintptr) {
	if pack := addr.At[dependencePack](addr.Host(address)); pack != nil {
		libomp.WaitFor(int(pack.count), pack.list)
		libomp.WaitFor(int(pack.otherCount), pack.others)
	}
}

//export ferry___tgt_interop_get
func ferry___tgt_interop_get(site uintptr, kind C.int, number int64, preferenceCount C.int, preferences, context, pack uintptr) uintptr {
	defer guard()
	waitForPack(pack)
	return newInterop(C.int(number))
}

//export ferry___tgt_interop_use60
func ferry___tgt_interop_use60(site, object, context, pack uintptr) C.int {
	defer guard()
	waitForPack(pack)
	return useInterop(object)
}

//export ferry___tgt_interop_release
func ferry___tgt_interop_release(site, object, context, pack uintptr) C.int {
	defer guard()
	waitForPack(pack)
	return destroyInterop(object)
}

//export ferry_ompx_interop_add_completion_callback
func ferry_ompx_interop_add_completion_callback(object, function, data uintptr) C.int {
	defer guard()
	i := interopOf(object)
	if i == nil {
		return C.int(offload.InteropOther)
	}
	i.Callbacks = append(i.Callbacks, func() { C.call_back(C.uintptr_t(function), C.uintptr_t(object), C.uintptr_t(data)) })
	return success
}

func property(object uintptr, id C.int, wanted offload.InteropCode, code *C.int) offload.Property {
	defer guard()
	value, result := interopOf(object).Property(int(id), wanted)
	if code != nil {
		*code = C.int(result)
	}
	return value
}

func lastingOrNull(text string) *C.char {
	if text == "" {
		return nil
	}
	return lasting(text)
}

//export ferry_omp_get_interop_int
func ferry_omp_get_interop_int(object uintptr, id C.int, code *C.int) uintptr {
	return property(object, id, offload.InteropInt, code).Number
}

//export ferry_omp_get_interop_ptr
func ferry_omp_get_interop_ptr(object uintptr, id C.int, code *C.int) uintptr {
	return property(object, id, offload.InteropPointer, code).Number
}

//export ferry_omp_get_interop_str
func ferry_omp_get_interop_str(object uintptr, id C.int, code *C.int) *C.char {
	return lastingOrNull(property(object, id, offload.InteropText, code).Text)
}

//export ferry_omp_get_interop_name
func ferry_omp_get_interop_name(object uintptr, id C.int) *C.char {
	defer guard()
	return lastingOrNull(interopOf(object).Describe(int(id)).Name)
}

//export ferry_omp_get_interop_type_desc
func ferry_omp_get_interop_type_desc(object uintptr, id C.int) *C.char {
	defer guard()
	return lastingOrNull(interopOf(object).Describe(int(id)).CType)
}

//export ferry_omp_get_interop_rc_desc
func ferry_omp_get_interop_rc_desc(_ uintptr, code C.int) *C.char {
	return lastingOrNull(offload.InteropCode(code).String())
}
