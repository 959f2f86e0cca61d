package main

import "C"

import (
	"ferry/internal/core/addr"
	"ferry/internal/core/offload"
	"ferry/internal/front/openacc"
)

func allocateOnHost(size uintptr) uintptr { return ferry_omp_target_alloc(size, offload.HostNumber) }

func freeOnHost(address uintptr) { ferry_omp_target_free(address, offload.HostNumber) }

func accCopy(direction openacc.Direction, to, from, size uintptr, async int32) {
	defer guard()
	check(accSelf().Copy(direction, offload.Span{To: to, From: from, Size: size}, openacc.Async(async)))
}

//export ferry_acc_malloc
func ferry_acc_malloc(size uintptr) uintptr {
	defer guard()
	return must(accSelf().Alloc(size, allocateOnHost))
}

//export ferry_acc_free
func ferry_acc_free(address uintptr) {
	defer guard()
	check(accSelf().Free(address, freeOnHost))
}

//export ferry_acc_map_data
func ferry_acc_map_data(host, device, size uintptr) {
	defer guard()
	check(accSelf().Map(addr.Host(host), addr.Device(device), size))
}

//export ferry_acc_unmap_data
func ferry_acc_unmap_data(host uintptr) {
	defer guard()
	check(accSelf().Unmap(addr.Host(host)))
}

//export ferry_acc_deviceptr
func ferry_acc_deviceptr(host uintptr) uintptr {
	defer guard()
	return uintptr(must(accSelf().DeviceAddress(addr.Host(host), 0)))
}

//export ferry_acc_hostptr
func ferry_acc_hostptr(device uintptr) uintptr {
	defer guard()
	return uintptr(must(accSelf().HostAddress(addr.Device(device))))
}

//export ferry_acc_is_present
func ferry_acc_is_present(host, size uintptr) C.int {
	defer guard()
	return truth(must(accSelf().DeviceAddress(addr.Host(host), size)) != 0)
}

//export ferry_acc_memcpy_to_device
func ferry_acc_memcpy_to_device(to, from, size uintptr) {
	ferry_acc_memcpy_to_device_async(to, from, size, noQueue)
}

//export ferry_acc_memcpy_to_device_async
func ferry_acc_memcpy_to_device_async(to, from, size uintptr, async int32) {
	accCopy(openacc.Direction{ToDevice: true}, to, from, size, async)
}

//export ferry_acc_memcpy_from_device
func ferry_acc_memcpy_from_device(to, from, size uintptr) {
	ferry_acc_memcpy_from_device_async(to, from, size, noQueue)
}

//export ferry_acc_memcpy_from_device_async
func ferry_acc_memcpy_from_device_async(to, from, size uintptr, async int32) {
	accCopy(openacc.Direction{FromDevice: true}, to, from, size, async)
}

//export ferry_acc_memcpy_device
func ferry_acc_memcpy_device(to, from, size uintptr) {
	ferry_acc_memcpy_device_async(to, from, size, noQueue)
}

//export ferry_acc_memcpy_device_async
func ferry_acc_memcpy_device_async(to, from, size uintptr, async int32) {
	accCopy(openacc.Direction{ToDevice: true, FromDevice: true}, to, from, size, async)
}

//export ferry_acc_memcpy_d2d
func ferry_acc_memcpy_d2d(to, from, size uintptr, toNumber, fromNumber int32) {
	ferry_acc_memcpy_d2d_async(to, from, size, toNumber, fromNumber, noQueue)
}

//export ferry_acc_memcpy_d2d_async
func ferry_acc_memcpy_d2d_async(to, from, size uintptr, toNumber, fromNumber, async int32) {
	defer guard()
	check(accSelf().CopyBetween(int(toNumber), int(fromNumber), offload.Span{To: to, From: from, Size: size}, openacc.Async(async)))
}
