package entry

import "C"

import (
	"slices"

	"ferry/internal/core/addr"
	"ferry/internal/core/offload"
	"ferry/internal/device"
	"ferry/internal/front/instance"
	"ferry/internal/host/limit"
)

func allocate(space device.Space, size uintptr, number int32) uintptr {
	defer instance.Guard()
	t := self()
	if d := deviceAt(t, number); d != nil {
		return uintptr(instance.Must(t.Alloc(d, space, size)))
	}
	return limit.Malloc(size)
}

//export ferry_omp_target_alloc
func ferry_omp_target_alloc(size uintptr, number int32) uintptr {
	return allocate(device.Global, size, number)
}

//export ferry_llvm_omp_target_alloc_device
func ferry_llvm_omp_target_alloc_device(size uintptr, number int32) uintptr {
	return allocate(device.Global, size, number)
}

//export ferry_llvm_omp_target_alloc_host
func ferry_llvm_omp_target_alloc_host(size uintptr, number int32) uintptr {
	return allocate(device.Pinned, size, number)
}

//export ferry_llvm_omp_target_alloc_shared
func ferry_llvm_omp_target_alloc_shared(size uintptr, number int32) uintptr {
	return allocate(device.Shared, size, number)
}

func release(t *offload.Thread, d *offload.Device, address uintptr) {
	if d == nil {
		limit.Free(address)
	} else if address != 0 {
		instance.Check(t.Free(d, addr.Device(address)))
	}
}

//export ferry_omp_target_free
func ferry_omp_target_free(address uintptr, number int32) {
	defer instance.Guard()
	t := self()
	release(t, deviceAt(t, number), address)
}

// releaseAnywhere serves libomp's allocators, which pass the default device of the moment.
func releaseAnywhere(address uintptr, number int32) {
	defer instance.Guard()
	t, devices := self(), instance.Core.Devices()
	if at := slices.IndexFunc(devices, func(d *offload.Device) bool { return d.Owns(addr.Device(address)) }); at >= 0 {
		number = int32(at)
	}
	release(t, deviceAt(t, number), address)
}

//export ferry_llvm_omp_target_free_device
func ferry_llvm_omp_target_free_device(address uintptr, number int32) {
	releaseAnywhere(address, number)
}

//export ferry_llvm_omp_target_free_host
func ferry_llvm_omp_target_free_host(address uintptr, number int32) { releaseAnywhere(address, number) }

//export ferry_llvm_omp_target_free_shared
func ferry_llvm_omp_target_free_shared(address uintptr, number int32) {
	releaseAnywhere(address, number)
}

//export ferry_llvm_omp_target_lock_mem
func ferry_llvm_omp_target_lock_mem(address, size uintptr, number int32) uintptr {
	defer instance.Guard()
	d := deviceAt(self(), number)
	if d == nil {
		return address
	}
	pinned, _ := d.Pin(addr.Host(address), size) // null tells the program
	return uintptr(pinned)
}

//export ferry_llvm_omp_target_unlock_mem
func ferry_llvm_omp_target_unlock_mem(address uintptr, number int32) {
	defer instance.Guard()
	if d := deviceAt(self(), number); d != nil {
		instance.Check(d.Unpin(addr.Host(address)))
	}
}

// lookUp returns an address's counterpart on a device, or 0.
func lookUp(address uintptr, number int32, find func(*offload.Thread, *offload.Device, addr.Host, uintptr) (addr.Device, error)) uintptr {
	t := self()
	d, err := t.Device(int(number))
	if err != nil || address == 0 {
		return 0
	}
	if d == nil {
		return address
	}
	return uintptr(instance.Must(find(t, d, addr.Host(address), 1)))
}

//export ferry_omp_get_mapped_ptr
func ferry_omp_get_mapped_ptr(address uintptr, number int32) uintptr {
	defer instance.Guard()
	return lookUp(address, number, (*offload.Thread).Reveal)
}

//export ferry_omp_target_is_present
func ferry_omp_target_is_present(address uintptr, number int32) int32 {
	defer instance.Guard()
	return instance.Truth(lookUp(address, number, (*offload.Thread).Find) != 0)
}

//export ferry_omp_target_is_accessible
func ferry_omp_target_is_accessible(address, size uintptr, number int32) int32 {
	defer instance.Guard()
	d, err := instance.Core.Device(int(number))
	return instance.Truth(err == nil && address != 0 && (d == nil || instance.Must(d.Reaches(addr.Host(address), size))))
}

func status(succeeded bool) int32 {
	if succeeded {
		return success
	}
	return failure
}

//export ferry_omp_target_associate_ptr
func ferry_omp_target_associate_ptr(onHost, onDevice, size, offset uintptr, number int32) int32 {
	defer instance.Guard()
	t := self()
	d := deviceAt(t, number)
	return status(d != nil && onHost != 0 && onDevice != 0 && t.Associate(d, addr.Host(onHost), size, addr.Device(onDevice+offset)) == nil)
}

//export ferry_omp_target_disassociate_ptr
func ferry_omp_target_disassociate_ptr(onHost uintptr, number int32) int32 {
	defer instance.Guard()
	t := self()
	d := deviceAt(t, number)
	return status(d != nil && t.Disassociate(d, addr.Host(onHost)) == nil)
}
