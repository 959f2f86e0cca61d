package cpu

/*
#cgo CFLAGS: -fno-strict-aliasing
#include <stdlib.h>
#include <string.h>
#include "kernel.h"
*/
import "C"

import (
	"fmt"
	"syscall"
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/device"
	_ "ferry/internal/host/libomp" // kernel.c calls through its table
)

// queue does its work in the caller's thread, or hands a kernel to its runner and waits.
type queue struct {
	device.ImmediateQueue
	number     int
	stackBytes uintptr
	call       *C.cpu_call
	runner     *C.cpu_runner
}

// libraryCopy is the size from which the C library's copy, which suits itself to the processor's
// caches, repays the call. Go also cannot interrupt its own.
const libraryCopy = 64 << 10

// Move copies between ranges that may overlap. Either side's constant data may be read-only.
func Move(to, from addr.Host, size uintptr) error {
	skipped := addr.Unchanged(to, from, size)
	to, from, size = to+addr.Host(skipped), from+addr.Host(skipped), size-skipped
	if size < libraryCopy {
		copy(to.Bytes(size), from.Bytes(size))
	} else {
		C.memmove(to.Pointer(), from.Pointer(), C.size_t(size))
	}
	return nil
}

func (*queue) CopyIn(to addr.Device, from addr.Host, size uintptr) error {
	return Move(addr.Host(to), from, size)
}

func (*queue) CopyOut(to addr.Host, from addr.Device, size uintptr) error {
	return Move(to, addr.Host(from), size)
}

func (*queue) CopyWithin(to, from addr.Device, size uintptr) error {
	return Move(addr.Host(to), addr.Host(from), size)
}

func (*queue) Fill(to addr.Device, value byte, size uintptr) error {
	C.memset(addr.Host(to).Pointer(), C.int(value), C.size_t(size))
	return nil
}

// Describe fills in a cpu_call for a launch of a kernel from FindKernel.
func Describe(to unsafe.Pointer, launch *device.Launch) error {
	if len(launch.Args) > C.CPU_MAX_ARGUMENTS {
		return fmt.Errorf("the kernel has %d arguments, and the limit is %d", len(launch.Args), C.CPU_MAX_ARGUMENTS)
	}
	call, k := (*C.cpu_call)(to), launch.Kernel.(*kernel)
	call.function, call.count = C.uintptr_t(k.function), C.uint32_t(len(launch.Args))
	call.league.run, call.league.environment = C.uintptr_t(k.runLeague), C.uintptr_t(k.environment)
	call.league.teams, call.league.thread_limit = C.uint32_t(launch.Teams[0]), C.uint32_t(launch.Threads[0])
	call.league.trip_count = C.uint64_t(launch.TripCount)
	call.is_kernel = C.bool(!k.isConstructor)
	call.device, call.thread_limit, call.default_threads = 0, 0, 0
	call.defaults.teams, call.defaults.thread_limit = C.int32_t(launch.Defaults.Count), C.int32_t(launch.Defaults.Threads)
	if k.runLeague != 0 && launch.Teams[0] != 1 && launch.Threads[0] == 0 {
		call.league.thread_limit = C.uint32_t(launch.Defaults.Threads)
	}
	if launch.Teams[0] == 1 { // a teams construct applies its own limit, but a target construct cannot
		call.thread_limit = C.uint32_t(launch.Threads[0])
	}
	copy(unsafe.Slice((*uint64)(&call.arguments[0]), len(launch.Args)), launch.Args)
	return nil
}

func (q *queue) Launch(launch *device.Launch) error {
	if q.call == nil {
		q.call = (*C.cpu_call)(C.malloc(C.sizeof_cpu_call))
	}
	call := q.call
	if err := Describe(unsafe.Pointer(call), launch); err != nil {
		return err
	}
	call.device = C.uint32_t(q.number)
	if call.default_threads = C.cpu_run_here(call); call.default_threads == 0 {
		return nil
	}
	if q.runner == nil {
		runner := (*C.cpu_runner)(C.malloc(C.sizeof_cpu_runner))
		if code := C.cpu_start_runner(runner, C.size_t(q.stackBytes)); code != 0 {
			C.free(unsafe.Pointer(runner))
			return fmt.Errorf("starting a thread for the cpu device: %w", syscall.Errno(code))
		}
		q.runner = runner
	}
	C.cpu_run_on(q.runner, call)
	return nil
}
