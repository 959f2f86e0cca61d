package entry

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
	"ferry/internal/front/instance"
	"ferry/internal/host/libomp"
)

// An omp_interop_t is a handle of an offload.Interop, and 0 is omp_interop_none.
func interopOf(object uintptr) *offload.Interop {
	if object == 0 {
		return nil
	}
	return cgo.Handle(object).Value().(*offload.Interop)
}

func newInterop(number int32) uintptr {
	if number == -1 {
		number = int32(libomp.DefaultDevice())
	}
	t := self()
	d := deviceAt(t, number)
	if d == nil {
		return 0
	}
	return uintptr(cgo.NewHandle(instance.Must(t.NewInterop(d))))
}

func useInterop(object uintptr) int32 {
	if object != 0 {
		instance.Check(self().Synchronize(interopOf(object)))
	}
	return status(object != 0)
}

func destroyInterop(object uintptr) int32 {
	if object != 0 {
		instance.Check(self().Destroy(interopOf(object)))
		cgo.Handle(object).Delete()
	}
	return status(object != 0)
}

//export ferry___tgt_interop_init
func ferry___tgt_interop_init(site uintptr, gtid int32, object *uintptr, kind, number, count int32, dependences uintptr) {
	defer instance.Guard()
	libomp.WaitFor(int(count), addr.Host(dependences))
	*object = newInterop(number)
}

//export ferry___tgt_interop_use
func ferry___tgt_interop_use(site uintptr, gtid int32, object *uintptr, number, count int32, dependences uintptr) {
	defer instance.Guard()
	libomp.WaitFor(int(count), addr.Host(dependences))
	useInterop(*object)
}

//export ferry___tgt_interop_destroy
func ferry___tgt_interop_destroy(site uintptr, gtid int32, object *uintptr, number, count int32, dependences uintptr) {
	defer instance.Guard()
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
func ferry___tgt_interop_get(site uintptr, kind int32, number int64, preferenceCount int32, preferences, context, pack uintptr) uintptr {
	defer instance.Guard()
	waitForPack(pack)
	return newInterop(int32(number))
}

//export ferry___tgt_interop_use60
func ferry___tgt_interop_use60(site, object, context, pack uintptr) int32 {
	defer instance.Guard()
	waitForPack(pack)
	return useInterop(object)
}

//export ferry___tgt_interop_release
func ferry___tgt_interop_release(site, object, context, pack uintptr) int32 {
	defer instance.Guard()
	waitForPack(pack)
	return destroyInterop(object)
}

//export ferry_ompx_interop_add_completion_callback
func ferry_ompx_interop_add_completion_callback(object, function, data uintptr) int32 {
	defer instance.Guard()
	i := interopOf(object)
	if i == nil {
		return int32(interopOther)
	}
	i.Callbacks = append(i.Callbacks, func() { C.call_back(C.uintptr_t(function), C.uintptr_t(object), C.uintptr_t(data)) })
	return success
}

func getProperty(object uintptr, id int32, wanted interopCode, code *int32) property {
	defer instance.Guard()
	value, result := propertyOf(interopOf(object), int(id), wanted)
	if code != nil {
		*code = int32(result)
	}
	return value
}

//export ferry_omp_get_interop_int
func ferry_omp_get_interop_int(object uintptr, id int32, code *int32) uintptr {
	return getProperty(object, id, interopInt, code).Number
}

//export ferry_omp_get_interop_ptr
func ferry_omp_get_interop_ptr(object uintptr, id int32, code *int32) uintptr {
	return getProperty(object, id, interopPointer, code).Number
}

//export ferry_omp_get_interop_str
func ferry_omp_get_interop_str(object uintptr, id int32, code *int32) uintptr {
	return instance.Text(getProperty(object, id, interopText, code).Text)
}

//export ferry_omp_get_interop_name
func ferry_omp_get_interop_name(object uintptr, id int32) uintptr {
	defer instance.Guard()
	return instance.Text(describe(interopOf(object), int(id)).Name)
}

//export ferry_omp_get_interop_type_desc
func ferry_omp_get_interop_type_desc(object uintptr, id int32) uintptr {
	defer instance.Guard()
	return instance.Text(describe(interopOf(object), int(id)).CType)
}

//export ferry_omp_get_interop_rc_desc
func ferry_omp_get_interop_rc_desc(_ uintptr, code int32) uintptr {
	return instance.Text(interopCode(code).String())
}
