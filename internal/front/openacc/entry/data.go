package main

import "C"

import (
	"ferry/internal/core/addr"
	"ferry/internal/front/openacc"
)

func accApply(action openacc.Action, flags openacc.Flags, host, size uintptr, async int32) {
	defer guard()
	check(accSelf().Apply(action, flags, addr.Host(host), size, openacc.Async(async)))
}

//export ferry_acc_copyin
func ferry_acc_copyin(host, size uintptr) uintptr {
	accApply(openacc.CopyIn, 0, host, size, noQueue)
	return ferry_acc_deviceptr(host)
}

//export ferry_acc_copyin_async
func ferry_acc_copyin_async(host, size uintptr, async int32) {
	accApply(openacc.CopyIn, 0, host, size, async)
}

//export ferry_acc_pcopyin
func ferry_acc_pcopyin(host, size uintptr) uintptr { return ferry_acc_copyin(host, size) }

//export ferry_acc_present_or_copyin
func ferry_acc_present_or_copyin(host, size uintptr) uintptr { return ferry_acc_copyin(host, size) }

//export ferry_acc_create
func ferry_acc_create(host, size uintptr) uintptr {
	accApply(openacc.Create, 0, host, size, noQueue)
	return ferry_acc_deviceptr(host)
}

//export ferry_acc_create_async
func ferry_acc_create_async(host, size uintptr, async int32) {
	accApply(openacc.Create, 0, host, size, async)
}

//export ferry_acc_pcreate
func ferry_acc_pcreate(host, size uintptr) uintptr { return ferry_acc_create(host, size) }

//export ferry_acc_present_or_create
func ferry_acc_present_or_create(host, size uintptr) uintptr { return ferry_acc_create(host, size) }

//export ferry_acc_copyout
func ferry_acc_copyout(host, size uintptr) { accApply(openacc.CopyOut, 0, host, size, noQueue) }

//export ferry_acc_copyout_async
func ferry_acc_copyout_async(host, size uintptr, async int32) {
	accApply(openacc.CopyOut, 0, host, size, async)
}

//export ferry_acc_copyout_finalize
func ferry_acc_copyout_finalize(host, size uintptr) {
	accApply(openacc.CopyOut, openacc.Finalize, host, size, noQueue)
}

//export ferry_acc_copyout_finalize_async
func ferry_acc_copyout_finalize_async(host, size uintptr, async int32) {
	accApply(openacc.CopyOut, openacc.Finalize, host, size, async)
}

//export ferry_acc_delete
func ferry_acc_delete(host, size uintptr) { accApply(openacc.Delete, 0, host, size, noQueue) }

//export ferry_acc_delete_async
func ferry_acc_delete_async(host, size uintptr, async int32) {
	accApply(openacc.Delete, 0, host, size, async)
}

//export ferry_acc_delete_finalize
func ferry_acc_delete_finalize(host, size uintptr) {
	accApply(openacc.Delete, openacc.Finalize, host, size, noQueue)
}

//export ferry_acc_delete_finalize_async
func ferry_acc_delete_finalize_async(host, size uintptr, async int32) {
	accApply(openacc.Delete, openacc.Finalize, host, size, async)
}

//export ferry_acc_update_device
func ferry_acc_update_device(host, size uintptr) {
	accApply(openacc.UpdateDevice, 0, host, size, noQueue)
}

//export ferry_acc_update_device_async
func ferry_acc_update_device_async(host, size uintptr, async int32) {
	accApply(openacc.UpdateDevice, 0, host, size, async)
}

//export ferry_acc_update_self
func ferry_acc_update_self(host, size uintptr) { accApply(openacc.UpdateSelf, 0, host, size, noQueue) }

//export ferry_acc_update_self_async
func ferry_acc_update_self_async(host, size uintptr, async int32) {
	accApply(openacc.UpdateSelf, 0, host, size, async)
}

//export ferry_acc_attach
func ferry_acc_attach(pointer uintptr) {
	accApply(openacc.Attach, 0, pointer, addr.PointerSize, noQueue)
}

//export ferry_acc_attach_async
func ferry_acc_attach_async(pointer uintptr, async int32) {
	accApply(openacc.Attach, 0, pointer, addr.PointerSize, async)
}

//export ferry_acc_detach
func ferry_acc_detach(pointer uintptr) {
	accApply(openacc.Detach, 0, pointer, addr.PointerSize, noQueue)
}

//export ferry_acc_detach_async
func ferry_acc_detach_async(pointer uintptr, async int32) {
	accApply(openacc.Detach, 0, pointer, addr.PointerSize, async)
}

//export ferry_acc_detach_finalize
func ferry_acc_detach_finalize(pointer uintptr) {
	accApply(openacc.Detach, openacc.Finalize, pointer, addr.PointerSize, noQueue)
}

//export ferry_acc_detach_finalize_async
func ferry_acc_detach_finalize_async(pointer uintptr, async int32) {
	accApply(openacc.Detach, openacc.Finalize, pointer, addr.PointerSize, async)
}
