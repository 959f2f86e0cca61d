// Package ompt tells an OMPT tool what the devices do, through the callbacks and the buffered traces
// of OpenMP 5.1, chapter 4. The tool registers with libomp, which hands its callbacks on.
package ompt

// #include <stdlib.h>
// #include "tool.h"
import "C"

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/core/event"
	"ferry/internal/host/libomp"
	_ "ferry/internal/host/process" // tool.c attaches a tool's threads
	"ferry/internal/tools/stopwatch"
)

// Runtime is what a tool's presence changes.
type Runtime interface {
	StayInStep()
}

// function is a tool's or libomp's. Calling a null one does nothing.
type function uintptr

func (f function) call(arguments ...uintptr) uintptr {
	if f == 0 {
		return 0
	}
	var all words
	copy(all[:], arguments)
	return invoke(f, all)
}

type words [len(C.tool_arguments{}.words)]uintptr

// invoke is a variable because a test cannot have callbacks in C.
var invoke = func(f function, arguments words) uintptr {
	return uintptr(C.tool_call(C.uintptr_t(f), *(*C.tool_arguments)(unsafe.Pointer(&arguments))))
}

// forms is one event's two callbacks. A tool that registers both gets the one with begin and end.
type forms struct {
	plain, emi function
}

// callbacks is what the tool has registered, and what libomp offers. Those for device_unload and
// target_map are left out: libomp tells the tool that they are never called.
type callbacks struct {
	initialize, finalize, load function
	target, dataOp, submit     forms
	taskData, targetTaskData   function
}

func find(name string) function {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	return function(C.tool_find(text))
}

func findForms(name string) forms { return forms{find(name), find(name + "_emi")} }

var (
	connecting  sync.Once
	core        Runtime
	hostNumber  int
	clockAtZero uint64 // the devices' time at the stopwatch's epoch
	registered  atomic.Pointer[callbacks]
	lastID      atomic.Uint64
)

// HasTool reports whether libomp has a tool. It starts libomp.
func HasTool() bool { return bool(C.tool_connect()) }

// Connect listens on behalf of the program's tool, if it has one. Call it before a device is opened.
func Connect(r Runtime, devices int) {
	if !libomp.IsBound() {
		return
	}
	connecting.Do(func() {
		if !C.tool_connect() {
			return
		}
		core, hostNumber = r, devices
		clockAtZero = uint64(C.tool_clock()) - uint64(stopwatch.Now())
		if c := refresh(); c.followsConstructs() || c.initialize|c.finalize|c.load != 0 {
			event.Listen(hear)
		}
	})
}

// WatchesTasks reports whether a tool hears of the host's tasks or their dependences, after Connect.
func WatchesTasks() bool {
	const taskCreate, taskSchedule, dependences, taskDependence = 5, 6, 18, 19 // of ompt_callbacks_t
	getCallback, callback := find("ompt_get_callback"), (*function)(C.malloc(C.sizeof_uintptr_t))
	defer C.free(unsafe.Pointer(callback))
	return slices.ContainsFunc([]uintptr{taskCreate, taskSchedule, dependences, taskDependence}, func(kind uintptr) bool {
		return int32(getCallback.call(kind, addressOf(callback))) != 0
	})
}

// Admit starts another library's ompt_start_tool_result_t with the tool's callbacks, after Connect.
func Admit(result addr.Host) { C.tool_admit(C.uintptr_t(result)) }

func refresh() *callbacks {
	c := &callbacks{
		initialize: find("ompt_callback_device_initialize"), finalize: find("ompt_callback_device_finalize"),
		load:   find("ompt_callback_device_load"),
		target: findForms("ompt_callback_target"), dataOp: findForms("ompt_callback_target_data_op"),
		submit:   findForms("ompt_callback_target_submit"),
		taskData: find("ompt_get_task_data"), targetTaskData: find("ompt_get_target_task_data"),
	}
	// Tools keep a construct's state in the thread, so all its callbacks must come on that thread.
	if c.followsConstructs() {
		core.StayInStep()
	}
	registered.Store(c)
	return c
}

func (c *callbacks) followsConstructs() bool {
	return [...]forms{c.target, c.dataOp, c.submit} != [3]forms{}
}

func hear(e *event.Event) {
	switch {
	case e.Operation != nil:
		operations.Of(e.Operation).follow(e)
	case e.Kind == event.DeviceOpened:
		addDevice(e.Device, e.Info)
	case e.Kind == event.Loaded:
		liveDevice(e.Device).load(e.Module)
	}
}

func deviceTime(at time.Duration) uint64 { return clockAtZero + uint64(at) }

func joinLibomp() { C.tool_join_libomp() }

// addressOf lends a tool a Go value, which its owner keeps alive.
func addressOf[T any](value *T) uintptr { return uintptr(addr.Of(value)) }
