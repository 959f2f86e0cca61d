package entry

import "C"

import (
	"ferry/internal/core/addr"
	"ferry/internal/core/offload"
	"ferry/internal/front/instance"
	"ferry/internal/front/openacc"
	"ferry/internal/host/limit"
)

func transfer(direction openacc.Direction, to, from, size uintptr, async int32) {
	defer instance.Guard()
	instance.Check(self().Copy(direction, offload.Span{To: to, From: from, Size: size}, openacc.Async(async)))
}

//export ferry_acc_malloc
func ferry_acc_malloc(size uintptr) uintptr {
	defer instance.Guard()
	return instance.Must(self().Alloc(size, limit.Malloc))
}

//export ferry_acc_free
func ferry_acc_free(address uintptr) {
	defer instance.Guard()
	instance.Check(self().Free(address, limit.Free))
}

//export ferry_acc_map_data
func ferry_acc_map_data(host, device, size uintptr) {
	defer instance.Guard()
	instance.Check(self().Map(addr.Host(host), addr.Device(device), size))
}

//export ferry_acc_unmap_data
func ferry_acc_unmap_data(host uintptr) {
	defer instance.Guard()
	instance.Check(self().Unmap(addr.Host(host)))
}

//export ferry_acc_deviceptr
func ferry_acc_deviceptr(host uintptr) uintptr {
	defer instance.Guard()
	return uintptr(instance.Must(self().DeviceAddress(addr.Host(host))))
}

//export ferry_acc_hostptr
func ferry_acc_hostptr(device uintptr) uintptr {
	defer instance.Guard()
	return uintptr(instance.Must(self().HostAddress(addr.Device(device))))
}

//export ferry_acc_is_present
func ferry_acc_is_present(host, size uintptr) int32 {
	defer instance.Guard()
	return instance.Truth(instance.Must(self().IsPresent(addr.Host(host), size)))
}

//export ferry_acc_memcpy_to_device
func ferry_acc_memcpy_to_device(to, from, size uintptr) {
	ferry_acc_memcpy_to_device_async(to, from, size, noQueue)
}

//export ferry_acc_memcpy_to_device_async
func ferry_acc_memcpy_to_device_async(to, from, size uintptr, async int32) {
	transfer(openacc.Direction{ToDevice: true}, to, from, size, async)
}

//export ferry_acc_memcpy_from_device
func ferry_acc_memcpy_from_device(to, from, size uintptr) {
	ferry_acc_memcpy_from_device_async(to, from, size, noQueue)
}

//export ferry_acc_memcpy_from_device_async
func ferry_acc_memcpy_from_device_async(to, from, size uintptr, async int32) {
	transfer(openacc.Direction{FromDevice: true}, to, from, size, async)
}

//export ferry_acc_memcpy_device
func ferry_acc_memcpy_device(to, from, size uintptr) {
	ferry_acc_memcpy_device_async(to, from, size, noQueue)
}

//export ferry_acc_memcpy_device_async
func ferry_acc_memcpy_device_async(to, from, size uintptr, async int32) {
	transfer(openacc.Direction{ToDevice: true, FromDevice: true}, to, from, size, async)
}

//export ferry_acc_memcpy_d2d
func ferry_acc_memcpy_d2d(to, from, size uintptr, toNumber, fromNumber int32) {
	ferry_acc_memcpy_d2d_async(to, from, size, toNumber, fromNumber, noQueue)
}

//export ferry_acc_memcpy_d2d_async
func ferry_acc_memcpy_d2d_async(to, from, size uintptr, toNumber, fromNumber, async int32) {
	defer instance.Guard()
	instance.Check(self().CopyBetween(int(toNumber), int(fromNumber), offload.Span{To: to, From: from, Size: size}, openacc.Async(async)))
}
