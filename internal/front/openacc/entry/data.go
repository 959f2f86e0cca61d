package entry

import "C"

import (
	"ferry/internal/core/addr"
	"ferry/internal/front/instance"
	"ferry/internal/front/openacc"
)

func apply(action openacc.Action, flags openacc.Flags, host, size uintptr, async int32) {
	defer instance.Guard()
	instance.Check(self().Apply(action, flags, addr.Host(host), size, openacc.Async(async)))
}

//export ferry_acc_copyin
func ferry_acc_copyin(host, size uintptr) uintptr {
	apply(openacc.CopyIn, 0, host, size, noQueue)
	return ferry_acc_deviceptr(host)
}

//export ferry_acc_copyin_async
func ferry_acc_copyin_async(host, size uintptr, async int32) {
	apply(openacc.CopyIn, 0, host, size, async)
}

//export ferry_acc_pcopyin
func ferry_acc_pcopyin(host, size uintptr) uintptr { return ferry_acc_copyin(host, size) }

//export ferry_acc_present_or_copyin
func ferry_acc_present_or_copyin(host, size uintptr) uintptr { return ferry_acc_copyin(host, size) }

//export ferry_acc_create
func ferry_acc_create(host, size uintptr) uintptr {
	apply(openacc.Create, 0, host, size, noQueue)
	return ferry_acc_deviceptr(host)
}

//export ferry_acc_create_async
func ferry_acc_create_async(host, size uintptr, async int32) {
	apply(openacc.Create, 0, host, size, async)
}

//export ferry_acc_pcreate
func ferry_acc_pcreate(host, size uintptr) uintptr { return ferry_acc_create(host, size) }

//export ferry_acc_present_or_create
func ferry_acc_present_or_create(host, size uintptr) uintptr { return ferry_acc_create(host, size) }

//export ferry_acc_copyout
func ferry_acc_copyout(host, size uintptr) { apply(openacc.CopyOut, 0, host, size, noQueue) }

//export ferry_acc_copyout_async
func ferry_acc_copyout_async(host, size uintptr, async int32) {
	apply(openacc.CopyOut, 0, host, size, async)
}

//export ferry_acc_copyout_finalize
func ferry_acc_copyout_finalize(host, size uintptr) {
	apply(openacc.CopyOut, openacc.Finalize, host, size, noQueue)
}

//export ferry_acc_copyout_finalize_async
func ferry_acc_copyout_finalize_async(host, size uintptr, async int32) {
	apply(openacc.CopyOut, openacc.Finalize, host, size, async)
}

//export ferry_acc_delete
func ferry_acc_delete(host, size uintptr) { apply(openacc.Delete, 0, host, size, noQueue) }

//export ferry_acc_delete_async
func ferry_acc_delete_async(host, size uintptr, async int32) {
	apply(openacc.Delete, 0, host, size, async)
}

//export ferry_acc_delete_finalize
func ferry_acc_delete_finalize(host, size uintptr) {
	apply(openacc.Delete, openacc.Finalize, host, size, noQueue)
}

//export ferry_acc_delete_finalize_async
func ferry_acc_delete_finalize_async(host, size uintptr, async int32) {
	apply(openacc.Delete, openacc.Finalize, host, size, async)
}

//export ferry_acc_update_device
func ferry_acc_update_device(host, size uintptr) {
	apply(openacc.UpdateDevice, 0, host, size, noQueue)
}

//export ferry_acc_update_device_async
func ferry_acc_update_device_async(host, size uintptr, async int32) {
	apply(openacc.UpdateDevice, 0, host, size, async)
}

//export ferry_acc_update_self
func ferry_acc_update_self(host, size uintptr) { apply(openacc.UpdateSelf, 0, host, size, noQueue) }

//export ferry_acc_update_self_async
func ferry_acc_update_self_async(host, size uintptr, async int32) {
	apply(openacc.UpdateSelf, 0, host, size, async)
}

//export ferry_acc_attach
func ferry_acc_attach(pointer uintptr) {
	apply(openacc.Attach, 0, pointer, addr.PointerSize, noQueue)
}

//export ferry_acc_attach_async
func ferry_acc_attach_async(pointer uintptr, async int32) {
	apply(openacc.Attach, 0, pointer, addr.PointerSize, async)
}

//export ferry_acc_detach
func ferry_acc_detach(pointer uintptr) {
	apply(openacc.Detach, 0, pointer, addr.PointerSize, noQueue)
}

//export ferry_acc_detach_async
func ferry_acc_detach_async(pointer uintptr, async int32) {
	apply(openacc.Detach, 0, pointer, addr.PointerSize, async)
}

//export ferry_acc_detach_finalize
func ferry_acc_detach_finalize(pointer uintptr) {
	apply(openacc.Detach, openacc.Finalize, pointer, addr.PointerSize, noQueue)
}

//export ferry_acc_detach_finalize_async
func ferry_acc_detach_finalize_async(pointer uintptr, async int32) {
	apply(openacc.Detach, openacc.Finalize, pointer, addr.PointerSize, async)
}
