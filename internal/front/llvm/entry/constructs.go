// Package entry is the functions that stand in for libomptarget's: what clang and flang call for a construct,
// OpenMP's device routines, and interop. The symbol NAME is served by ferry_NAME, in Go or in C.
package entry

// #include "constructs.h"
import "C"

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
	"ferry/internal/device"
	"ferry/internal/front/instance"
	"ferry/internal/front/llvm"
	"ferry/internal/front/llvm/targettask"
	"ferry/internal/tools/info"
)

func init() {
	llvm.Warn = instance.Warn
	targettask.HasQueues = func() bool {
		return slices.ContainsFunc(instance.Core.Devices(), func(d *offload.Device) bool { return !d.Info.Immediate })
	}
}

// What a launch returns: anything but success makes the program run the region on the host.
const (
	success = 0
	failure = -1
)

//export ferryTarget
func ferryTarget(thread, caller, site uintptr, number int32, region, arguments uintptr) int32 {
	defer instance.Guard()
	t, args := instance.ThreadAt(thread, caller).Thread, addr.At[llvm.KernelArgs](addr.Host(arguments))
	var launch request.Launch
	if err := args.Read(addr.Host(region), &launch); err != nil {
		instance.Check(&offload.ConstructError{Construct: event.Target, Site: request.Site(site), Caller: t.Caller, Err: err})
	}
	var ran bool
	if args.Flags&llvm.NoWait == 0 {
		ran = instance.Must(t.Target(request.Site(site), int(number), &launch, args))
	} else {
		targettask.Defer(t, int(number), args.Mappers != 0, func() { ran = instance.Must(t.Target(request.Site(site), int(number), &launch, args)) })
	}
	if !ran {
		return failure
	}
	return success
}

var dataConstructs = [...]event.Construct{C.ENTER_DATA: event.EnterData, C.EXIT_DATA: event.ExitData, C.UPDATE: event.Update}

//export ferryData
func ferryData(thread, caller uintptr, kind int32, site uintptr, number int32, arrays uintptr, nowait int32) {
	defer instance.Guard()
	t, lists := instance.ThreadAt(thread, caller).Thread, addr.At[llvm.Lists](addr.Host(arrays))
	if nowait == 0 {
		instance.Check(t.Data(dataConstructs[kind], request.Site(site), int(number), lists))
	} else {
		targettask.Defer(t, int(number), lists.Mappers != 0, func() {
			instance.Check(t.Data(dataConstructs[kind], request.Site(site), int(number), lists))
		})
	}
}

// ferryHostIsFull ends the program from inside a mapper, which cannot return an error.
//
//export ferryHostIsFull
func ferryHostIsFull() {
	instance.Check(fmt.Errorf("listing a mapper's components: host: %w", device.ErrOutOfMemory))
}

//export ferry___tgt_target_nowait_query
func ferry___tgt_target_nowait_query(handle *uintptr) {
	defer instance.Guard()
	instance.Check(targettask.Query(handle))
}

//export ferry___tgt_init_all_rtls
func ferry___tgt_init_all_rtls() {
	defer instance.Guard()
	for _, d := range instance.Core.Devices() {
		instance.Check(self().Prepare(d))
	}
}

//export ferry___tgt_set_info_flag
func ferry___tgt_set_info_flag(level uint32) { info.SetLevel(level) }

//export ferry___tgt_print_device_info
func ferry___tgt_print_device_info(number int64) int32 {
	defer instance.Guard()
	d := instance.Must(instance.Core.Device(int(number)))
	if d != nil {
		info.WriteDevice(os.Stdout, d)
	}
	return instance.Truth(d != nil)
}

var errRecordReplay = fmt.Errorf("LLVM's own record and replay is not supported; use `ferry record` and `ferry replay`: %w", errors.ErrUnsupported)

//export ferry___tgt_activate_record_replay
func ferry___tgt_activate_record_replay() { instance.Check(errRecordReplay) }

//export ferry___tgt_target_kernel_replay
func ferry___tgt_target_kernel_replay() { instance.Check(errRecordReplay) }
