package cuda

// #include "driver.h"
import "C"

import (
	"errors"
	"fmt"
	"runtime"
	"sync"

	"ferry/internal/core/addr"
	"ferry/internal/device"
	"ferry/internal/host/loader"
	"ferry/internal/host/outside"
)

// function is an entry point of the driver.
type function struct {
	name    string
	address addr.Host
	isNewer bool
}

var functions []*function

func declare(name string) *function {
	f := &function{name: name}
	functions = append(functions, f)
	return f
}

func (f *function) newer() *function {
	f.isNewer = true
	return f
}

// The driver's functions, by the symbols that cuda.h maps their names to.
var (
	cuInit                     = declare("cuInit")
	cuGetErrorName             = declare("cuGetErrorName")
	cuGetErrorString           = declare("cuGetErrorString")
	cuDeviceGetCount           = declare("cuDeviceGetCount")
	cuDeviceGet                = declare("cuDeviceGet")
	cuDeviceGetName            = declare("cuDeviceGetName")
	cuDeviceGetUuid            = declare("cuDeviceGetUuid_v2")
	cuDeviceTotalMem           = declare("cuDeviceTotalMem_v2")
	cuDeviceGetAttribute       = declare("cuDeviceGetAttribute")
	cuDevicePrimaryCtxRetain   = declare("cuDevicePrimaryCtxRetain")
	cuCtxSetCurrent            = declare("cuCtxSetCurrent")
	cuCtxSynchronize           = declare("cuCtxSynchronize")
	cuCtxSetLimit              = declare("cuCtxSetLimit")
	cuModuleLoadData           = declare("cuModuleLoadData")
	cuModuleUnload             = declare("cuModuleUnload")
	cuModuleGetGlobal          = declare("cuModuleGetGlobal_v2")
	cuModuleGetFunction        = declare("cuModuleGetFunction")
	cuFuncGetAttribute         = declare("cuFuncGetAttribute")
	cuFuncSetAttribute         = declare("cuFuncSetAttribute")
	cuOccupancyMaxActiveBlocks = declare("cuOccupancyMaxActiveBlocksPerMultiprocessor")
	cuMemAlloc                 = declare("cuMemAlloc_v2")
	cuMemAllocManaged          = declare("cuMemAllocManaged")
	cuMemFree                  = declare("cuMemFree_v2")
	cuMemHostAlloc             = declare("cuMemHostAlloc")
	cuMemFreeHost              = declare("cuMemFreeHost")
	cuMemHostRegister          = declare("cuMemHostRegister_v2")
	cuMemHostUnregister        = declare("cuMemHostUnregister")
	cuMemHostGetDevicePointer  = declare("cuMemHostGetDevicePointer_v2")
	cuPointerGetAttributes     = declare("cuPointerGetAttributes")
	cuMemcpyHtoDAsync          = declare("cuMemcpyHtoDAsync_v2")
	cuMemcpyDtoHAsync          = declare("cuMemcpyDtoHAsync_v2")
	cuMemcpyDtoDAsync          = declare("cuMemcpyDtoDAsync_v2")
	cuMemcpyPeerAsync          = declare("cuMemcpyPeerAsync")
	cuDeviceCanAccessPeer      = declare("cuDeviceCanAccessPeer")
	cuCtxEnablePeerAccess      = declare("cuCtxEnablePeerAccess")
	cuMemsetD8Async            = declare("cuMemsetD8Async")
	cuLaunchKernel             = declare("cuLaunchKernel")
	cuStreamCreate             = declare("cuStreamCreate")
	cuStreamQuery              = declare("cuStreamQuery")
	cuStreamSynchronize        = declare("cuStreamSynchronize")
	cuEventSynchronize         = declare("cuEventSynchronize")
	cuStreamWaitEvent          = declare("cuStreamWaitEvent")
	cuEventCreate              = declare("cuEventCreate")
	cuEventRecord              = declare("cuEventRecord")
	cuEventQuery               = declare("cuEventQuery")
	cuEventElapsedTime         = declare("cuEventElapsedTime")
)

// The functions that only save time, or measure it better. A driver older than version 525 lacks some, and then none is used.
var (
	cuStreamWriteValue32 = declare("cuStreamWriteValue32_v2").newer()
	cuStreamWaitValue32  = declare("cuStreamWaitValue32_v2").newer()
	cuGraphCreate        = declare("cuGraphCreate").newer()
	cuGraphAddKernelNode = declare("cuGraphAddKernelNode_v2").newer()
	cuGraphInstantiate   = declare("cuGraphInstantiateWithFlags").newer()
	cuGraphSetKernelNode = declare("cuGraphExecKernelNodeSetParams_v2").newer()
	cuGraphLaunch        = declare("cuGraphLaunch").newer()
	cuGraphExecDestroy   = declare("cuGraphExecDestroy").newer()
	cuGraphDestroy       = declare("cuGraphDestroy").newer()

	hasNewerFunctions = true
)

// The driver's constants, under the names that cuda.h gives them.
const (
	CUDA_ERROR_OUT_OF_MEMORY = 2
	CUDA_ERROR_STUB_LIBRARY  = 34
	CUDA_ERROR_NO_DEVICE     = 100
	CUDA_ERROR_NOT_READY     = 600

	CUDA_ERROR_ILLEGAL_ADDRESS       = 700
	CUDA_ERROR_LAUNCH_TIMEOUT        = 702
	CUDA_ERROR_ASSERT                = 710
	CUDA_ERROR_HARDWARE_STACK_ERROR  = 714
	CUDA_ERROR_ILLEGAL_INSTRUCTION   = 715
	CUDA_ERROR_MISALIGNED_ADDRESS    = 716
	CUDA_ERROR_INVALID_ADDRESS_SPACE = 717
	CUDA_ERROR_INVALID_PC            = 718
	CUDA_ERROR_LAUNCH_FAILED         = 719

	CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK     = 1
	CU_DEVICE_ATTRIBUTE_WARP_SIZE                 = 10
	CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT      = 16
	CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR  = 75
	CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR  = 76
	CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS    = 88
	CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS = 89

	CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK         = 0
	CU_FUNC_ATTRIBUTE_NUM_REGS                      = 4
	CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8

	CU_POINTER_ATTRIBUTE_MEMORY_TYPE      = 2
	CU_POINTER_ATTRIBUTE_RANGE_START_ADDR = 11
	CU_POINTER_ATTRIBUTE_RANGE_SIZE       = 12
	CU_MEMORYTYPE_HOST                    = 1

	CU_LIMIT_STACK_SIZE       = 0
	CU_LIMIT_MALLOC_HEAP_SIZE = 2

	CU_MEM_ATTACH_GLOBAL         = 1
	CU_MEMHOSTALLOC_PORTABLE     = 1
	CU_MEMHOSTALLOC_DEVICEMAP    = 2
	CU_MEMHOSTREGISTER_PORTABLE  = 1
	CU_MEMHOSTREGISTER_DEVICEMAP = 2
	CU_STREAM_NON_BLOCKING       = 1
	CU_STREAM_WAIT_VALUE_GEQ     = 0
	CU_EVENT_DISABLE_TIMING      = 2

	CU_LAUNCH_PARAM_END_AS_INT            = 0
	CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT = 1
	CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT    = 2
)

// Error is a call that the driver refused.
type Error struct {
	Call string
	Code int
}

func (e *Error) Error() string {
	describe := func(f *function) string {
		text, _ := query[addr.Host](0, f, 1, uintptr(e.Code), 0) // an unknown code has no text
		return text.Text()
	}
	return fmt.Sprintf("%s: %s (%s, %d)", e.Call, describe(cuGetErrorString), describe(cuGetErrorName), e.Code)
}

// Is lets errors.Is find the conditions that the device package names.
func (e *Error) Is(target error) bool {
	switch e.Code {
	case CUDA_ERROR_ILLEGAL_ADDRESS, CUDA_ERROR_INVALID_ADDRESS_SPACE, CUDA_ERROR_INVALID_PC:
		return target == device.ErrBadAccess || target == device.ErrKernelFault
	case CUDA_ERROR_LAUNCH_TIMEOUT, CUDA_ERROR_ASSERT, CUDA_ERROR_HARDWARE_STACK_ERROR,
		CUDA_ERROR_ILLEGAL_INSTRUCTION, CUDA_ERROR_MISALIGNED_ADDRESS, CUDA_ERROR_LAUNCH_FAILED:
		return target == device.ErrKernelFault
	}
	return target == device.ErrOutOfMemory && e.Code == CUDA_ERROR_OUT_OF_MEMORY ||
		target == device.ErrNoDriver && (e.Code == CUDA_ERROR_NO_DEVICE || e.Code == CUDA_ERROR_STUB_LIBRARY)
}

var openDriver = sync.OnceValue(func() error {
	library, err := loader.Open("libcuda.so.1")
	if err != nil {
		return fmt.Errorf("%w: %w", device.ErrNoDriver, err)
	}
	// The loader would end the driver before the libraries that the program is linked to, which still use it.
	if err := library.Object().SkipDestructors(); err != nil {
		return err
	}
	for _, f := range functions {
		if f.address = library.Symbol(f.name); f.address == 0 && f.isNewer {
			hasNewerFunctions = false
		} else if f.address == 0 {
			return fmt.Errorf("the NVIDIA driver lacks %s; Ferry needs version 470 or later", f.name)
		}
	}
	if err = context(0).call(cuInit, 0); errors.Is(err, device.ErrOutOfMemory) && outside.HasAddressSanitizer() {
		return fmt.Errorf("%w; under AddressSanitizer the driver needs ASAN_OPTIONS=protect_shadow_gap=0, which `ferry run` sets", err)
	}
	return err
})

// context is a CUcontext, or 0 for calls that need none.
type context uintptr

func (c context) status(f *function, arguments ...uintptr) int {
	var packed C.cuda_arguments
	for i, argument := range arguments {
		packed.words[i] = C.uintptr_t(argument)
	}
	return int(C.cuda_call(C.uintptr_t(cuCtxSetCurrent.address), C.uintptr_t(c), C.uintptr_t(f.address), packed))
}

func (c context) call(f *function, arguments ...uintptr) error {
	if code := c.status(f, arguments...); code != 0 {
		return &Error{f.name, code}
	}
	return nil
}

// poll calls a function that answers "not ready" while work is pending.
func (c context) poll(f *function, handle uintptr) (bool, error) {
	code := c.status(f, handle)
	if code != 0 && code != CUDA_ERROR_NOT_READY {
		return false, &Error{f.name, code}
	}
	return code == 0, nil
}

// query calls a function that writes a T through the argument at position.
func query[T any](c context, f *function, position int, arguments ...uintptr) (T, error) {
	result := new(T)
	arguments[position] = uintptr(addr.Of(result))
	err := c.call(f, arguments...)
	return *result, err
}

// withText calls use with text as a C string.
func withText[T any](text string, use func(uintptr) (T, error)) (T, error) {
	terminated := append([]byte(text), 0)
	defer runtime.KeepAlive(terminated)
	return use(uintptr(addr.Of(&terminated[0])))
}
