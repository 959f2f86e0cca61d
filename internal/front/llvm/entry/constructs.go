package main

// #include "constructs.h"
import "C"

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/core/offload"
	"ferry/internal/core/request"
	"ferry/internal/front/llvm"
	"ferry/internal/front/llvm/ompt"
	"ferry/internal/front/llvm/targettask"
	"ferry/internal/host/libomp"
	"ferry/internal/host/loader"
	"ferry/internal/host/process"
	"ferry/internal/tools/info"
)

// What a launch returns: anything but success makes the program run the region on the host.
const (
	success = 0
	failure = -1
)

//export ferryTarget
func ferryTarget(thread, caller, site uintptr, number C.int, region, arguments uintptr) C.int {
	defer guard()
	t, args := threadAt(thread, caller), addr.At[llvm.KernelArgs](addr.Host(arguments))
	var launch request.Launch
	if err := args.Read(addr.Host(region), &launch); err != nil {
		check(&offload.ConstructError{Construct: event.Target, Site: request.Site(site), Caller: t.Caller, Err: err})
	}
	var ran bool
	if args.Flags&llvm.NoWait == 0 {
		ran = must(t.Target(request.Site(site), int(number), &launch, args))
	} else {
		targettask.Defer(t, int(number), args.Mappers != 0, func() { ran = must(t.Target(request.Site(site), int(number), &launch, args)) })
	}
	if !ran {
		return failure
	}
	return success
}

var dataConstructs = [...]event.Construct{C.ENTER_DATA: event.EnterData, C.EXIT_DATA: event.ExitData, C.UPDATE: event.Update}

//export ferryData
func ferryData(thread, caller uintptr, kind C.int, site uintptr, number C.int, arrays uintptr, nowait C.int) {
	defer guard()
	t, lists := threadAt(thread, caller), addr.At[llvm.Lists](addr.Host(arrays))
	if nowait == 0 {
		check(t.Data(dataConstructs[kind], request.Site(site), int(number), lists))
	} else {
		targettask.Defer(t, int(number), lists.Mappers != 0, func() {
			check(t.Data(dataConstructs[kind], request.Site(site), int(number), lists))
		})
	}
}

//export ferry___tgt_target_nowait_query
func ferry___tgt_target_nowait_query(handle *uintptr) {
	defer guard()
	check(targettask.Query(handle))
}

// registered counts libraries. Each needs libomp, so at exit the last one goes before libomp does.
var registered atomic.Int32

//export ferryRegister
func ferryRegister(_, address uintptr) {
	defer guard()
	key := addr.Host(address)
	descriptor := addr.At[llvm.Descriptor](key)
	object, found := loader.ObjectAt(key)
	if found {
		check(libomp.Bind(object))
		check(targettask.Adopt(object))
	}
	images := descriptor.Images()
	if !found || object.Path != "" { // dlclose can take a library's bytes from under a loading thread
		for i := range images {
			images[i] = bytes.Clone(images[i])
		}
	}
	entries, err := descriptor.Entries()
	library := offload.NewLibrary(key, cmp.Or(object.Path, offload.ProgramPath), images, entries, llvm.Convention19{})
	if err != nil {
		library.Images, library.Problems = nil, append(library.Problems, err)
	}
	core.Register(library)
	registered.Add(1)
	ompt.LibraryRegistered()
}

//export ferryUnregister
func ferryUnregister(thread, descriptor uintptr) {
	defer guard()
	exiting := process.IsExiting()
	if registered.Add(-1) == 0 && exiting {
		beforeLibompEnds()
	}
	check(threadAt(thread, 0).Unregister(addr.Host(descriptor), exiting))
	ompt.LibraryUnregistered()
}

//export ferry___tgt_register_requires
func ferry___tgt_register_requires(flags int64) { core.Require(request.Requirements(flags)) }

//export ferry___tgt_init_all_rtls
func ferry___tgt_init_all_rtls() {
	defer guard()
	for _, d := range core.Devices() {
		check(self().Prepare(d))
	}
}

//export ferry___tgt_set_info_flag
func ferry___tgt_set_info_flag(level uint32) { info.SetLevel(level) }

//export ferry___tgt_print_device_info
func ferry___tgt_print_device_info(number int64) C.int {
	defer guard()
	d := must(core.Device(int(number)))
	if d != nil {
		info.WriteDevice(os.Stdout, d)
	}
	return truth(d != nil)
}

var errRecordReplay = fmt.Errorf("record and replay is not supported: %w", errors.ErrUnsupported)

//export ferry___tgt_activate_record_replay
func ferry___tgt_activate_record_replay() { check(errRecordReplay) }

//export ferry___tgt_target_kernel_replay
func ferry___tgt_target_kernel_replay() { check(errRecordReplay) }

func truth(holds bool) C.int {
	if holds {
		return 1
	}
	return 0
}
