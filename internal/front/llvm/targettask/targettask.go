// Package targettask joins libomp's target tasks to the runtime's asynchronous operations.
//
// A nowait construct is a libomp task whose routine calls the runtime. The runtime starts the work
// and returns, and libomp polls the task until the work is done. Libomp would start a dependent
// task only then, and only on a thread that is waiting. So when all of a new task's predecessors
// are already on a device, its routine is run early and the device keeps the order. That takes
// reading libomp's private dependence nodes, so it is done only if a probe recognizes their layout.
package targettask

// #include "task.h"
import "C"

import (
	"runtime"
	"runtime/cgo"
	"unsafe"

	"ferry/internal/core/addr"
	"ferry/internal/core/offload"
	"ferry/internal/host/libomp"
	"ferry/internal/host/loader"
	"ferry/internal/host/rescue"
)

// HasQueues reports whether any device works while the host goes on. Set it before Adopt.
var HasQueues func() bool

//export ferryHasQueues
func ferryHasQueues() C.int {
	defer rescue.Recover()
	if HasQueues() {
		return 1
	}
	return 0
}

// Adopt takes over the target tasks of a program or library.
func Adopt(object loader.Object) error {
	if !libomp.IsBound() {
		return nil
	}
	offloading.clear() // the object may lie where an unloaded one did
	return object.Rebind(map[string]addr.Host{
		"__kmpc_omp_target_task_alloc": addr.Host(C.target_task_hook(0)),
		"__kmpc_omp_task_with_deps":    addr.Host(C.target_task_hook(1)),
	})
}

// Defer calls construct, and lets its work go on after it returns if the caller is a target task.
// A construct that reads host memory just to list its items is never started early.
func Defer(t *offload.Thread, device int, readsHost bool, construct func()) {
	t.NoWait = true
	defer func() { t.NoWait = false }()
	running := C.target_task_running()
	if running.task == nil || t.Order != nil {
		construct()
		return
	}
	h := histories.at(int(running.gtid))
	if !running.early {
		h.forgetPredecessors()
	}
	t.Order = &h.order
	construct()
	t.Order = nil
	if len(h.order.After) == 0 {
		return
	}
	running.task.record = C.uintptr_t(h.add(h.order.After[0], addr.Host(running.node)).handle)
	if running.node != 0 && !readsHost && !bool(running.early) {
		offloading.add(routineOn{uintptr(running.routine), device})
	}
}

// ferryMayStartEarly is asked by the thread that has created a task which libomp holds back.
//
//export ferryMayStartEarly
func ferryMayStartEarly(gtid C.int32_t, routine, node uintptr, device C.int) bool {
	defer rescue.Recover()
	return node != 0 && offloading.has(routineOn{routine, int(device)}) && nodesAreReadable(gtid) &&
		histories.at(int(gtid)).findPredecessors(addr.Host(node))
}

// ferryEndIfSucceeded is asked when libomp runs a task that was started early. Query reports a failure.
//
//export ferryEndIfSucceeded
func ferryEndIfSucceeded(handle uintptr) bool {
	defer rescue.Recover()
	r := recordOf(handle)
	done, err := r.work.Poll()
	if done = done && err == nil; done {
		r.end()
	}
	return done
}

// Query is libomp's poll of a task. It clears the handle once the task's work is complete.
func Query(handle *uintptr) error {
	r := recordOf(*handle)
	done, err := r.work.Poll()
	if !done {
		// Libomp polls its newest task again and again, so the older ones get their turn here.
		C.target_task_yield()
		r.waiter.Step()
		return nil
	}
	r.end()
	*handle = 0
	return err
}

// Spawn runs work as a target task, after the tasks that a list of depend objects names.
func Spawn(work func(), dependObjects []addr.Host) {
	if !libomp.IsBound() {
		work()
		return
	}
	// A depend object points to an array of dependences, whose length is in the cell before it.
	var list []C.kmp_dependence
	for _, object := range dependObjects {
		list = append(list, addr.Array[C.kmp_dependence](object, int(addr.At[C.kmp_dependence](object-C.sizeof_kmp_dependence).address))...)
	}
	C.target_task_spawn(C.uintptr_t(cgo.NewHandle(work)), C.int32_t(len(list)), C.uintptr_t(addr.Of(unsafe.SliceData(list))))
	runtime.KeepAlive(list)
}

//export ferryRunSpawned
func ferryRunSpawned(work uintptr) {
	defer cgo.Handle(work).Delete()
	cgo.Handle(work).Value().(func())()
}
