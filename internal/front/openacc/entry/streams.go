package entry

import "C"

import (
	"ferry/internal/front/instance"
	"ferry/internal/front/openacc"
)

func handles(vendor openacc.DeviceType) (device, context uintptr) {
	defer instance.Guard()
	device, context, err := self().Handles(vendor)
	instance.Check(err)
	return device, context
}

func getStream(vendor openacc.DeviceType, async int32) uintptr {
	defer instance.Guard()
	return instance.Must(self().Stream(vendor, openacc.Async(async)))
}

func setStream(vendor openacc.DeviceType, async int32, stream uintptr) int32 {
	defer instance.Guard()
	return instance.Truth(instance.Must(self().SetStream(vendor, openacc.Async(async), stream)))
}

//export ferry_acc_get_current_cuda_device
func ferry_acc_get_current_cuda_device() uintptr {
	device, _ := handles(openacc.NVIDIA)
	return device
}

//export ferry_acc_get_current_cuda_context
func ferry_acc_get_current_cuda_context() uintptr {
	_, context := handles(openacc.NVIDIA)
	return context
}

//export ferry_acc_get_cuda_stream
func ferry_acc_get_cuda_stream(async int32) uintptr { return getStream(openacc.NVIDIA, async) }

//export ferry_acc_set_cuda_stream
func ferry_acc_set_cuda_stream(async int32, stream uintptr) int32 {
	return setStream(openacc.NVIDIA, async, stream)
}

//export ferry_acc_get_current_hip_device
func ferry_acc_get_current_hip_device() uintptr {
	device, _ := handles(openacc.Radeon)
	return device
}

//export ferry_acc_get_current_hip_context
func ferry_acc_get_current_hip_context() uintptr {
	_, context := handles(openacc.Radeon)
	return context
}

//export ferry_acc_get_hip_stream
func ferry_acc_get_hip_stream(async int32) uintptr { return getStream(openacc.Radeon, async) }

//export ferry_acc_set_hip_stream
func ferry_acc_set_hip_stream(async int32, stream uintptr) int32 {
	return setStream(openacc.Radeon, async, stream)
}
